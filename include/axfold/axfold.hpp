// Views, expressions and reductions.
#pragma once

#include <axfold/core/hide_macros.hpp>
#include <axfold/core/platform.hpp>
#include <axfold/core/version.hpp>

// Layer by layer. A compiler lists the chain of includes before each error, and this keeps it short.
#include <axfold/tensor/member.hpp>
#include <axfold/tensor/print.hpp>
#include <axfold/tensor/reshape.hpp>
#include <axfold/tensor/unravel.hpp>

#include <axfold/ops/many.hpp>
#include <axfold/ops/sum.hpp>
#include <axfold/ops/user.hpp>

#include <axfold/expr/adaptors.hpp>
#include <axfold/expr/functions.hpp>
#include <axfold/expr/iota.hpp>
#include <axfold/expr/operators.hpp>
#include <axfold/expr/windows.hpp>

#include <axfold/algo/common/binding.hpp>
#include <axfold/algo/common/widened_operand.hpp>
#include <axfold/algo/reduce/reduce.hpp>
#include <axfold/algo/reduce/short_forms.hpp>

#include <axfold/algo/elementwise/assign.hpp>
#include <axfold/algo/elementwise/compound.hpp>
#include <axfold/algo/elementwise/layer_norm.hpp>
#include <axfold/algo/elementwise/rms_norm.hpp>
#include <axfold/algo/elementwise/softmax.hpp>
#include <axfold/algo/hints.hpp>
#include <axfold/algo/scatter/gather.hpp>
#include <axfold/algo/scatter/scatter.hpp>
#include <axfold/algo/scatter/segments.hpp>

#ifdef __CUDACC__
#include <axfold/algo/gpu/refusals.hpp>
#else
#include <axfold/algo/lines/moving.hpp>
#include <axfold/algo/lines/scan.hpp>
#include <axfold/algo/lines/topk.hpp>
#include <axfold/algo/reduce/accumulator.hpp>
#include <axfold/algo/reduce/quantile.hpp>
#include <axfold/algo/scatter/bincount.hpp>
#include <axfold/algo/scatter/scatter_softmax.hpp>
#include <axfold/cpu/simd/instruction_set.hpp>
#endif

#include <axfold/core/restore_macros.hpp>
