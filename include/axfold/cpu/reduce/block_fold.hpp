// One fold of a block, as the code that walks it sees that: without types.
#pragma once

#include <axfold/core/aligned_bytes.hpp>
#include <axfold/cpu/reduce/block_reader.hpp>
#include <axfold/cpu/reduce/byte_rows.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The kernels of one fold on one source. `last_runs` can do the work of the two before it, which may be null.
struct fold_kernels {
  void (*along_rows)(const void* fold_over, const fold_task&);
  void (*whole_runs)(const void* fold_over, const fold_task&);
  void (*last_runs)(const void* fold_over, const fold_task&);
  void (*merge)(const void* fold, const state_merge&);
  op_traits traits;
  index_t pack_bytes, state_bytes;  // of the states in a pack, and a lane's share of that
  std::span<const leaf_format> argument_members;
  index_t argument_bytes;
  void (*byte_rows)(const void* fold_over, const byte_task&) = nullptr;
  bool can_resume = false, gains_from_streams = false;
};

struct block_fold {
  const fold_kernels* kernels;
  const void* fold_over;
  const void* fold;
  std::span<const leaf_format> formats;
  state_array results, arguments;  // with two packs to spare after the last slice
};

// Null if the stack has room for them. Large states have taken much of it before they get here.
inline aligned_bytes heap_for_states(const block_box& box, const fold_kernels& kernels, index_t bytes) {
  const index_t room =
      tuning::spare_pack_bytes + (kernels.state_bytes > tuning::large_state_bytes ? 0 : fold_stack_bytes(box));
  return allocate_aligned(bytes > room ? bytes : 0);
}

inline fold_task task_for(const block_piece& part, leaf_rows* leaves, index_t first_position, index_t tail_position) {
  fold_task task;
  task.leaves = leaves;
  task.has_tail = part.has_tail();
  task.rows = part.rows - (task.has_tail ? 1 : 0);
  task.resumes = false;
  task.first_position = first_position;
  task.tail_position = tail_position;
  return task;
}

inline void skip_rows(fold_task& task, std::span<leaf_rows> leaves, index_t rows) {
  for (leaf_rows& each : leaves) each.first += rows * each.row, each.tail -= rows * each.row;
  task.rows -= rows;
  task.first_position += rows * task.row_positions;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
