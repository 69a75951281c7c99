// A whole register of bytes, and the same as words of four.
#pragma once

#include <axfold/cpu/simd/packs.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

inline constexpr int byte_lanes = register_bytes;
inline constexpr bool has_masked_bytes = XSIMD_WITH_AVX512BW;

using words = pack<std::int32_t, byte_lanes / 4>;

template <class T>
AXFOLD_INLINE words as_words(const pack<T, byte_lanes>& x) {
  return from_vector<std::int32_t, words::width>(reinterpret_cast<vector_t<std::int32_t, words::width>>(to_vector(x)));
}

template <class T>
AXFOLD_INLINE pack<T, byte_lanes> as_bytes(const words& x) {
  return from_vector<T, byte_lanes>(reinterpret_cast<vector_t<T, byte_lanes>>(to_vector(x)));
}

// Words that have the same sum as the bytes.
template <class T>
AXFOLD_INLINE words add_neighbours(const pack<T, byte_lanes>& x) {
  constexpr bool is_signed = std::is_signed_v<T>;
#if XSIMD_WITH_NEON64
  if constexpr (is_signed)
    return {from_storage{}, vpaddlq_s16(vpaddlq_s8(x.v))};
  else
    return {from_storage{}, vreinterpretq_s32_u32(vpaddlq_u16(vpaddlq_u8(x.v)))};
#else
  // The instruction takes no signs, so each byte is raised by 128.
  const auto raised = (is_signed ? x ^ -128 : x).v.data;
#if XSIMD_WITH_AVX512BW
  const words sums{from_storage{}, _mm512_sad_epu8(raised, __m512i{})};
#elif XSIMD_WITH_AVX2
  const words sums{from_storage{}, _mm256_sad_epu8(raised, __m256i{})};
#else
  const words sums{from_storage{}, _mm_sad_epu8(raised, __m128i{})};
#endif
  return is_signed ? sums - 4 * 128 : sums;
#endif
}

// If it `has_masked_bytes`, the other lanes are not read.
AXFOLD_INLINE pack<std::uint8_t, byte_lanes> load_where([[maybe_unused]] const mask<1, byte_lanes>& wanted,
                                                        const std::byte* from) {
#if XSIMD_WITH_AVX512BW
  return {from_storage{}, _mm512_maskz_loadu_epi8(wanted.v.data, from)};
#else
  return load<std::uint8_t, byte_lanes>(from);
#endif
}

// The lowest byte of each word.
template <int N>
AXFOLD_INLINE void store_low_bytes(std::byte* to, const pack<std::int32_t, N>& x) {
  if constexpr (N >= 16) {
    store(to, resize<std::uint8_t>(x));
  } else {
    const auto bytes = to_vector(as_bytes<std::uint8_t>(x));
    [&]<int... I>(std::integer_sequence<int, I...>) {
      const auto low = __builtin_shufflevector(bytes, bytes, (4 * I)...);
      std::memcpy(to, &low, sizeof(low));
    }(std::make_integer_sequence<int, N>{});
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
