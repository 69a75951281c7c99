// The functions that kernels.hpp defines. No type here depends on the instruction set.
#pragma once

#include <axfold/runtime/reduce_plan.hpp>
#include <axfold/runtime/scatter_plan.hpp>
#include <axfold/runtime/softmax_plan.hpp>

namespace axfold::detail::compiled {

using runtime::tensor_desc;

const char* instruction_set();

runtime::reduce_plan make_reduce_plan(const runtime::reduce_desc& desc, const tensor_desc& input,
                                      const tensor_desc& output);

runtime::scatter_plan make_scatter_value_plan(const tensor_desc& self, index_t dim, const tensor_desc& index,
                                              const runtime::scalar& value, runtime::scatter_op op,
                                              const tensor_desc& output);

runtime::scatter_plan make_scatter_plan(const tensor_desc& self, index_t dim, const tensor_desc& index,
                                        const tensor_desc& updates, runtime::scatter_op op, const tensor_desc& output,
                                        runtime::bounds_mode bounds);

runtime::softmax_plan make_softmax_plan(const runtime::softmax_desc& desc, const tensor_desc& input,
                                        const tensor_desc& output);

}  // namespace axfold::detail::compiled
