// Short segments are folded a pack of them at a time. Each reads whole packs and masks what lies past its end, so few
// branches depend on its length, and all share one tree of shuffles.
#pragma once

#include <axfold/kernel/blocks.hpp>
#include <axfold/kernel/source.hpp>
#include <axfold/plan/scatter_tuning.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// N rows that each have a start and a length of their own. A row gets the same bits whatever the others hold.
template <class Source, int N>
struct ragged_rows {
  static constexpr int slices = N;
  static constexpr bool masked = Source::masked;
  static constexpr index_t overreach = 2 * N;  // how far past its end a row may be read

  place<typename Source::leaves> first;
  const std::int32_t* lengths;
  const index_t* starts;     // from `first`, after `skipped` is taken off
  const index_t* positions;  // of the rows' first elements
  index_t skipped;
  doubles<N> count;
  mutable int row = 0;  // the one that is being folded

  template <class Fold>
  AXFOLD_INLINE auto fold(const Fold& f) const {
    const auto lift = [&](index_t i) {
      const auto [value, valid] = at(i);
      return f.lift(value, valid);
    };
    decltype(seal(f, lift(0))) sums[N];
    for (row = 0; row < N; ++row) {
      auto sum = f.combine(empty_fold<N>(f, Source{}), lift(0));
#pragma GCC unroll 1
      for (index_t i = N; i < lengths[row]; i += 2 * N) sum = f.combine(sum, f.combine(lift(i), lift(i + N)));
      sums[row] = seal(f, sum);
    }
    fold_each<N / 2>(sums, f);
    return sums[0];
  }

  template <class Predicate>
  AXFOLD_INLINE doubles<N> find(const Predicate& matches) const {
    doubles<N> found;
    for (row = 0; row < N; ++row) {
      std::uint64_t bits = 0;
      index_t i = -N;
      while (bits == 0 && (i += N) < lengths[row]) {
        const auto [value, valid] = at(i);
        bits = lane_bits(intersect(matches(value), valid));
      }
      set_lane(found, row,
               bits != 0 ? doubles<1>(positions[row] + i + std::countr_zero(bits)) : doubles<1>(infinity<double>));
    }
    return found;
  }

 private:
  [[nodiscard]] AXFOLD_INLINE auto at(index_t i) const {
    const auto where = first.next_lanes(starts[row] - skipped + i);
    prefetch(where[0], tuning::stream_bytes_ahead);
    const auto [value, valid] = Source{}.template at<N>(where);
    const auto inside = intersect(lane_numbers<std::int32_t, N>() + i < lengths[row], valid);
    return sample<std::remove_const_t<decltype(value)>, std::remove_const_t<decltype(inside)>>{value, inside};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
