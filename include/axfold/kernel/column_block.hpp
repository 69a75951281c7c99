// The block whose lanes go across slices.
#pragma once

#include <axfold/kernel/blocks.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// A few elements of each of N slices, one to a lane. A slice gets the same bits at any N.
template <class Source, int N>
struct column_block {
  static constexpr int slices = N;
  static constexpr bool masked = Source::masked;

  const Source& from;
  place<typename Source::leaves> first;
  offsets<Source::leaves::size> row_strides;
  index_t rows;
  positions numbering;
  doubles<N> count;
  // Whether the opening fold fetches as many bytes from `ahead` on as it reads of the first leaf.
  bool reads_ahead = false;
  const std::byte* ahead = nullptr;

  template <class Fold>
  AXFOLD_INLINE auto fold(const Fold& f) const {
    const auto pair = [&](const auto& at) {
      const auto upper = lift_at<N>(f, from, at);  // named, since g++ would load the later row first
      return f.combine(upper, lift_at<N>(f, from, at.moved(row_strides)));
    };
    // Narrow registers are too slow to wait for memory.
    constexpr bool waits = N > 1 && register_bytes > 16 && Source::leaves::size > 0 && requires { Fold::is_opening; };
    auto sum = empty_fold<N>(f, from);
    if constexpr (waits) {
      // The fewer instructions a pack takes, the more packs the processor has on their way from memory.
      if (rows == tuning::far_block && !reads_ahead) {
#pragma GCC unroll 4
        for (index_t row = 0; row < tuning::far_block; row += 2)
          sum = f.combine(sum, pair(first.moved(row_strides, row)));
        return seal(f, sum);
      }
    }
    if ((rows & 1) != 0) sum = lift_at<N>(f, from, first);
    auto at = first.moved(row_strides, rows & 1);
    index_t pairs = rows >> 1;
    if constexpr (waits) {
      constexpr index_t bytes = 4 * N * sizeof(typename Source::leaves::template at<0>);
      for (index_t done = 0; reads_ahead && pairs >= 2; pairs -= 2, at = at.moved(row_strides, 4), done += bytes) {
        prefetch_lines(ahead, bytes, done);
        sum = f.combine(f.combine(sum, pair(at)), pair(at.moved(row_strides, 2)));
      }
    }
    for (; pairs > 0; --pairs, at = at.moved(row_strides, 2)) sum = f.combine(sum, pair(at));
    return seal(f, sum);
  }

  // The first row that takes part and matches, or -1.
  template <class Predicate>
  AXFOLD_INLINE auto find_row(const Predicate& matches) const {
    const auto match = [&](const auto& at) {
      const auto [value, valid] = from.template at<N>(at);
      return intersect(matches(value), valid);
    };
    using row_numbers = decltype(signed_bits(match(first)));
    row_numbers found = -1;
    row_numbers row = rows;
    auto at = first.moved(row_strides, rows);
#pragma GCC unroll 2
    for (index_t left = rows; left > 0; --left) {
      at = at.moved(row_strides, -1);
      row = row - 1;
      found = select(match(at), row, found);
    }
    return found;
  }

  template <class Predicate>
  AXFOLD_INLINE doubles<N> find(const Predicate& matches) const {
    const auto steps = resize<double>(resize<std::int32_t>(find_row(matches)));
    const auto found = steps * numbering.step + numbering.first;
    if constexpr (masked)
      return keep(steps >= 0, found, infinity<double>);
    else
      return found;
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
