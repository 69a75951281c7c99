// Functions of operands. Each name also takes packs, for a user's op or function that works on them.
#pragma once

#include <axfold/expr/comparison.hpp>
#include <axfold/lanes/derived.hpp>
#include <axfold/ops/user.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class X>
concept keeps_own_functions = std::same_as<std::remove_cvref_t<X>, long double> ||
                              eigen_object<std::remove_cvref_t<X>> || traits_of<X>::has_own_functions;

// Names that the standard library or Eigen also has are left to them for their own types.
template <class... X>
concept claimed = (!keeps_own_functions<X> || ...) && (operand<X> && ...);

// The standard library has these for complex scalars only.
#define AXFOLD_COMPLEX_BY_LANE(name)                                                                              \
  template <class T, int N>                                                                                       \
  AXFOLD_HOST_DEVICE complex_pack<T, N> name(const complex_pack<T, N>& z) {                                       \
    return each_lane<std::complex<T>>(                                                                            \
        [](std::complex<T> lane) { return std::bit_cast<std::complex<T>>(library::name(to_library(lane))); }, z); \
  }
AXFOLD_COMPLEX_BY_LANE(sqrt)
AXFOLD_COMPLEX_BY_LANE(exp)
AXFOLD_COMPLEX_BY_LANE(log)
AXFOLD_COMPLEX_BY_LANE(tanh)
#undef AXFOLD_COMPLEX_BY_LANE

template <class Base, class Power, int N>
  requires complex_number<Base> || complex_number<Power>
AXFOLD_HOST_DEVICE auto pow(const pack<Base, N>& base, const pack<Power, N>& power) {
  using result = std::complex<real_t<Base>>;
  return each_lane<result>(
      [](Base x, Power y) { return std::bit_cast<result>(library::pow(to_library(x), to_library(y))); }, base, power);
}

template <integer T, int N>
AXFOLD_INLINE pack<T, N> floor(const pack<T, N>& x) {
  return x;
}

template <integer T, int N>
AXFOLD_INLINE pack<T, N> round(const pack<T, N>& x) {
  return x;
}

template <class T, int N>
AXFOLD_INLINE pack<T, N> clamp(const pack<T, N>& x, const std::type_identity_t<pack<T, N>>& low,
                               const std::type_identity_t<pack<T, N>>& high) {
  return minimum(maximum(x, low), high);
}

#define AXFOLD_ON_LANES(name)                                                    \
  struct name##_of {                                                             \
    AXFOLD_INLINE auto operator()(const auto&... x) const { return name(x...); } \
  };
AXFOLD_ON_LANES(abs)
AXFOLD_ON_LANES(square)
AXFOLD_ON_LANES(sqrt)
AXFOLD_ON_LANES(exp)
AXFOLD_ON_LANES(log)
AXFOLD_ON_LANES(pow)
AXFOLD_ON_LANES(floor)
AXFOLD_ON_LANES(round)
AXFOLD_ON_LANES(isnan)
AXFOLD_ON_LANES(isfinite)
AXFOLD_ON_LANES(isinf)
AXFOLD_ON_LANES(rsqrt)
AXFOLD_ON_LANES(log1p)
AXFOLD_ON_LANES(tanh)
AXFOLD_ON_LANES(conj)
AXFOLD_ON_LANES(real)
AXFOLD_ON_LANES(imag)
AXFOLD_ON_LANES(clamp)
AXFOLD_ON_LANES(minimum)
AXFOLD_ON_LANES(maximum)
AXFOLD_ON_LANES(select)
#undef AXFOLD_ON_LANES

template <one_of<exp_of, log_of, pow_of, log1p_of, tanh_of> F>
inline constexpr bool is_slow<F> = true;

template <class... X>
using ranked_t = ordered_t<std::conditional_t<std::same_as<common_t<X...>, bool>, int, common_t<X...>>>;

// An integer that float would round. That is the rule for a number beside a floating tensor, and for nothing else.
template <class X, class... All>
concept needs_double = integer<element_t<X>> && !holds_values<float, decltype(expression_t<X>::formula)> &&
                       (rank_of<X> > 0 || !std::floating_point<typename meeting<int, All...>::tensors>);

// minimum, maximum or clamp, in a type that holds the result. Signed: an integer result may be negative.
template <bool Signed, class F, class... X>
auto ranking_call(F function, X&&... operands) {
  using met = ranked_t<X...>;
  using T = std::conditional_t<integer<met>, integer_of_size<sizeof(met), Signed || std::is_signed_v<met>>,
                               std::conditional_t<(needs_double<X, X...> || ...), double, met>>;
  return promoted_call<T, T, bounding>(function, std::forward<X>(operands)...);
}

template <class X>
concept has_sign = std::is_signed_v<element_t<X>>;

