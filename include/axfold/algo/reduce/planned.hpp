// The road that takes any reduction on the CPU: a plan, and tiles if it waits for deferred ones.
#pragma once

#include <axfold/algo/deferred/evaluation.hpp>
#include <axfold/algo/reduce/reduction.hpp>
#include <axfold/cpu/reduce/driver.hpp>
#include <axfold/cpu/reduce/line_kernel.hpp>
#include <axfold/cpu/reduce/simple_roads.hpp>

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

// The types of a call end here. The operands are those of a plan.
template <int Rank, std::size_t Count>
AXFOLD_SETUP void run_in_kernels(const reduction_steps& steps, const std::array<leaf<Rank>, Count>& operands,
                                 const simple_call& simple, const reduction_shape& shape,
                                 const executor_ref& executor) {
  const bool is_one_tile =
      simple.exists && simple.elements() < tuning::parallel_elements && simple.reduced.extent <= order::block_length;
  if (is_one_tile && reduce_in_place(operands, simple, steps)) return;
  auto erased = erase(operands);
  if (is_one_tile && reduce_narrow_columns(erased, simple, steps)) return;
  if (is_one_tile && simple.kept.extent <= steps.kernels->tile_slices)
    reduce_one_tile(erased, simple, steps);
  else
    reduce_into(erased, steps.formats.size(), shape, steps, executor);
}

// A deferred reduction, on a box of its slices. The operands are those of a job, whose outputs are scratch.
template <class Op, class Source, int Rank, class Results>
void reduce_box(const reduction<Op, Source, Rank>& call, const Results& results, std::span<strided> operands,
                index_span box, const executor_ref& executor) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    std::array<leaf<Rank>, sizeof...(I)> typed{leaf<Rank>::of(operands[I])...};
    std::get<Source::leaves::size>(typed) = {};
    simple_call simple;
    for (int axis = 0; axis < Rank; ++axis) {
      simple.add({box.data()[axis], axis}, contains(call.reduced, axis), Op::traits.position_bytes > 0,
                 std::get<I>(typed)...);
    }
    simple.exists = simple.exists && simple.elements() > 0;
    if constexpr (has_quick_line<Source, Results> && Source::leaves::size <= tuning::line_leaves) {
      if (simple.exists && simple.kept.extent == 1 &&
          write_dense_line(call.work.source, results, typed, simple.reduced))
        return;
    }
    run_in_kernels(reduction_steps::of(call.work, result_store::of<Source>(results)), typed, simple,
                   {box, call.reduced}, executor);
  }(std::make_index_sequence<Source::leaves::size + 1 + Results::outputs::size>{});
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
