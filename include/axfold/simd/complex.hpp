// Arithmetic on complex lanes, and the sizes that real and complex lanes have in common.
#pragma once

#include <axfold/simd/math.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class T, int N>
using complex_pack = pack<std::complex<T>, N>;

template <class T, int N>
AXFOLD_INLINE complex_pack<T, N> operator+(const complex_pack<T, N>& a, const complex_pack<T, N>& b) {
  return {a.re + b.re, a.im + b.im};
}

template <class T, int N>
AXFOLD_INLINE complex_pack<T, N> operator-(const complex_pack<T, N>& a, const complex_pack<T, N>& b) {
  return {a.re - b.re, a.im - b.im};
}

template <class T, int N>
AXFOLD_INLINE complex_pack<T, N> operator-(const complex_pack<T, N>& a) {
  return {-a.re, -a.im};
}

template <class T, int N>
AXFOLD_INLINE complex_pack<T, N> operator*(const complex_pack<T, N>& a, const complex_pack<T, N>& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class T, int N>
AXFOLD_INLINE complex_pack<T, N> operator*(const complex_pack<T, N>& a, const std::type_identity_t<pack<T, N>>& b) {
  return {a.re * b, a.im * b};
}

template <class T, int N>
AXFOLD_INLINE complex_pack<T, N> operator/(const complex_pack<T, N>& a, const std::type_identity_t<pack<T, N>>& b) {
  return {a.re / b, a.im / b};
}

// Smith's method: dividing through by the divisor's larger part keeps its square from overflowing.
template <class T, int N>
AXFOLD_INLINE complex_pack<T, N> operator/(const complex_pack<T, N>& a, const complex_pack<T, N>& b) {
  const auto flat = abs(b.re) >= abs(b.im);
  const auto large = select(flat, b.re, b.im);
  const auto small = select(flat, b.im, b.re);
  const auto ratio = keep(small != 0, small / large);
  const complex_pack<T, N> turned{select(flat, a.re, a.im), select(flat, a.im, a.re)};
  const auto im = turned.im - turned.re * ratio;
  return complex_pack<T, N>{turned.re + turned.im * ratio, select(flat, im, -im)} / (large + small * ratio);
}

template <class T, int N>
AXFOLD_INLINE auto operator==(const complex_pack<T, N>& a, const complex_pack<T, N>& b) {
  return (a.re == b.re) & (a.im == b.im);
}

template <class T, int N>
AXFOLD_INLINE auto operator!=(const complex_pack<T, N>& a, const complex_pack<T, N>& b) {
  return !(a == b);
}

// |x|^2
template <class T, int N>
AXFOLD_INLINE pack<real_t<T>, N> squared_size(const pack<T, N>& x) {
  if constexpr (complex_number<T>)
    return square(x.re) + square(x.im);
  else
    return square(x);
}

// Nothing overflows or underflows on the way.
template <class T, int N>
AXFOLD_INLINE pack<T, N> abs(const complex_pack<T, N>& z) {
  if constexpr (std::same_as<T, float>) {
    return resize<float>(sqrt(square(resize<double>(z.re)) + square(resize<double>(z.im))));
  } else {
    using lanes = pack<double, N>;
    const lanes large = raw_max(abs(z.re), abs(z.im));
    const lanes scale = select(large > 0x1p400, lanes(0x1p-600), select(large < 0x1p-400, lanes(0x1p600), 1));
    return sqrt(squared_size(z * scale)) / scale;
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
