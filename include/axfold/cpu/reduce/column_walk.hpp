// Folds a block whose slices lie side by side.
#pragma once

#include <axfold/cpu/reduce/block_fold.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Each column is a slice. The order's lanes are taken one after another or, where their rows touch, a group at a time.
class column_walk {
 public:
  // An exact fold may take the same block again at each of some `steps`.
  AXFOLD_SETUP static void run(const block_box& box, const block_fold& folding, block_reader& reader,
                               loop steps = no_loop) {
    const fold_kernels& kernels = *folding.kernels;
    const row_shape shape = shape_for(box, kernels, reader);
    const bool grouped = shape.group > 1;
    const index_t stack_bytes = levels_for(box, shape, kernels.traits.exact) * kernels.state_bytes;
    const index_t group_bytes = grouped ? kernels.state_bytes + kernels.argument_bytes : 0;
    const index_t position_bytes = kernels.traits.position_bytes > 0 ? 4 : 0;
    reader.cut(shape, stack_bytes + group_bytes + position_bytes);

    const index_t lanes = (reader.packs() + 2) * shape.width;
    std::byte* const groups = AXFOLD_STACK_BYTES(lanes * group_bytes);
    auto* const positions = reinterpret_cast<std::int32_t*>(AXFOLD_STACK_BYTES(lanes * position_bytes));
    if (position_bytes > 0) number_lanes(positions, lanes, shape.group, box.columns.extent);
    const aligned_bytes heap = heap_for_states(box, kernels, lanes * stack_bytes);
    const column_walk walk{box,
                           folding,
                           reader,
                           shape,
                           AXFOLD_STACK_BYTES(reader.room_bytes()),
                           heap ? heap.get() : AXFOLD_STACK_BYTES(lanes * stack_bytes),
                           {groups, lanes},
                           {groups + (grouped ? lanes * kernels.state_bytes : 0), lanes},
                           positions};
    block_piece part = reader.largest();
    do {
      walk.fold_slices(part, steps);
    } while (reader.advance(part));
  }

  const block_box& box;
  const block_fold& folding;
  const block_reader& reader;
  row_shape shape;
  std::byte *room, *stack;
  state_array lane_states, lane_arguments;
  const std::int32_t* lane_positions;

 private:
  [[nodiscard]] bool is_exact() const { return folding.kernels->traits.exact; }

  // The states that wait for each lane of a row.
  static index_t levels_for(const block_box& box, const row_shape& shape, bool exact) {
    const index_t unfinished = shape.rows_at_once < shape.run_length ? 1 : 0;
    if (exact) return unfinished + (box.length > shape.run_length || shape.group > 1 ? 1 : 0);
    // After the kernel, the stack serves the fold by halves.
    return std::max<index_t>(order::stack_depth(over_up(over_up(box.length, shape.lanes), shape.run_length)) +
                                 order::stack_depth(over(shape.lanes, shape.group)) + unfinished,
                             shape.group > 1);
  }

  // Neighbouring rows are read as one, so that memory is read in long pieces. For narrow ones that may take a copy,
  // unless their layers fill the packs.
  AXFOLD_SETUP static row_shape shape_for(const block_box& box, const fold_kernels& kernels,
                                          const block_reader& reader) {
    const op_traits& traits = kernels.traits;
    const index_t width = traits.width;
    const index_t columns = box.columns.extent;
    const bool narrow = columns < width;
    const bool is_short = box.length <= order::longest_sequence;
    row_shape apart{width, traits.exact || is_short ? 1 : order::lanes, 1,
                    is_short ? order::longest_sequence : order::run_length, narrow};
    if ((kernels.can_resume || traits.exact) && width > 1 && !narrow) apart.rows_at_once = reader.rows_that_fit(apart);
    if (is_short || width == 1 || box.length < width) return apart;
    const bool dense = reader.is_dense();
    const bool one_loop = box.elements->count == 1;
    const bool has_gaps = !dense && !narrow && one_loop && !traits.exact && reader.is_contiguous(apart, {});
    if (!dense && !has_gaps && !(narrow && box.layers.extent < width)) return apart;
    const index_t run_length = traits.long_runs && dense && one_loop ? tuning::long_column_run : order::run_length;
    row_shape grouped{width, order::lanes, width, run_length, false, has_gaps};
    if (!traits.exact) grouped.rows_at_once = apart.rows_at_once;
    grouped = widest_group(box, kernels, grouped);
    // A copy takes only groups that are a whole pack.
    const bool in_place = has_gaps || (dense && (traits.exact || one_loop));
    return grouped.group > 1 && grouped.group * (in_place ? columns : 1) >= width ? grouped : apart;
  }

