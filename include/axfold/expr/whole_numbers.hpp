// Converts a floating formula to an integer. Where it divides integers, or chooses among them, and its own type lacks
// their digits, they go to the integer directly.
#pragma once

#include <axfold/expr/widening.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// What a formula was before it was promoted.
template <class Formula>
Formula unpromoted(const Formula& formula) {
  return formula;
}

template <class T, class From>
constant<From> unpromoted(const promoted_constant<T, From>& formula) {
  return {formula.original};
}

template <class T, one_of<promoting<T>, bounding<T>> F, class Argument>
Argument unpromoted(const call<T, F, Argument>& formula) {
  return std::get<0>(formula.arguments);
}

template <class Argument>
auto unpromoted(const call<double, whole_double, Argument>& formula) {
  return converted<std::int64_t, converting>(formula);
}

template <class Formula>
using unpromoted_t = decltype(unpromoted(std::declval<Formula>()));

template <class Formula>
concept was_integer = std::integral<value_t<unpromoted_t<Formula>>>;

template <class Formula>
concept lost_digits = std::floating_point<value_t<Formula>> && was_integer<Formula> &&
                      !range_of<unpromoted_t<Formula>>.template fits<value_t<Formula>>() &&
                      !requires(Formula formula) { whole_double{formula.function}; };

enum class rounding : std::uint8_t { toward_zero, down, to_nearest };

// a / b, rounded once and saturated. A zero divisor gives what its infinity or NaN would.
template <class T, rounding Rounding>
struct whole_quotient {
  auto operator()(const auto& a, const auto& b) const {
    return each_lane<T>([](auto x, auto y) { return of(+x, +y); }, a, b);
  }

 private:
  static std::uint64_t magnitude(auto x) {
    return std::cmp_less(x, 0) ? 0 - static_cast<std::uint64_t>(x) : static_cast<std::uint64_t>(x);
  }

  static T of(auto a, auto b) {
    const bool negative = std::cmp_less(a, 0) != std::cmp_less(b, 0);
    if (b == 0) return a == 0 ? 0 : negative ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
    std::uint64_t size = magnitude(a) / magnitude(b);
    const std::uint64_t rest = magnitude(a) % magnitude(b);
    const std::uint64_t lack = magnitude(b) - rest;
    if (Rounding == rounding::down && negative && rest > 0) ++size;
    if (Rounding == rounding::to_nearest && (rest > lack || (rest == lack && size % 2 == 1))) ++size;
    size = std::min(size, magnitude(negative ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max()));
    return static_cast<T>(negative ? 0 - size : size);
  }
};

// The conversion keeps order, so it may come first. Only a NaN, which becomes 0, has none.
template <class F, class Conversion>
struct whole_ranking {
  AXFOLD_INLINE auto operator()(const auto&... x) const {
    auto whole = F{}(Conversion{}(x)...);
    ((whole = keep(!isnan(convert<float>(x)), whole)), ...);
    return whole;
  }
};

template <class Formula>
inline constexpr bool is_long_quotient = false;
template <class T, was_integer A, was_integer B>
inline constexpr bool is_long_quotient<call<T, divided, A, B>> = lost_digits<A> || lost_digits<B>;

template <class T, rounding Rounding, class Real, class A, class B>
auto as_whole_quotient(const call<Real, divided, A, B>& formula) {
  const auto& [a, b] = formula.arguments;
  return make_formula<T>(whole_quotient<T, Rounding>{}, unpromoted(a), unpromoted(b));
}

template <class T, template <class> class Conversion, class Formula>
auto to_whole(const Formula& formula) {
  return converted<T, Conversion>(formula);
}

template <class T, template <class> class Conversion, std::floating_point Real, class F, class... Arguments>
auto to_whole(const call<Real, F, Arguments...>& formula) {
  const auto& arguments = formula.arguments;
  if constexpr (is_long_quotient<call<Real, F, Arguments...>>) {
    constexpr bool rounds = std::same_as<Conversion<T>, converting_result<T>>;
    return as_whole_quotient<T, (rounds ? rounding::to_nearest : rounding::toward_zero)>(formula);
  } else if constexpr (one_of<F, floor_of, round_of> && (is_long_quotient<Arguments> && ...)) {
    return as_whole_quotient<T, (std::same_as<F, floor_of> ? rounding::down : rounding::to_nearest)>(
        std::get<0>(arguments));
  } else if constexpr (ranking<F> && (lost_digits<Arguments> || ...)) {
    return std::apply(
        [](const auto&... each) { return make_formula<T>(whole_ranking<F, Conversion<T>>{}, unpromoted(each)...); },
        arguments);
  } else if constexpr (std::same_as<F, select_of> && (lost_digits<Arguments> || ...)) {
    const auto yes = to_whole<T, Conversion>(unpromoted(std::get<1>(arguments)));
    const auto no = to_whole<T, Conversion>(unpromoted(std::get<2>(arguments)));
    return make_formula<T>(formula.function, std::get<0>(arguments), yes, no);
  } else {
    return converted<T, Conversion>(formula);
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
