// Views, expressions and reductions.
#pragma once

#include <axfold/algo/accumulator.hpp>
#include <axfold/algo/assign.hpp>
#include <axfold/algo/gather.hpp>
#include <axfold/algo/layer_norm.hpp>
#include <axfold/algo/reduce.hpp>
#include <axfold/algo/scatter.hpp>
#include <axfold/algo/segments.hpp>
#include <axfold/algo/softmax.hpp>
#include <axfold/core/version.hpp>
#include <axfold/expr/adaptors.hpp>
#include <axfold/expr/functions.hpp>
#include <axfold/expr/operators.hpp>
#include <axfold/ops/logic.hpp>
#include <axfold/ops/logsumexp.hpp>
#include <axfold/ops/many.hpp>
#include <axfold/simd/instruction_set.hpp>
#include <axfold/tensor/print.hpp>
#include <axfold/tensor/reshape.hpp>
