// Folds a block whose slices lie in rows.
#pragma once

#include <axfold/cpu/reduce/block_fold.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Takes the whole runs off a task for `along_rows`, on one leaf whose slices each have a stack. A few of them take
// turns after each run.
AXFOLD_SETUP inline void fold_in_streams(fold_task& task, leaf_rows& leaf, const block_fold& folding) {
  const fold_kernels& kernels = *folding.kernels;
  const index_t runs = over(task.rows, order::run_length);
  const index_t groups = divide_up(task.repeats, tuning::memory_streams);
  for (index_t group = 0; group < groups; ++group) {
    const index_t slice = share_start(task.repeats, groups, group);
    leaf_rows moved = leaf;
    moved.first += slice * leaf.repeat;
    fold_task next = task;
    next.leaves = &moved;
    next.repeats = share_start(task.repeats, groups, group + 1) - slice;
    next.rows = order::run_length;
    next.has_tail = false;
    next.stack += slice * task.repeat_packs * kernels.pack_bytes;
    next.results.data = nullptr;
    for (; next.first_run < runs; ++next.first_run, moved.first += order::run_length * leaf.row) {
      next.depth = order::waiting_before(next.first_run, kernels.traits.exact);
      kernels.along_rows(folding.fold_over, next);
    }
  }
  skip_rows(task, {&leaf, 1}, runs * order::run_length);
  task.first_run = runs;
  task.depth = order::waiting_before(runs, kernels.traits.exact);
}

// Each layer is a slice, with a lane of a pack for each of the order's.
AXFOLD_SETUP inline void walk_rows(const block_box& box, const block_fold& folding, block_reader& reader) {
  const fold_kernels& kernels = *folding.kernels;
  const index_t width = kernels.traits.width;
  const index_t whole = over(box.length, width);
  const index_t rows = over_up(box.length, width);
  const index_t levels = kernels.traits.exact ? 1 : order::stack_depth(over(rows, order::run_length) + 1);
  // Rows that come in one piece are finished one by one, and share their stack.
  const bool is_one_piece = box.elements->count <= 1 && reader.is_dense();
  const bool streams = is_one_piece && kernels.gains_from_streams && box.is_in_main_memory() && box.layers.extent > 1 &&
                       box.length * folding.formats[0].size >= tuning::shortest_stream_bytes;
  const bool shares_stack = is_one_piece && !streams;
  reader.cut({width, width, width, order::run_length, false}, shares_stack ? 0 : levels * kernels.state_bytes);
  std::byte* const room = AXFOLD_STACK_BYTES(reader.room_bytes());
  const index_t stack_bytes = (shares_stack ? 1 : reader.packs()) * levels * width * kernels.state_bytes;
  const aligned_bytes heap = heap_for_states(box, kernels, stack_bytes);
  std::byte* const stack = heap ? heap.get() : AXFOLD_STACK_BYTES(stack_bytes);

  const bool fetches_ahead =
      !box.is_cached() && reader.is_dense() && !streams && !(box.is_in_main_memory() && kernels.traits.memory_bound);

  block_piece part = reader.largest();
  do {
    for (index_t row = 0; row < rows; row += part.rows) {
      part.select_rows(box.first + row * width, rows - row, whole < rows ? box.first + box.length - width : -1);
      leaf_rows* const leaves = reader.read(part, room);
      fold_task task = task_for(part, leaves, row * width, box.length - width);
      task.repeats = part.layers;
      task.ahead = fetches_ahead ? tuning::rows_ahead_bytes : 0;
      task.row_positions = width;
      task.first_in_tail = rows * width - box.length;
      task.stack = stack;
      task.repeat_packs = shares_stack ? 0 : levels;
      task.first_run = over(row, order::run_length);
      task.depth = order::waiting_before(task.first_run, kernels.traits.exact);
      task.results = row + part.rows == rows ? folding.results.from(part.first_layer) : state_array{nullptr, 0};
      task.arguments = folding.arguments.from(part.first_layer);
      if (streams) fold_in_streams(task, leaves[0], folding);
      kernels.along_rows(folding.fold_over, task);
    }
  } while (reader.advance(part));
}

}  // namespace axfold::detail::inline AXFOLD_ISA
