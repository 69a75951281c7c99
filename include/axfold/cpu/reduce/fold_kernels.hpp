// The loops that fold the elements of a block: along rows, or across the packs of columns. They read their
// task where they need it, which leaves the registers to the innermost loop.
#pragma once

#include <axfold/cpu/leaf_cursor.hpp>
#include <axfold/cpu/state_array.hpp>
#include <axfold/cpu/tuning.hpp>
#include <axfold/order/order.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// `repeats` times: `rows` rows of lanes, and perhaps a tail that takes part from one lane on.
struct fold_task {
  const leaf_rows* leaves;
  index_t repeats, rows;
  bool has_tail;
  index_t first_in_tail;
  bool fetches_ahead;

  // The stack of the order's tree, which starts with `depth` levels. Distances are in packs of states.
  std::byte* stack;
  index_t repeat_packs;
  int depth;
  index_t first_run;

  state_array results;  // without data, the states stay on the stack
  state_array arguments;
  index_t first_position, row_positions, tail_position;  // in the block

  // The rest is for columns.
  index_t lanes;  // at least a pack; the last pack ends with them
  index_t level_packs;
  int merges;  // of the stack, into a last run
  const std::int32_t* lane_positions;
};

template <class Fold, class Source>
struct fold_over {
  Fold fold;
  Source source;
};

// Each of `rows` packs of states, at most N, folds by halves into one state.
template <class Fold, int N>
AXFOLD_KERNEL void fold_row_lanes(const Fold& f, const state_array& to, index_t first, folded_t<Fold, N>* lanes,
                                  index_t rows) {
  for (index_t i = rows; i < N; ++i) copy_state<N>(lanes[i], lanes[0]);
  store_state<N>(to, first, fold_each<N, 1>(f, [&](int i) { return lanes[i]; }));
}

template <class Fold, class Source, int N, class... Argument>
class fold_kernel {
 public:
  // Each repeat is a slice, whose rows are a pack each. Unless the task has results, they are whole runs.
  AXFOLD_KERNEL static void along_rows(const void* erased, const fold_task& task) {
    auto work = *static_cast<const fold_over<Fold, Source>*>(erased);  // no store can change this copy
    const auto to_next_row = cursor::along(task.leaves, &leaf_rows::row);
    const bool is_one_run =
        task.depth == 0 && task.results.data != nullptr && task.rows + task.has_tail <= order::run_length;
    cursor first = cursor::first(task.leaves);
    for (index_t done = 0; done < task.repeats; done += N) {
      state lanes[N];
      const index_t count = std::min<index_t>(N, task.repeats - done);
      const auto to_next_slice = cursor::along(task.leaves, &leaf_rows::repeat);
      // The branches of a long row would be most of the work of a short one.
      if (unrolled && is_one_run) {
        const tail last = tail_of(task, 0);
        const index_t rows = task.rows;
#pragma GCC unroll 1
        for (index_t i = 0; i < count; ++i, first.step(to_next_slice))
          copy_state<N>(lanes[i], fold_short_row(work, first, to_next_row, rows, last,
                                                 spread_argument<Argument>(task, done + i)...));
      } else {
        for (index_t i = 0; i < count; ++i, first.step(to_next_slice)) {
          state* const stack = reinterpret_cast<state*>(task.stack) + (done + i) * task.repeat_packs;
          copy_state<N>(lanes[i],
                        fold_row(work, task, stack, first, to_next_row, spread_argument<Argument>(task, done + i)...));
        }
      }
      if (task.results.data != nullptr)
        fold_row_lanes<combiner_t<Fold>, N>(work.fold, task.results, done, lanes, count);
    }
  }

  // Each repeat is the next whole run of the same columns.
  AXFOLD_KERNEL static void whole_runs(const void* erased, const fold_task& task) {
    auto work = *static_cast<const fold_over<Fold, Source>*>(erased);
    const auto to_next_row = cursor::along(task.leaves, &leaf_rows::row);
    const index_t level = task.level_packs;
    const bool fetches_ahead = task.fetches_ahead;
    state* top = reinterpret_cast<state*>(task.stack) + task.depth * level;
    for (index_t repeat = 0; repeat < task.repeats; ++repeat) {
      const index_t number = task.first_run + repeat;
      const index_t merges = Fold::traits.exact ? number > 0 : order::merges_after(number);
      state* slot = top;
      for_each_pack(task, repeat, [&](const cursor& first, index_t lane) {
        running run{work, first, to_next_row, position_of(task, lane, repeat * task.rows), task.row_positions};
        [&](const Argument&... argument) {
          index_t left = Fold::traits.long_runs ? task.rows : order::run_length;
          do {
            if (fetches_ahead) run.fetch_eight();
            run.add_eight(argument...);
          } while ((left -= order::run_length) > 0);
        }(load_state<N, Argument>(task.arguments, lane)...);
        state* below = slot++;
        const state total = merged(work.fold, run.take(), below, level, merges);
        copy_state<N>(*below, total);
      });
      top += (1 - merges) * level;
    }
  }

