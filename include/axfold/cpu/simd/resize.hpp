// Lanes to lanes of another size, by the rules of static_cast, and masks to masks of another size.
#pragma once

#include <axfold/cpu/simd/pack.hpp>

#include <utility>

namespace axfold::detail::inline AXFOLD_ISA {

template <class T, int N>
AXFOLD_INLINE vector_t<T, N> to_vector(const pack<T, N>& x) {
  return reinterpret_cast<vector_t<T, N>>(x.v.data);
}

template <class T, int N>
AXFOLD_INLINE pack<T, N> from_vector(const vector_t<T, N>& x) {
  return {from_storage{}, reinterpret_cast<decltype(pack<T, N>::v.data)>(x)};
}

template <lane_number U, lane_number T, int N>
pack<U, N> resize(const pack<T, N>& x);

#if XSIMD_WITH_AVX512BW
// Half a register to a whole one. g++ 12 would convert it in pieces, or lane by lane, and crashes on some at -O0.
template <class U, class T>
AXFOLD_INLINE auto widen_half(__m256i x) {
  constexpr bool is_signed = std::is_signed_v<T>;
  const auto lanes = [](auto raw) {
    return from_vector<U, 64 / sizeof(U)>(reinterpret_cast<vector_t<U, 64 / sizeof(U)>>(raw));
  };
  if constexpr (std::floating_point<T>)
    return lanes(_mm512_cvtps_pd(_mm256_castsi256_ps(x)));
  else if constexpr (std::floating_point<U>)
    return lanes(is_signed ? _mm512_cvtepi32_pd(x) : _mm512_cvtepu32_pd(x));
  else if constexpr (sizeof(T) == 1)
    return lanes(is_signed ? _mm512_cvtepi8_epi16(x) : _mm512_cvtepu8_epi16(x));
  else if constexpr (sizeof(T) == 2)
    return lanes(is_signed ? _mm512_cvtepi16_epi32(x) : _mm512_cvtepu16_epi32(x));
  else
    return lanes(is_signed ? _mm512_cvtepi32_epi64(x) : _mm512_cvtepu32_epi64(x));
}
#endif

// One register to lanes of twice the size. g++ emits the single instruction only where it fills two whole registers,
// so a short source is padded first.
template <class U, class T, int N, int... I>
AXFOLD_INLINE pack<U, N> widen_register(const pack<T, N>& x, std::integer_sequence<int, I...> /*lanes*/) {
  const auto source = to_vector(x);
  constexpr bool by_halves = register_bytes == 64 && (integer<T> || std::floating_point<U>);
  if constexpr (by_halves && sizeof(source) == 64) {
#if XSIMD_WITH_AVX512BW
    const auto low = reinterpret_cast<__m256i>(__builtin_shufflevector(source, source, I...));
    const auto high = reinterpret_cast<__m256i>(__builtin_shufflevector(source, source, (I + N / 2)...));
    return {from_storage{}, {widen_half<U, T>(low), widen_half<U, T>(high)}};
  } else if constexpr (by_halves && sizeof(source) == 32) {
    return widen_half<U, T>(reinterpret_cast<__m256i>(source));
#endif
  } else if constexpr (pack<U, N>::split) {
    const auto wide = __builtin_convertvector(source, vector_t<U, N>);
    return {from_storage{},
            {from_vector<U, N / 2>(__builtin_shufflevector(wide, wide, I...)),
             from_vector<U, N / 2>(__builtin_shufflevector(wide, wide, (I + N / 2)...))}};
#if XSIMD_WITH_AVX2
  } else if constexpr (sizeof(source) == 16 && sizeof(T) == 1) {
    return {from_storage{}, std::is_signed_v<T> ? _mm256_cvtepi8_epi16(x.v) : _mm256_cvtepu8_epi16(x.v)};
  } else if constexpr (sizeof(source) == 16 && sizeof(T) == 2) {
    return {from_storage{}, std::is_signed_v<T> ? _mm256_cvtepi16_epi32(x.v) : _mm256_cvtepu16_epi32(x.v)};
#endif
  } else {
    const auto padded = __builtin_shufflevector(source, source, I..., (I + N / 2)..., (I * 0 - 1)..., (I * 0 - 1)...);
    const auto wide = __builtin_convertvector(padded, vector_t<U, 2 * N>);
    return from_vector<U, N>(__builtin_shufflevector(wide, wide, I..., (I + N / 2)...));
  }
}

// To one register of lanes of half the size.
template <class U, class T, int N, int... I>
AXFOLD_INLINE pack<U, N> narrow_to_register(const pack<T, N>& x, std::integer_sequence<int, I...> /*lanes*/) {
  if constexpr (pack<T, N>::split && std::floating_point<T> && sizeof(T) * N > 32) {
    return from_vector<U, N>(__builtin_shufflevector(to_vector(resize<U>(x.v.lo)), to_vector(resize<U>(x.v.hi)), I...));
  } else if constexpr (pack<T, N>::split && integer<T> && integer<U> && register_bytes < 64) {
    // g++ would join the two registers lane by lane.
    const auto low = reinterpret_cast<vector_t<U, N>>(to_vector(x.v.lo));
    const auto high = reinterpret_cast<vector_t<U, N>>(to_vector(x.v.hi));
    return from_vector<U, N>(__builtin_shufflevector(low, high, (2 * I)...));
  } else if constexpr (pack<T, N>::split) {
    const auto joined = __builtin_shufflevector(to_vector(x.v.lo), to_vector(x.v.hi), I...);
    return from_vector<U, N>(__builtin_convertvector(joined, vector_t<U, N>));
  } else {
    return from_vector<U, N>(__builtin_convertvector(to_vector(x), vector_t<U, N>));
  }
}

// Integers wrap. A floating value must be within the range of U.
template <lane_number U, lane_number T, int N>
AXFOLD_INLINE pack<U, N> resize(const pack<T, N>& x) {
  // An integer that is wide enough to reach floating lanes in one signed step.
  constexpr bool via_int32 = (integer<T> && sizeof(T) < 4 && std::floating_point<U>) ||
                             (std::floating_point<T> && integer<U> && sizeof(U) < 4);
  if constexpr (std::same_as<U, T>) {
    return x;
  } else if constexpr (pack<T, N>::split && pack<U, N>::split) {
    return {from_storage{}, {resize<U>(x.v.lo), resize<U>(x.v.hi)}};
  } else if constexpr (via_int32) {
    return resize<U>(resize<std::int32_t>(x));
  } else if constexpr (sizeof(U) == sizeof(T)) {
    if constexpr (integer<U> && integer<T>)
      return reinterpret<U>(x);
    else
      return from_vector<U, N>(__builtin_convertvector(to_vector(x), vector_t<U, N>));
  } else if constexpr (sizeof(U) == 2 * sizeof(T)) {
    return widen_register<U>(x, std::make_integer_sequence<int, N / 2>{});
  } else if constexpr (2 * sizeof(U) == sizeof(T)) {
    return narrow_to_register<U>(x, std::make_integer_sequence<int, N>{});
#if XSIMD_WITH_AVX512BW
  } else if constexpr (sizeof(T) == 4 && sizeof(U) == 1 && N == 16) {
    return {from_storage{}, _mm512_maskz_cvtepi32_epi8(0xffff, x.v)};
#endif
#if XSIMD_WITH_AVX2
  } else if constexpr (sizeof(T) == 1 && sizeof(U) == 4 && N == 16 && register_bytes == 32) {
    // In one step, since each that crosses the halves of a register is slow.
    const auto widened = [](__m128i bytes) -> pack<U, 8> {
      return {from_storage{}, std::is_signed_v<T> ? _mm256_cvtepi8_epi32(bytes) : _mm256_cvtepu8_epi32(bytes)};
    };
    return {from_storage{}, {widened(x.v), widened(_mm_unpackhi_epi64(x.v, x.v))}};
  } else if constexpr (sizeof(T) == 4 && sizeof(U) == 1 && N == 16 && register_bytes == 32) {
    const __m256i lowest = _mm256_set1_epi32(0x0c08'0400);
    const __m256i both =
        _mm256_blend_epi32(_mm256_shuffle_epi8(x.v.lo.v, lowest), _mm256_shuffle_epi8(x.v.hi.v, lowest), 0xaa);
    return {from_storage{}, _mm_unpacklo_epi32(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1))};
#endif
  } else {
    constexpr std::size_t step = sizeof(U) > sizeof(T) ? 2 * sizeof(T) : sizeof(T) / 2;
    return resize<U>(resize<integer_of_size<step, std::is_signed_v<T>>>(x));
  }
}

// -1 where the mask is true, else 0.
template <std::size_t Bytes, int N>
AXFOLD_INLINE pack<signed_of_size<Bytes>, N> signed_bits(const mask<Bytes, N>& m) {
  if constexpr (mask<Bytes, N>::split)
    return {from_storage{}, {signed_bits(m.v.lo), signed_bits(m.v.hi)}};
  else if constexpr (sizeof(m) == Bytes * N)
    return {from_storage{}, reinterpret_cast<decltype(pack<signed_of_size<Bytes>, N>::v.data)>(m.v.data)};
  else
    return {from_storage{}, xsimd::bitwise_cast(m.v)};
}

// The reverse, free of cost wherever a mask is a vector.
template <integer T, int N>
AXFOLD_INLINE mask<sizeof(T), N> as_mask(const pack<T, N>& bits) {
  if constexpr (pack<T, N>::split)
    return {from_storage{}, {as_mask(bits.v.lo), as_mask(bits.v.hi)}};
  else if constexpr (sizeof(mask<sizeof(T), N>) != sizeof(bits))
    return bits < 0;
  else
    return {from_storage{}, reinterpret_cast<decltype(mask<sizeof(T), N>::v.data)>(bits.v.data)};
}

// Bit i tells whether lane i is true.
template <std::size_t Bytes, int N>
AXFOLD_INLINE std::uint64_t lane_bits(const mask<Bytes, N>& m) {
  if constexpr (mask<Bytes, N>::split) {
    return lane_bits(m.v.lo) | lane_bits(m.v.hi) << unsigned{N / 2};
  } else {
    auto flags = m.v;
    // g++ up to 14.2 may store an AVX-512 comparison in its own few bits, and read those back as if they were widened.
    if constexpr (!is_clang && sizeof(flags) <= 8) asm("" : "+k"(flags.data));
    return flags.mask() & (~std::uint64_t{0} >> unsigned{64 - N});
  }
}

// The reverse, for the masks of AVX-512, which are such bits.
template <std::size_t Bytes, int N>
AXFOLD_INLINE mask<Bytes, N> from_lane_bits(std::uint64_t bits) {
  if constexpr (mask<Bytes, N>::split)
    return {from_storage{},
            {from_lane_bits<Bytes, N / 2>(bits), from_lane_bits<Bytes, N / 2>(bits >> unsigned{N / 2})}};
  else
    return {from_storage{}, static_cast<decltype(mask<Bytes, N>::v.data)>(bits)};
}

// For AVX2. Lanes of 0 and -1 may be narrowed with saturation, and put in order once.
template <int N>
AXFOLD_INLINE pack<std::int8_t, N> packed_flags(const pack<std::int32_t, N>& x) {
  const auto halved = [](const auto& half) { return _mm256_packs_epi32(half.v.lo.v, half.v.hi.v); };
  const auto bytes =
      reinterpret_cast<vector_t<std::int32_t, N / 4>>(_mm256_packs_epi16(halved(x.v.lo), halved(x.v.hi)));
  return from_vector<std::int8_t, N>(
      reinterpret_cast<vector_t<std::int8_t, N>>(__builtin_shufflevector(bytes, bytes, 0, 4, 1, 5, 2, 6, 3, 7)));
}

template <std::size_t To, std::size_t From, int N>
AXFOLD_INLINE mask<To, N> resize(const mask<From, N>& m) {
  if constexpr (To == From)
    return m;
  else if constexpr (register_bytes == 64 && To * N >= 64)
    return from_lane_bits<To, N>(lane_bits(m));
  else if constexpr (register_bytes == 32 && From == 4 && To == 1 && N == 32)
    return as_mask(packed_flags(signed_bits(m)));
  else
    return as_mask(resize<signed_of_size<To>>(signed_bits(m)));
}

}  // namespace axfold::detail::inline AXFOLD_ISA
