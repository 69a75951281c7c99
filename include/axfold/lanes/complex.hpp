// Arithmetic on complex lanes, and the sizes that real and complex lanes have in common.
#pragma once

#include <axfold/lanes/math.hpp>

#include <functional>

#ifdef __CUDACC__
#include <cuda/std/complex>
#endif

namespace axfold::detail::inline AXFOLD_ISA {

// The standard library, for functions of complex scalars.
#ifdef __CUDA_ARCH__
namespace library = ::cuda::std;
#else
namespace library = std;
#endif

template <class T>
AXFOLD_INLINE auto to_library(const T& x) {
  return std::bit_cast<std::conditional_t<complex_number<T>, library::complex<real_t<T>>, T>>(x);
}

template <class T, int N>
using complex_pack = pack<std::complex<T>, N>;

// Takes no part in deduction, so that a number converts to it.
template <class T, int N>
using real_pack = std::type_identity_t<pack<T, N>>;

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

// A real operand takes no part in the other's imaginary part, or scales it, as with std::complex.
#define AXFOLD_WITH_REAL(symbol, Left, Right, ...)                                              \
  template <class T, int N>                                                                     \
  AXFOLD_INLINE complex_pack<T, N> operator symbol(const Left<T, N>& a, const Right<T, N>& b) { \
    return __VA_ARGS__;                                                                         \
  }
AXFOLD_WITH_REAL(+, complex_pack, real_pack, {a.re + b, a.im})
AXFOLD_WITH_REAL(+, real_pack, complex_pack, {a + b.re, b.im})
AXFOLD_WITH_REAL(-, complex_pack, real_pack, {a.re - b, a.im})
AXFOLD_WITH_REAL(-, real_pack, complex_pack, {a - b.re, -b.im})
AXFOLD_WITH_REAL(*, complex_pack, real_pack, {a.re * b, a.im* b})
AXFOLD_WITH_REAL(*, real_pack, complex_pack, {a * b.re, a* b.im})
AXFOLD_WITH_REAL(/, complex_pack, real_pack, {a.re / b, a.im / b})
AXFOLD_WITH_REAL(/, real_pack, complex_pack, complex_pack<T, N>{a, 0} / b)
#undef AXFOLD_WITH_REAL

// The plain formulas turn some infinities into NaN, which std::complex then mends. Only arrays pass to the call, since
// packs that did would be kept in memory on the usual path too.
template <class F, class T, std::size_t N>
[[gnu::cold, gnu::noinline]] AXFOLD_HOST_DEVICE void by_std_complex(std::array<T, N>& a, const std::array<T, N>& b) {
  for (std::size_t i = 0; i < N; ++i) a[i] = std::bit_cast<T>(F{}(to_library(a[i]), to_library(b[i])));
}

template <class F, class T, int N>
AXFOLD_INLINE complex_pack<T, N> mended(const complex_pack<T, N>& plain, const mask<sizeof(T), N>& lost,
                                        const complex_pack<T, N>& a, const complex_pack<T, N>& b) {
  if (!any_lane(lost)) [[likely]]
    return plain;
  auto lanes = to_array(a);
  by_std_complex<F>(lanes, to_array(b));
  return select(lost, load<std::complex<T>, N>(bytes_of(lanes.data())), plain);
}

template <class T, int N>
AXFOLD_INLINE complex_pack<T, N> operator*(const complex_pack<T, N>& a, const complex_pack<T, N>& b) {
  const complex_pack<T, N> plain{a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  return mended<std::multiplies<>>(plain, isnan(plain.re) & isnan(plain.im), a, b);
}

// Smith's method: dividing through by the divisor's larger part keeps its square from overflowing.
template <class T, int N>
AXFOLD_INLINE complex_pack<T, N> operator/(const complex_pack<T, N>& a, const complex_pack<T, N>& b) {
  const auto flat = abs(b.re) >= abs(b.im);
  const auto large = select(flat, b.re, b.im);
  const auto small = select(flat, b.im, b.re);
  const auto ratio = keep(small != 0, small / large);
  // Halves keep the sums below in range.
  const auto huge = raw_max(raw_max(abs(a.re), abs(a.im)), abs(large)) > std::numeric_limits<T>::max() / 2;
  const pack<T, N> scale = select(huge, pack<T, N>(0.5), 1);
  const auto turned = complex_pack<T, N>{select(flat, a.re, a.im), select(flat, a.im, a.re)} * scale;
  const auto im = turned.im - turned.re * ratio;
  const auto plain = complex_pack<T, N>{turned.re + turned.im * ratio, select(flat, im, -im)} /
                     (large * scale + small * scale * ratio);
  return mended<std::divides<>>(plain, isnan(plain), a, b);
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
AXFOLD_INLINE pack<T, N> hypotenuse(const complex_pack<T, N>& z) {
  if constexpr (std::same_as<T, float>) {
    return resize<float>(sqrt(square(resize<double>(z.re)) + square(resize<double>(z.im))));
  } else {
    using lanes = pack<double, N>;
    const lanes large = raw_max(abs(z.re), abs(z.im));
    const lanes scale = select(large > 0x1p400, lanes(0x1p-600), select(large < 0x1p-400, lanes(0x1p600), 1));
    return sqrt(squared_size(z * scale)) / scale;
  }
}

// An infinite part makes it infinite, even beside a NaN.
template <class T, int N>
AXFOLD_INLINE pack<T, N> abs(const complex_pack<T, N>& z) {
  const auto infinite = (magnitude_bits(z.re) == infinity_bits<T>) | (magnitude_bits(z.im) == infinity_bits<T>);
  return select(infinite, pack<T, N>(infinity<T>), hypotenuse(z));
}

}  // namespace axfold::detail::inline AXFOLD_ISA
