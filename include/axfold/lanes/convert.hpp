// Conversions between lanes of any two element types. None is undefined, and none rounds twice.
#pragma once

#include <axfold/lanes/math.hpp>

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

namespace axfold::detail::inline AXFOLD_ISA {

template <int N>
AXFOLD_INLINE pack<float, N> to_float(const pack<bfloat16, N>& x) {
  return reinterpret<float>(resize<std::uint32_t>(x.bits) << 16);
}

template <int N>
AXFOLD_INLINE pack<float, N> to_float(const pack<float16, N>& x) {
#ifdef __CUDA_ARCH__
  return __half2float(__ushort_as_half(x.bits.v));
#else
  const auto wide = resize<std::int32_t>(signed_bits(x));
  const auto size = wide & 0x7fff;
  const auto normal = (size << 13) + 0x3800'0000 + keep(size > 0x7bff, decltype(size)(0x3800'0000));
  const auto subnormal = signed_bits(resize<float>(size) * 0x1p-24F);
  return reinterpret<float>(select(size < 0x400, subnormal, normal) | (wide & INT32_MIN));
#endif
}

template <half_float U, int N>
AXFOLD_INLINE pack<U, N> from_float(const pack<float, N>& x) {
  const auto bits = reinterpret<std::uint32_t>(x);
  if constexpr (std::same_as<U, bfloat16>) {
    return {resize<std::uint16_t>(select(isnan(x), bits | 0x40'0000, bits + 0x7fff + ((bits >> 16) & 1)) >> 16)};
  } else {
    const auto size = magnitude_bits(x);
    const auto normal = raw_min((size - (0x3800'0000 - 0xfff) + ((size >> 13) & 1)) >> 13, 0x7c00);
    const auto subnormal = signed_bits(abs(x) + 0.5F) - 0x3f00'0000;
    const auto rounded = select(isnan(x), decltype(size)(0x7e00), select(size < 0x3880'0000, subnormal, normal));
    return {resize<std::uint16_t>(rounded | signed_bits((bits >> 16) & 0x8000))};
  }
}

// Rounds to odd at 13 digits, so that a second rounding to a 16-bit float gives what a single one would. A float holds
// those digits wherever the result is not 0.
template <int N>
AXFOLD_INLINE pack<float, N> to_odd_float(const pack<double, N>& x) {
  constexpr std::int64_t lost = (std::int64_t{1} << 40) - 1;
  const auto bits = signed_bits(x);
  return resize<float>(reinterpret<double>((bits | ((bits & lost) + lost)) & ~lost));
}

// Within the range of U, whose ends T holds exactly. NaN becomes 0.
template <integer U, std::floating_point T, int N>
AXFOLD_INLINE pack<T, N> clamped_to(const pack<T, N>& x) {
  return keep(is_number(x), raw_min(raw_max(x, std::numeric_limits<U>::min()), std::numeric_limits<U>::max()));
}

// Truncates a fraction and saturates; NaN becomes 0.
template <integer U, lane_number T, int N>
AXFOLD_INLINE pack<U, N> saturate(const pack<T, N>& x) {
  using to = std::numeric_limits<U>;
  using from = std::numeric_limits<T>;
  if constexpr (std::floating_point<T> && to::digits <= from::digits) {
    return resize<U>(clamped_to<U>(x));
  } else if constexpr (std::floating_point<T>) {
    constexpr auto half_the_range = to::max() / 2 + 1;
    constexpr T past_the_top = 2 * static_cast<T>(half_the_range);
    const auto too_high = x >= past_the_top;
    const auto inside = keep(!(too_high | isnan(x)), raw_max(x, to::min()));
    return select(too_high & !isnan(x), pack<U, N>(to::max()), resize<U>(inside));
  } else {
    auto inside = x;
    if constexpr (std::cmp_less(from::min(), to::min())) inside = raw_max(inside, to::min());
    if constexpr (std::cmp_greater(from::max(), to::max())) inside = raw_min(inside, to::max());
    return resize<U>(inside);
  }
}

// To an integer it truncates and saturates, to a floating type it rounds to nearest, and to bool it tests for zero.
template <class U, class Lanes>
AXFOLD_INLINE auto convert(const Lanes& x) {
  using T = value_t<Lanes>;
  constexpr int width = Lanes::width;
  if constexpr (std::same_as<U, T>) {
    return x;
  } else if constexpr (std::same_as<U, bool>) {
    if constexpr (half_float<T>)
      return magnitude_bits(x) > 0;
    else
      return x != Lanes{};
  } else if constexpr (complex_number<U>) {
    if constexpr (complex_number<T>)
      return pack<U, width>{resize<real_t<U>>(x.re), resize<real_t<U>>(x.im)};
    else
      return pack<U, width>{convert<real_t<U>>(x), 0};
  } else if constexpr (complex_number<T>) {
    static_assert(never<U>, "axfold: a complex value does not convert to a real type; take its abs first");
  } else if constexpr (half_float<T>) {
    return convert<U>(to_float(x));
  } else if constexpr (half_float<U>) {
    if constexpr (std::same_as<T, float> || sizeof(T) < 4)
      return from_float<U>(convert<float>(x));
    else
      return from_float<U>(to_odd_float(convert<double>(x)));
  } else if constexpr (std::same_as<T, bool>) {
    return keep(x, pack<U, width>(1));
  } else if constexpr (integer<U>) {
    return saturate<U>(x);
  } else {
    return resize<U>(x);
  }
}

template <class T, int N>
concept in_halves = lane_number<T> && pack<T, N>::registers > 1;

// Lanes that are widened come straight from memory, a register at a time, which saves a shuffle for each.
template <class U, class T, int N>
AXFOLD_INLINE auto load_as(const std::byte* from) {
  if constexpr (sizeof(U) > sizeof(T) && sizeof(T) * N >= 32 && in_halves<U, N>) {
    return pack<U, N>{from_storage{}, {load_as<U, T, N / 2>(from), load_as<U, T, N / 2>(from + sizeof(T) * N / 2)}};
  } else {
    return convert<U>(load<T, N>(from));
  }
}

// C++'s own conversion, for operands on the way to their common type: integers wrap.
template <class U, class Lanes>
AXFOLD_INLINE auto promote(const Lanes& x) {
  if constexpr (integer<U> && integer<value_t<Lanes>>)
    return resize<U>(x);
  else
    return convert<U>(x);
}

// How a result reaches an output: as `convert`, but rounded to the nearest integer, ties to even.
template <class U, class Lanes>
AXFOLD_INLINE auto convert_result(const Lanes& x) {
  using T = value_t<Lanes>;
  if constexpr (integer<U> && sizeof(U) < 4 && std::same_as<computed_t<T>, float>)
    return resize<U>(signed_bits(clamped_to<U>(convert<float>(x)) + 0x1.8p23F));  // which leaves no room for a fraction
  else if constexpr (integer<U> && std::floating_point<computed_t<T>>)
    return convert<U>(round(convert<computed_t<T>>(x)));
  else
    return convert<U>(x);
}

// A whole number below 2^51 in size, without the scalar code that a full conversion needs before AVX-512.
template <int N>
AXFOLD_INLINE pack<std::int64_t, N> small_integer(const pack<double, N>& x) {
  return signed_bits(x + 0x1.8p52) - std::bit_cast<std::int64_t>(0x1.8p52);
}

template <class T>
using twice_as_wide = integer_of_size<2, std::is_signed_v<T>>;

// Bytes as 16-bit lanes, in whichever order a back end reaches fastest, for a sum that puts them back only at its end.
template <class T, int N>
AXFOLD_INLINE pack<twice_as_wide<T>, N> widen_in_any_order(const pack<T, N>& x) {
  return resize<twice_as_wide<T>>(x);
}

template <class T, int N>
AXFOLD_INLINE pack<std::int32_t, N> widen_in_order(const pack<T, N>& x) {
  return resize<std::int32_t>(x);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
