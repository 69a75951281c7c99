// A reduction in two halves, for data that comes in chunks or shards: first to one state for each slice, which can be
// renumbered and combined with others, and later from those states to the outputs.
#pragma once

#include <axfold/algo/reduce/planned.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Op>
using partial = state_t<counted<Op>, 1>;

// Partials lie densely, in the row-major order of their slices.
template <class Partial>
strided layout_of_partials(const Partial* partials, const reduction_shape& shape) {
  per_axis kept;
  return row_major(bytes_of(partials), sizeof(Partial), shape.result_extents(kept, true));
}

// Stands in for the writer of results. `Run` is the op as it is run, with or without a count.
template <class Op, class Run>
AXFOLD_KERNEL void write_partials(const void* /*writer*/, const state_array& states, index_t slices, index_t length,
                                  const lane_target* to) {
  for (index_t i = 0; i < slices; ++i) {
    const auto state = load_state<Run::traits.width, state_t<Run, 1>>(states, i);
    auto* const made = reinterpret_cast<partial<Op>*>(to->data + i * to->stride);
    if constexpr (std::same_as<Op, Run>)
      *made = {state, length};
    else
      *made = state;
  }
}

// Writes shape().slices() partials.
template <class Op, class Run, class Source, int Rank>
void reduce_to_partials(const reduction<Run, Source, Rank>& work, partial<Op>* partials, const executor_ref& executor) {
  static constexpr store_kernels as_partials{&write_partials<Op, Run>};
  reduce_by_plan(work, {nullptr, &as_partials}, executor, leaf<Rank>::of(layout_of_partials(partials, work.shape())));
}

// `shape` is that of all the data that went into the partials. Returns what `reduce` would with these options, for an
// operand of the family of X. Binding::make_writers takes exactly the options that Binding was made with.
template <class Binding, class X, int ResultRank, axis_bits Reduced, class Op, class... Options>
auto finish_partials(const Op& op, const partial<Op>* partials, const reduction_shape& shape,
                     const Options&... options) {
  const auto fill = [&]<class... Views>(const Views&... views) {
    require(Binding::template check_slices<typename Views::value_type...>(shape));
    std::array<strided, sizeof...(Views)> outputs;
    strided* out = outputs.data();
    (require(align_output(*out++, erase(views), views.extents(), shape)), ...);
    if (shape.slices() == 0) return;
    per_axis kept;
    const index_span extents = shape.result_extents(kept, true);
    require(check_outputs_apart(outputs, extents));

    const auto results =
        make_result_writer(op, Binding::template make_writers<typename Views::value_type...>(options...));
    loop_nest nest;
    make_loops(nest, outputs, {}, extents, ~shape.reduced);
    for (index_t row = 0, rows = nest.steps_from(1); row < rows; ++row) {
      per_axis start{};
      nest.locate(1, row, start);
      const auto to = results.locate(outputs.data(), start, shape.rank(), nest[0].axis);
      for (index_t i = 0; i < nest[0].extent; ++i, ++partials) results.write(partials->state, partials->count, to, i);
    }
  };
  return deliver<Binding, Options...>(reduced_outputs<Binding, X, ResultRank, Reduced>(shape, options...), fill);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
