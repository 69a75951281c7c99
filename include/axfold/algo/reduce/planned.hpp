// The road that takes any reduction on the CPU: a plan, and tiles if it waits for deferred ones.
#pragma once

#include <axfold/algo/deferred/evaluation.hpp>
#include <axfold/algo/reduce/reduction.hpp>
#include <axfold/cpu/reduce/driver.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Plans and runs. `operands` has the inputs, room for the positions and the aligned outputs.
AXFOLD_SETUP inline void reduce_into(std::span<strided> operands, std::size_t inputs, const reduction_shape& shape,
                                     const reduction_steps& steps, const executor_ref& executor) {
  if (shape.slices() == 0) return;
  per_axis padded;
  const index_span out_extents = shape.result_extents(padded, true);
  const auto outputs = operands.subspan(inputs + 1);
  require(check_outputs_apart(outputs, out_extents));
  const bool store_last =
      shape.slice_size() > 0 && may_clobber(operands.first(inputs), shape.extents, outputs, out_extents);
  reduction_plan plan;
  plan_reduction(plan, operands, inputs, shape.extents, shape.reduced, steps.kernels->traits);
  run_reduction(plan, steps, executor, store_last);
}

// A deferred reduction, on a box of its slices. The operands are those of a job.
template <class Op, class Source, int Rank>
void reduce_box(const reduction<Op, Source, Rank>& call, const auto& results, std::span<strided> operands,
                index_span box, const executor_ref& executor) {
  reduce_into(operands, call.inputs, {box, call.reduced},
              reduction_steps::of(call.work, result_store::of<Source>(results)), executor);
}

template <class Op, class Source, int Rank, class... Outputs>
void reduce_by_plan(const reduction<Op, Source, Rank>& call, const result_store& store, const executor_ref& executor,
                    const Outputs&... outputs) {
  auto operands = erase(call.operands_with(outputs...));
  const auto run = [&](std::span<strided> part, index_span box, const executor_ref& share) {
    reduce_into(part, call.inputs, {box, call.reduced}, reduction_steps::of(call.work, store), share);
  };
  if constexpr (defers<Source>) {
    if (call.shape().slices() == 0) return;
    per_axis padded;
    const auto targets = std::span(operands).subspan(call.inputs + 1);
    require(check_outputs_apart(targets, call.shape().result_extents(padded, true)));
    run_in_tiles(job{std::span(operands).first(call.inputs), call.extents, call.reduced}, targets, executor, run);
  } else {
    run(operands, call.extents, executor);
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
