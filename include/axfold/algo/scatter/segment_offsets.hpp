// Reads and checks the offsets of segments.
#pragma once

#include <axfold/algo/scatter/erased_operand.hpp>
#include <axfold/algo/scatter/indices.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Offsets `first` to `first + count - 1`.
inline const std::byte* read_offsets(const erased_operand& offsets, index_t first, index_t count, index_t* buffer) {
  return offsets.read({{first}, 1, {count, 0}, no_loop}, bytes_of(buffer), true).data;
}

inline index_t offset_number(const erased_operand& offsets, index_t position) {
  index_t buffer = 0;
  return load<index_t, 1>(read_offsets(offsets, position, 1, &buffer)).v;
}

template <int N = 16>
status check_offsets(const erased_operand& offsets, index_t count, bool is_unsigned, index_t length) {
  std::array<index_t, tuning::block_rows + 1> buffer;
  for (index_t first = 0; first < count; first += tuning::block_rows) {
    // Blocks overlap by one, so that every pair of neighbours is in one of them.
    const index_t size = std::min(tuning::block_rows + 1, count - first);
    const std::byte* const values = read_offsets(offsets, first, size, buffer.data());
    pack<index_t, N> signs = 0;
    index_t i = 0;
    for (; i + N < size; i += N) {
      prefetch_lines(values + i * 8, N * 8, tuning::stream_bytes_ahead);
      const auto x = load<index_t, N>(values + i * 8);
      signs = signs | x | (length - x) | (load<index_t, N>(values + i * 8 + 8) - x);
    }
    // The rest one by one, or all of them to name the first that is bad.
    i = any_lane(signs < 0) ? 0 : i;
    for (index_t least = i > 0 ? load<index_t, 1>(values + i * 8 - 8).v : 0; i < size; ++i) {
      const index_t value = load<index_t, 1>(values + i * 8).v;
      if (value < least || value > length) return bad_offset(first + i, value, is_unsigned, least, length);
      least = value;
    }
  }
  return {};
}

}  // namespace axfold::detail::inline AXFOLD_ISA
