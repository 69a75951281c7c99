// The kernels of run-time plans, for a program that defines AXFOLD_EXTERN_PLANS in its other files and so compiles them
// only here. Include this in exactly one file, which may be built for each level of the instruction set.
#pragma once

#include <axfold/core/hide_macros.hpp>
#include <axfold/core/platform.hpp>

#include <axfold/cpu/simd/instruction_set.hpp>
#include <axfold/dispatch.hpp>
#include <axfold/runtime/compiled.hpp>
#include <axfold/runtime/reduce_runner.hpp>
#include <axfold/runtime/scatter_runner.hpp>
#include <axfold/runtime/softmax_runner.hpp>

// NOLINTBEGIN(misc-definitions-in-headers)
namespace axfold::detail::compiled {

AXFOLD_DISPATCH(instruction_set, (), ()->const char*) { return axfold::instruction_set(); }

AXFOLD_DISPATCH(
    make_reduce_plan, (desc, input, output),
    (const runtime::reduce_desc& desc, const tensor_desc& input, const tensor_desc& output)->runtime::reduce_plan) {
  return plans::make_reduce_plan<void>(desc, input, output);
}

AXFOLD_DISPATCH(make_scatter_value_plan, (self, dim, index, value, op, output),
                (const tensor_desc& self, index_t dim, const tensor_desc& index, const runtime::scalar& value,
                 runtime::scatter_op op, const tensor_desc& output)
                    ->runtime::scatter_plan) {
  return plans::make_scatter_value_plan<void>(self, dim, index, value, op, output);
}

AXFOLD_DISPATCH(make_scatter_plan, (self, dim, index, updates, op, output, bounds),
                (const tensor_desc& self, index_t dim, const tensor_desc& index, const tensor_desc& updates,
                 runtime::scatter_op op, const tensor_desc& output, runtime::bounds_mode bounds)
                    ->runtime::scatter_plan) {
  return plans::make_scatter_plan<void>(self, dim, index, updates, op, output, bounds);
}

AXFOLD_DISPATCH(
    make_softmax_plan, (desc, input, output),
    (const runtime::softmax_desc& desc, const tensor_desc& input, const tensor_desc& output)->runtime::softmax_plan) {
  return plans::make_softmax_plan<void>(desc, input, output);
}

}  // namespace axfold::detail::compiled
// NOLINTEND(misc-definitions-in-headers)

#include <axfold/core/restore_macros.hpp>
