// The loop for columns that are not tall, and for short rows that were copied to columns, such as points or pixels.
// Their results go from registers to the outputs, with no states in between.
#pragma once

#include <axfold/cpu/reduce/fold_kernels.hpp>
#include <axfold/cpu/store.hpp>
#include <axfold/order/column_block.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// `repeats` times: `rows` rows of at least a pack of lanes. Those are contiguous in each output too, whose stride is
// that of the repeats.
struct direct_task {
  const leaf_rows* leaves;
  index_t repeats, rows, lanes;
  const lane_target* outputs;
  index_t ahead;  // how far to fetch ahead of each row of the first leaf
};

using direct_kernel = bool (*)(const void* fold_over, const void* writer, const direct_task&);

// A pack of short slices, with all that the op has.
template <int N, class Results, class Source, class Cursor>
AXFOLD_KERNEL void reduce_short_pack(const Source& source, const Results& results, const direct_task& task,
                                     Cursor first, index_t repeat, index_t lane) {
  const auto to_next_row = Cursor::along(task.leaves, &leaf_rows::row);
  const auto row = [&](index_t i) { return source.template at<N>(first.moved(to_next_row, i)); };
  using state = state_t<decltype(results.op), N>;
  alignas(64) std::byte room[sizeof(state)];
  store_state<N>({room, N}, 0,
                 state(reduce_block(results.op, make_column_block<N, order::longest_sequence>(task.rows, row))));
  auto to = Results::dense(task.outputs, repeat);
  for (lane_target& each : to) each.data += lane * each.stride;
  Results::template write_array<N>(&results, {room, N}, N, task.rows, to.data());
}

// For slices of up to `Longest` elements. Unless they are short, it gives up and returns false at one for which the
// op's fast fold does not suffice.
template <class Results, class Source, int N, index_t Longest>
AXFOLD_KERNEL bool reduce_directly(const void* erased, const void* writer, const direct_task& task) {
  using cursor = leaf_cursor<typename Source::leaves>;
  constexpr bool is_short = Longest == order::longest_sequence;
  const auto& work = *static_cast<const fold_over<decltype(Results::op), Source>*>(erased);
  Source source = work.source;
  Results results = *static_cast<const Results*>(writer);  // no store can change these copies
  const auto to_next_row = cursor::along(task.leaves, &leaf_rows::row);
  const auto to_next_pack = cursor::along(task.leaves, &leaf_rows::pack);
  const index_t rows = task.rows;
  const index_t ahead = task.ahead;
  const index_t last = task.lanes - N;
  if (!is_short && rows <= order::longest_sequence) __builtin_unreachable();
  for (index_t repeat = 0; repeat < task.repeats; ++repeat) {
    const auto to = Results::dense(task.outputs, repeat);
    cursor first = cursor::first(task.leaves).moved(cursor::along(task.leaves, &leaf_rows::repeat), repeat);
    for (index_t lane = 0; lane < last + N; lane += N, first.step(to_next_pack)) {
      if (lane > last) [[unlikely]] {
        first.template step_back<N>(task.leaves, lane - last);
        lane = last;
      }
      if constexpr (Results::template has_fast_finish<Source::masked>) {
        const auto row = [&](index_t i) {
          const cursor at = first.moved(to_next_row, i);
          if constexpr (!is_short) at.template prefetch_first<N>(ahead);
          return source.template at<N>(at);
        };
        const auto folded = make_column_block<N, Longest>(rows, row).fold(first_fold(results.op));
        if (results.write_fast(folded, doubles<N>(rows), to, lane)) [[likely]]
          continue;
      }
      if constexpr (!is_short)
        return false;
      else
        reduce_short_pack<N>(work.source, *static_cast<const Results*>(writer), task, first, repeat, lane);
    }
  }
  return true;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
