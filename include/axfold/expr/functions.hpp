// Functions of operands. Each name also takes packs, for a user's op or function that works on them.
#pragma once

#include <axfold/expr/promotion.hpp>
#include <axfold/ops/user.hpp>
#include <axfold/simd/exponential.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class X>
concept keeps_own_functions = std::same_as<std::remove_cvref_t<X>, long double> ||
                              eigen_object<std::remove_cvref_t<X>> || traits_of<X>::has_own_functions;

// Names that the standard library or Eigen also has are left to them for their own types.
template <class... X>
concept claimed = (!keeps_own_functions<X> || ...) && (operand<X> && ...);

// The standard library has these for complex scalars only.
#define AXFOLD_COMPLEX_BY_LANE(name)                                                                       \
  template <class T, int N, std::same_as<complex_pack<T, N>>... Rest>                                      \
  complex_pack<T, N> name(const complex_pack<T, N>& z, const Rest&... rest) {                              \
    return each_lane<std::complex<T>>([](const auto&... lane) { return std::name(lane...); }, z, rest...); \
  }
AXFOLD_COMPLEX_BY_LANE(sqrt)
AXFOLD_COMPLEX_BY_LANE(exp)
AXFOLD_COMPLEX_BY_LANE(log)
AXFOLD_COMPLEX_BY_LANE(pow)
#undef AXFOLD_COMPLEX_BY_LANE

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
AXFOLD_ON_LANES(clamp)
AXFOLD_ON_LANES(minimum)
AXFOLD_ON_LANES(maximum)
AXFOLD_ON_LANES(select)
#undef AXFOLD_ON_LANES

template <one_of<exp_of, log_of, pow_of> F>
inline constexpr bool is_slow<F> = true;

// What minimum, maximum and clamp work in.
template <class... X>
using ranked_t = ordered_t<std::conditional_t<std::same_as<common_t<X...>, bool>, int, common_t<X...>>>;

#define AXFOLD_UNARY_FUNCTION(name, Out, In)                        \
  template <claimed X>                                              \
  auto name(X&& x) {                                                \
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
  using T = ranked_t<X, Low, High>;
  return promoted_call<T, T>(clamp_of{}, std::forward<X>(x), std::forward<Low>(low), std::forward<High>(high));
}

template <operand A, operand B>
auto minimum(A&& a, B&& b) {
  return promoted_call<ranked_t<A, B>, ranked_t<A, B>>(minimum_of{}, std::forward<A>(a), std::forward<B>(b));
}

template <operand A, operand B>
auto maximum(A&& a, B&& b) {
  return promoted_call<ranked_t<A, B>, ranked_t<A, B>>(maximum_of{}, std::forward<A>(a), std::forward<B>(b));
}

template <operand Condition, operand Yes, operand No>
auto select(Condition&& condition, Yes&& yes, No&& no) {
  using T = common_t<Yes, No>;
  return made_from<Condition, Yes, No>(
      make_call<T>(select_of{}, converted<bool, promoting>(to_expression(std::forward<Condition>(condition))),
                   converted<T, promoting>(to_expression(std::forward<Yes>(yes))),
                   converted<T, promoting>(to_expression(std::forward<No>(no)))));
}

// To an integer it truncates and saturates, and NaN becomes 0.
template <element T, operand X>
auto cast(X&& x) {
  return made_from<X>(converted<canonical_t<T>, converting>(to_expression(std::forward<X>(x))));
}

template <class F, class T>
struct by_lane {
  F function;

  auto operator()(const auto&... x) const {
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
using detail::isnan, detail::clamp, detail::minimum, detail::maximum, detail::select, detail::cast, detail::elementwise;

}  // namespace axfold::inline AXFOLD_ISA
