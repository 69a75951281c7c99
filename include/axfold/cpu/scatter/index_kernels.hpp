// The loops over indices as they are stored, for code that does not know their type.
#pragma once

#include <axfold/cpu/simd/packs.hpp>
#include <axfold/plan/scatter_tuning.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class I>
AXFOLD_KERNEL bool all_within(const std::byte* values, index_t count, index_t lowest, index_t highest) {
  constexpr int width = sizeof(I) == 8 ? 16 : 32;
  constexpr index_t size = sizeof(I);
  const I low = static_cast<I>(std::max<index_t>(lowest, std::numeric_limits<I>::min()));
  const I high = static_cast<I>(std::min<index_t>(highest, std::numeric_limits<I>::max()));
  // Not 0 for a value outside. 64-bit lanes have no minimum before AVX-512, but one of these differences is negative.
  const auto outside = [&](const auto& x) {
    if constexpr (size == 8)
      return ((x - low) | (high - x)) & INT64_MIN;
    else
      return raw_min(raw_max(x, low), high) ^ x;
  };
  pack<I, width> found = 0;
  pack<I, 1> rest = 0;
  index_t i = 0;
  for (; i + width <= count; i += width) {
    prefetch_lines(values + i * size, width * size, tuning::stream_bytes_ahead);
    found = found | outside(load<I, width>(values + i * size));
  }
  for (; i < count; ++i) rest = rest | outside(load<I, 1>(values + i * size));
  return lowest <= highest && every_lane(found == 0) && rest.v == 0;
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
