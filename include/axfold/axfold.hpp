// Views, expressions and reductions.
#pragma once

#include <axfold/algo/elementwise/assign.hpp>
#include <axfold/algo/elementwise/compound.hpp>
#include <axfold/algo/elementwise/layer_norm.hpp>
#include <axfold/algo/elementwise/softmax.hpp>
#include <axfold/algo/reduce/accumulator.hpp>
#include <axfold/algo/reduce/short_forms.hpp>
#include <axfold/algo/scatter/gather.hpp>
#include <axfold/algo/scatter/scatter.hpp>
#include <axfold/algo/scatter/segments.hpp>
#include <axfold/core/version.hpp>
#include <axfold/cpu/simd/instruction_set.hpp>
#include <axfold/expr/adaptors.hpp>
#include <axfold/expr/functions.hpp>
#include <axfold/expr/operators.hpp>
#include <axfold/ops/many.hpp>
#include <axfold/tensor/member.hpp>
#include <axfold/tensor/print.hpp>
#include <axfold/tensor/reshape.hpp>
#include <axfold/tensor/unravel.hpp>
