// The loops for columns that are not tall, for rows that are not long, and for the shortest rows, such as points or
// pixels, once they are copied to columns. Their results go to the outputs with no states in between.
#pragma once

#include <axfold/cpu/reduce/byte_rows.hpp>
#include <axfold/cpu/store.hpp>
#include <axfold/order/column_block.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// `repeats` times: `rows` rows of at least a pack of lanes. Those are contiguous in each output too, whose stride is
// that of the repeats.
struct direct_task {
  const leaf_rows* leaves;
  index_t repeats, rows, lanes;
  const lane_target* outputs;
  index_t ahead;                           // how far to fetch ahead of each row of the first leaf
  index_t span = order::longest_sequence;  // the rows of a window come in spans of this many
};

// Finds the rows of a slice. Only a kernel that takes `Windows` pays for a list of them.
template <class Cursor, bool Windows>
struct row_finder {
  typename Cursor::steps to_next_row;

  AXFOLD_INLINE explicit row_finder(const direct_task& task)
      : to_next_row(Cursor::along(task.leaves, &leaf_rows::row)) {}
  AXFOLD_INLINE Cursor operator()(const Cursor& first, index_t row) const { return first.moved(to_next_row, row); }
};

template <class Cursor>
struct row_finder<Cursor, true> {
  typename Cursor::steps places[order::longest_sequence];

  explicit row_finder(const direct_task& task) {
    AXFOLD_UNROLL(1)
    for (index_t i = 0, row = 0, span = 0; i < task.rows; ++i) {
      for (std::size_t leaf = 0; leaf != Cursor::leaf_count; ++leaf)
        places[i].bytes[leaf] = row * task.leaves[leaf].row + span * task.leaves[leaf].span;
      if (++row == task.span) row = 0, ++span;
    }
  }
  AXFOLD_INLINE Cursor operator()(const Cursor& first, index_t row) const { return first.moved(places[row]); }
};

// Returns how many repeats are done. The others need states after all.
using direct_kernel = index_t (*)(const void* fold_over, const void* writer, const direct_task&);

// Some packs of short slices, with all that the op has.
template <int N, bool Windows, class Results, class Source, class Cursor>
AXFOLD_KERNEL void reduce_short_packs(const Source& source, const Results& results, const direct_task& task,
                                      Cursor first, index_t repeat, index_t lane, index_t packs) {
  row_finder<Cursor, Windows> row_of(task);
  const auto to_next_pack = Cursor::along(task.leaves, &leaf_rows::pack);
  const index_t rows = task.rows;
  const auto row = [&](index_t i) { return source.template at<N>(row_of(first, i)); };
  using state = state_t<decltype(results.op), N>;
  alignas(64) std::byte room[tuning::doubtful_packs * sizeof(state)];
  const state_array states{room, tuning::doubtful_packs * N};
  for (index_t i = 0; i < packs; ++i, first.step(to_next_pack))
    store_state<N>(states, i * N,
                   state(reduce_block(results.op, make_column_block<N, order::longest_sequence>(rows, row))));
  const auto to = Results::moved(Results::dense(task.outputs, repeat), lane);
  write_array<Results, N>(&results, states, packs * N, rows, to.data());
}

// For slices of up to `Longest` elements. Unless they are short, it gives up at one for which the
// op's fast fold does not suffice.
template <class Results, class Source, int N, index_t Longest, bool Windows = false>
AXFOLD_KERNEL index_t reduce_directly(const void* erased, const void* writer, const direct_task& task) {
  using cursor = leaf_cursor<typename Source::leaves>;
  constexpr bool is_short = Longest == order::longest_sequence;
  const auto& work = *static_cast<const fold_over<decltype(Results::op), Source>*>(erased);
  Source source = work.source;
  Results results = *static_cast<const Results*>(writer);  // no store can change these copies
  row_finder<cursor, Windows> row_of(task);
  const auto to_next_pack = cursor::along(task.leaves, &leaf_rows::pack);
  const index_t rows = task.rows;
  const index_t ahead = task.ahead;
  const index_t last = task.lanes - N;
  if (rows <= (is_short ? 0 : order::longest_sequence)) __builtin_unreachable();
  const auto to_next_repeat = cursor::along(task.leaves, &leaf_rows::repeat);
  cursor start = cursor::first(task.leaves);
  auto to = Results::dense(task.outputs, 0);
  for (index_t repeat = 0, repeats = task.repeats; repeat < repeats; ++repeat, start.step(to_next_repeat)) {
    cursor first = start;
    for (index_t lane = 0;;) {
      cursor later = first;
      later.step({{ahead}});
      const auto block = make_column_block<N, Longest>(rows, [&](index_t i) {
        if constexpr (!is_short) row_of(later, i).template prefetch_first<N>(0);
        return source.template at<N>(row_of(first, i));
      });
      if constexpr (!Results::template has_fast_finish<Source::masked>) {
        results.write_block(block, rows, 0, to, lane);
      } else if (const auto folded = block.fold(first_fold(results.op)); !results.doubts(folded)) {
        results.write_fast(folded, doubles<N>(rows), to, lane);
      } else {
        if constexpr (!is_short) {
          return repeat;
        } else {
          const index_t more = std::min((last - lane) / N, tuning::doubtful_packs - 1);
          reduce_short_packs<N, Windows>(work.source, *static_cast<const Results*>(writer), task, first, repeat, lane,
                                         more + 1);
          first.step(to_next_pack, more);
          lane += more * N;
        }
      }
      if (lane == last) break;
      first.step(to_next_pack);
      lane += N;
      if (lane > last) [[unlikely]] {
        first.template step_back<N>(task.leaves, lane - last);
        lane = last;
      }
    }
    for (std::size_t i = 0; i < to.size(); ++i) to[i].data += task.outputs[i].stride;
  }
  return task.repeats;
}

// Each repeat is a slice that lies in a row, and `rows` is its length.
template <class Results, class Source, int N>
AXFOLD_KERNEL index_t reduce_rows_directly(const void* erased, const void* writer, const direct_task& task) {
  using fold = first_fold_t<decltype(Results::op)>;
  using state = folded_t<fold, N>;
  const auto& [op, source] = *static_cast<const fold_over<decltype(Results::op), Source>*>(erased);
  const fold_over<fold, Source> work{first_fold(op), source};
  constexpr index_t chunk = tuning::direct_row_slices;
  state stack[order::stack_depth(order::most_runs) + 1];
  alignas(64) std::byte room[chunk * slice_bytes<state, N>];
  std::array<leaf_rows, Source::leaves::size> leaves;
  for (std::size_t i = 0; i != leaves.size(); ++i) leaves[i] = task.leaves[i];
  fold_task rows = whole_rows(leaves.data(), task.rows, N, bytes_of(stack), {room, chunk});
  rows.ahead = task.ahead;
  typename Results::targets to;
  for (std::size_t i = 0; i < to.size(); ++i) to[i] = task.outputs[i];
  for (index_t done = 0; done < task.repeats; done += chunk) {
    rows.repeats = std::min(chunk, task.repeats - done);
    if constexpr (folds_bytes<fold, Source>)
      byte_rows<fold, Source>::of_slices(&work, {leaves.data(), rows.repeats, 1, task.rows, rows.results, task.ahead});
    else
      fold_kernel<fold, Source, N>::along_rows(&work, rows);
    if (!write_folded<Results, N>(writer, rows.results, rows.repeats, task.rows, Results::moved(to, done).data()))
      return done;
    for (leaf_rows& each : leaves) each.first += chunk * each.repeat;
  }
  return task.repeats;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
