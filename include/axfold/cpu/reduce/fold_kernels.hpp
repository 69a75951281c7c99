// The loops that fold the elements of a block: along rows, or across the packs of columns. They read their
// task where they need it, which leaves the registers to the innermost loop.
#pragma once

#include <axfold/cpu/leaf_cursor.hpp>
#include <axfold/cpu/state_array.hpp>
#include <axfold/cpu/tuning.hpp>
#include <axfold/expr/source.hpp>
#include <axfold/order/folds.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// `repeats` times: `rows` rows of lanes, and perhaps a tail that takes part from one lane on.
struct fold_task {
  const leaf_rows* leaves;
  index_t repeats, rows;
  bool has_tail;
  index_t first_in_tail;
  index_t ahead;  // how far it asks for the first leaf, if at all

  // The stack of the order's tree, which starts with `depth` levels. Distances are in packs of states.
  std::byte* stack;
  index_t repeat_packs;
  int depth;
  index_t first_run;

  state_array results;  // without data, the states stay on the stack
  state_array arguments;
  index_t first_position, row_positions, tail_position;  // in the block

  // The rest is for columns.
  index_t lanes, span;             // they come in contiguous spans of at least a pack, whose last pack ends with them
  index_t last_ahead, next_ahead;  // from that lane on it asks this far, for the start of the next run
  index_t level_packs;
  int merges;    // of the stack, into a last run
  bool resumes;  // that run has begun, and its state is above them
  const std::int32_t* lane_positions;
};

// For `along_rows`, on slices of that length that each come in one piece.
inline fold_task whole_rows(const leaf_rows* leaves, index_t length, index_t width, std::byte* stack,
                            const state_array& results) {
  fold_task task;
  task.leaves = leaves;
  task.rows = over(length, width);
  task.has_tail = task.rows * width < length;
  task.first_in_tail = (task.rows + 1) * width - length;
  task.stack = stack;
  task.repeat_packs = task.first_run = task.first_position = task.depth = 0;
  task.results = results;
  task.row_positions = width;
  task.tail_position = length - width;
  return task;
}

// Whether main memory is best read in several streams. A second leaf is one already.
template <class Fold, class Source>
concept gains_from_streams = Source::leaves::size == 1 && Fold::traits.position_bytes == 0 && !may_settle<Fold>;

// The first two steps in which N rows fold by halves take them in fours, which lie a quarter of them apart.
template <int N>
AXFOLD_INLINE auto fold_four(const auto& f, const auto& state_of) {
  return fold_each<N, N / 4>(f, [&](int row) { return state_of(row / (N / 4)); });
}

// Each of `rows` packs of states, at most N, folds by halves into one state. With 0, those two steps are done.
template <class Fold, int N>
AXFOLD_KERNEL void fold_row_lanes(const Fold& f, const state_array& to, index_t first, folded_t<Fold, N>* lanes,
                                  index_t rows) {
  if (rows > 0) {
    for (index_t i = rows; i < N; ++i) copy_state<N>(lanes[i], lanes[0]);
#pragma GCC unroll 1
    for (int i = 0; i < N / 4; ++i)
      copy_state<N>(lanes[i], fold_four<N>(f, [&](int k) { return lanes[i + k * N / 4]; }));
  }
  store_state<N>(to, first, fold_each<N / 4, 1>(f, [&](int i) { return lanes[i]; }));
}

template <class Fold, class Source, int N, class... Argument>
class fold_kernel {
 public:
  // An exact fold has no need to, since it may end a run anywhere.
  static constexpr bool can_resume = N > 1 && !Fold::traits.exact && std::same_as<state_t<Fold, N>, folded_t<Fold, N>>;

