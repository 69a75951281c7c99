// The first fold of one block of a line whose leaves are all contiguous. Small calls spend their time here, so it keeps
// no copies and makes no calls.
#pragma once

#include <axfold/cpu/reduce/byte_rows.hpp>
#include <axfold/expr/source.hpp>
#include <axfold/order/folds.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Fold>
inline constexpr index_t line_run = Fold::traits.long_runs ? tuning::long_line_run : order::run_length;

// Whether the terms of a sequence can be computed several at a time, which leaves only their additions to scalars.
template <class Fold, class Source, class Values = decltype(Source::values), class T = value_t<Values>>
concept has_terms_in_packs = !Source::masked && is_all_floating<T, Values> &&
                             std::same_as<state_t<Fold, 1>, pack<T, 1>> && requires { typename Fold::combiner; };

template <class Fold, class Source, class Cursor>
AXFOLD_INLINE auto fold_dense_sequence(const Fold& f, const Source& source, const Cursor& first, index_t length) {
  const auto lifted = [&]<int N>(index_t i) {
    return lift_sample(f, source.template at<N>(first.moved(Cursor::lanes(i))), [i]<class P>(P) { return P(i); });
  };
  auto state = identity_at<1>(f);
  index_t i = 0;
  if constexpr (has_terms_in_packs<Fold, Source>) {
    constexpr int n = 16 / sizeof(state);
    for (; i + n <= length; i += n) {
      const auto terms = to_vector(lifted.template operator()<n>(i));
      AXFOLD_UNROLL(4)
      for (int k = 0; k < n; ++k) state = f.combine(state, decltype(state)(terms[k]));
    }
  }
  AXFOLD_UNROLL(1)
  for (; i < length; ++i) state = f.combine(state, lifted.template operator()<1>(i));
  return widen(f, state);
}

// With the `count` elements before `end` in its highest lanes. Registers that get none of them are left alone.
template <class T, int N, class Cursor>
AXFOLD_INLINE pack<T, N> add_left_over(const auto& f, const auto& source, const Cursor& first, pack<T, N> state,
                                       index_t end, index_t count) {
  if constexpr (pack<T, N>::split) {
    if (count > N / 2) state.v.lo = add_left_over(f, source, first, state.v.lo, end - N / 2, count - N / 2);
    state.v.hi = add_left_over(f, source, first, state.v.hi, end, count);
    return state;
  } else {
    const auto x = source.template at<N>(first.moved(Cursor::lanes(end - N)));
    return f.combine(state, keep(last_lanes<sizeof(T), N>(count), f.lift(x.value)));
  }
}

// Of at most one run of each lane or, if it is `Long`, of more.
template <int N, bool Long, class Fold, class Source, class Cursor>
AXFOLD_INLINE folded_t<Fold, 1> fold_dense_line(const Fold& f, const Source& source, const Cursor& first,
                                                index_t length) {
  if constexpr (!Long) {
    if (length <= order::longest_sequence || length < (folds_bytes<Fold, Source> ? shortest_byte_row : N))
      return fold_dense_sequence(f, source, first, length);
  }
  if constexpr (folds_bytes<Fold, Source>) {
    return byte_rows<Fold, Source>{f, source}.of_line(first, length);
  } else {
    const auto add = [&](const state_t<Fold, N>& state, index_t i, const auto& valid) {
      const auto position = [i]<class P>(P) { return lane_numbers<value_t<P>, N>() + i; };
      const auto x = within(valid, source.template at<N>(first.moved(Cursor::lanes(i))));
      return pinned<N>(f.combine(state, lift_sample(f, x, position)));
    };
    folded_t<Fold, 1> total;
    if constexpr (Long) {
      fold_lanes<N / 2>(total, order::fold_row<N, line_run<Fold>>(f, length, add, [](index_t, index_t) {}), f);
    } else {
      auto state = identity_at<N>(f);
      const index_t whole = length & -N;
      AXFOLD_UNROLL(8)
      for (index_t i = 0; i < N * order::run_length; i += N) {
        state = add(state, i, all_lanes{});
        if (i + N == whole) break;
      }
      if (whole != length) {
        if constexpr (has_terms_in_packs<Fold, Source>)
          state = add_left_over(f, source, first, state, length, length - whole);
        else
          state = add(state, length - N, last_lanes<(N > 16 ? 2 : 4), N>(length - whole));
      }
      fold_lanes<N / 2>(total, widen(f, state), f);
    }
    return total;
  }
}

// The next few whole blocks of a line in main memory, which take turns after each run.
template <int N, class Fold, class Source, class Cursor>
AXFOLD_KERNEL void fold_dense_blocks(Fold f, Source source, Cursor first,
                                     folded_t<Fold, 1> (&totals)[tuning::memory_streams]) {
  constexpr index_t run_elements = N * order::run_length;
  folded_t<Fold, N> stacks[tuning::memory_streams][order::stack_depth(order::most_runs) + 1];
  for (index_t run = 0; run < order::block_length / run_elements; ++run) {
    AXFOLD_UNROLL(1)
    for (index_t block = 0; block < tuning::memory_streams; ++block) {
      const Cursor start = first.moved(Cursor::lanes(block * order::block_length + run * run_elements));
      auto state = identity_at<N>(f);
      AXFOLD_UNROLL(2)
      for (index_t i = 0; i < run_elements; i += N)
        state = f.combine(state, lift_sample(f, source.template at<N>(start.moved(Cursor::lanes(i))), 0));
      auto total = widen(f, state);
      auto* top = stacks[block] + order::waiting_before(run, false);
      AXFOLD_UNROLL(1)
      for (int left = order::merges_after(run); left > 0; --left) total = f.combine(*--top, total);
      copy_state<N>(*top, total);
    }
  }
  AXFOLD_UNROLL(1)
  for (index_t block = 0; block < tuning::memory_streams; ++block)
    fold_lanes<N / 2>(totals[block], stacks[block][0], f);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
