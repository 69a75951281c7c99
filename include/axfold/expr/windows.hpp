// windows: the stretches of an axis, as one more axis.
#pragma once

#include <axfold/expr/adaptors.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

inline status check_window(const char* call, index_t size, index_t step, int axis, index_t extent) {
  if (size < 1 || size > extent) {
    return status::failure(errc::invalid_argument,
                           "%s: the window's size is %lld; it must be from 1 to %lld, the extent of axis %d", call,
                           printed(size), printed(extent), axis);
  }
  if (step >= 1) return {};
  return status::failure(errc::invalid_argument, "%s: the step is %lld; it must be at least 1", call, printed(step));
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// The axis then numbers the windows that fit, and a new last axis runs along each.
template <int Axis, operand X>
auto windows(X&& x, index_t size, index_t step = 1) {
  static_assert(!detail::defers<decltype(detail::expression_t<X>::formula)>,
                "axfold: a deferred reduction cannot be cut; cut its operand, or eval it first");
  constexpr int rank = detail::rank_of<X>;
  constexpr int axis = detail::resolve_axis<Axis, rank>();
  return detail::remap(std::forward<X>(x), [&](const dims<rank>& extents) {
    detail::require(detail::check_window("windows", size, step, axis, extents.at(axis)));
    detail::axis_map<rank, rank + 1> map;
    for (int i = 0; i <= rank; ++i) map.take(i, i < rank ? i : axis, extents);
    map.extents.at(rank) = size;
    map.extents.at(axis) = (extents.at(axis) - size) / step + 1;
    map.step.at(axis) = map.extents.at(axis) > 1 ? step : 1;
    detail::require(detail::check_extents(map.extents));
    return map;
  });
}

}  // namespace axfold::inline AXFOLD_ISA
