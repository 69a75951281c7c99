// Rewrites an integer formula so that each step is done in a type that holds its true value. A step whose own type is
// proved to hold it stays as it is, and the leaves stay in their order.
#pragma once

#include <axfold/expr/integer_range.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

enum class widening : std::uint8_t {
  integers,       // up to 64 bits, and modular beyond
  up_to_doubles,  // the same, but double beyond
  doubles,        // which hold every step, and are faster than 64-bit integers
};

// Whether To has values that an integer of type From loses when it wraps.
template <class To, class From>
concept wider_than = !std::integral<To> || sizeof(To) > sizeof(From) ||
                     (std::is_unsigned_v<From> && integer<To> && !std::same_as<To, From>);

// F of integers as a double. Its low 64 bits are exact, and an estimate tells how often they have wrapped.
template <class F>
struct unwrapped {
  AXFOLD_INLINE auto operator()(const auto&... x) const {
    const auto low = convert<double>(F{}(promote<std::int64_t>(x)...));
    return low + round((F{}(convert<double>(x)...) - low) * 0x1p-64) * 0x1p64;
  }
};

// The last step of integer arithmetic that was done exactly in doubles. Integers have no -0, which a product may be.
struct whole_double {
  AXFOLD_INLINE auto operator()(const auto& x) const { return x + 0; }
};

// Which of T, int64_t, uint64_t and double a step of type T takes. A linear step on 64-bit operands stays an integer
// even if it may not fit, since a difference of large ones needs all their digits.
template <widening How, class T>
constexpr std::size_t wide_type_among(const integer_range& range, bool is_linear) {
  enum : std::uint8_t { own, signed_64, unsigned_64, floating };
  if (range.fits<T>()) return own;
  if (How == widening::doubles) return floating;
  const bool is_signed = std::is_signed_v<T> || range.subtracts;
  if (How == widening::integers && std::is_signed_v<T>) return signed_64;
  if (range.fits<std::uint64_t>()) return unsigned_64;
  if (range.fits<std::int64_t>()) return signed_64;
  if (How == widening::integers || (range.is_long && is_linear && is_signed == std::is_signed_v<T>))
    return is_signed ? signed_64 : unsigned_64;
  return floating;
}

// A formula that is neither a call nor a number overloads this if it has one inside that may wrap.
template <widening How, class Formula>
Formula widen(const Formula& formula) {
  return formula;
}

template <widening How, class T, class From>
constant<From> widen(const promoted_constant<T, From>& formula) {
  return {formula.original};
}

template <widening How, class T, class F, class... Arguments>
  requires may_wrap<call<T, F, Arguments...>>
auto widen(const call<T, F, Arguments...>& formula);

template <widening How, class T, class F, class... Arguments, class... Wide>
auto wide_step(const call<T, F, Arguments...>& /*formula*/, const Wide&... arguments) {
  // abs alone needs the sign of an argument that its result's type may not hold.
  constexpr integer_range own = range_of<call<T, F, Arguments...>>;
  constexpr integer_range range =
      std::same_as<F, abs_of> ? range_after<select_of>(own, range_of<std::tuple_element_t<0, std::tuple<Arguments...>>>)
                              : own;
  constexpr bool is_linear = !one_of<F, times, square_of> || ((Arguments::leaves::size == 0) || ...);
  constexpr bool has_double = (std::floating_point<value_t<Wide>> || ...);
  using U = std::conditional_t<has_double, double,
                               typename type_list<T, std::int64_t, std::uint64_t,
                                                  double>::template at<wide_type_among<How, T>(range, is_linear)>>;
  const auto step = [](const auto&... each) { return make_formula<U>(F{}, each...); };
  if constexpr (std::floating_point<U> && modular<F> && !has_double && How != widening::doubles)
    return make_formula<U>(unwrapped<F>{}, arguments...);
  else if constexpr (std::same_as<F, select_of>)
    return
        [&](const auto& condition, const auto&... each) { return step(condition, promoted<U>(each)...); }(arguments...);
  else if constexpr (ranking<F>)
    return step(promoted<U, bounding>(arguments)...);
  else
    return step(promoted<U>(arguments)...);
}

template <widening How, class T, class F, class... Arguments>
  requires may_wrap<call<T, F, Arguments...>>
auto widen(const call<T, F, Arguments...>& formula) {
  if constexpr (transparent<F, T>)
    return widen<How>(std::get<0>(formula.arguments));
  else
    return std::apply([&](const auto&... each) { return wide_step<How>(formula, widen<How>(each)...); },
                      formula.arguments);
}

// The formula with its true value, which is an integer unless Floating.
template <bool Floating, class Formula>
auto widened(const Formula& formula) {
  if constexpr (!may_wrap<Formula>) {
    return formula;
  } else {
    constexpr widening how = !Floating                                   ? widening::integers
                             : range_of<Formula>.template fits<double>() ? widening::doubles
                                                                         : widening::up_to_doubles;
    const auto wide = widen<how>(formula);
    if constexpr (how == widening::doubles && std::floating_point<value_t<decltype(wide)>>)
      return make_formula<double>(whole_double{}, wide);
    else
      return wide;
  }
}

// Integer arithmetic reaches a wider type with its true value.
template <class T, class Formula>
auto widened_for(const Formula& formula) {
  if constexpr (wider_than<T, value_t<Formula>>)
    return widened<!std::integral<T>>(formula);
  else
    return formula;
}

// Pixels less a number are the usual case, and need no doubles: a number that float rounds is too large to cancel.
template <std::same_as<float> T, one_of<plus, minus> F, class Pixels>
  requires(range_of<Pixels>.peak <= 0x1p16)
auto widened_for(const call<int, F, Pixels, constant<int>>& formula) {
  const auto& [pixels, number] = formula.arguments;
  return make_formula<T>(F{}, promoted<T>(pixels), promoted<T>(number));
}

}  // namespace axfold::detail::inline AXFOLD_ISA
