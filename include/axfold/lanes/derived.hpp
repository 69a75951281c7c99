// The functions of lanes that are made of others.
#pragma once

#include <axfold/lanes/complex.hpp>
#include <axfold/lanes/exponential.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// A complex number with an infinite part is infinite, even if the other is NaN.
template <class T, int N>
AXFOLD_INLINE auto isinf(const pack<T, N>& x) {
  if constexpr (complex_number<T>)
    return isinf(x.re) | isinf(x.im);
  else
    return magnitude_bits(x) == infinity_bits<T>;
}

template <std::floating_point T, int N>
AXFOLD_INLINE pack<T, N> rsqrt(const pack<T, N>& x) {
  return 1 / sqrt(x);
}

// What 1 + x rounds away is given back by the derivative.
template <std::floating_point T, int N>
AXFOLD_INLINE pack<T, N> log1p(const pack<T, N>& x) {
  const pack<T, N> sum = x + 1;
  const pack<T, N> lost = (x - (sum - 1)) / sum;
  return select(sum == 1, x, log(sum) + keep(isfinite(lost), lost));
}

// Near 0 the exponential would cancel, and Lambert's continued fraction takes its place.
template <std::floating_point T, int N>
AXFOLD_INLINE pack<T, N> tanh(const pack<T, N>& x) {
  constexpr int depth = sizeof(T) == 4 ? 5 : 9;
  const pack<T, N> size = abs(x);
  const pack<T, N> squared = size * size;
  pack<T, N> above = 1, below = 2 * depth + 1;
  for (int k = depth - 1; k > 0; --k) above = std::exchange(below, below * (2 * k + 1) + squared * above);
  const auto is_near = size < 0.625;
  const pack<T, N> lack =
      select(is_near, size * squared * above, 2) / select(is_near, below + squared * above, exp(size + size) + 1);
  return reinterpret<T>(signed_bits(select(is_near, size, 1) - lack) | (signed_bits(x) ^ signed_bits(size)));
}

template <class T, int N>
AXFOLD_INLINE pack<T, N> conj(const pack<T, N>& x) {
  if constexpr (complex_number<T>)
    return {x.re, -x.im};
  else
    return x;
}

template <class T, int N>
AXFOLD_INLINE pack<real_t<T>, N> real(const pack<T, N>& x) {
  if constexpr (complex_number<T>)
    return x.re;
  else
    return x;
}

template <class T, int N>
AXFOLD_INLINE pack<real_t<T>, N> imag([[maybe_unused]] const pack<T, N>& x) {
  if constexpr (complex_number<T>)
    return x.im;
  else
    return 0;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
