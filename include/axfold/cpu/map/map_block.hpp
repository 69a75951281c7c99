// What one call of an elementwise kernel covers, and where it finds the lanes of its leaves.
#pragma once

#include <axfold/cpu/simd/packs.hpp>
#include <axfold/expr/formula.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

inline constexpr int map_width = 16;

// Rows of lanes. Distances are in bytes.
struct map_operand {
  std::byte* data;
  index_t row_stride, stride;

  [[nodiscard]] AXFOLD_INLINE map_operand from(index_t row, index_t lane) const {
    return {data + row * row_stride + lane * stride, row_stride, stride};
  }
};

// The output follows the leaves, and may be one of them, element for element. If a row fills a pack, the lanes of the
// output are contiguous, and those of a leaf contiguous or constant.
struct map_block {
  const map_operand* operands;
  index_t rows, lanes;
  index_t later_rows = 0;     // that the leaves have after those, for a gather to prefetch
  bool gathers_rows = false;  // instead, the leaves are as `gathers_rows` asks
  bool streams = false;
  // The address that a formula with deferred results prefetches from as it goes, and how far that moves for each row.
  index_t next = 0, next_stride = 0;
};

// An address in each leaf.
template <class Leaves, class Each = std::make_index_sequence<Leaves::size>>
struct map_cursor;

template <class... T, std::size_t... I>
struct map_cursor<type_list<T...>, std::index_sequence<I...>> {
  using steps = std::array<index_t, sizeof...(T)>;
  // For a pack of each leaf.
  using room = std::array<std::array<std::byte, map_width * std::max({std::size_t{4}, sizeof(T)...})>, sizeof...(T)>;

  mutable std::array<const std::byte*, sizeof...(T)> addresses;  // mutable as in `pack`, to stay in registers

  AXFOLD_INLINE static map_cursor first([[maybe_unused]] const map_operand* leaves) { return {{leaves[I].data...}}; }
  AXFOLD_INLINE static steps along([[maybe_unused]] const map_operand* leaves,
                                   [[maybe_unused]] index_t map_operand::* step) {
    return {leaves[I].*step...};
  }

  AXFOLD_INLINE const std::byte* operator[](std::size_t leaf) const { return addresses[leaf]; }

  [[nodiscard]] AXFOLD_INLINE map_cursor moved([[maybe_unused]] const steps& step,
                                               [[maybe_unused]] index_t times = 1) const {
    return {{addresses[I] + step[I] * times...}};
  }

  // With a pack of copies in the place of each leaf that is constant along the lanes.
  [[nodiscard]] AXFOLD_INLINE map_cursor filled([[maybe_unused]] const steps& strides,
                                                [[maybe_unused]] room& copies) const {
    return {{(strides[I] == 0 ? fill<T>(std::get<I>(copies).data(), addresses[I]) : addresses[I])...}};
  }

  // The same for one leaf.
  [[nodiscard]] AXFOLD_INLINE const std::byte* filled(std::size_t leaf, const steps& strides, room& copies) const {
    const std::byte* lanes = addresses[leaf];
    if (strides[leaf] == 0) ((lanes = leaf == I ? fill<T>(std::get<I>(copies).data(), lanes) : lanes), ...);
    return lanes;
  }

 private:
  template <class U>
  AXFOLD_INLINE static const std::byte* fill(std::byte* to, const std::byte* from) {
    if constexpr (std::same_as<U, lane_address>) {
      store(to, pack<index_t, map_width>(std::bit_cast<index_t>(from)));
    } else if constexpr (sizeof(U) <= 8) {
      store(to, spread<map_width>(load<unsigned_of_size<sizeof(U)>, 1>(from)));
    } else {
      for (std::size_t i = 0; i < map_width; ++i) std::memcpy(to + i * sizeof(U), from, sizeof(U));
    }
    return to;
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
