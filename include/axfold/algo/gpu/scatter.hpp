// scatter_reduce on a GPU.
#pragma once

#include <axfold/algo/gpu/assign.hpp>
#include <axfold/algo/gpu/index_check.hpp>
#include <axfold/algo/scatter/scatter_binding.hpp>
#include <axfold/cuda/scatter_kernel.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

namespace gpu {

struct scatter_shape {
  index_rule rule;
  index_span extents, index_extents, out_extents;  // the first are those of the source
};

// Takes the source to the slots that its index names. All is admitted and checked, and the outputs have elements.
// `start()` gives them the results of slots that receive nothing, once only a launch can fail.
template <class Results, class Source, class Index, class Old, std::size_t Count>
void scatter(session& work, const scatter_shape& shape, const Results& results, reading<Source> source,
             const reading<Index>& index, const reading<Old>& old, const std::array<strided, Count>& outputs,
             const auto& start) {
  if (product(shape.extents) == 0) return start();
  // The axes along which the index varies tell slots apart. Along the others, rows share their index.
  const int axis = shape.rule.axis;
  loop_nest slots{1, {{shape.rule.extent, axis}}}, slices;
  axis_bits shared = 0;
  for (int other = static_cast<int>(shape.extents.size()) - 1; other >= 0; --other) {
    const index_t extent = shape.index_extents[static_cast<std::size_t>(other)];
    if (other != axis && extent > 1) slots.loops[slots.count++] = {extent, other};
    if (other != axis && extent == 1) shared |= axis_bit(other);
  }
  std::vector<strided> all(outputs.begin(), outputs.end());
  all.insert(all.end(), source.leaves.begin(), source.leaves.end());
  all.insert(all.end(), old.leaves.begin(), old.leaves.end());
  make_loops(slices, all, outputs, shape.extents, shared);

  const sorted_rows rows =
      sort_by_slot(work, index.source.values, index.leaves, shape.index_extents, slots, shape.rule.lowest());
  const cuts cut{rows.offsets, slots.steps_from(0), product(shape.index_extents), order::gpu_stretch_bits};
  const auto to = sink<Results>::make(work, results, cut, slices, slots, outputs);
  start();
  const auto along = steps_along(source.leaves, axis);
  for (strided& leaf : source.leaves) leaf.stride[axis] = 0;
  const index_t threads = cut.blocks() * to.slices.value();
  work.launch(threads, scatter_kernel<Source, Old, Results>{
                           source.source, slotted<Source::leaves::size>::of(slices, slots, source.leaves), along,
                           old.source, slotted<Old::leaves::size>::of(slices, slots, old.leaves), rows, to, threads});
  combine_blocks(work, to);
}

// The old values as the first elements of their slots, or else a source of which none takes part.
template <class Types, bool OmitNan>
auto first_elements([[maybe_unused]] const auto& old, int rank) {
  using work = typename Types::work;
  if constexpr (Types::takes_old)
    return reading_of<work>(converted<work, Types::template conversion>(old), taking_part<OmitNan>(old, no_operand{}),
                            rank);
  else
    return reading_of<work>(to_expression(work{}), to_expression(false), rank);
}

// Gives the outputs from the I-th on one value each.
template <std::size_t I, class... Out>
void fill_from(session& work, std::span<const strided> outputs, index_span extents, const std::tuple<Out...>& values) {
  if constexpr (I < sizeof...(Out)) {
    map(work, to_expression(std::get<I>(values)).formula, std::array{outputs[I]}, extents);
    fill_from<I + 1>(work, outputs, extents, values);
  }
}

}  // namespace gpu

template <class Op, class Binding, class... Out, class Source, class Index, class Mask, class Old, int Rank,
          class... Options>
void scatter_into(std::array<strided, sizeof...(Out)> outputs,
                  const scatter_operands<Source, Index, Mask, Old, Rank>& in, const Options&... options) {
  constexpr bool keeps = !std::same_as<Old, absent>;
  using first = typename type_list<Out...>::template at<0>;
  using self = typename std::conditional_t<keeps, own_element<Old>, std::type_identity<void>>::type;
  using types = scatter_types<Op, Binding, value_t<Source>, self, first, Options...>;
  using work = typename types::work;

  gpu::call call(executor_among(options...));
  auto chosen_index = gpu::reading_of<index_t>(in.index, in.chosen, Rank);
  call.admit(chosen_index, in.extents);
  gpu::check_indices(call, in.rule, chosen_index, in.extents);
  if (!call.ok() || product(in.out_extents) == 0) return require(call.outcome());

  auto index = gpu::reading_of<index_t>(in.index, no_operand{}, Rank);
  std::copy_n(chosen_index.leaves.begin(), index.leaves.size(), index.leaves.begin());
  auto source = gpu::reading_of<work>(converted<work, types::template conversion>(in.source),
                                      taking_part<Binding::omits_nan>(in.source, in.chosen), Rank);
  call.admit(source, in.extents);
  auto old = gpu::first_elements<types, Binding::omits_nan>(in.old, Rank);
  call.admit(old, in.out_extents);
  const bool clobbers = gpu::clobbers(source.leaves, in.extents, outputs, in.out_extents);

  const auto reducer = types::make_reducer(options...);
  const gpu::slot_reducer<std::remove_const_t<decltype(reducer)>> op{{reducer}};
  const auto results = make_slot_writer<Binding, keeps, Out...>(op, options...);
  const auto run = [&](bool clobbers_old, const auto& keep_old) {
    call.admit_outputs(outputs, in.out_extents, clobbers || clobbers_old);
    gpu::scatter(call, {in.rule, in.extents, in.index.shape, in.out_extents}, results, source, index, old, outputs,
                 [&] {
                   keep_old();
                   gpu::fill_from<keeps ? 1 : 0>(call, outputs, in.out_extents, empty_results<Out...>(results));
                 });
  };
  if constexpr (keeps) {
    const auto kept = converted<first, converting_result>(in.old);
    auto operands = gpu::map_operands(call, kept, in.out_extents);
    const auto leaves = std::span(operands).first(kept.leaves.size());
    const bool in_place =
        std::same_as<decltype(kept.formula), input<first>> && is_same_place(operands[0], outputs[0], Rank);
    run(!in_place && gpu::clobbers(leaves, in.out_extents, outputs, in.out_extents), [&] {
      operands.back() = outputs[0];
      if (!in_place) gpu::map(call, kept.formula, operands, in.out_extents);
    });
  } else {
    run(false, [] {});
  }
  require(call.finish());
}

}  // namespace axfold::detail::inline AXFOLD_ISA
