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

// At least N consecutive elements of one slice. The last pack ends with them, and so may overlap the one before.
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
    fold_lanes<N / 2>(result, fold_to_pack(f, fresh_lanes()), f);
    return result;
  }

  // Those of the last pack that are in no other.
  [[nodiscard]] AXFOLD_INLINE auto fresh_lanes() const {
    using value = value_t<decltype(from.template at<N>(lanes.first).value)>;
    return last_lanes<std::max<std::size_t>(sizeof(real_t<value>), N == 16 ? 4 : 1), N>((length - 1) % N + 1);
  }

  template <class Fold>
  AXFOLD_INLINE auto fold_to_pack(const Fold& f, const auto& fresh) const {
    const index_t body = (length - 1) & -N;
    constexpr bool is_heavy = requires { Fold::is_heavy; };
    constexpr index_t step = is_heavy ? 2 * N : 4 * N;
    const index_t steps = body & -step;
    auto sum = empty_fold<N>(f, from);
    for (index_t i = 0; i != steps; i += step) {
      const auto at = lanes.lane(i);
      const auto low = f.combine(lift_at<N>(f, from, at), lift_at<N>(f, from, at.next_lanes(N)));
      if constexpr (is_heavy) {
        at.prefetch_first(tuning::read_ahead_bytes, step);
        sum = f.combine(sum, low);
      } else {
        const auto high =
            f.combine(lift_at<N>(f, from, at.next_lanes(2 * N)), lift_at<N>(f, from, at.next_lanes(3 * N)));
        sum = f.combine(sum, f.combine(low, high));
      }
    }
#pragma GCC unroll 1
    for (index_t i = steps; i != body; i += N) sum = f.combine(sum, lift_at<N>(f, from, lanes.lane(i)));
    const auto [value, valid] = from.template at<N>(lanes.lane(length - N));
    return seal(f, f.combine(sum, f.lift(value, intersect(fresh, valid))));
  }

  template <class Predicate>
  AXFOLD_INLINE doubles<1> find(const Predicate& matches) const {
    const auto match_at = [&](index_t i) {
      const auto [value, valid] = from.template at<N>(lanes.lane(i));
      return intersect(matches(value), valid);
    };
    index_t start = 0;
    while (start + 64 < length && !any_lane(match_at(start))) start += N;
    // The last 64 need no branch that depends on their values, and so a short row needs none at all.
    std::uint64_t found = 0;
    for (index_t next = start; next < (start + 64 < length ? start + N : length); next += N) {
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
    const auto fresh = each.fresh_lanes();
    decltype(each.fold_to_pack(f, fresh)) sums[N];
    for (row = 0; row < N; ++row, each.lanes.next_row()) sums[row] = each.fold_to_pack(f, fresh);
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

  template <class Fold>
  AXFOLD_INLINE auto fold(const Fold& f) const {
    auto sum = empty_fold<N>(f, from);
    index_t r = 0;
    for (; r + 2 <= rows; r += 2) {
      const auto at = first.moved(row_strides, r);
      sum = f.combine(sum, f.combine(lift_at<N>(f, from, at), lift_at<N>(f, from, at.moved(row_strides))));
    }
    if (r < rows) sum = f.combine(sum, lift_at<N>(f, from, first.moved(row_strides, r)));
    return seal(f, sum);
  }

  template <class Predicate>
  AXFOLD_INLINE doubles<N> find(const Predicate& matches) const {
    const auto match_at = [&](index_t r) {
      const auto [value, valid] = from.template at<N>(first.moved(row_strides, r));
      return intersect(matches(value), valid);
    };
    using row_numbers = decltype(signed_bits(match_at(0)));
    row_numbers found = -1;
    row_numbers row = rows;
    for (index_t r = rows; r-- > 0;) {
      row = row - 1;
      found = select(match_at(r), row, found);
    }
    const auto steps = resize<float>(resize<std::int32_t>(found));
    return resize<double>(keep(steps >= 0, steps, infinity<float>)) * std::max<index_t>(numbering.step, 1) +
           numbering.first;
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
