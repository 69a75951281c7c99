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
  // If not null, the opening fold fetches as many bytes from here on as it reads of the first leaf.
  const std::byte* ahead = nullptr;

  template <class Fold>
  AXFOLD_INLINE auto fold(const Fold& f) const {
    const auto pair = [&](const auto& at) {
      return f.combine(lift_at<N>(f, from, at), lift_at<N>(f, from, at.moved(row_strides)));
    };
    auto sum = (rows & 1) != 0 ? lift_at<N>(f, from, first) : empty_fold<N>(f, from);
    auto at = first.moved(row_strides, rows & 1);
    index_t pairs = rows >> 1;
    // Narrow registers are too slow to wait for memory.
    if constexpr (N > 1 && register_bytes > 16 && Source::leaves::size > 0 && requires { Fold::is_opening; }) {
      constexpr index_t bytes = 4 * N * sizeof(typename Source::leaves::template at<0>);
      if (ahead != nullptr) {
        for (index_t done = 0; pairs >= 2; pairs -= 2, at = at.moved(row_strides, 4), done += bytes) {
          prefetch_lines(ahead, bytes, done);
          sum = f.combine(f.combine(sum, pair(at)), pair(at.moved(row_strides, 2)));
        }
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
