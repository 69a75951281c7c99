// What the types in an integer formula prove about its true value, which is the one that it would have if nothing
// wrapped. A number counts as any value of its type.
#pragma once

#include <axfold/expr/formula.hpp>

#include <algorithm>

namespace axfold::detail::inline AXFOLD_ISA {

// The functions of operators.hpp and functions.hpp that are known here.
struct plus;
struct minus;
struct times;
struct divided;
struct negation;
struct square_of;
struct abs_of;
struct floor_of;
struct round_of;
struct conj_of;
struct real_of;
struct minimum_of;
struct maximum_of;
struct clamp_of;
struct select_of;

// Its low bits follow from the low bits of its arguments.
template <class F>
concept modular = one_of<F, plus, minus, times, negation, square_of>;

// It gives one of its arguments, by their order.
template <class F>
concept ranking = one_of<F, minimum_of, maximum_of, clamp_of>;

// It leaves the true value of an integer as it is. A cast is not among these: the user has asked for its type.
template <class F, class T>
concept transparent = one_of<F, promoting<T>, bounding<T>, floor_of, round_of, conj_of, real_of>;

struct integer_range {
  long double low = 0, high = 0;
  long double peak = 0;    // the largest magnitude of any step
  bool wraps = false;      // a step may not fit its type
  bool subtracts = false;  // it may be negative even if no number in it is
  bool is_long = false;    // it has a 64-bit operand

  template <std::integral T>
  [[nodiscard]] constexpr bool fits() const {
    return low >= std::numeric_limits<T>::min() && high <= std::numeric_limits<T>::max();
  }

  // Whether every step is exact in a floating type.
  template <std::floating_point T>
  [[nodiscard]] constexpr bool fits() const {
    return peak <= static_cast<long double>(std::uint64_t{1} << std::numeric_limits<T>::digits);
  }

  [[nodiscard]] constexpr long double magnitude() const { return std::max(-low, high); }
};

template <std::integral T>
constexpr integer_range range_of_type(bool is_number = false) {
  integer_range range{std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
  range.peak = range.magnitude();
  range.subtracts = std::is_signed_v<T> && !is_number;
  range.is_long = sizeof(T) == 8;
  return range;
}

// A function of one argument takes it as both.
template <class F>
constexpr std::pair<long double, long double> ends_after(const integer_range& a, const integer_range& b) {
  if (std::same_as<F, plus>) return {a.low + b.low, a.high + b.high};
  if (std::same_as<F, minus>) return {a.low - b.high, a.high - b.low};
  if (std::same_as<F, times>) return std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  if (std::same_as<F, negation>) return {-a.high, -a.low};
  if (std::same_as<F, square_of>) return {0, a.magnitude() * a.magnitude()};
  if (std::same_as<F, abs_of>) return {0, a.magnitude()};
  if (std::same_as<F, minimum_of>) return {std::min(a.low, b.low), std::min(a.high, b.high)};
  if (std::same_as<F, maximum_of>) return {std::max(a.low, b.low), std::max(a.high, b.high)};
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

template <class F>
constexpr integer_range range_after(const integer_range& a, const integer_range& b) {
  const auto [low, high] = ends_after<F>(a, b);
  return {low,
          high,
          std::max({a.peak, b.peak, -low, high}),
          a.wraps || b.wraps,
          low < 0 && (a.subtracts || b.subtracts || one_of<F, minus, negation>),
          a.is_long || b.is_long};
}

template <class F>
constexpr integer_range range_after(const integer_range& a) {
  return range_after<F>(a, a);
}

template <class F>
constexpr integer_range range_after(const integer_range& a, const integer_range& b, const integer_range& c) {
  if (std::same_as<F, select_of>) return range_after<F>(b, c);
  return range_after<minimum_of>(range_after<maximum_of>(a, b), c);
}

template <class Formula>
inline constexpr integer_range range_of = range_of_type<value_t<Formula>>();

template <class T>
inline constexpr integer_range range_of<constant<T>> = range_of_type<T>(true);

template <class T, class From>
inline constexpr integer_range range_of<promoted_constant<T, From>> = [] {
  integer_range range = range_of_type<From>(true);
  range.wraps = !range.fits<T>();
  return range;
}();

template <integer T, class F, class... Arguments>
  requires(modular<F> || ranking<F> || transparent<F, T> || one_of<F, abs_of, select_of>) &&
              (std::integral<value_t<Arguments>> && ...)
inline constexpr integer_range range_of<call<T, F, Arguments...>> = [] {
  integer_range range = range_after<F>(range_of<Arguments>...);
  range.wraps = range.wraps || (!range.fits<T>() && !std::same_as<F, bounding<T>>);
  return range;
}();

template <class Formula>
concept may_wrap = integer<value_t<Formula>> && range_of<Formula>.wraps;

}  // namespace axfold::detail::inline AXFOLD_ISA
