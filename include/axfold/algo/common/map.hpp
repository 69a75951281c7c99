// Plans and runs the loops that write a formula's values to an output.
#pragma once

#include <axfold/cpu/map/map_kernel.hpp>
#include <axfold/exec/executor.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// A `mapping` without its type.
struct map_step {
  const void* mapping;
  void (*run)(const void*, const strided*, int, const work_box&);
  index_t folded_lanes = tuning::folded_map_lanes;

  template <class Mapping>
  static map_step of(const Mapping& typed) {
    return {&typed,
            [](const void* erased, const strided* operands, int rank, const work_box& box) {
              (*static_cast<const Mapping*>(erased))(operands, rank, box);
            },
            std::min(Mapping::staged_lanes, tuning::folded_map_lanes)};
  }
};

// One copying loop serves all types of a size.
template <std::size_t Size>
map_step copy_step() {
  static constexpr mapping<input<std::conditional_t<Size == 16, std::complex<double>, unsigned_of_size<Size>>>> copy{};
  return map_step::of(copy);
}

inline index_t map_tasks(index_t elements, const executor_ref& executor) {
  if (executor.concurrency() == 1) return 1;
  return std::clamp<index_t>(elements / (tuning::parallel_elements / 2), 1,
                             executor.concurrency() * tuning::tasks_per_thread);
}

// The output is the last operand, and has elements. Its layout decides the order.
inline void run_map(std::span<strided> operands, index_span extents, const map_step& step,
                    const executor_ref& executor) {
  const int rank = static_cast<int>(extents.size());
  std::rotate(operands.begin(), operands.end() - 1, operands.end());
  for (int axis = 0; axis < rank; ++axis) walk_forwards(operands, 1, axis, extents[static_cast<std::size_t>(axis)]);
  loop_nest nest;
  make_loops(nest, operands, operands.first(1), extents, ~0U);
  std::rotate(operands.begin(), operands.begin() + 1, operands.end());

  const loop width = nest[0];
  const loop rows = nest[1];
  const index_t copies = width.extent < tuning::narrow_map ? step.folded_lanes / width.extent : 1;
  const bool transposes = std::any_of(operands.begin(), operands.end(), [&](const strided& x) {
    return x.stride[rows.axis] == x.size && absolute(x.stride[width.axis]) > x.size;
  });
  const auto run_box = [&](index_t outer, index_t top, index_t bottom, index_t left, index_t right) {
    work_box box{{},
                 {right - left, width.axis},
                 {(bottom - top) / copies, rows.axis},
                 copies,
                 transposes && copies == 1 ? tuning::near_block : 1};
    nest.locate(2, outer, box.start);
    box.start[width.axis] = left;
    box.start[rows.axis] = top;
    if (box.run.extent > 0) step.run(step.mapping, operands.data(), rank, box);
    box.start[rows.axis] += box.run.extent * copies;
    box.run.extent = 1;
    box.copies = (bottom - top) % copies;
    if (box.copies > 0) step.run(step.mapping, operands.data(), rank, box);
  };

  // Tasks share the rows or, where those are few, the columns.
  const index_t all_rows = nest.steps_from(1);
  const index_t tasks = map_tasks(product(extents), executor);
  const bool by_rows = all_rows >= tasks;
  executor.parallel_for(tasks, [&](index_t task) {
    const index_t end = by_rows ? share_start(all_rows, tasks, task + 1) : all_rows;
    for (index_t row = by_rows ? share_start(all_rows, tasks, task) : 0; row < end;) {
      const index_t top = row % rows.extent;
      const index_t bottom = std::min(rows.extent, top + end - row);
      run_box(row / rows.extent, top, bottom, by_rows ? 0 : share_start(width.extent, tasks, task),
              by_rows ? width.extent : share_start(width.extent, tasks, task + 1));
      row += bottom - top;
    }
  });
}

}  // namespace axfold::detail::inline AXFOLD_ISA
