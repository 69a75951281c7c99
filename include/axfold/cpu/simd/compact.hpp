// Copies short rows that have gaps between them. Nothing in a gap is read.
#pragma once

#include <axfold/cpu/simd/packs.hpp>
#include <axfold/cpu/tuning.hpp>
#include <axfold/tensor/strided.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Strides are in bytes.
struct copy_loop {
  index_t extent, from, to;
};

// g++ would make two moves of 32 bytes.
template <index_t Bytes>
AXFOLD_INLINE void move_bytes(std::byte* to, const std::byte* from) {
  if constexpr (Bytes > 16)
    store(to, in_register(load<std::uint32_t, Bytes / 4>(from)));
  else
    std::memcpy(to, from, Bytes);
}

// One move of `Bytes` bytes, or two that may overlap, cover each row.
template <index_t Bytes>
AXFOLD_INLINE void copy_short_rows(std::byte* to, const std::byte* from, copy_loop rows, index_t bytes) {
  if (bytes == Bytes) {
#pragma GCC unroll 4
    for (index_t r = 0; r < rows.extent; ++r, to += rows.to, from += rows.from) move_bytes<Bytes>(to, from);
    return;
  }
#pragma GCC unroll 2
  for (index_t r = 0; r < rows.extent; ++r, to += rows.to, from += rows.from) {
    move_bytes<Bytes>(to, from);
    move_bytes<Bytes>(to + bytes - Bytes, from + bytes - Bytes);
  }
}

// Takes as many rows at a time as one masked load reaches, if those are many, and returns how many it has done. A whole
// register goes to the copy each time, so the last few are left.
AXFOLD_INLINE index_t compact_rows([[maybe_unused]] std::byte* to, [[maybe_unused]] const std::byte* from,
                                   copy_loop rows, index_t bytes) {
  if (rows.to != bytes || rows.from < bytes || rows.from > tuning::widest_compacted_pitch ||
      rows.extent < tuning::fewest_compacted_rows)
    return 0;
  index_t done = 0;
#if XSIMD_WITH_AVX512VBMI2 && XSIMD_WITH_AVX512BW
  std::uint64_t wanted = 0;
  index_t count = 0;
  for (index_t at = 0; at + bytes <= 64; at += rows.from, ++count) wanted |= ((std::uint64_t{1} << bytes) - 1) << at;
  for (const index_t last = rows.extent - divide_up(64, bytes); done <= last; done += count) {
    const __m512i spread_out = _mm512_maskz_loadu_epi8(wanted, from + done * rows.from);
    _mm512_storeu_si512(to + done * bytes, _mm512_maskz_compress_epi8(wanted, spread_out));
  }
#elif XSIMD_WITH_AVX2
  if ((bytes | rows.from) % 4 != 0) return 0;  // Its masks go by words.
  std::int32_t wanted[8] = {}, places[8] = {};
  index_t count = 0;
  for (index_t at = 0, next = 0; at + bytes <= 32; at += rows.from, ++count) {
    for (index_t word = at / 4; word < (at + bytes) / 4; ++word)
      wanted[word] = -1, places[next++] = static_cast<std::int32_t>(word);
  }
  const __m256i mask = load<std::int32_t, 8>(bytes_of(wanted)).v, order = load<std::int32_t, 8>(bytes_of(places)).v;
#pragma GCC unroll 2
  for (const index_t last = rows.extent - divide_up(32, bytes); done <= last; done += count) {
    const __m256i spread_out = _mm256_maskload_epi32(reinterpret_cast<const int*>(from + done * rows.from), mask);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to + done * bytes), _mm256_permutevar8x32_epi32(spread_out, order));
  }
#endif
  return done;
}

// The same for rows further apart, of 3 or 5 to 7 words: each takes one masked load and one store.
AXFOLD_INLINE index_t copy_masked_rows([[maybe_unused]] std::byte* to, [[maybe_unused]] const std::byte* from,
                                       copy_loop rows, index_t bytes) {
  if (rows.to != bytes || bytes % 4 != 0 || bytes >= 32 || (bytes & (bytes - 1)) == 0 ||
      rows.extent < tuning::fewest_compacted_rows)
    return 0;
  index_t done = 0;
#if XSIMD_WITH_AVX2
  const __m256i mask = signed_bits(first_lanes<4, 8>(bytes / 4)).v;
  const auto copy = [&](const auto& move) {
#pragma GCC unroll 4
    for (; done < rows.extent - 1; ++done, to += bytes, from += rows.from) move(reinterpret_cast<const int*>(from));
  };
  if (bytes < 16)
    copy([&](const int* row) {
      _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm_maskload_epi32(row, _mm256_castsi256_si128(mask)));
    });
  else
    copy(
        [&](const int* row) { _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm256_maskload_epi32(row, mask)); });
#endif
  return done;
}

// Rows of at least two contiguous bytes.
AXFOLD_KERNEL inline void copy_dense_rows(std::byte* to, const std::byte* from, const copy_loop& given, index_t bytes) {
  copy_loop rows{given.extent, given.from, given.to};
  index_t done = compact_rows(to, from, rows, bytes);
  if (done == 0) done = copy_masked_rows(to, from, rows, bytes);
  if (done == rows.extent) return;
  to += done * rows.to, from += done * rows.from, rows.extent -= done;
  if (bytes < 4) return copy_short_rows<2>(to, from, rows, bytes);
  if (bytes < 8) return copy_short_rows<4>(to, from, rows, bytes);
  if (bytes < 16) return copy_short_rows<8>(to, from, rows, bytes);
  if (bytes < 32) return copy_short_rows<16>(to, from, rows, bytes);
  if (bytes <= 64) return copy_short_rows<32>(to, from, rows, bytes);
  for (index_t r = 0; r < rows.extent; ++r, to += rows.to, from += rows.from) {
    for (index_t i = 0; i < bytes - 64; i += 64) move_bytes<64>(to + i, from + i);
    move_bytes<64>(to + bytes - 64, from + bytes - 64);
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
