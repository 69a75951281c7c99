// The loops over indices as they are stored, for code that does not know their type.
#pragma once

#include <axfold/cpu/simd/packs.hpp>
#include <axfold/ops/adding.hpp>
#include <axfold/order/scatter_order.hpp>
#include <axfold/plan/scatter_tuning.hpp>
#include <axfold/tensor/strided.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The indices of type I from the lowest to the highest, of which there is at least one.
template <class I>
struct index_range {
  I low, high;

  AXFOLD_INLINE index_range(index_t lowest, index_t highest)
      : low(static_cast<I>(std::max<index_t>(lowest, std::numeric_limits<I>::min()))),
        high(static_cast<I>(std::min<index_t>(highest, std::numeric_limits<I>::max()))) {}

  // Not 0 for an index outside. 64-bit lanes have no minimum before AVX-512, but one of these differences is negative.
  template <int N>
  [[nodiscard]] AXFOLD_INLINE pack<I, N> outside(const pack<I, N>& x) const {
    if constexpr (sizeof(I) == 8)
      return ((x - low) | (high - x)) & INT64_MIN;
    else
      return raw_min(raw_max(x, low), high) ^ x;
  }
};

template <class I>
AXFOLD_KERNEL bool all_within(const std::byte* values, index_t count, index_t lowest, index_t highest) {
  constexpr int width = sizeof(I) == 8 ? 16 : 32;
  constexpr index_t size = sizeof(I);
  index_range<I> range(lowest, highest);
  pack<I, width> found = 0;
  pack<I, 1> rest = 0;
  index_t i = 0;
  for (; i + width <= count; i += width) {
    prefetch_lines(values + i * size, width * size, tuning::stream_bytes_ahead);
    found = found | range.outside(load<I, width>(values + i * size));
  }
  for (; i < count; ++i) rest = rest | range.outside(load<I, 1>(values + i * size));
  return lowest <= highest && every_lane(found == 0) && rest.v == 0;
}

// True only if all indices of a line are below the extent, and no slot takes more than a run of them. It counts those
// that have the same lowest bits. The line has from `slot_run` to `screened_length` of them.
template <class I>
AXFOLD_KERNEL bool is_spread(const std::byte* line, index_t length, index_t extent) {
  constexpr int width = std::max<int>(register_bytes, 32);
  static_assert(tuning::screened_length / width <= UINT8_MAX, "a lane's count would wrap");
  constexpr index_t size = sizeof(I);
  const auto classes = static_cast<int>(std::bit_ceil(static_cast<unsigned>(length / tuning::screened_class + 1)));
  index_range<I> range(0, extent - 1);
  pack<I, 16> found = 0;
  alignas(64) std::byte class_of[tuning::screened_length];
  const index_t padded = round_up(length, width);
  store(class_of + padded - width, pack<std::int8_t, width>(-1));
  for (index_t next = 0; next < length; next += 16) {
    const index_t i = std::min(next, length - 16);
    prefetch_lines(line + i * size, 16 * size, tuning::stream_bytes_ahead);
    const auto x = in_register(load<I, 16>(line + i * size));
    found = found | range.outside(x);
    store(class_of + i, resize<std::int8_t>(signed_bits(x)) & (classes - 1));
  }
  for (int wanted = 0; wanted < classes; ++wanted) {
    pack<std::int8_t, width> counts = 0;
#pragma GCC unroll 4
    for (index_t i = 0; i < padded; i += width)
      counts = counts - signed_bits(load<std::int8_t, width>(class_of + i) == wanted);
    pack<std::uint16_t, 1> total;
    fold_lanes<width / 2>(total, resize<std::uint16_t>(reinterpret<std::uint8_t>(counts)), adding<std::uint16_t>{});
    if (total.v > order::slot_run) return false;
  }
  return every_lane(found == 0);
}

// The indices may be at the end of the room that they are widened into.
template <class I>
AXFOLD_KERNEL void widen_indices(std::byte* to, const std::byte* from, index_t count) {
  constexpr index_t size = sizeof(I);
  index_t i = 0;
  for (; i + 16 <= count; i += 16) store(to + i * 8, resize<index_t>(load<I, 16>(from + i * size)));
  for (; i < count; ++i) store(to + i * 8, resize<index_t>(load<I, 1>(from + i * size)));
}

struct index_kernels {
  bool (*all_within)(const std::byte* values, index_t count, index_t lowest, index_t highest);
  void (*widen)(std::byte* to, const std::byte* from, index_t count);  // null for index_t
};

template <class I>
constexpr index_kernels index_kernels_of() {
  if constexpr (std::same_as<I, index_t>)
    return {&all_within<I>, nullptr};
  else
    return {&all_within<I>, &widen_indices<I>};
}

}  // namespace axfold::detail::inline AXFOLD_ISA
