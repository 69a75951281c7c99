// Where a kernel finds the packs of its leaves.
#pragma once

#include <axfold/cpu/simd/packs.hpp>
#include <axfold/expr/formula.hpp>
#include <axfold/tensor/strided.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Rows of packs, whose lanes are contiguous. Distances are in bytes.
struct leaf_rows {
  const std::byte* first;
  index_t row, pack, repeat;
  index_t tail;      // from the first row to one that lies apart
  index_t span = 0;  // from one part of a row to the next, if it has gaps
};

// An address in each leaf.
template <class Leaves, class Each = std::make_index_sequence<Leaves::size>>
struct leaf_cursor;

template <class Leaves, std::size_t... I>
struct leaf_cursor<Leaves, std::index_sequence<I...>> {
  static constexpr std::size_t leaf_count = sizeof...(I);

  mutable const std::byte* at[std::max<std::size_t>(sizeof...(I), 1)];  // mutable as in `pack`, to stay in registers

  struct steps {
    mutable index_t bytes[std::max<std::size_t>(sizeof...(I), 1)];

    // Hidden from g++, which would reach each address from the one before.
    [[nodiscard]] AXFOLD_INLINE steps times([[maybe_unused]] index_t count) const {
      steps product{{bytes[I] * count...}};
      (forget_origin(product.bytes[I]), ...);
      return product;
    }
  };

  AXFOLD_INLINE static leaf_cursor first([[maybe_unused]] const leaf_rows* leaves) { return {{leaves[I].first...}}; }
  AXFOLD_INLINE static steps along([[maybe_unused]] const leaf_rows* leaves,
                                   [[maybe_unused]] index_t leaf_rows::* step) {
    return {{leaves[I].*step...}};
  }

  // That many elements of contiguous leaves.
  AXFOLD_INLINE static constexpr steps lanes([[maybe_unused]] index_t count) {
    return {{count * index_t{sizeof(typename Leaves::template at<I>)}...}};
  }
  AXFOLD_INLINE static bool is_contiguous([[maybe_unused]] const steps& strides) {
    return !has_address_leaf<Leaves> && ((strides.bytes[I] == lanes(1).bytes[I]) && ...);
  }

  AXFOLD_INLINE const std::byte* operator[](std::size_t leaf) const { return at[leaf]; }

  AXFOLD_INLINE leaf_cursor moved([[maybe_unused]] const steps& by, [[maybe_unused]] index_t times = 1) const {
    return {{at[I] + by.bytes[I] * times...}};
  }

  // Each step is one addition, where g++ would keep a register for every row of a run.
  AXFOLD_INLINE void step([[maybe_unused]] const steps& by, [[maybe_unused]] index_t times = 1) {
    ((at[I] += by.bytes[I] * times, forget_origin(at[I])), ...);
  }

  // By that many of a pack's N lanes.
  template <int N>
  AXFOLD_INLINE void step_back([[maybe_unused]] const leaf_rows* leaves, [[maybe_unused]] index_t lanes) {
    ((at[I] -= (leaves[I].pack * lanes) >> std::countr_zero(unsigned{N})), ...);
  }

  // Whether the pack from that lane on is the first of a cache line's worth of the first leaf.
  template <int N>
  AXFOLD_INLINE static bool starts_line(index_t lane) {
    const index_t size = lanes(1).bytes[0];
    return N * size >= cache_line || (lane * size & (cache_line - 1)) < N * size;
  }

  // Asks for a pack of the first leaf, further on in memory.
  template <int N>
  AXFOLD_INLINE void prefetch_first([[maybe_unused]] index_t ahead) const {
    if constexpr (sizeof...(I) > 0) prefetch_lines(at[0], N * sizeof(typename Leaves::template at<0>), ahead);
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
