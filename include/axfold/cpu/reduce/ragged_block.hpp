// The block of a pack of rows that each have a length of their own, as segments do.
#pragma once

#include <axfold/cpu/simd/packs.hpp>
#include <axfold/order/column_block.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

struct keeps_longer {
  AXFOLD_INLINE static auto combine(const auto& a, const auto& b) { return raw_max(a, b); }
};

template <int N>
AXFOLD_INLINE index_t longest_of(const pack<std::int32_t, N>& lengths) {
  pack<std::int32_t, 1> longest;
  fold_lanes<N / 2>(longest, lengths, keeps_longer{});
  return longest.v;
}

// Short rows are read as columns: `column(i)` is element i of every row, or anything for a row that has none. The
// others are read as they lie: `row(r)(i)` is the pack of row r from element i on.
template <int N, class Column, class Row>
struct ragged_block : block_in_registers<N> {
  static constexpr bool masked = true;
  static constexpr index_t longest_short = N > order::longest_sequence ? N - 1 : order::longest_sequence;

  Column column;
  Row row;
  pack<std::int32_t, N> lengths;
  index_t columns;  // that a short row may have

  [[nodiscard]] AXFOLD_INLINE ragged_block head() const {
    return {{}, column, row, raw_min(lengths, order::longest_sequence), order::longest_sequence};
  }

  template <class Fold, class... Argument>
  AXFOLD_INLINE auto fold(const Fold& f, const Argument&... argument) const {
    auto in_sequence = identity_at<N>(f);
    // As wide as the elements, or each mask would have to be widened.
    const auto ends = resize<signed_of_size<(sizeof(value_t<decltype(column(0).value)>) == 8 ? 8 : 4)>>(lengths);
    for (index_t i = 0; i < columns; ++i) {
      in_sequence = f.combine(
          in_sequence, lift_sample(f, within(ends > i, column(i)), [i]<class P>(P) { return P(i); }, argument...));
    }
    const auto is_long = lengths > longest_short;
    std::uint64_t long_rows = lane_bits(is_long);
    if (long_rows == 0) return widen(f, in_sequence);

    folded_t<Fold, N> lanes[N];
    for (auto& each : lanes) copy_state<N>(each, widen(f, identity_at<N>(f)));
    const auto each_length = to_array(lengths);
    if constexpr (Fold::traits.unrolled) {
      const auto is_run = is_long & (lengths <= order::round_length);
      const index_t longest = longest_of(keep(is_run, lengths));
      for (std::uint64_t runs = lane_bits(is_run); runs != 0; runs &= runs - 1) {
        const int r = std::countr_zero(runs);
        lanes[r] = fold_run(f, row(r), each_length.data()[r], longest, lane_everywhere(argument, r)...);
      }
      long_rows &= ~lane_bits(is_run);
    }
    for (; long_rows != 0; long_rows &= long_rows - 1) {
      const int r = std::countr_zero(long_rows);
      lanes[r] = fold_row(f, row(r), each_length.data()[r], lane_everywhere(argument, r)...);
    }
    return choose(is_long, fold_each<N, 1>(f, [&](int r) { return lanes[r]; }), widen(f, in_sequence));
  }

 private:
  // A row of at most one round. It takes as many steps as the longest, so that no branch depends on its own length.
  template <class Fold>
  AXFOLD_INLINE static auto fold_run(const Fold& f, const auto& read, index_t length, index_t longest,
                                     const auto&... argument) {
    auto state = identity_at<N>(f);
    AXFOLD_UNROLL(1)
    for (index_t next = 0; next < longest; next += N) {
      const index_t i = std::min(next, length - N);
      const auto position = [i]<class P>(P) { return lane_numbers<value_t<P>, N>() + i; };
      const auto valid = last_lanes<(N > 16 ? 2 : 4), N>(length - next);
      state = f.combine(state, lift_sample(f, within(valid, read(i)), position, argument...));
    }
    return widen(f, state);
  }

  template <class Fold>
  AXFOLD_INLINE static auto fold_row(const Fold& f, const auto& read, index_t length, const auto&... argument) {
    return order::fold_row<N>(f, length, [&](const auto& state, index_t i, const auto& valid) {
      const auto position = [i]<class P>(P) { return lane_numbers<value_t<P>, N>() + i; };
      return f.combine(state, lift_sample(f, within(valid, read(i)), position, argument...));
    });
  }

  template <class Each>
  AXFOLD_INLINE static Each lane_everywhere(Each each, int lane) {
    each_pack([lane](auto& x) { x = to_array(x).data()[lane]; }, each);
    return each;
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
