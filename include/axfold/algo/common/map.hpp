// Plans and runs the loops that write a formula's values to an output.
#pragma once

#include <axfold/cpu/map/stager.hpp>
#include <axfold/exec/executor.hpp>
#include <axfold/plan/loops.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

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
template <class Step = map_step>
AXFOLD_SETUP void run_map(std::span<strided> operands, index_span extents, const Step& step,
                          const executor_ref& executor) {
  const int rank = static_cast<int>(extents.size());
  for (int axis = 0; axis < rank; ++axis)
    walk_forwards(operands, operands.last(1), axis, extents[static_cast<std::size_t>(axis)]);
  loop_nest nest;
  make_loops(nest, operands, operands.last(1), extents, ~0U);
  const loop lanes = nest[0], rows = nest[1];

  const auto run_plane = [&](index_t outer, index_t top, index_t bottom, index_t left, index_t right) {
    per_axis start{};
    if (outer > 0) nest.locate(2, outer, start);
    map_operand* const plane = AXFOLD_STACK_ARRAY(map_operand, operands.size());
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const strided& x = operands[i];
      plane[i] =
          map_operand{address_at(x, start, outer > 0 ? rank : 0), x.stride[rows.axis], x.stride[lanes.axis]}.from(top,
                                                                                                                  left);
    }
    stager<Step>::run(step, {plane, bottom - top, right - left});
  };

  const index_t tasks = map_tasks(product(extents), executor);
  if (tasks == 1 && nest.count <= 2) return run_plane(0, 0, rows.extent, 0, lanes.extent);

  // Tasks share the rows or, where those are few, the lanes.
  const index_t all_rows = nest.steps_from(1);
  const bool by_rows = all_rows >= tasks;
  executor.parallel_for(tasks, [&](index_t task) {
    const index_t end = by_rows ? share_start(all_rows, tasks, task + 1) : all_rows;
    for (index_t row = by_rows ? share_start(all_rows, tasks, task) : 0; row < end;) {
      const index_t top = row % rows.extent;
      const index_t bottom = std::min(rows.extent, top + end - row);
      run_plane(row / rows.extent, top, bottom, by_rows ? 0 : share_start(lanes.extent, tasks, task),
                by_rows ? lanes.extent : share_start(lanes.extent, tasks, task + 1));
      row += bottom - top;
    }
  });
}

}  // namespace axfold::detail::inline AXFOLD_ISA