  // Each repeat is the last run of other columns.
  AXFOLD_KERNEL static void last_runs(const void* erased, const fold_task& task) {
    auto work = *static_cast<const fold_over<Fold, Source>*>(erased);
    const auto to_next_row = cursor::along(task.leaves, &leaf_rows::row);
    const index_t level = task.level_packs;
    const index_t merges = task.merges;
    const index_t rows = task.rows;
    state* slot = reinterpret_cast<state*>(task.stack) + task.depth * level;
    for (index_t repeat = 0, first_slice = 0; repeat < task.repeats; ++repeat, first_slice += task.lanes) {
      for_each_pack(task, repeat, [&](const cursor& first, index_t lane) {
        running run{work, first, to_next_row, position_of(task, lane, 0), task.row_positions};
        [&](const Argument&... argument) {
          run.add_rows(rows, argument...);
          if (task.has_tail) run.add_tail(tail_of(task, lane), first, argument...);
        }(load_state<N, Argument>(task.arguments, first_slice + lane)...);
        state* below = slot++;
        const state total = merged(work.fold, run.take(), below, level, merges);
        if (task.results.data == nullptr)
          copy_state<N>(*below, total);
        else
          store_state<N>(task.results, first_slice + lane, total);
      });
    }
  }

 private:
  using state = folded_t<Fold, N>;
  using cursor = leaf_cursor<typename Source::leaves>;
  using steps = typename cursor::steps;
  using positions = pack<signed_of_size<(Fold::traits.position_bytes > 4 ? 8 : 4)>, N>;
  static constexpr bool has_positions = Fold::traits.position_bytes > 0;
  static constexpr bool unrolled = Fold::traits.unrolled && !Source::is_slow;
  static constexpr index_t run_length = Fold::traits.long_runs ? tuning::long_run : order::run_length;

  struct tail {
    bool exists;
    steps distance;
    mask<(N > 16 ? 2 : 4), N> valid;
    index_t further;  // than the position of a next row
  };

  // For the pack from that lane on.
  AXFOLD_INLINE static tail tail_of(const fold_task& task, index_t lane) {
    return {task.has_tail, cursor::along(task.leaves, &leaf_rows::tail),
            lane_numbers<signed_of_size<(N > 16 ? 2 : 4)>, N>() >= task.first_in_tail - lane,
            task.tail_position - task.first_position - task.rows * task.row_positions};
  }

  // The rows of a run, as it is being folded.
  struct running {
    const fold_over<Fold, Source>& work;
    cursor at;
    const steps& to_next_row;
    positions position, row_positions;
    state_t<Fold, N> sum = identity_at<N>(work.fold);

    AXFOLD_INLINE void add(const auto& x, const Argument&... argument) {
      sum = work.fold.combine(sum, lift_sample(work.fold, x, [this](auto /*type*/) { return position; }, argument...));
    }

    template <bool FetchesAhead>
    AXFOLD_INLINE void add_row(const Argument&... argument) {
      if constexpr (FetchesAhead) at.template prefetch_first<N>(tuning::rows_ahead_bytes);
      add(work.source.template at<N>(at), argument...);
      at.step(to_next_row);
      if constexpr (has_positions) position = position + row_positions;
    }

    template <bool FetchesAhead = false>
    AXFOLD_INLINE void add_rows(index_t rows, const Argument&... argument) {
#pragma GCC unroll 1
      for (; rows > 0; --rows) add_row<FetchesAhead>(argument...);
    }

    AXFOLD_INLINE void fetch_eight() const {
      cursor row = at;
#pragma GCC unroll 8
      for (index_t i = 0; i < order::run_length; ++i, row.step(to_next_row))
        row.template prefetch_first<N>(order::run_length * to_next_row.bytes[0]);
    }

    AXFOLD_INLINE void add_eight(const Argument&... argument) {
      if constexpr (unrolled) {
#pragma GCC unroll 8
        for (index_t i = 0; i < order::run_length; ++i) add_row<false>(argument...);
      } else {
        add_rows(order::run_length, argument...);
      }
    }

