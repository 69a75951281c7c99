// The loads and conversions that NEON has a single instruction for, where compilers do not find it.
#pragma once

#include <axfold/cpu/simd/shuffle.hpp>
#include <axfold/lanes/convert.hpp>

#if XSIMD_WITH_NEON64

namespace axfold::detail::inline AXFOLD_ISA {

template <int N>
  requires(N >= 8)
AXFOLD_INLINE pack<float, N> to_float(const pack<float16, N>& x) {
  if constexpr (N > 8) {
    return {from_storage{}, {to_float(pack<float16, N / 2>{x.bits.v.lo}), to_float(pack<float16, N / 2>{x.bits.v.hi})}};
  } else {
    const float16x8_t halves = vreinterpretq_f16_u16(x.bits.v);
    return {from_storage{},
            {{from_storage{}, vcvt_f32_f16(vget_low_f16(halves))}, {from_storage{}, vcvt_high_f32_f16(halves)}}};
  }
}

// A NaN loses its payload, as it does elsewhere.
template <half_float U, int N>
  requires(std::same_as<U, float16> && N >= 8)
AXFOLD_INLINE pack<U, N> from_float(const pack<float, N>& x) {
  if constexpr (N > 8) {
    return {{from_storage{}, {from_float<U>(x.v.lo).bits, from_float<U>(x.v.hi).bits}}};
  } else {
    const pack<std::uint16_t, N> bits{from_storage{},
                                      vreinterpretq_u16_f16(vcvt_high_f16_f32(vcvt_f16_f32(x.v.lo.v), x.v.hi.v))};
    return {select(isnan(pack<U, N>{bits}), bits & 0xfe00, bits)};
  }
}

// A register of runs that touch, each of `Length` elements of `Size` bytes. Element j of each goes to row j.
template <index_t Size, int Length>
AXFOLD_INLINE void unzip_runs(std::byte* to, index_t row_bytes, const std::byte* from) {
#define AXFOLD_UNZIP(bits, length)                                                           \
  if constexpr (8 * Size == (bits) && Length == (length)) {                                  \
    const auto rows = vld##length##q_u##bits(reinterpret_cast<const uint##bits##_t*>(from)); \
    for (int j = 0; j < Length; ++j) {                                                       \
      const auto row = rows.val[j];                                                          \
      std::memcpy(to + j * row_bytes, &row, sizeof(row));                                    \
    }                                                                                        \
  }
#define AXFOLD_UNZIP_ANY(bits) AXFOLD_UNZIP(bits, 2) AXFOLD_UNZIP(bits, 3) AXFOLD_UNZIP(bits, 4)
  AXFOLD_UNZIP_ANY(8)
  AXFOLD_UNZIP_ANY(16)
  AXFOLD_UNZIP_ANY(32)
  AXFOLD_UNZIP_ANY(64)
#undef AXFOLD_UNZIP_ANY
#undef AXFOLD_UNZIP
}

}  // namespace axfold::detail::inline AXFOLD_ISA

#endif
