// Makes plans in a file that nvcc compiles, which has no kernels for the CPU.
#pragma once

#include <axfold/runtime/reduce_spec.hpp>
#include <axfold/runtime/scatter_spec.hpp>
#include <axfold/runtime/softmax_plan.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

template <class Spec>
struct gpu_only : Spec {
  static status run(const auto& /*args*/, const executor_ref& /*executor*/) {
    return status::failure(errc::invalid_argument,
                           "the plan was made in a file that nvcc compiled, and has no kernels for the CPU; give "
                           "on(cuda::stream(s)), make it in a C++ file, or link to axfold::plans");
  }
};

template <class Lazy>
runtime::reduce_plan make_reduce_plan(const reduce_desc& desc, const tensor_desc& input, const tensor_desc& output) {
  gpu_only<reduce_spec> spec{{desc, input, output}};
  const status checked = spec.check_and_resolve();
  return {checked, spec};
}

template <class Lazy>
runtime::scatter_plan make_scatter_plan(const tensor_desc& self, index_t dim, const tensor_desc& index,
                                        const tensor_desc& updates, scatter_op op, const tensor_desc& output,
                                        bounds_mode bounds) {
  gpu_only<scatter_spec> spec{{{self, index, updates, output, op, bounds}}};
  const status checked = spec.check_with_updates(dim);
  return {checked, spec};
}

template <class Lazy>
runtime::scatter_plan make_scatter_value_plan(const tensor_desc& self, index_t dim, const tensor_desc& index,
                                              const scalar& value, scatter_op op, const tensor_desc& output) {
  gpu_only<scatter_spec> spec{{{self, index, {}, output, op}}};
  const status checked = spec.check_with_value<Lazy>(dim, value);
  return {checked, spec};
}

template <class Lazy>
runtime::softmax_plan make_softmax_plan(const auto&... /*descriptors*/) {
  static_assert(never<Lazy>, "axfold: a softmax plan does not run on a GPU; call softmax, or make it in a C++ file");
  return {};
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
