// The blocks whose lanes go along a slice.
#pragma once

#include <axfold/kernel/blocks.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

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
  index_t ahead = 0;  // how many bytes on the opening fold fetches the first leaf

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
      const auto low = lift_at<N>(f, from, at);  // named, since g++ would load the later pack first
      return f.combine(low, lift_at<N>(f, from, at.next_lanes(N)));
    };
    index_t i = head();
    const auto add_pack = [&](const auto& at) { sum = f.combine(sum, lift_at<N>(f, from, at)); };
    if constexpr (Packs > 0) {
      auto at = lanes.lane(i);
      at.forget_origins();
      at.prefetch_first(ahead, Packs * N + N);
      add_pack(at);
      if constexpr (Packs > 1) add_pack(at.next_lanes(N));
      if constexpr (Packs > 2) add_pack(at.next_lanes(2 * N));
    } else {
      constexpr bool is_heavy = requires { Fold::is_heavy; };
      constexpr index_t step = is_heavy ? 2 * N : 4 * N;
      const index_t odd_end = length - ((length - i) & -step);
      constexpr bool fetches = tuning::long_rows_fetch_ahead && requires { Fold::is_opening; };
      if constexpr (fetches) lanes.first.prefetch_first(ahead, N);
#pragma GCC unroll 1
      for (; i != odd_end; i += N) {
        if constexpr (fetches) lanes.lane(i).prefetch_first(ahead, N);
        add_pack(lanes.lane(i));
      }
      for (; i != length; i += step) {
        const auto at = lanes.lane(i);
        if constexpr (is_heavy) {
          at.prefetch_first(tuning::read_ahead_bytes, step);
          sum = f.combine(sum, pair(at));
        } else {
          if constexpr (fetches) at.prefetch_first(ahead, step);
          const auto low = pair(at);
          sum = f.combine(sum, f.combine(low, pair(at.next_lanes(2 * N))));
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

}  // namespace axfold::detail::inline AXFOLD_ISA
