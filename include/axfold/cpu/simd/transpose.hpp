// Turns short runs into the rows of a dense block. It moves bits, so there is one copy for every element size.
#pragma once

#include <axfold/cpu/simd/compact.hpp>

#include <algorithm>

namespace axfold::detail::inline AXFOLD_ISA {

// Each lane takes that of a and then b which its index names, modulo their number. Only AVX-512 has it.
template <index_t Size, class Vector>
AXFOLD_INLINE Vector pick_lanes(Vector a, Vector b, Vector index) {
  const auto raw = [](Vector x) { return reinterpret_cast<vector_t<long long, sizeof(Vector) / 8>>(x); };
  if constexpr (Size == 1) return reinterpret_cast<Vector>(_mm512_permutex2var_epi8(raw(a), raw(index), raw(b)));
  return reinterpret_cast<Vector>(Size == 2   ? _mm512_permutex2var_epi16(raw(a), raw(index), raw(b))
                                  : Size == 4 ? _mm512_permutex2var_epi32(raw(a), raw(index), raw(b))
                                              : _mm512_permutex2var_epi64(raw(a), raw(index), raw(b)));
}

// It works on the compiler's own vectors, since the layers of a pack would double its time to compile.
template <index_t Size>
class transposer {
  static constexpr int width = register_bytes / Size;
  static constexpr int group = 16 / Size;
  using bits = unsigned_of_size<Size>;
  using vector = vector_t<bits, width>;

  template <class Vector = vector>
  AXFOLD_INLINE static Vector get(const std::byte* from) {
    Vector lanes;
    std::memcpy(&lanes, from, sizeof(lanes));
    return lanes;
  }

  AXFOLD_INLINE static void put(std::byte* to, vector lanes) { std::memcpy(to, &lanes, sizeof(lanes)); }

  // The distances to the other parts of a register. g++ would reach each from the one before, at an instruction each.
  struct spacing {
    index_t once, twice, thrice;

    AXFOLD_INLINE static spacing of(index_t step) { return {step, 2 * step, 3 * step}; }
    AXFOLD_INLINE static spacing hidden(index_t step) {
      spacing apart = of(step);
      forget_origin(apart.twice), forget_origin(apart.thrice);
      return apart;
    }
  };

  // 16 bytes from each of as many places as fill a register. Within those, shuffles are cheap anywhere.
  AXFOLD_INLINE static vector get_groups(const std::byte* from, [[maybe_unused]] spacing apart) {
    using part = vector_t<long long, 2>;
#if XSIMD_WITH_AVX512BW
    __m512i all = _mm512_inserti32x4(_mm512_castsi128_si512(get<part>(from)), get<part>(from + apart.once), 1);
    all = _mm512_inserti32x4(all, get<part>(from + apart.twice), 2);
    return reinterpret_cast<vector>(_mm512_inserti32x4(all, get<part>(from + apart.thrice), 3));
#elif XSIMD_WITH_AVX2
    return reinterpret_cast<vector>(
        _mm256_inserti128_si256(_mm256_castsi128_si256(get<part>(from)), get<part>(from + apart.once), 1));
#else
    return reinterpret_cast<vector>(get<part>(from));
#endif
  }

  template <int Half, int... I>
  AXFOLD_INLINE static vector zip(vector a, vector b, std::integer_sequence<int, I...> /*lanes*/) {
    return __builtin_shufflevector(a, b, (I % 2 * width + I / group * group + I % group / 2 + Half * group / 2)...);
  }

  // Each perfect shuffle doubles an element's place, modulo their number less one. So log2(Rows) of them turn a
  // matrix with that many rows into its transpose.
  template <int Rows, int Count>
  AXFOLD_INLINE static void transpose(vector (&v)[Count]) {
    constexpr auto lanes = std::make_integer_sequence<int, width>{};
    constexpr int rounds = std::countr_zero(unsigned{Rows});
#pragma GCC unroll 5
    for (int round = 0; round < rounds; ++round) {
      vector old[Count];
#pragma GCC unroll 16
      for (int i = 0; i < Count; ++i) old[i] = v[i];
#pragma GCC unroll 8
      for (int i = 0; i < Count; i += 2) {
        v[i] = zip<0>(old[i / 2], old[(i + Count) / 2], lanes);
        v[i + 1] = zip<1>(old[i / 2], old[(i + Count) / 2], lanes);
      }
    }
  }

