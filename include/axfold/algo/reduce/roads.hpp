// Chooses how a reduction runs. All roads give the same bits, and one that the types rule out is not compiled.
#pragma once

#include <axfold/algo/reduce/reduction.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// What the types of a call know.
struct call_facts {
  known_layout layout;
  axis_bits reduced;  // unless it has `along`
  bool has_along, has_executor, has_new_outputs;

  [[nodiscard]] consteval bool has_one_slice() const { return !has_along && std::popcount(reduced) == layout.rank; }

  // The types can vouch that it is simple, and that it needs neither threads nor packs of slices.
  [[nodiscard]] consteval bool is_lines() const {
    return !has_executor && !has_along &&
           (has_one_slice() ? layout.rank <= 1 : layout.is_small() && std::popcount(reduced) == 1 && has_new_outputs);
  }
};

// Whether each output has a place for each slice, and none is an input's.
template <int Rank>
AXFOLD_SETUP bool outputs_stand_alone(std::span<const leaf<Rank>> operands, std::size_t inputs,
                                      const simple_call& call) {
  const auto range_of = [&](const leaf<Rank>& x) {
    const index_t along = x.along(call.reduced.axis) * (call.reduced.extent - 1);
    const index_t across = x.along(call.kept.axis) * (call.kept.extent - 1);
    const auto start = std::bit_cast<index_t>(x.data);
    return address_range{start + std::min<index_t>(along, 0) + std::min<index_t>(across, 0),
                         start + std::max<index_t>(along, 0) + std::max<index_t>(across, 0) + x.size - 1};
  };
  bool alone = true;
  for (std::size_t i = inputs + 1; i < operands.size(); ++i) {
    const address_range out = range_of(operands[i]);
    alone &= call.kept.extent == 1 || operands[i].along(call.kept.axis) != 0;
    for (std::size_t j = 0; j < i; ++j) {
      const address_range other = j != inputs ? range_of(operands[j]) : address_range{0, -1};
      alone &= out.last < other.first || other.last < out.first;
    }
  }
  return alone;
}

// A line keeps the states of its whole tree on the stack, and a run of each leaf.
template <class Op, class Source>
inline constexpr bool fits_line =
    sizeof(state_t<Op, 1>) <= tuning::line_state_bytes && Source::leaves::size <= tuning::line_leaves;

// For a call that `is_lines`.
template <call_facts Known, class Op, class Source, int Rank, class Results, class... Outputs>
AXFOLD_AT_CALL void run_as_lines(const reduction<Op, Source, Rank>& call, const Results& results,
                                 const Outputs&... outputs) {
  if constexpr (!Known.has_new_outputs && sizeof...(Outputs) > 1)
    require(check_outputs_apart(erase(std::array{outputs...}), {}));
  constexpr int axis = Known.reduced == axis_bit(1) ? 1 : 0;
  const loop reduced = Rank > 0 ? loop{call.extents.data()[axis], axis} : no_loop;
  const loop kept = Rank > 1 ? loop{call.extents.data()[1 - axis], 1 - axis} : no_loop;
  const line_task<Source, Results> task(call.leaves, reduced, kept, outputs...);
  if constexpr (Known.layout.is_small()) {
    if (task.length <= order::longest_sequence) return reduce_short_lines(call.work.source, results, task);
  }
  // Copies, so that nothing else of the call has to be in memory.
  line_kernel<true>(Source(call.work.source), Results(results), task);
}

// The types of a call end here. `as_lines` takes a single slice of any length if `is_one_slice`, and else short ones.
struct roads {
  reduction_steps steps;
  void (*as_lines)(const reduction_steps&, const void* operands, const simple_call&);
  bool is_one_slice, has_new_outputs;
};

template <int Rank, std::size_t Count>
AXFOLD_SETUP void take_road(const roads& open, const std::array<leaf<Rank>, Count>& operands, const dims<Rank>& extents,
                            axis_bits reduced, const executor_ref& executor) {
  const reduction_steps& steps = open.steps;
  const std::size_t inputs = steps.formats.size();
  const simple_call simple(operands, extents, reduced, steps.kernels->traits.position_bytes > 0);
  const bool is_small = simple.elements() < tuning::parallel_elements;
  const bool needs_no_plan = simple.exists && simple.elements() > 0 && (is_small || executor.concurrency() == 1) &&
                             (open.has_new_outputs || outputs_stand_alone<Rank>(operands, inputs, simple));
  const bool is_tiny = simple.elements() <= tuning::tiny_elements && simple.reduced.extent <= order::longest_sequence;
  if (needs_no_plan && open.as_lines != nullptr && (open.is_one_slice || is_tiny))
    return open.as_lines(steps, &operands, simple);
  auto erased = erase(operands);
  if (needs_no_plan && is_small && simple.reduced.extent <= order::block_length &&
      simple.kept.extent <= steps.kernels->tile_slices)
    reduce_one_tile(erased, simple, steps);
  else
    reduce_into(erased, inputs, {extents, reduced}, steps, executor);
}

template <bool Long, class Source, class Results, class Operands>
void erased_lines(const reduction_steps& steps, const void* erased, const simple_call& simple) {
  const auto& operands = *static_cast<Operands*>(erased);
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    line_kernel<Long>(static_cast<const fold_over<decltype(Results::op), Source>*>(steps.fold_over)->source,
                      *static_cast<const Results*>(steps.store.writer),
                      {operands, simple.reduced, simple.kept, operands[Source::leaves::size + 1 + I]...});
  }(std::make_index_sequence<std::tuple_size_v<typename Results::targets>>{});
}

template <call_facts Known, class Op, class Source, int Rank, class Results, class... Views>
AXFOLD_OUT_OF_LINE void run_on_any_road(const reduction<Op, Source, Rank>& call, const Results& results,
                                        const executor_ref& executor, const Views&... views) {
  constexpr kernel_set wanted = Known.layout.kernels_for(Known.reduced);
  constexpr bool is_one_slice = Known.has_one_slice() && fits_line<Op, Source>;
  const auto operands = call.operands_with(aligned(views, call.extents, call.reduced)...);
  roads open{reduction_steps::of<wanted>(call.work, result_store::of<Source, wanted>(results)), nullptr, is_one_slice,
             Known.has_new_outputs};
  if constexpr (!Known.has_along) open.as_lines = &erased_lines<is_one_slice, Source, Results, decltype(operands)>;
  take_road(open, operands, call.extents, call.reduced, executor);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
