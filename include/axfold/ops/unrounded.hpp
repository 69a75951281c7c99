// A result together with what a double loses of it, which an integer output or `scaled` may need.
#pragma once

#include <axfold/ops/twofold.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// T is double or complex. The result is value + rest or, beyond the range of double, mantissa * 2^exponent.
template <class T, int N>
struct unrounded {
  using value_type = T;
  static constexpr int width = N;

  pack<T, N> value;
  doubles<N> rest;
  pack<T, N> mantissa;
  doubles<N> exponent;
};

template <class Lanes>
concept is_unrounded = std::same_as<Lanes, unrounded<value_t<Lanes>, Lanes::width>>;

template <class Lanes>
AXFOLD_INLINE auto rounded(const Lanes& result) {
  if constexpr (is_unrounded<Lanes>)
    return result.value;
  else
    return result;
}

// x * 2^exponent, for any whole exponent.
template <class T, int N>
AXFOLD_INLINE pack<T, N> with_exponent(const pack<T, N>& x, const doubles<N>& exponent) {
  if constexpr (complex_number<T>)
    return {with_exponent(x.re, exponent), with_exponent(x.im, exponent)};
  else
    return times_two_to_the(x, raw_max(raw_min(exponent, 2000), -2000));
}

template <class T, int N>
AXFOLD_INLINE unrounded<T, N> as_unrounded(const pack<T, N>& x) {
  return {x, 0, x, 0};
}

template <class T, int N>
AXFOLD_INLINE unrounded<T, N> as_unrounded(const pack<T, N>& mantissa, const doubles<N>& exponent) {
  return {with_exponent(mantissa, exponent), 0, mantissa, exponent};
}

template <int N>
AXFOLD_INLINE unrounded<double, N> as_unrounded(const twofold<doubles<N>>& x) {
  const auto [value, rest] = exact_sum(x.high, keep(isfinite(x.low), x.low));
  return {value, keep(isfinite(rest), rest), value, 0};
}

template <int N>
AXFOLD_INLINE unrounded<double, N> operator*(const unrounded<double, N>& x, const doubles<N>& factor) {
  const auto [mantissa, exponent] = split_exponent(factor);
  return {x.value * factor, 0, x.mantissa * mantissa, x.exponent + exponent};
}

template <int N>
AXFOLD_INLINE twofold<doubles<N>> in_two(const unrounded<double, N>& x) {
  return {x.value, x.rest};
}

}  // namespace axfold::detail::inline AXFOLD_ISA
