// Sets of axes, named at compile time.
#pragma once

#include <axfold/core/config.hpp>

#include <bit>

namespace axfold {

// A negative axis counts from the end.
template <int... Axes>
struct axes {};

template <int... Axes>
struct all_but {};

using all_axes = all_but<>;

}  // namespace axfold

namespace axfold::detail::inline AXFOLD_ISA {

// Bit i stands for axis i.
using axis_bits = unsigned;

constexpr axis_bits axis_bit(int axis) { return 1U << static_cast<unsigned>(axis); }

constexpr bool contains(axis_bits set, int axis) { return (set & axis_bit(axis)) != 0; }

template <int Axis, int Rank>
consteval int resolve_axis() {
  constexpr bool inside = Axis >= -Rank && Axis < Rank;
  static_assert(inside, "axfold: axis out of range; an axis is from -rank to rank - 1");
  return !inside ? 0 : Axis < 0 ? Axis + Rank : Axis;
}

template <int Rank, int... Axes>
consteval axis_bits resolve_axes(axes<Axes...> /*set*/) {
  constexpr axis_bits set = (0U | ... | axis_bit(resolve_axis<Axes, Rank>()));
  static_assert(std::popcount(set) == sizeof...(Axes), "axfold: an axis is repeated; name each one once");
  return set;
}

template <int Rank, int... Axes>
consteval axis_bits resolve_axes(all_but<Axes...> /*set*/) {
  return (axis_bit(Rank) - 1) & ~resolve_axes<Rank>(axes<Axes...>{});
}

template <class T>
inline constexpr bool is_axis_set = false;
template <int... Axes>
inline constexpr bool is_axis_set<axes<Axes...>> = true;
template <int... Axes>
inline constexpr bool is_axis_set<all_but<Axes...>> = true;

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

template <class T>
concept axis_set = detail::is_axis_set<T>;

}  // namespace axfold::inline AXFOLD_ISA