  // Halves the group until its states fit the stack and, unless its columns need it to fill a pack, until it pays.
  static row_shape widest_group(const block_box& box, const fold_kernels& kernels, row_shape shape) {
    const bool exact = kernels.traits.exact;
    const index_t columns = box.columns.extent;
    for (; shape.group > 1; shape.group /= 2) {
      const index_t lanes = shape.group * (shape.has_gaps ? round_up(columns, shape.width) : columns);
      const index_t bytes = (levels_for(box, shape, exact) + 1) * kernels.state_bytes + kernels.argument_bytes;
      const bool pays =
          exact ? lanes <= tuning::widest_exact_group && box.length >= shape.group * tuning::rows_per_exact_lane
                : lanes <= tuning::widest_group;
      if (lanes * bytes <= fold_stack_bytes(box) && (columns < shape.width || pays)) break;
    }
    if (exact) shape.lanes = shape.group;
    return shape;
  }

  // The position of each lane's element within its row.
  AXFOLD_SETUP static void number_lanes(std::int32_t* positions, index_t lanes, index_t group, index_t columns) {
    std::memset(positions, 0, static_cast<std::size_t>(lanes * 4));
    for (index_t i = 1; i < group; ++i) std::fill_n(positions + i * columns, columns, static_cast<std::int32_t>(i));
  }

  AXFOLD_SETUP void fold_slices(block_piece part, loop steps) const {
    const index_t first_slice = part.first_layer * box.columns.extent + part.first_column;
    const bool grouped = shape.group > 1;
    if (grouped) spread_arguments(part, first_slice);
    const state_array results = grouped ? lane_states : folding.results.from(first_slice);

    const index_t first_left_over = shape.lanes - (box.length & (shape.lanes - 1));  // a lane
    const index_t groups = over(shape.lanes, shape.group);
    for (index_t turn = 0; turn < groups; ++turn) {
      const index_t lane = order::lane_in_turn(turn, groups) * shape.group;
      const bool has_tail = lane + shape.group > first_left_over;
      const index_t rows = over(box.length, shape.lanes) + (has_tail ? 1 : 0);
      const index_t tail = box.length - shape.lanes + lane;
      for (index_t row = 0; row < rows; row += part.rows) {
        part.select_rows(box.first + row * shape.lanes + lane, rows - row, has_tail ? box.first + tail : -1);
        leaf_rows* const leaves = reader.read(part, room);
        fold_task task = task_for(part, leaves, row * shape.lanes + lane, tail);
        task.first_in_tail = std::max<index_t>(first_left_over - lane, 0) * part.columns;
        task.lanes = std::max(part.row_lanes(shape), shape.width);
        task.span = shape.has_gaps ? part.columns : task.lanes;
        task.repeats = shape.joins_layers ? 1 : part.layers;
        task.repeat_packs = part.row_packs(shape);
        task.level_packs = task.repeat_packs * task.repeats;
        task.stack = stack;
        task.ahead = 0;
        if (!box.is_cached() && reader.room_bytes() == 0 && !folding.formats.empty()) {
          const index_t size = folding.formats[0].size;
          task.ahead = tuning::columns_ahead_bytes;
          task.last_ahead = task.lanes * size <= tuning::fetched_row_bytes ? 0 : task.lanes - task.ahead / size;
          task.next_ahead = shape.run_length * leaves[0].row - task.last_ahead * size;
        }
        task.first_run = over(row, shape.run_length);
        task.arguments = grouped ? lane_arguments : folding.arguments.from(first_slice);
        task.lane_positions = lane_positions;
        task.row_positions = shape.lanes;

        if (steps.extent > 1) {
          task.results = results;
          fold_steps(task, leaves, steps);
          continue;
        }
        // The last run of a lane closes its tree, and joins that of the lanes before.
        const bool ends = row + part.rows == rows;
        const index_t runs = over_up(part.rows, shape.run_length) - (ends ? 1 : 0);
        const int lanes_waiting = order::waiting_before(turn, false);
        if (runs > 0) fold_runs(task, leaves, runs, lanes_waiting);
        if (!ends) continue;
        const int runs_waiting = order::waiting_before(task.first_run, is_exact());
        task.depth = lanes_waiting + runs_waiting;
        task.merges = runs_waiting + order::merges_after(turn);
        task.results = turn == groups - 1 ? results : state_array{nullptr, 0};
        fold_run(task, leaves);
      }
    }
    if (grouped) fold_by_halves(part, folding.results.from(first_slice));
  }

  // One run, in as many passes as its rows need. It uses up the task and its leaves.
  AXFOLD_SETUP void fold_run(fold_task& task, leaf_rows* leaves) const {
    while (task.rows > shape.rows_at_once) {
      fold_task pass = task;
      pass.rows = shape.rows_at_once;
      pass.has_tail = false;
      pass.merges = is_exact() && task.resumes ? 1 : 0;
      pass.results.data = nullptr;
      folding.kernels->last_runs(folding.fold_over, pass);
      skip_rows(task, {leaves, folding.formats.size()}, pass.rows);
      if (!std::exchange(task.resumes, true) && is_exact()) ++task.depth, ++task.merges;
    }
    folding.kernels->last_runs(folding.fold_over, task);
  }

