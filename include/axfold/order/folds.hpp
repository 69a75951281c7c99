// The order of one block, as loops over lanes in registers.
#pragma once

#include <axfold/ops/op.hpp>
#include <axfold/order/order.hpp>

#include <algorithm>

namespace axfold::detail::inline AXFOLD_ISA::order {

// A slice in each lane of a pack, of more than `longest_sequence` elements. `add(state, i)` gives the state with
// element i.
template <int N, class Fold>
AXFOLD_INLINE auto fold_columns(const Fold& f, index_t length, const auto& add) {
  folded_t<Fold, N> stack[stack_depth(most_runs) + stack_depth(lanes)];
  const index_t whole = length & -lanes;
  index_t waiting = 0;
  AXFOLD_UNROLL(1)
  for (index_t turn = 0; turn < lanes; ++turn) {
    const index_t lane = lane_in_turn(turn, lanes);
    const index_t left_over = length - lanes + lane;
    const index_t end = left_over >= whole ? whole + lanes : whole;
    const index_t lanes_waiting = waiting;
    AXFOLD_UNROLL(1)
    for (index_t run = 0, i = lane; i < end; ++run) {
      auto state = identity_at<N>(f);
      AXFOLD_UNROLL(1)
      for (const index_t last = std::min(end, (run + 1) * round_length); i < last; i += lanes)
        state = add(state, i < whole ? i : left_over);
      auto total = widen(f, state);
      AXFOLD_UNROLL(1)
      for (const index_t left = i < end ? waiting - merges_after(run) : lanes_waiting - merges_after(turn);
           waiting > left;)
        total = f.combine(stack[--waiting], total);
      stack[waiting++] = total;
    }
  }
  return stack[0];
}

// The same for at most a round, so that each lane is one run. It takes four lanes at a time.
template <int N, class Fold>
AXFOLD_INLINE auto fold_low_columns(const Fold& f, index_t length, const auto& add) {
  constexpr index_t turns = lanes / 4;
  folded_t<Fold, N> of_turns[turns];
  const index_t whole = length & -lanes;
  AXFOLD_UNROLL(1)
  for (index_t lane = 0; lane < turns; ++lane) {
    state_t<Fold, N> runs[4];
    AXFOLD_UNROLL(4)
    for (auto& each : runs) each = identity_at<N>(f);
    index_t i = lane;
    do {
      forget_origin(i);
      AXFOLD_UNROLL(4)
      for (index_t k = 0; k < 4; ++k) runs[k] = add(runs[k], i + turns * k);
    } while ((i += lanes) < whole);
    index_t left_over = length - turns + lane;
    AXFOLD_UNROLL(4)
    for (index_t k = 3; k >= 0; --k, left_over -= turns) {
      if (left_over < whole) break;
      forget_origin(left_over);
      runs[k] = add(runs[k], left_over);
    }
    of_turns[lane] =
        f.combine(f.combine(widen(f, runs[0]), widen(f, runs[2])), f.combine(widen(f, runs[1]), widen(f, runs[3])));
  }
  return f.combine(f.combine(of_turns[0], of_turns[2]), f.combine(of_turns[1], of_turns[3]));
}

template <class Fold, int N>
concept seeks_position = requires(const state_t<Fold, N>& found) { Fold::placed_at(found, 0); };

// So many runs pay for reading one of them twice.
inline constexpr index_t fewest_screened_runs = 16;

// For such a fold along a slice. It follows only which run has the winner, and the compiler drops the work on positions
// within a run, which is more than half. Then it takes that one run again.
template <int N, class Fold>
AXFOLD_INLINE auto fold_winning_run(const Fold& f, index_t runs, const auto& fold_run) {
  auto best = identity_at<N>(f);
  AXFOLD_UNROLL(1)
  for (index_t run = 0; run < runs; ++run) best = f.combine(best, f.placed_at(fold_run(run), run));
  folded_t<Fold, 1> winner;
  fold_lanes<N / 2>(winner, widen(f, best), f);
  return f.combine(widen(f, fold_run(std::max<index_t>(winner.position.v, 0))), f.placed_at(widen(f, best), -1));
}

// The lanes of one slice, before they fold by halves. It has at least N elements, and N is `lanes` unless the fold is
// exact. `add(state, i, valid)` gives the state with those of the N elements from i on that are valid. Before that,
// `prepare(begin, end)` is told which elements come next: those of a run, and at most N before them.
template <int N, index_t RunLength = run_length, bool MayUnroll = true, class Fold>
AXFOLD_INLINE auto fold_row(const Fold& f, index_t length, const auto& add, const auto& prepare) {
  folded_t<Fold, N> stack[stack_depth(most_runs)];
  const auto merged = [&](const state_t<Fold, N>& run, index_t& waiting, index_t left) {
    auto total = widen(f, run);
    AXFOLD_UNROLL(1)
    while (waiting > left) total = f.combine(stack[--waiting], total);
    return total;
  };
  const auto fold_run = [&](index_t run) {
    const index_t first = run * N * RunLength;
    prepare(first, first + N * RunLength);
    auto state = identity_at<N>(f);
    if constexpr (MayUnroll && Fold::traits.unrolled) {
      AXFOLD_UNROLL(8)
      for (index_t k = 0; k < RunLength; ++k) state = add(state, first + k * N, all_lanes{});
    } else if constexpr (Fold::traits.unrolled) {
      AXFOLD_UNROLL(2)
      for (index_t k = 0; k < RunLength; ++k) state = add(state, first + k * N, all_lanes{});
    } else {
      AXFOLD_UNROLL(1)
      for (index_t k = 0; k < RunLength; ++k) state = add(state, first + k * N, all_lanes{});
    }
    return state;
  };
  const index_t runs = (length - 1) / (N * RunLength);  // before the last
  index_t waiting = 0;
  index_t run = 0;
  if constexpr (seeks_position<Fold, N>) {
    if (runs >= fewest_screened_runs) stack[waiting++] = fold_winning_run<N>(f, run = runs, fold_run);
  }
  for (; run < runs; ++run) {
    const auto total = merged(fold_run(run), waiting, Fold::traits.exact ? 0 : waiting - merges_after(run));
    if (is_settled(f, total)) return total;
    stack[waiting++] = total;
  }
  index_t i = runs * N * RunLength;
  prepare(i < length - N ? i : length - N, length);
  auto state = identity_at<N>(f);
  AXFOLD_UNROLL(1)
  for (; i + N <= length; i += N) state = add(state, i, all_lanes{});
  if (i < length) state = add(state, length - N, last_lanes<(N > 16 ? 2 : 4), N>(length - i));
  return merged(state, waiting, 0);
}

template <int N>
AXFOLD_INLINE auto fold_row(const auto& f, index_t length, const auto& add) {
  return fold_row<N>(f, length, add, [](index_t /*begin*/, index_t /*end*/) {});
}

}  // namespace axfold::detail::inline AXFOLD_ISA::order