  // Reads 16 bytes of each of `width` runs. The elements from `First` to before `last` become rows.
  template <int First>
  AXFOLD_INLINE static void square(std::byte* to, index_t to_stride, const std::byte* from, index_t stride,
                                   spacing apart, index_t last) {
    forget_origin(to);
    forget_origin(from);
    vector v[group];
#pragma GCC unroll 16
    for (int i = 0; i < group; ++i, forget_origin(from += stride)) v[i] = get_groups(from, apart);
    transpose<group>(v);
#pragma GCC unroll 16
    for (int i = First; i < group; ++i) {
      if (i < last) put(to + (i - First) * to_stride, v[i]);
    }
  }

#if XSIMD_WITH_AVX512BW
  // Two of those side by side, from half as many loads.
  AXFOLD_INLINE static void two_squares(std::byte* to, index_t to_stride, const std::byte* from, index_t stride,
                                        spacing apart) {
    const auto joined = [](const std::byte* low, const std::byte* high) {
      using half = vector_t<long long, 4>;
      return _mm512_maskz_inserti64x4(0xff, _mm512_castsi256_si512(get<half>(low)), get<half>(high), 1);
    };
    forget_origin(from);
    vector v[2][group];
#pragma GCC unroll 8
    for (int i = 0; i < group; ++i, forget_origin(from += stride)) {
      const __m512i first = joined(from, from + apart.once), second = joined(from + apart.twice, from + apart.thrice);
      v[0][i] = reinterpret_cast<vector>(_mm512_maskz_shuffle_i64x2(0xff, first, second, 0x88));
      v[1][i] = reinterpret_cast<vector>(_mm512_maskz_shuffle_i64x2(0xff, first, second, 0xdd));
    }
#pragma GCC unroll 2
    for (auto& rows : v) {
      transpose<group>(rows);
#pragma GCC unroll 8
      for (int i = 0; i < group; ++i, forget_origin(to += to_stride)) put(to, rows[i]);
    }
  }
#endif

  // Runs that touch, such as points and pixels: 2 * width of them at a time.
  template <int Length>
  AXFOLD_INLINE static index_t zip_pixels(std::byte* to, index_t pitch, const std::byte* from, index_t runs) {
    if (runs < 2 * width) return 0;
    for (index_t next = 0; next < runs; next += 2 * width) {
      const index_t r = std::min(next, runs - 2 * width);
      const std::byte* source = from + r * Length * Size;
      forget_origin(source);
#if XSIMD_WITH_NEON64
      unzip_runs<Size, Length>(to + r * Size, pitch * Size, source);
      unzip_runs<Size, Length>(to + (r + width) * Size, pitch * Size, source + Length * register_bytes);
#else
      prefetch_lines(source, 2 * Length * register_bytes, tuning::transposed_ahead_bytes);
      vector v[2 * Length];
#pragma GCC unroll 14
      for (index_t i = 0; i < 2 * Length; ++i)
        v[i] = get_groups(source + i / Length * width * Length * Size + i % Length * 16, spacing::of(Length * 16));
      transpose<2 * group>(v);
#pragma GCC unroll 14
      for (index_t i = 0; i < 2 * Length; ++i) put(to + (i / 2 * pitch + r + i % 2 * width) * Size, v[i]);
#endif
    }
    return runs;
  }

  // The same on AVX-512, for `width` runs at a time that fill or half fill the last of that many pairs of registers.
  template <int Pairs>
  AXFOLD_INLINE static index_t pick_pixels(std::byte* to, index_t pitch, const std::byte* from, index_t runs,
                                           index_t length) {
    const vector starts = to_vector(lane_numbers<bits, width>()) * static_cast<bits>(length);
    // What follows a short stretch, such as a line of a crop, may not be wanted.
    const index_t ahead = runs * length * Size < tuning::transposed_ahead_bytes ? 0 : tuning::transposed_ahead_bytes;
    for (index_t next = 0; next < runs; next += width) {
      const index_t r = std::min(next, runs - width);
      const std::byte* source = from + r * length * Size;
      forget_origin(source);
      prefetch_lines(source, 2 * Pairs * register_bytes, ahead);
      vector v[2 * Pairs];
#pragma GCC unroll 6
      for (index_t i = 0; i < 2 * Pairs; ++i) v[i] = get(source + (i + 1 < 2 * Pairs ? i : length - 1) * 64);
      vector index = starts;
      std::byte* target = to + r * Size;
      for (index_t j = 0; j < length; ++j, index += 1, target += pitch * Size) {
        vector row = pick_lanes<Size>(v[0], v[1], index);
#pragma GCC unroll 2
        for (int i = 2; i < 2 * Pairs; i += 2)
          row = index < static_cast<bits>(i * width) ? row : pick_lanes<Size>(v[i], v[i + 1], index);
        put(target, row);
      }
    }
    return runs;
  }

