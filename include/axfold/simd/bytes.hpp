// Bytes as 16-bit lanes, in whichever order is the fastest to reach, for a sum that puts them back only at its end.
#pragma once

#include <axfold/simd/resize.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// AVX2 widens in order only across the halves of a register, at half the speed.
template <int N>
inline constexpr bool parts_bytes = register_bytes == 32 && N == 32;

#if XSIMD_WITH_AVX2
// Each two neighbours, times the two bytes of `weights`, and added.
template <class T, int N>
AXFOLD_INLINE pack<std::int16_t, N / 2> weigh_pairs(const pack<T, N>& x, short weights) {
  const __m256i each = _mm256_set1_epi16(weights);
  return {from_storage{}, std::is_signed_v<T> ? _mm256_maddubs_epi16(each, x.v) : _mm256_maddubs_epi16(x.v, each)};
}
#endif

template <class T>
using twice_as_wide = integer_of_size<2, std::is_signed_v<T>>;

// Where it parts them, the even bytes come first. Unsigned ones still have the odd ones on top, which costs no step.
template <class T, int N>
  requires(sizeof(T) == 1)
AXFOLD_INLINE pack<twice_as_wide<T>, N> widen_in_any_order(const pack<T, N>& x) {
  if constexpr (!parts_bytes<N>) {
    return resize<twice_as_wide<T>>(x);
  } else if constexpr (const auto bytes = in_register(x); std::is_signed_v<T>) {
    return {from_storage{}, {weigh_pairs(bytes, 0x0001), weigh_pairs(bytes, 0x0100)}};
  } else {
    const pack<std::uint16_t, N / 2> pairs{from_storage{}, bytes.v.data};
    return {from_storage{}, {pairs, pairs >> 8}};
  }
}

// For lanes that will all be added up: their total is the same, but they may be up to twice as large.
template <class T, int N>
  requires(sizeof(T) == 1)
AXFOLD_INLINE auto widen_for_total(const pack<T, N>& x) {
  using wide = twice_as_wide<T>;
  if constexpr (parts_bytes<N>)
    return pack<wide, N>{from_storage{}, {reinterpret<wide>(weigh_pairs(x, 0x0101)), 0}};
  else
    return resize<wide>(x);
}

// For a sum of the results of widen_in_any_order.
template <class T, int N>
AXFOLD_INLINE pack<std::int32_t, N> widen_in_order(const pack<T, N>& x) {
  if constexpr (parts_bytes<N>) {
    const auto odd = to_vector(x.v.hi);
    const auto even = to_vector(std::is_signed_v<T> ? x.v.lo : x.v.lo - (x.v.hi << 8));
    const auto zipped = [&]<int... I>(auto first, std::integer_sequence<int, I...> /*lanes*/) {
      return from_vector<T, N / 2>(__builtin_shufflevector(even, odd, (first() + I / 2 + I % 2 * N / 2)...));
    };
    constexpr auto lanes = std::make_integer_sequence<int, N / 2>{};
    return {from_storage{},
            {resize<std::int32_t>(zipped(std::integral_constant<int, 0>{}, lanes)),
             resize<std::int32_t>(zipped(std::integral_constant<int, N / 4>{}, lanes))}};
  } else {
    return resize<std::int32_t>(x);
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
