// Which kernels serve each op and type in a scatter.
#pragma once

#include <axfold/ops/extremum.hpp>
#include <axfold/ops/product.hpp>
#include <axfold/ops/sum.hpp>
#include <axfold/runtime/scatter_job.hpp>
#include <axfold/runtime/scatter_plan.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

using runtime::scatter_op;

// Checks the indices, copies `self` to the output unless they are the same, and updates that.
using scatter_routine = status (*)(const scatter_job&);

// With an Index, it has the loops that read indices of that type themselves.
template <class Op, class T, class Index = void>
status scatter_with(const scatter_job& job) {
  using step = typename definition<Op>::step;
  using work = computed_t<T>;
  constexpr bool direct = std::same_as<work, T> && steps_in_place<step, T>;
  constexpr bool has_states = !direct || !is_exact_step<step, T>;
  using reducer = decltype(step_reducer<Op, work, true>());
  using results_type = result_writer<reducer, true, value_writer<T>>;
  const results_type results{};
  const scatter_kernels<std::conditional_t<direct, step, void>, reducer,
                        std::conditional_t<has_states, results_type, void>, work, Index>
      kernels(results.op);
  return drive_scatter<without_sign<T>, without_sign<work>>(job, kernels.direct(), kernels.states(), &results);
}

// For replace, add and mul.
template <class Lazy>
[[gnu::cold]] scatter_routine basic_scatter_routine(scatter_op op, dtype type) {
  return with_element(type, [&]<class T>() -> scatter_routine {
    return op == scatter_op::replace ? &scatter_with<op::replace, moved_bits<T>>
           : op == scatter_op::add   ? &scatter_with<op::sum, without_sign<T>>
                                     : &scatter_with<op::prod, without_sign<T>>;
  });
}

// For any op. Only the commonest scatter is worth the compiler's time for the loops that read the index.
template <class Lazy>
[[gnu::cold]] scatter_routine choose_scatter_routine(scatter_op op, dtype type, dtype index) {
  using single = std::enable_if_t<std::is_void_v<Lazy>, float>;
  if (op == scatter_op::add && type == dtype::f32) {
    return index == dtype::i64 ? &scatter_with<op::sum, single, index_t> : &scatter_with<op::sum, single, std::int32_t>;
  }
  if (op != scatter_op::min && op != scatter_op::max) return basic_scatter_routine<Lazy>(op, type);
  return with_element(type, [&]<class T>() -> scatter_routine {
    if constexpr (complex_number<T>)
      return nullptr;
    else
      return op == scatter_op::min ? &scatter_with<op::min, T> : &scatter_with<op::max, T>;
  });
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
