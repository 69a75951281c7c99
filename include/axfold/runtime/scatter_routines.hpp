// Which kernels serve each type in a scatter of one value.
#pragma once

#include <axfold/algo/scatter/scalar_source.hpp>
#include <axfold/runtime/scatter_plan.hpp>
#include <axfold/runtime/scatter_value.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

using runtime::scalar;
using runtime::scatter_op;

template <class T>
T value_of(const scalar& x) {
  return to_array(load<T, 1>(static_cast<const std::byte*>(x.data())))[0];
}

// Converts `value` to the type of the destination, by way of the widest type of its own kind.
template <class Lazy>
status convert_to(dtype type, scalar& value) {
  const auto from = [&](auto wide) {
    return with_element(type, [&]<class To>() {
      To converted{};
      const status checked = convert_scalar(wide, converted);
      value = converted;
      return checked;
    });
  };
  return with_element(value.type(), [&]<class From>() {
    using wide = std::conditional_t<std::integral<From>, summed_t<From>, complex_like_t<double, From>>;
    return from(static_cast<wide>(static_cast<computed_t<From>>(value_of<From>(value))));
  });
}

struct scatter_routine {
  index_t (*scratch_bytes)(const scatter_value_work& erased);
  status (*run)(const scatter_value_work& erased, const scalar& value, std::byte* scratch,
                const executor_ref& executor);
};

template <class Op, class T>
scatter_routine scatter_routine_for() {
  return {&scatter_value_scratch<Op, T>,
          [](const scatter_value_work& erased, const scalar& value, std::byte* scratch, const executor_ref& executor) {
            return scatter_value<Op>(erased, value_of<T>(value), scratch, executor);
          }};
}

// A replacement only moves bits, and integers wrap alike with or without a sign.
template <class Lazy>
scatter_routine choose_scatter_routine(scatter_op op, dtype type) {
  return with_element(type, [&]<class T>() {
    using bits = std::conditional_t<(sizeof(T) > 8), T, unsigned_of_size<sizeof(T)>>;
    using number = std::conditional_t<integer<T>, bits, T>;
    return op == scatter_op::replace ? scatter_routine_for<op::replace, bits>()
           : op == scatter_op::add   ? scatter_routine_for<op::sum, number>()
                                     : scatter_routine_for<op::prod, number>();
  });
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
