// The shapes of block that an op folds. Their order of operations is the same on every instruction set.
#pragma once

#include <axfold/kernel/reader.hpp>
#include <axfold/ops/model.hpp>
#include <axfold/simd/fields.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Element i of a block is at `first + i * step` within its slice.
struct positions {
  index_t first, step;
};

template <int N, class Fold, class Source>
AXFOLD_INLINE auto empty_fold(const Fold& fold, const Source& from) {
  using sample = decltype(from.template at<N>(place<typename Source::leaves>{}));
  return fold.lift(decltype(sample::value){}, no_lanes{});
}

template <int N, class Fold, class Source>
AXFOLD_INLINE auto lift_at(const Fold& fold, const Source& from, const auto& where) {
  const auto [value, valid] = from.template at<N>(where);
  return fold.lift(value, valid);
}

// At least N consecutive elements of one slice. The packs end with them, and so the second may overlap the first.
template <class Source, int N>
struct row_block {
  static constexpr int slices = 1;
  static constexpr bool masked = Source::masked;

  const Source& from;
  window<typename Source::leaves> lanes;
  index_t length;
  positions numbering;
  doubles<1> count;

  template <class Fold>
  AXFOLD_INLINE auto fold(const Fold& f) const {
    decltype(seal(f, empty_fold<1>(f, from))) result;
    fold_lanes<N / 2>(result, fold_to_pack(f, head_lanes()), f);
    return result;
  }

  // The elements of the first pack that are in no other.
  [[nodiscard]] AXFOLD_INLINE index_t head() const { return ((length - 1) & (N - 1)) + 1; }

  [[nodiscard]] AXFOLD_INLINE auto head_lanes() const {
    using value = value_t<decltype(from.template at<N>(lanes.first).value)>;
    return first_lanes<std::max<std::size_t>(sizeof(real_t<value>), N == 16 ? 4 : 1), N>(head());
  }

  // `Packs`: how many follow the first, from 1 to 3, if that is known.
  template <int Packs = 0, class Fold>
  AXFOLD_INLINE auto fold_to_pack(const Fold& fold, const auto& in_head) const {
    const auto f = along_row(fold);
    const auto [value, valid] = from.template at<N>(lanes.first);
    auto sum = f.lift(value, intersect(in_head, valid));
    const auto pair = [&](const auto& at) {
      return f.combine(lift_at<N>(f, from, at), lift_at<N>(f, from, at.next_lanes(N)));
    };
    index_t i = head();
    const auto add_pack = [&] { sum = f.combine(sum, lift_at<N>(f, from, lanes.lane(std::exchange(i, i + N)))); };
    if constexpr (Packs > 0) {
      lanes.first.prefetch_first(tuning::short_rows_ahead_bytes, Packs * N + N);
      add_pack();
      if constexpr (Packs > 1) add_pack();
      if constexpr (Packs > 2) add_pack();
    } else {
      constexpr bool is_heavy = requires { Fold::is_heavy; };
      constexpr index_t step = is_heavy ? 2 * N : 4 * N;
#pragma GCC unroll 1
      for (const index_t odd_end = length - ((length - i) & -step); i != odd_end;) add_pack();
      for (; i != length; i += step) {
        const auto at = lanes.lane(i);
        if constexpr (is_heavy) {
          at.prefetch_first(tuning::read_ahead_bytes, step);
          sum = f.combine(sum, pair(at));
        } else {
          sum = f.combine(sum, f.combine(pair(at), pair(at.next_lanes(2 * N))));
        }
      }
    }
    return seal(f, sum);
  }

  template <class Predicate>
  AXFOLD_INLINE doubles<1> find(const Predicate& matches) const {
    const auto match_at = [&](index_t i) {
      const auto [value, valid] = from.template at<N>(lanes.lane(i));
      return intersect(matches(value), valid);
    };
    const auto matches_among_64 = [&](index_t first) {
      auto any = match_at(first);
#pragma GCC unroll 3
      for (index_t i = N; i < 64; i += N) any = any | match_at(first + i);
      return any_lane(any);
    };
    index_t start = 0;
    while (start + 64 < length && !matches_among_64(start)) start += 64;
    start = std::min(start, length - N);
    // The last 64 need no branch that depends on their values, and so a short row needs none at all.
    std::uint64_t found = 0;
    for (index_t next = start; next < std::min(start + 64, length); next += N) {
      const index_t i = std::min(next, length - N);
      found |= lane_bits(match_at(i)) << (i - start);
    }
    if (found == 0) return infinity<double>;
    return numbering.first + (start + std::countr_zero(found)) * numbering.step;
  }
};

// N such blocks of short rows, which share the folds across lanes and all that an op does after them. A row gets the
// same bits as on its own.
template <class Source, int N>
struct row_blocks {
  static constexpr int slices = N;
  static constexpr bool masked = Source::masked;

  row_block<Source, N> first;
  doubles<N> count;
  mutable int row = 0;  // the one that is being folded

  template <class Fold>
  AXFOLD_INLINE auto fold(const Fold& f) const {
    row_block<Source, N> each = first;
    const auto in_head = each.head_lanes();
    decltype(each.fold_to_pack(f, in_head)) sums[N];
    const auto fold_rows = [&]<int Packs>(std::integral_constant<int, Packs> /*after_first*/) {
#pragma GCC unroll 1
      for (row = 0; row < N; ++row, each.lanes.next_row()) sums[row] = each.template fold_to_pack<Packs>(f, in_head);
    };
    // Where a pack is next to no work, the branches of a short row would be most of it.
    constexpr bool unrolls = Source::is_light && requires { Fold::is_opening; };
    const index_t packs = unrolls ? (each.length - 1) / N : 0;
    if (packs == 0 || packs > 3) {
      fold_rows(std::integral_constant<int, 0>{});
    } else if constexpr (unrolls) {
      if (packs == 1) fold_rows(std::integral_constant<int, 1>{});
      if (packs == 2) fold_rows(std::integral_constant<int, 2>{});
      if (packs == 3) fold_rows(std::integral_constant<int, 3>{});
    }
    fold_each<N / 2>(sums, f);
    return sums[0];
  }

  template <class Predicate>
  AXFOLD_INLINE doubles<N> find(const Predicate& matches) const {
    row_block<Source, N> each = first;
    doubles<N> found;
    for (row = 0; row < N; ++row, each.lanes.next_row()) set_lane(found, row, each.find(matches));
    return found;
  }
};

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
