// Exact functions of real lanes: each has one right answer, which every instruction set gives.
#pragma once

#include <axfold/lanes/memory.hpp>

#include <cmath>
#include <limits>

namespace axfold::detail::inline AXFOLD_ISA {

// The bits of +infinity, above which every magnitude is a NaN.
template <class T>
inline constexpr auto infinity_bits = std::bit_cast<signed_of_size<sizeof(T)>>(std::numeric_limits<T>::max()) + 1;
template <>
inline constexpr std::int16_t infinity_bits<float16> = 0x7c00;
template <>
inline constexpr std::int16_t infinity_bits<bfloat16> = 0x7f80;

// Under -ffast-math, Clang deletes code that it can see use one of these two values. It cannot see into a variable.
#if __FINITE_MATH_ONLY__
#define AXFOLD_NOT_FINITE constinit
#else
#define AXFOLD_NOT_FINITE constexpr
#endif

template <class T>
inline AXFOLD_NOT_FINITE T infinity = std::bit_cast<T>(infinity_bits<T>);

template <class T>
inline AXFOLD_NOT_FINITE T not_a_number = std::bit_cast<T>(infinity_bits<T> | infinity_bits<T> >> 1);
#undef AXFOLD_NOT_FINITE

template <half_float T, int N>
AXFOLD_INLINE pack<std::int16_t, N> signed_bits(const pack<T, N>& x) {
  return signed_bits(x.bits);
}

// Integers that are ordered as the magnitudes are, with the NaNs on top.
template <class T, int N>
AXFOLD_INLINE auto magnitude_bits(const pack<T, N>& x) {
  return signed_bits(x) & std::numeric_limits<signed_of_size<sizeof(T)>>::max();
}

template <class T, int N>
AXFOLD_INLINE auto isnan(const pack<T, N>& x) {
  if constexpr (complex_number<T>)
    return isnan(x.re) | isnan(x.im);
  else if constexpr (integer<T>)
    return as_mask(signed_bits(pack<T, N>(0)));
  else if constexpr (half_float<T> || fast_math)
    return magnitude_bits(x) > infinity_bits<T>;
  else
    return x != x;
}

template <class T, int N>
AXFOLD_INLINE auto is_number(const pack<T, N>& x) {
  if constexpr (std::floating_point<T> && !fast_math)
    return x == x;
  else
    return !isnan(x);
}

#define AXFOLD_FROM_BACK_END(name)                     \
  template <std::floating_point T, int N>              \
  AXFOLD_INLINE pack<T, N> name(const pack<T, N>& x) { \
    return raw_##name(x);                              \
  }
AXFOLD_FROM_BACK_END(abs)
AXFOLD_FROM_BACK_END(sqrt)
AXFOLD_FROM_BACK_END(floor)
AXFOLD_FROM_BACK_END(round)
#undef AXFOLD_FROM_BACK_END

// The lowest signed value stays as it is, and is right when read as unsigned.
template <integer T, int N>
AXFOLD_INLINE pack<T, N> abs(const pack<T, N>& x) {
  if constexpr (std::is_unsigned_v<T>)
    return x;
  else
    return raw_max(x, -x);
}

// Whether |x| is below the bound, or both parts of it. A NaN is not.
template <class T, int N>
AXFOLD_INLINE auto is_smaller(const pack<T, N>& x, real_t<T> bound) {
  if constexpr (complex_number<T>)
    return is_smaller(x.re, bound) & is_smaller(x.im, bound);
  else if constexpr (fast_math)
    return magnitude_bits(x) < std::bit_cast<signed_of_size<sizeof(T)>>(bound);
  else
    return abs(x) < bound;
}

template <class T, int N>
AXFOLD_INLINE auto isfinite(const pack<T, N>& x) {
  if constexpr (complex_number<T>)
    return isfinite(x.re) & isfinite(x.im);
  else if constexpr (fast_math)
    return magnitude_bits(x) < infinity_bits<T>;
  else
    return is_smaller(x, infinity<T>);
}

template <class T, int N>
AXFOLD_INLINE pack<T, N> square(const pack<T, N>& x) {
  return x * x;
}

// |x|, or the floor if that is larger.
template <std::floating_point T, int N>
AXFOLD_INLINE pack<T, N> size_at_least(const pack<T, N>& x, std::type_identity_t<T> floor) {
  const auto larger = raw_max(abs(x), N == 1 ? opaque(floor) : floor);  // g++ would branch on a constant
  return fast_math ? select(isnan(x), x, larger) : larger;
}

// NaN if either is NaN, and -0 below +0.
template <lane_number T, int N>
AXFOLD_INLINE pack<T, N> minimum(const pack<T, N>& a, const std::type_identity_t<pack<T, N>>& b) {
  if constexpr (integer<T>) {
    return raw_min(a, b);
  } else if constexpr (fast_math) {
    return select(isnan(a), a, select(isnan(b), b, raw_min(a, b)));
  } else {
    // The two orders differ only for a NaN or for zeros, and either way the one to keep has the bits that survive.
    return reinterpret<T>(signed_bits(raw_min(a, b)) | signed_bits(raw_min(b, a)));
  }
}

template <lane_number T, int N>
AXFOLD_INLINE pack<T, N> maximum(const pack<T, N>& a, const std::type_identity_t<pack<T, N>>& b) {
  if constexpr (integer<T>)
    return raw_max(a, b);
  else
    return -minimum(-a, -b);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
