// Rewrites an integer formula on bytes so that each step is done in the narrowest type that holds its true value. A
// register then has two or four times as many lanes.
#pragma once

#include <axfold/expr/integer_range.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// |a - b| of bytes, which is a byte.
struct byte_distance {
  AXFOLD_INLINE auto operator()(const auto& a, const auto& b) const {
    const auto first = in_register(a);
    const auto second = in_register(b);
    return reinterpret<std::uint8_t>(raw_max(first, second) - raw_min(first, second));
  }
};

// The first of these that holds all the ranges.
template <class Own>
using narrow_types = type_list<std::uint8_t, std::int8_t, std::int16_t, std::uint16_t, Own>;

constexpr std::size_t narrowest_for(std::same_as<integer_range> auto... ranges) {
  const bool fits[] = {(ranges.template fits<std::uint8_t>() && ...), (ranges.template fits<std::int8_t>() && ...),
                       (ranges.template fits<std::int16_t>() && ...), (ranges.template fits<std::uint16_t>() && ...),
                       true};
  std::size_t first = 0;
  while (!fits[first]) ++first;
  return first;
}

template <class Formula>
inline constexpr bool is_byte_difference = false;

template <class T, integer Byte>
  requires(sizeof(Byte) == 1)
inline constexpr bool
    is_byte_difference<call<T, minus, call<T, promoting<T>, input<Byte>>, call<T, promoting<T>, input<Byte>>>> = true;

// The same values and leaves, in a type that is no wider.
template <class Formula>
Formula narrow(const Formula& formula) {
  return formula;
}

template <integer T, class F, class... Arguments>
  requires(modular<F> || ranking<F> || one_of<F, abs_of, promoting<T>>) && (integer<value_t<Arguments>> && ...) &&
          (!range_of<call<T, F, Arguments...>>.wraps)
auto narrow(const call<T, F, Arguments...>& formula) {
  constexpr integer_range own = range_of<call<T, F, Arguments...>>;
  // The low bits of a modular step need only those of its arguments.
  constexpr std::size_t place = modular<F> ? narrowest_for(own) : narrowest_for(own, range_of<Arguments>...);
  using U = typename narrow_types<T>::template at<place>;
  const auto& first = std::get<0>(formula.arguments);
  if constexpr (std::same_as<F, promoting<T>>) {
    return narrow(first);
  } else if constexpr (std::same_as<F, abs_of> && (is_byte_difference<Arguments> && ...)) {
    return std::apply([](const auto&... each) { return make_formula<std::uint8_t>(byte_distance{}, narrow(each)...); },
                      first.arguments);
  } else if constexpr (sizeof(U) < sizeof(T)) {
    return std::apply(
        [](const auto&... each) { return make_formula<U>(F{}, converted<U, promoting>(narrow(each))...); },
        formula.arguments);
  } else {
    return formula;
  }
}

// A narrow formula that stands for one of type T, which decides the types of the results.
template <class T, class Narrow>
struct standing_for : Narrow {};

template <class Formula>
concept narrows = integer<value_t<Formula>> && composite<Formula> && !has_address_leaf<typename Formula::leaves> &&
                  sizeof(value_t<decltype(narrow(std::declval<Formula>()))>) < sizeof(value_t<Formula>);

}  // namespace axfold::detail::inline AXFOLD_ISA
