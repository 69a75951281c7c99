// The functions that make plans. Each makes every check on types and shapes, and is a template only so that a file that
// does not call it compiles none of its kernels.
#pragma once

#ifdef AXFOLD_EXTERN_PLANS
#include <axfold/runtime/compiled.hpp>
#define AXFOLD_FACTORY(name) detail::compiled::name
#elif defined(__CUDACC__)
#include <axfold/runtime/gpu/factories.hpp>
#define AXFOLD_FACTORY(name) detail::plans::name<Lazy>
#else
#include <axfold/cpu/simd/instruction_set.hpp>
#include <axfold/runtime/reduce_runner.hpp>
#include <axfold/runtime/scatter_runner.hpp>
#include <axfold/runtime/softmax_runner.hpp>
#define AXFOLD_FACTORY(name) detail::plans::name<Lazy>
#endif

namespace axfold::runtime::inline AXFOLD_ISA {

// The axfold::instruction_set() of the code that plans run in.
inline const char* instruction_set() noexcept {
#ifdef AXFOLD_EXTERN_PLANS
  return detail::compiled::instruction_set();
#else
  return axfold::instruction_set();
#endif
}

template <std::same_as<void> Lazy = void>
reduce_plan plan_reduce(const reduce_desc& desc, const tensor_desc& input, const tensor_desc& output) noexcept {
  return AXFOLD_FACTORY(make_reduce_plan)(desc, input, output);
}

template <std::same_as<void> Lazy = void>
softmax_plan plan_softmax(const softmax_desc& desc, const tensor_desc& input, const tensor_desc& output) noexcept {
  return AXFOLD_FACTORY(make_softmax_plan)(desc, input, output);
}

// Each update goes to the element that its index names.
template <std::same_as<void> Lazy = void>
scatter_plan plan_scatter(const tensor_desc& self, index_t dim, const tensor_desc& index, const tensor_desc& updates,
                          scatter_op op, const tensor_desc& output, bounds_mode bounds = bounds_mode::check) noexcept {
  return AXFOLD_FACTORY(make_scatter_plan)(self, dim, index, updates, op, output, bounds);
}

// With the output laid out as `self` is, which suits the in-place form.
template <std::same_as<void> Lazy = void>
scatter_plan plan_scatter(const tensor_desc& self, index_t dim, const tensor_desc& index, const tensor_desc& updates,
                          scatter_op op, bounds_mode bounds = bounds_mode::check) noexcept {
  return plan_scatter<Lazy>(self, dim, index, updates, op, self, bounds);
}

// One value replaces, is added to or multiplies the elements that an index names.
template <std::same_as<void> Lazy = void>
scatter_plan plan_scatter_value(const tensor_desc& self, index_t dim, const tensor_desc& index, const scalar& value,
                                scatter_op op, const tensor_desc& output) noexcept {
  return AXFOLD_FACTORY(make_scatter_value_plan)(self, dim, index, value, op, output);
}

// With the output laid out as `self` is, which suits the in-place form.
template <std::same_as<void> Lazy = void>
scatter_plan plan_scatter_value(const tensor_desc& self, index_t dim, const tensor_desc& index, const scalar& value,
                                scatter_op op) noexcept {
  return plan_scatter_value<Lazy>(self, dim, index, value, op, self);
}

}  // namespace axfold::runtime::inline AXFOLD_ISA

#undef AXFOLD_FACTORY