    AXFOLD_INLINE void add_tail(const tail& last, const cursor& first, const Argument&... argument) {
      if constexpr (has_positions) position = position + last.further;
      add(within(last.valid, work.source.template at<N>(first.moved(last.distance))), argument...);
    }

    AXFOLD_INLINE state take() { return widen(work.fold, std::exchange(sum, identity_at<N>(work.fold))); }
  };

  AXFOLD_INLINE static state fold_short_row(const fold_over<Fold, Source>& work, const cursor& first,
                                            const steps& to_next_row, index_t rows, const tail& last,
                                            const Argument&... argument) {
    running run{work, first, to_next_row, lane_numbers<value_t<positions>, N>(), N};
    run.template add_rows<true>(rows, argument...);
    if (last.exists) run.add_tail(last, first, argument...);
    return run.take();
  }

  // An exact fold keeps one total, where the others need the tree.
  AXFOLD_INLINE static state fold_row(const fold_over<Fold, Source>& work, const fold_task& task, state* stack,
                                      const cursor& first, const steps& to_next_row, const Argument&... argument) {
    running run{work, first, to_next_row, lane_numbers<value_t<positions>, N>() + task.first_position, N};
    const bool fetches_ahead = unrolled && task.fetches_ahead;
    state* top = stack + task.depth;
    state total = widen(work.fold, run.sum);
    index_t left = task.rows;
    for (index_t number = task.first_run; left >= order::run_length; ++number) {
      index_t room = run_length;
      do {
        if (fetches_ahead) run.at.template prefetch_first<N * order::run_length>(tuning::rows_ahead_bytes);
        run.add_eight(argument...);
        left -= order::run_length;
      } while ((room -= order::run_length) > 0 && left >= order::run_length);
      if constexpr (Fold::traits.exact) {
        total = work.fold.combine(total, run.take());
      } else {
        state next = run.take();
#pragma GCC unroll 1
        for (index_t bits = number; (bits & 1) != 0; bits >>= 1) next = work.fold.combine(*--top, next);
        copy_state<N>(*top++, next);
      }
    }
    if (fetches_ahead && left > 0) run.at.template prefetch_first<N * order::run_length>(tuning::rows_ahead_bytes);
    run.add_rows(left, argument...);
    if (task.has_tail) run.add_tail(tail_of(task, 0), first, argument...);
    total = Fold::traits.exact ? work.fold.combine(total, run.take()) : run.take();
    if (!Fold::traits.exact && task.results.data == nullptr) return total;
#pragma GCC unroll 1
    while (top != stack) total = work.fold.combine(*--top, total);
    if (Fold::traits.exact && task.results.data == nullptr) copy_state<N>(*stack, total);
    return total;
  }

  // Calls visit(where the pack starts, its first lane).
  AXFOLD_INLINE static void for_each_pack(const fold_task& task, index_t repeat, const auto& visit) {
    const auto to_next_pack = cursor::along(task.leaves, &leaf_rows::pack);
    cursor first = cursor::first(task.leaves).moved(cursor::along(task.leaves, &leaf_rows::repeat), repeat);
    for (index_t lane = 0, last = task.lanes - N;; lane += N, first.step(to_next_pack)) {
      if (lane > last) [[unlikely]] {
        first.template step_back<N>(task.leaves, lane - last);
        lane = last;
      }
      visit(first, lane);
      if (lane == last) return;
    }
  }

  AXFOLD_INLINE static positions position_of(const fold_task& task, index_t lane, index_t row) {
    if constexpr (!has_positions) return 0;
    return resize<value_t<positions>>(load<std::int32_t, N>(bytes_of(task.lane_positions + lane))) +
           (task.first_position + row * task.row_positions);
  }

  // With that many states from the stack, down which `slot` moves.
  AXFOLD_INLINE static state merged(const Fold& f, state total, state*& slot, index_t level, index_t merges) {
#pragma GCC unroll 1
    for (; merges > 0; --merges) {
      forget_origin(slot -= level);
      total = f.combine(*slot, total);
    }
    return total;
  }

  // The argument of one slice, in every lane.
  template <class Each>
  AXFOLD_INLINE static Each spread_argument(const fold_task& task, index_t slice) {
    Each argument;
    index_t before = 0;
    each_pack(
        [&]<class T>(pack<T, N>& member) {
          member = load<T, 1>(task.arguments.from(slice).member(before, sizeof(T))).v;
          before += index_t{sizeof(T)};
        },
        argument);
    return argument;
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