  // Each repeat is a slice, whose rows are a pack each. Unless the task has results, they are whole runs.
  AXFOLD_KERNEL static void along_rows(const void* erased, const fold_task& task) {
    auto work = *static_cast<const fold_over<Fold, Source>*>(erased);  // no store can change this copy
    const auto to_next_row = cursor::along(task.leaves, &leaf_rows::row);
    const bool is_short = task.depth == 0 && task.results.data != nullptr && task.rows > 0 &&
                          task.rows + task.has_tail <= 2 * order::run_length;
    cursor first = cursor::first(task.leaves);
    for (index_t done = 0; done < task.repeats; done += N) {
      state lanes[N];
      const index_t count = std::min<index_t>(N, task.repeats - done);
      const auto to_next_slice = cursor::along(task.leaves, &leaf_rows::repeat);
      // The branches of a long row would be most of the work of a short one.
      if constexpr (has_short_rows) {
        if (is_short && count == N) {
          fold_short_rows(work, task, done, first, lanes);
          fold_row_lanes<combiner_t<Fold>, N>(work.fold, task.results, done, lanes, rows_together == 1 ? N : 0);
          first = first.moved(to_next_slice, N);
          continue;
        }
      }
      for (index_t i = 0; i < count; ++i, first.step(to_next_slice)) {
        state* const stack = reinterpret_cast<state*>(task.stack) + (done + i) * task.repeat_packs;
        copy_state<N>(lanes[i],
                      fold_row(work, task, stack, first, to_next_row, spread_argument<Argument>(task, done + i)...));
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
            if (task.ahead != 0 && cursor::template starts_line<N>(lane))
              run.fetch_eight(lane < task.last_ahead ? task.ahead : task.next_ahead);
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

  // Each repeat is the last run of other columns or, if they share their place on the stack, more of the same.
  AXFOLD_KERNEL static void last_runs(const void* erased, const fold_task& task) {
    auto work = *static_cast<const fold_over<Fold, Source>*>(erased);
    const auto to_next_row = cursor::along(task.leaves, &leaf_rows::row);
    const index_t level = task.level_packs;
    const index_t merges = task.merges;
    const index_t rows = task.rows;
    for (index_t repeat = 0; repeat < task.repeats; ++repeat) {
      state* slot = reinterpret_cast<state*>(task.stack) + task.depth * level + repeat * task.repeat_packs;
      const index_t first_slice = task.repeat_packs > 0 ? repeat * task.lanes : 0;
      for_each_pack(task, repeat, [&](const cursor& first, index_t lane) {
        running run{work, first, to_next_row, position_of(task, lane, 0), task.row_positions};
        if constexpr (can_resume) {
          if (task.resumes) copy_state<N>(run.sum, *slot);
        }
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
  static constexpr bool has_short_rows = unrolled && sizeof(state) <= tuning::short_rows_state_bytes;
  // One leaf is fetched ahead. Several are left to the hardware, which follows them only through one slice at a time.
  static constexpr bool fetches = unrolled && Source::leaves::size == 1;
  static constexpr bool fit_four = 4 * sizeof(state_t<Fold, N>) <= tuning::state_registers * register_bytes;
  static constexpr int rows_together = !fetches ? 1 : fit_four ? 4 : 2;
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
      const auto lifted = lift_sample(work.fold, x, [this](auto /*type*/) { return position; }, argument...);
      sum = pinned<N>(work.fold.combine(sum, lifted));
    }

    AXFOLD_INLINE void add_row(const cursor& row, const Argument&... argument) {
      add(work.source.template at<N>(row), argument...);
      if constexpr (has_positions) position = position + row_positions;
    }

    AXFOLD_INLINE void add_rows(index_t rows, const Argument&... argument) {
#pragma GCC unroll 1
      for (; rows > 0; --rows, at.step(to_next_row)) add_row(at, argument...);
    }

    // Moves a cursor through a run. With few leaves there are registers to reach four rows from one address.
    AXFOLD_INLINE void each_of_eight(cursor& row, const auto& visit) const {
      constexpr index_t together = Source::leaves::size <= 2 ? 4 : 1;
      const steps to_fourth = to_next_row.times(3), to_third = to_next_row.times(2);
#pragma GCC unroll 8
      for (index_t i = 0; i < order::run_length; ++i) {
        const index_t k = i % together;
        visit(k == 0 ? row : row.moved(k == 1 ? to_next_row : k == 2 ? to_third : to_fourth));
        if (k + 1 == together) row.step(to_next_row, together);
      }
    }

    AXFOLD_INLINE void fetch_eight(index_t ahead) const {
      cursor later = at;
      later.step({{ahead}});
      each_of_eight(later, [](const cursor& row) { row.template prefetch_first<N>(0); });
    }

    AXFOLD_INLINE void add_eight(const Argument&... argument) {
      if constexpr (unrolled) {
        // In a long run, each row would wait for the one before.
        [[maybe_unused]] const auto before =
            Fold::traits.long_runs ? std::exchange(sum, identity_at<N>(work.fold)) : sum;
        each_of_eight(at, [&](const cursor& row) { add_row(row, argument...); });
        if constexpr (Fold::traits.long_runs) sum = work.fold.combine(before, sum);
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

  // N rows of one or two runs each, as far as `fold_four` unless they go one by one.
  AXFOLD_INLINE static void fold_short_rows(const fold_over<Fold, Source>& work, const fold_task& task, index_t slice,
                                            cursor first, state* quarters) {
    constexpr int apart = N / rows_together;
    const auto to_next_slice = cursor::along(task.leaves, &leaf_rows::repeat);
    const auto to_next_row = cursor::along(task.leaves, &leaf_rows::row);
    const index_t ahead = N * to_next_slice.bytes[0] + tuning::rows_ahead_bytes / 2;
    const tail last = tail_of(task, 0);
    const bool has_two_runs = !Fold::traits.exact && task.rows + task.has_tail > order::run_length;
    const index_t second_rows = has_two_runs ? task.rows - order::run_length : -1;
#pragma GCC unroll 1
    for (index_t i = 0; i < apart; ++i, first.step(to_next_slice)) {
      state_t<Fold, N> sums[rows_together];
      positions position = lane_numbers<value_t<positions>, N>();
      const auto add = [&](const cursor& at, const auto& valid) {
#pragma GCC unroll 4
        for (index_t k = 0; k < rows_together; ++k) {
          const cursor row = at.moved(to_next_slice, k * apart);
          if constexpr (fetches && std::same_as<decltype(valid), const all_lanes&>)
            row.template prefetch_first<N>(ahead);
          sums[k] = work.fold.combine(sums[k], lift_sample(
                                                   work.fold, within(valid, work.source.template at<N>(row)),
                                                   [&](auto /*type*/) { return position; },
                                                   spread_argument<Argument>(task, slice + i + k * apart)...));
        }
      };
#pragma GCC unroll 4
      for (auto& each : sums) each = identity_at<N>(work.fold);
      cursor at = first;
      state firsts[rows_together];
      index_t left = task.rows;
      do {
        add(at, all_lanes{});
        at.step(to_next_row);
        position = position + N;
        if (--left == second_rows && !Fold::traits.exact) [[unlikely]] {
#pragma GCC unroll 4
          for (int k = 0; k < rows_together; ++k)
            copy_state<N>(firsts[k], widen(work.fold, sums[k])), sums[k] = identity_at<N>(work.fold);
        }
      } while (left > 0);
      position = position + last.further;
      if (last.exists) add(first.moved(last.distance), last.valid);
      state totals[rows_together];
#pragma GCC unroll 4
      for (int k = 0; k < rows_together; ++k) totals[k] = widen(work.fold, sums[k]);
      if (has_two_runs) [[unlikely]] {
#pragma GCC unroll 4
        for (int k = 0; k < rows_together; ++k) totals[k] = work.fold.combine(firsts[k], totals[k]);
      }
      const state folded = fold_each<N, apart>(work.fold, [&](int row) { return totals[row / apart]; });
      state& quarter = quarters[rows_together == 2 ? i % (N / 4) : i];
      if (rows_together != 2 || i < N / 4)
        copy_state<N>(quarter, folded);
      else
        copy_state<N>(quarter,
                      fold_each<N / 2, N / 4>(work.fold, [&](int row) { return row == 0 ? quarter : folded; }));
    }
  }

  // An exact fold keeps one total, where the others need the tree.
  AXFOLD_INLINE static state fold_row(const fold_over<Fold, Source>& work, const fold_task& task, state* stack,
                                      const cursor& first, const steps& to_next_row, const Argument&... argument) {
    running run{work, first, to_next_row, lane_numbers<value_t<positions>, N>() + task.first_position, N};
    const bool fetches_ahead = fetches && task.ahead != 0;
    state* top = stack + task.depth;
    state total = widen(work.fold, run.sum);
    index_t left = task.rows;
    if constexpr (order::seeks_position<Fold, N>) {
      if (const index_t runs = left / order::run_length; runs >= order::fewest_screened_runs) {
        const auto from_run = [&](index_t number) {
          const index_t rows = number * order::run_length;
          return running{work, first.moved(to_next_row, rows), to_next_row, run.position + rows * N, N};
        };
        total = order::fold_winning_run<N>(work.fold, runs, [&](index_t number) {
          running one = from_run(number);
          if (fetches_ahead) one.at.template prefetch_first<N * order::run_length>(tuning::rows_ahead_bytes);
          one.add_eight();
          return one.sum;
        });
        const running rest = from_run(runs);
        run.at = rest.at, run.position = rest.position;
        left %= order::run_length;
      }
    }
    for (index_t number = task.first_run; left >= order::run_length; ++number) {
      index_t room = run_length;
      do {
        if (fetches_ahead) run.at.template prefetch_first<N * order::run_length>(tuning::rows_ahead_bytes);
        run.add_eight(argument...);
        left -= order::run_length;
      } while ((room -= order::run_length) > 0 && left >= order::run_length);
      if constexpr (Fold::traits.exact) {
        total = work.fold.combine(total, run.take());
        if (is_settled(work.fold, total)) left = 0;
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
    cursor start = cursor::first(task.leaves).moved(cursor::along(task.leaves, &leaf_rows::repeat), repeat);
    cursor first = start;
    for (index_t lane = 0, last = task.span - N;;) {
      visit(first, lane);
      first.step(to_next_pack);
      lane += N;
      if (lane <= last) [[likely]]
        continue;
      if (lane < last + N) {
        first.template step_back<N>(task.leaves, lane - last);
        lane = last;
      } else {
        if (lane == task.lanes) return;
        start.step(cursor::along(task.leaves, &leaf_rows::span));
        first = start;
        last += task.span;
      }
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
