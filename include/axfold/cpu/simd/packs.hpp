// The packs of the CPU, with the faster forms that some instruction sets have of the functions on any lanes. Kernels
// include this file, and so see all of those.
#pragma once

#include <axfold/cpu/simd/neon.hpp>
#include <axfold/cpu/simd/shuffle.hpp>
#include <axfold/lanes/convert.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

#if XSIMD_WITH_AVX512BW
AXFOLD_INLINE pack<float, 16> to_float(const pack<float16, 16>& x) {
  return {from_storage{}, _mm512_maskz_cvtph_ps(0xffff, x.bits.v)};
}

AXFOLD_INLINE pack<float, 32> to_float(const pack<float16, 32>& x) {
  const auto half = [](__m256i bits) { return to_float(pack<float16, 16>{{from_storage{}, bits}}); };
  return {from_storage{},
          {half(_mm512_maskz_extracti64x4_epi64(0xf, x.bits.v, 0)),
           half(_mm512_maskz_extracti64x4_epi64(0xf, x.bits.v, 1))}};
}

// One instruction puts each in the upper half of its lane.
AXFOLD_INLINE pack<float, 16> to_float(const pack<bfloat16, 16>& x) {
  const auto places = lane_numbers<std::int32_t, 16>() << 16;
  return {from_storage{},
          _mm512_castsi512_ps(_mm512_maskz_permutexvar_epi16(0xaaaa'aaaa, places.v, _mm512_castsi256_si512(x.bits.v)))};
}
#else
// A bitwise and is quicker than a blend.
template <std::size_t Bytes, lane_number T, int N>
AXFOLD_INLINE pack<T, N> keep(const mask<Bytes, N>& valid, const pack<T, N>& x) {
  return reinterpret<T>(signed_bits(x) & signed_bits(resize<sizeof(T)>(valid)));
}
#endif

#if XSIMD_WITH_AVX2 && defined(__F16C__)
// A NaN loses its payload, as it does elsewhere.
template <std::same_as<float16> U>
AXFOLD_INLINE pack<U, 16> from_float(const pack<float, 16>& x) {
#if XSIMD_WITH_AVX512BW
  const pack<std::uint16_t, 16> bits{from_storage{}, _mm512_maskz_cvtps_ph(0xffff, x.v, _MM_FROUND_TO_NEAREST_INT)};
#else
  const pack<std::uint16_t, 16> bits{from_storage{},
                                     _mm256_set_m128i(_mm256_cvtps_ph(x.v.hi.v, _MM_FROUND_TO_NEAREST_INT),
                                                      _mm256_cvtps_ph(x.v.lo.v, _MM_FROUND_TO_NEAREST_INT))};
#endif
  return {select(isnan(pack<U, 16>{bits}), bits & 0xfe00, bits)};
}
#endif

#if XSIMD_WITH_AVX2 && !XSIMD_WITH_AVX512BW
#ifdef __F16C__
AXFOLD_INLINE pack<float, 8> to_float(const pack<float16, 8>& x) { return {from_storage{}, _mm256_cvtph_ps(x.bits.v)}; }

AXFOLD_INLINE pack<float, 16> to_float(const pack<float16, 16>& x) {
  return {from_storage{},
          {{from_storage{}, _mm256_cvtph_ps(_mm256_castsi256_si128(x.bits.v))},
           {from_storage{}, _mm256_cvtph_ps(_mm256_extracti128_si256(x.bits.v, 1))}}};
}

AXFOLD_INLINE pack<float, 32> to_float(const pack<float16, 32>& x) {
  return {from_storage{}, {to_float(pack<float16, 16>{x.bits.v.lo}), to_float(pack<float16, 16>{x.bits.v.hi})}};
}
#endif

// One shuffle within the halves of a register, which a load can fill for nothing.
AXFOLD_INLINE pack<float, 8> to_float(const pack<bfloat16, 8>& x) {
  const auto places =
      _mm256_setr_epi16(-1, 0x100, -1, 0x302, -1, 0x504, -1, 0x706, -1, 0x908, -1, 0xb0a, -1, 0xd0c, -1, 0xf0e);
  return {from_storage{}, _mm256_castsi256_ps(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(x.bits.v), places))};
}

// AVX2 widens in order only across the halves of a register, at half the speed. So the even bytes come first. Unsigned
// ones still have the odd ones on top, which costs no step.
template <class T>
AXFOLD_INLINE pack<twice_as_wide<T>, 32> widen_in_any_order(const pack<T, 32>& x) {
  const auto bytes = in_register(x);
  if constexpr (std::is_signed_v<T>) {
    const auto weighed = [&](short weights) -> pack<std::int16_t, 16> {
      return {from_storage{}, _mm256_maddubs_epi16(_mm256_set1_epi16(weights), bytes.v)};
    };
    return {from_storage{}, {weighed(0x0001), weighed(0x0100)}};
  } else {
    const pack<twice_as_wide<T>, 16> pairs{from_storage{}, bytes.v.data};
    return {from_storage{}, {pairs, pairs >> 8}};
  }
}

template <class T>
AXFOLD_INLINE pack<std::int32_t, 32> widen_in_order(const pack<T, 32>& x) {
  const auto odd = to_vector(x.v.hi);
  const auto even = to_vector(std::is_signed_v<T> ? x.v.lo : x.v.lo - (x.v.hi << 8));
  const auto zipped = [&]<int... I>(auto first, std::integer_sequence<int, I...> /*lanes*/) {
    return resize<std::int32_t>(
        from_vector<T, 16>(__builtin_shufflevector(even, odd, (first() + I / 2 + I % 2 * 16)...)));
  };
  constexpr auto lanes = std::make_integer_sequence<int, 16>{};
  return {from_storage{},
          {zipped(std::integral_constant<int, 0>{}, lanes), zipped(std::integral_constant<int, 8>{}, lanes)}};
}
#endif

}  // namespace axfold::detail::inline AXFOLD_ISA
