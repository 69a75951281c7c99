// Short segments are transposed, one to a lane, so that no branch depends on the length of any one of them.
#pragma once

#include <axfold/kernel/blocks.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Rows are moved this many at a time, so up to one less may be read past the longest run.
template <index_t Size>
inline constexpr index_t rows_per_step = std::max<index_t>(16 / Size, 2);

// Element r of run i, which starts starts[i] elements after `from`, goes to lane i of row r.
template <index_t Size, int N>
AXFOLD_INLINE void transpose_runs(std::byte* to, const std::byte* from, const index_t* starts, index_t rows) {
  constexpr int lanes = std::min<int>(N, register_bytes / Size);
  for (index_t r = 0; r < rows; r += Size <= 8 ? 16 / Size : 1) {
#pragma GCC unroll 4
    for (index_t i = 0; i < N; i += Size <= 8 ? lanes : 1) {
      if constexpr (Size <= 8)
        transposer<Size, lanes>::listed(to + (r * N + i) * Size, N * Size, from + r * Size, starts + i);
      else
        std::memcpy(to + (r * N + i) * Size, from + (starts[i] + r) * Size, Size);
    }
  }
}

// A column block in which each lane has a length of its own, and so gets the same bits whatever the others hold.
template <class Source, int N>
struct ragged_block {
  static constexpr int slices = N;
  static constexpr bool masked = Source::masked;

  place<typename Source::leaves> first;
  index_t rows;  // even
  pack<std::int32_t, N> lengths;
  const index_t* starts;  // row 0 of lane i is at position starts[i] + skipped
  index_t skipped;
  doubles<N> count;

  template <class Fold>
  AXFOLD_INLINE auto fold(const Fold& f) const {
    auto left = lengths;
    const auto lift = [&](index_t r, const auto& inside) {
      const auto [value, valid] = Source{}.template at<N>(first.next_lanes(r * N));
      return f.lift(value, intersect(inside, valid));
    };
    auto sum = empty_fold<N>(f, Source{});
    for (index_t r = 0; r < rows; r += 2, left = left - 2)
      sum = f.combine(sum, f.combine(lift(r, left > 0), lift(r + 1, left > 1)));
    return seal(f, sum);
  }

  template <class Predicate>
  AXFOLD_INLINE doubles<N> find(const Predicate& matches) const {
    pack<std::int32_t, N> found = -1;
    for (index_t r = rows; r-- > 0;) {
      const auto [value, valid] = Source{}.template at<N>(first.next_lanes(r * N));
      found = select(intersect(intersect(lengths > r, matches(value)), valid), decltype(found)(r), found);
    }
    const auto start = resize<double>(load<index_t, N>(bytes_of(starts)) + skipped);
    return keep(found >= 0, start + resize<double>(found), infinity<double>);
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