#define AXFOLD_UNARY_FUNCTION(name, Out, In)                        \
  template <claimed X>                                              \
  AXFOLD_AT_CALL auto name(X&& x) {                                 \
    return promoted_call<Out, In>(name##_of{}, std::forward<X>(x)); \
  }
AXFOLD_UNARY_FUNCTION(abs, real_t<arithmetic_t<X>>, arithmetic_t<X>)
AXFOLD_UNARY_FUNCTION(square, summed_t<element_t<X>>, summed_t<element_t<X>>)
AXFOLD_UNARY_FUNCTION(sqrt, fractional_t<element_t<X>>, fractional_t<element_t<X>>)
AXFOLD_UNARY_FUNCTION(exp, fractional_t<element_t<X>>, fractional_t<element_t<X>>)
AXFOLD_UNARY_FUNCTION(log, fractional_t<element_t<X>>, fractional_t<element_t<X>>)
AXFOLD_UNARY_FUNCTION(floor, ranked_t<X>, ranked_t<X>)
AXFOLD_UNARY_FUNCTION(round, ranked_t<X>, ranked_t<X>)
AXFOLD_UNARY_FUNCTION(isnan, bool, arithmetic_t<X>)
AXFOLD_UNARY_FUNCTION(isfinite, bool, fractional_t<element_t<X>>)
AXFOLD_UNARY_FUNCTION(isinf, bool, fractional_t<element_t<X>>)
AXFOLD_UNARY_FUNCTION(rsqrt, ordered_t<fractional_t<element_t<X>>>, fractional_t<element_t<X>>)
AXFOLD_UNARY_FUNCTION(log1p, ordered_t<fractional_t<element_t<X>>>, fractional_t<element_t<X>>)
AXFOLD_UNARY_FUNCTION(tanh, fractional_t<element_t<X>>, fractional_t<element_t<X>>)
AXFOLD_UNARY_FUNCTION(conj, arithmetic_t<X>, arithmetic_t<X>)
AXFOLD_UNARY_FUNCTION(real, real_t<arithmetic_t<X>>, arithmetic_t<X>)
AXFOLD_UNARY_FUNCTION(imag, real_t<arithmetic_t<X>>, arithmetic_t<X>)
#undef AXFOLD_UNARY_FUNCTION

template <class X, class Y>
  requires claimed<X, Y>
auto pow(X&& base, Y&& power) {
  using T = fractional_t<arithmetic_t<X, Y>>;
  return promoted_call<T, T>(pow_of{}, std::forward<X>(base), std::forward<Y>(power));
}

// std::clamp takes three of one type, containers included.
template <class X, class Low, class High>
  requires claimed<X, Low, High> && (native<X> || !std::same_as<std::decay_t<X>, std::decay_t<Low>> ||
                                     !std::same_as<std::decay_t<X>, std::decay_t<High>>)
auto clamp(X&& x, Low&& low, High&& high) {
  return ranking_call<(has_sign<High> || (has_sign<X> && has_sign<Low>))>(
      clamp_of{}, std::forward<X>(x), std::forward<Low>(low), std::forward<High>(high));
}

template <operand A, operand B>
auto minimum(A&& a, B&& b) {
  return ranking_call<(has_sign<A> || has_sign<B>)>(minimum_of{}, std::forward<A>(a), std::forward<B>(b));
}

template <operand A, operand B>
auto maximum(A&& a, B&& b) {
  return ranking_call<false>(maximum_of{}, std::forward<A>(a), std::forward<B>(b));
}

template <operand Condition, operand Yes, operand No>
auto select(Condition&& condition, Yes&& yes, No&& no) {
  using T = common_t<Yes, No>;
  return made_from<Condition, Yes, No>(
      make_call<T>(select_of{}, converted<bool, promoting>(to_expression(std::forward<Condition>(condition))),
                   argument_as<T>(std::forward<Yes>(yes)), argument_as<T>(std::forward<No>(no))));
}

// To an integer it truncates and saturates, and NaN becomes 0.
template <element T, operand X>
auto cast(X&& x) {
  using U = canonical_t<T>;
  auto e = converted<U, converting>(to_expression(std::forward<X>(x)));
  // A step of its own keeps the value from being widened later.
  if constexpr (may_wrap<decltype(e.formula)>)
    return made_from<X>(make_call<U>(converting<U>{}, std::move(e)));
  else
    return made_from<X>(std::move(e));
}

template <class F, class T>
struct by_lane {
  F function;

  AXFOLD_INLINE auto operator()(const auto&... x) const {
    return each_lane<T>([this](const auto&... lane) { return std::bit_cast<T>(function(lane...)); }, x...);
  }
};

// f is called with one scalar of each operand, or with packs if it has `static constexpr bool takes_packs = true`.
// 16-bit floats arrive as float.
template <std::copy_constructible F, operand... X>
auto elementwise(F f, X&&... operands) {
  const auto build = [&]<class T>(std::type_identity<T>, auto function) {
    return made_from<X...>(make_call<T>(std::move(function), converted<computed_t<element_t<X>>, promoting>(
                                                                 to_expression(std::forward<X>(operands)))...));
  };
  if constexpr (takes_packs<F>) {
    using result = std::invoke_result_t<const F&, lanes_t<computed_t<element_t<X>>, 1>...>;
    return build(std::type_identity<value_t<result>>{}, std::move(f));
  } else {
    static_assert(
        requires { requires element<std::decay_t<std::invoke_result_t<const F&, computed_t<element_t<X>>...>>>; },
        "axfold: elementwise needs a function of one element of each operand that returns an element");
    using T = canonical_t<std::decay_t<std::invoke_result_t<const F&, computed_t<element_t<X>>...>>>;
    return build(std::type_identity<T>{}, by_lane<F, T>{std::move(f)});
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

using detail::abs, detail::square, detail::sqrt, detail::exp, detail::log, detail::pow, detail::floor, detail::round;
using detail::isfinite, detail::isinf, detail::rsqrt, detail::log1p, detail::tanh, detail::conj, detail::real,
    detail::imag;
using detail::isnan, detail::clamp, detail::minimum, detail::maximum, detail::select, detail::cast, detail::elementwise;

}  // namespace axfold::inline AXFOLD_ISA