 public:
  // Does the leading runs, and returns their number.
  AXFOLD_INLINE static index_t leading(std::byte* to, index_t pitch, const std::byte* from, index_t stride,
                                       index_t runs, index_t length) {
    const bool touching = stride == length * Size;
    constexpr bool picks = register_bytes == 64 && (Size > 1 || AXFOLD_HAS(__AVX512VBMI__) == 1);
    if constexpr (picks) {
      if (touching && runs >= width) {
        if (length == 2) return pick_pixels<1>(to, pitch, from, runs, 2);
        if (length == 3 || length == 4) return pick_pixels<2>(to, pitch, from, runs, length);
        if constexpr (Size > 1) {  // a byte cannot number the lanes of more registers
          if (length == 5 || length == 6) return pick_pixels<3>(to, pitch, from, runs, length);
        }
      }
    } else if (touching) {
      if (length == 2) return zip_pixels<2>(to, pitch, from, runs);
      if (length == 3) return zip_pixels<3>(to, pitch, from, runs);
      if constexpr (width > 4 || XSIMD_WITH_NEON64) {
        if (length == 4) return zip_pixels<4>(to, pitch, from, runs);
      }
    }
    if constexpr (Size <= (picks ? 1 : 4) && register_bytes > 16) {
      if (touching) {
        if (length == 5) return zip_pixels<5>(to, pitch, from, runs);
        if (length == 6) return zip_pixels<6>(to, pitch, from, runs);
        if (length == 7) return zip_pixels<7>(to, pitch, from, runs);
      }
    }
    // A run below 16 bytes is read together with the start of those after it, which must then exist.
    const index_t safe = length >= group ? runs : touching && Size < 4 ? runs - (group - 1) / length : 0;
    if (safe < width) return 0;
    constexpr int half = group / 2;
    const index_t row_bytes = pitch * Size;
    // The last square of a run ends with it, and is halved if that is enough.
    const index_t odd = length % group;
    const index_t whole = length - odd;
    const spacing apart = spacing::hidden(group * stride);
    for (index_t next = 0; next < safe; next += width) {
      const index_t r = std::min(next, safe - width);
      const std::byte* const source = from + r * stride;
      std::byte* const target = to + r * Size;
      // Each square asks for its share of later runs.
      const auto ask = [&](index_t j) {
        prefetch_lines(source, group * register_bytes, tuning::transposed_ahead_bytes + j * width * Size);
      };
      index_t j = 0;
#if XSIMD_WITH_AVX512BW
      for (; Size > 1 && j + 2 * group <= length; j += 2 * group) {
        ask(j), ask(j + group);
        two_squares(target + j * row_bytes, row_bytes, source + j * Size, stride, apart);
      }
#endif
      for (; j != whole; j += group) {
        ask(j);
        square<0>(target + j * row_bytes, row_bytes, source + j * Size, stride, apart, group);
      }
      if (odd == 0) continue;
      ask(j);
      const index_t last = std::max<index_t>(length - group, 0);
      if (odd > half || whole == 0)
        square<0>(target + last * row_bytes, row_bytes, source + last * Size, stride, apart, Size < 4 ? length : group);
      else
        square<half>(target + (last + half) * row_bytes, row_bytes, source + last * Size, stride, apart, group);
    }
    return safe;
  }
};

// Element j of each of `runs` contiguous runs, `stride` bytes apart, becomes row j of the block. Those are `pitch`
// elements apart.
template <index_t Size>
AXFOLD_KERNEL void transpose_runs(std::byte* to, index_t pitch, const std::byte* from, index_t stride, index_t runs,
                                  index_t length) {
  index_t r = 0;
  if constexpr (Size <= 8) r = transposer<Size>::leading(to, pitch, from, stride, runs, length);
  for (; r < runs; ++r) {
    for (index_t j = 0; j < length; ++j) std::memcpy(to + (j * pitch + r) * Size, from + r * stride + j * Size, Size);
  }
}

// The same for a dense block. Runs that have gaps, and are too short to load as they are, are closed up first.
template <index_t Size>
void gather_transposed(std::byte* to, const std::byte* from, index_t stride, index_t runs, index_t length) {
  const index_t bytes = length * Size;
  if (bytes >= 16 || length == 1 || stride == bytes) return transpose_runs<Size>(to, runs, from, stride, runs, length);
  alignas(64) std::byte room[tuning::closed_up_bytes];
  const index_t most = tuning::closed_up_bytes / bytes & -128;
  for (index_t next = 0, count = std::min(most, runs); next < runs; next += count) {
    if (runs - next < count) count = std::min(count, std::max<index_t>(runs - next, 144));
    const index_t first = std::min(next, runs - count);
    copy_dense_rows(room, from + first * stride, {count, stride, bytes}, bytes);
    transpose_runs<Size>(to + first * Size, runs, room, bytes, count, length);
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