  // Takes that many whole runs off the task.
  AXFOLD_SETUP void fold_runs(fold_task& task, leaf_rows* leaves, index_t runs, int lanes_waiting) const {
    const std::size_t count = folding.formats.size();
    const bool has_kernel = folding.kernels->whole_runs != nullptr && shape.rows_at_once >= shape.run_length;
    auto* const moved = AXFOLD_STACK_ARRAY(leaf_rows, count);
    for (const index_t step = has_kernel ? runs : 1; runs > 0; runs -= step) {
      fold_task next = task;
      next.leaves = moved;
      next.rows = shape.run_length;
      next.depth = lanes_waiting + order::waiting_before(task.first_run, is_exact());
      if (!has_kernel) {
        next.has_tail = false;
        next.merges = is_exact() ? task.first_run > 0 : order::merges_after(task.first_run);
        next.results.data = nullptr;
        std::copy_n(leaves, count, moved);
        fold_run(next, moved);
      }
      next.repeats = runs;
      for (index_t layer = 0; has_kernel && layer < task.repeats; ++layer) {
        for (std::size_t i = 0; i < count; ++i)
          moved[i] = {leaves[i].first + layer * leaves[i].repeat,
                      leaves[i].row,
                      leaves[i].pack,
                      next.rows * leaves[i].row,
                      0,
                      leaves[i].span};
        folding.kernels->whole_runs(folding.fold_over, next);
        next.stack += task.repeat_packs * folding.kernels->pack_bytes;
        next.arguments = next.arguments.from(task.lanes);
      }
      skip_rows(task, {leaves, count}, step * shape.run_length);
      task.first_run += step;
    }
  }

  // The task has all rows of the first step. Each layer keeps one total, which starts and ends with a call on no rows.
  AXFOLD_SETUP void fold_steps(fold_task task, const leaf_rows* leaves, loop steps) const {
    const std::size_t count = folding.formats.size();
    auto* const moved = AXFOLD_STACK_ARRAY(leaf_rows, count);
    const bool is_one_pack =
        task.lanes == shape.width && folding.kernels->along_rows != nullptr && folding.kernels->argument_bytes == 0;
    const auto fold = [&](index_t layer, index_t row, index_t rows, index_t repeats, int depth, std::byte* results) {
      fold_task next = task;
      for (std::size_t i = 0; i < count; ++i) {
        moved[i] = {leaves[i].first + layer * leaves[i].repeat + row * leaves[i].row, leaves[i].row, leaves[i].pack,
                    box.leaves[i].stride[steps.axis], leaves[i].tail - row * leaves[i].row};
      }
      next.leaves = moved;
      next.has_tail &= rows > 0 && row + rows == task.rows;
      next.rows = rows;
      next.repeats = repeats;
      next.repeat_packs = 0;
      next.merges = next.depth = depth;
      next.arguments = task.arguments.from(layer * task.lanes);
      next.results = task.results.from(layer * task.lanes);
      next.results.data = results;
      next.ahead = 0;
      (rows > 0 && is_one_pack ? folding.kernels->along_rows : folding.kernels->last_runs)(folding.fold_over, next);
    };
    for (index_t layer = 0; layer < task.repeats; ++layer) {
      fold(layer, 0, 0, 1, 0, nullptr);
      for (index_t row = 0; row < task.rows; row += tuning::long_run)
        fold(layer, row, std::min(task.rows - row, tuning::long_run), steps.extent, 1, nullptr);
      fold(layer, 0, 0, 1, 1, task.results.data);
    }
  }

  // Gives every lane of a slice the slice's argument.
  AXFOLD_SETUP void spread_arguments(const block_piece& part, index_t first_slice) const {
    index_t before = 0;
    for (const leaf_format& member : folding.kernels->argument_members) {
      const index_t size = member.size;
      const index_t row = part.columns * size;
      const copy_loop loops[] = {
          {part.columns, size, size}, {shape.group, 0, row}, {part.layers, row, shape.group * row}};
      copy_box(member.copy, size, lane_arguments.member(before, size),
               folding.arguments.from(first_slice).member(before, size), loops);
      before += size;
    }
  }

  AXFOLD_SETUP void fold_by_halves(const block_piece& part, const state_array& results) const {
    const auto merge = folding.kernels->merge;
    state_array from = lane_states;
    state_array spare{stack, from.capacity};
    merge(folding.fold, {from.from(part.layers * part.row_lanes(shape)), from, from, 0});
    for (index_t half = part.row_lanes(shape) / 2; half >= part.columns; half /= 2) {
      merge(folding.fold, {half == part.columns ? results : spare, from, from.from(half), half, part.layers, 2 * half});
      std::swap(from, spare);
    }
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
