// Chooses how a reduction runs. All roads give the same bits, and one that the types rule out is not compiled.
#pragma once

#include <axfold/algo/reduce/planned.hpp>
#include <axfold/cpu/reduce/packed_line.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// A line keeps the states of its whole tree on the stack, and a run of each leaf.
template <class Op, class Source>
inline constexpr bool fits_line =
    sizeof(state_t<Op, 1>) <= tuning::line_state_bytes && Source::leaves::size <= tuning::line_leaves;

// The outputs have the operand's axes. What goes out of line is a copy, so that the rest can stay in registers.
template <call_facts Known, class Op, class Source, int Rank, class Results, class... Outputs, std::size_t... I,
          int... Axis>
AXFOLD_AT_CALL void take_road(const reduction<Op, Source, Rank>& call, const Results& results,
                              const executor_ref& executor, std::index_sequence<I...> /*inputs*/,
                              std::integer_sequence<int, Axis...> /*axes*/, const Outputs&... outputs) {
  constexpr bool is_line = Known.has_one_slice() && fits_line<Op, Source>;
  constexpr bool only_lines = Known.is_lines() && fits_line<Op, Source>;
  simple_call simple;
  [[maybe_unused]] const auto add = [&](int axis) AXFOLD_FORCED {
    simple.add({call.extents.data()[axis], axis}, contains(Known.has_along ? call.reduced : Known.reduced, axis),
               Op::traits.position_bytes > 0, std::get<I>(call.leaves)..., outputs...);
  };
  (add(Axis), ...);
  if constexpr (only_lines) {
    if constexpr (!Known.has_new_outputs && sizeof...(Outputs) > 1)
      require(check_outputs_apart(erase(std::array{outputs...}), {}));
  } else {
    [[maybe_unused]] const auto stands_apart = [&](const auto& out) AXFOLD_FORCED {
      return simple.stands_apart(out, std::get<I>(call.leaves)..., outputs...);
    };
    simple.exists = simple.exists && simple.elements() > 0 && (Known.has_new_outputs || (stands_apart(outputs) && ...));
  }

  if constexpr (!Known.has_along) {
    const line_task<Source, Results> task(call.leaves, simple.reduced, simple.kept, outputs...);
    const bool is_short = task.length <= order::longest_sequence;
    if constexpr (only_lines && Rank == 2 && takes_four_lines<Source, Results>) {
      if (is_short && task.length > 0 && task.slices > 1 && task.slices <= 4 &&
          reduce_four_lines(call.work.source, results, task))
        return;
    }
    if constexpr (only_lines ? Known.layout.is_small() : !is_line) {
      const bool in_columns = decltype(task.first)::is_contiguous(task.across);
      if (is_short && (only_lines || (simple.exists && tuning::suits_scalars(task.slices, task.length, in_columns))))
        return reduce_lines<false, is_line>(call.work.source, results, task);
    }
    if constexpr (only_lines || is_line) {
      if (only_lines || (simple.exists && (!Known.has_executor || task.length < tuning::parallel_elements ||
                                           executor.concurrency() == 1)))
        return reduce_lines<true, is_line>(call.work.source, results, task);
    }
  }

  if constexpr (!only_lines) {
    constexpr kernel_set wanted = Known.layout.kernels_for(Known.reduced);
    constexpr bool may_pool = !Known.has_along && !is_line && std::popcount(Known.reduced) > 1;
    const fold_over<Op, Source> work = call.work;
    const Results writer = results;
    const dims<Rank> extents = call.extents;
    // Outputs that may overlap each other are left to the plan, which checks them.
    if constexpr (is_line && Rank > 1 && sizeof...(I) > 0 && !has_address_leaf<typename Source::leaves> &&
                  (Known.has_new_outputs || sizeof...(Outputs) == 1)) {
      if (!simple.exists && simple.elements() > 0 &&
          reduce_packed_line(work.source, writer, std::array{leaf<Rank>::of(std::get<I>(call.leaves))...}, extents,
                             {lane_target{outputs.data, 0}...}))
        return;
    }
    run_in_kernels(reduction_steps::of<wanted>(work, result_store::of<Source, wanted, may_pool>(writer)),
                   std::array{leaf<Rank>::of(std::get<I>(call.leaves))..., leaf<Rank>{}, leaf<Rank>::of(outputs)...},
                   simple.copy(), {extents, call.reduced}, executor_ref(executor));
  }
}

// The outputs have the operand's axes.
template <call_facts Known, class Op, class Source, int Rank>
AXFOLD_AT_CALL void reduce_on_back_end(const reduction<Op, Source, Rank>& call, const auto& results,
                                       const executor_ref& executor, const auto&... outputs) {
  if constexpr (defers<Source>) {
    reduce_by_plan(call, result_store::of<Source>(results), executor, outputs...);
  } else {
    take_road<Known>(call, results, executor, std::make_index_sequence<Source::leaves::size>{},
                     std::make_integer_sequence<int, Rank>{}, outputs...);
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
