// The loops of a reduction. Only the numbering of a slice's elements bears on a result, and no kept axis bears on that.
#pragma once

#include <axfold/ops/op.hpp>
#include <axfold/order/order.hpp>
#include <axfold/plan/block_box.hpp>
#include <axfold/plan/tuning.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The operands are the inputs, then the positions of the elements within their slice, then the outputs.
struct reduction_plan {
  std::span<const strided> operands;
  std::size_t inputs;
  int rank;

  loop_nest elements;
  index_t length;   // of a slice
  index_t stretch;  // blocks start anew after this many elements, within which positions rise by one step
  index_t block;    // their length, which only an exact op may change

  // The kept loops: `columns` if they lie closer than a slice's elements, then `layers`, then the others.
  loop columns, layers;
  loop_nest outer;

  [[nodiscard]] const strided& positions() const { return operands[inputs]; }
  [[nodiscard]] std::span<const strided> outputs() const { return operands.subspan(inputs + 1); }
  [[nodiscard]] index_t slices() const { return columns.extent * layers.extent * outer.steps_from(0); }
  [[nodiscard]] index_t blocks_in_stretch() const { return divide_up(stretch, block); }
  [[nodiscard]] index_t blocks() const { return blocks_in_stretch() * (stretch == length ? 1 : length / stretch); }
};

// Whether the lanes of a pack are best taken from one slice, and not from neighbouring ones.
inline bool lies_in_rows(std::span<const strided> inputs, loop elements, index_t length, loop slices) {
  return length > order::longest_sequence && !lies_closer(inputs, slices.axis, elements.axis);
}

// Whether the blocks of an op had best end where the innermost loop over its elements, of that length, does.
constexpr bool takes_whole_lines(const op_traits& traits, index_t length) {
  return traits.exact && traits.position_bytes == 0 && traits.width > 1 && length >= tuning::shortest_line;
}

// The input whose layout orders the reduced axes: the first of those that vary along the most of them.
AXFOLD_SETUP inline std::span<const strided> leading_input(std::span<const strided> inputs, int rank,
                                                           axis_bits reduced) {
  std::span<const strided> leader;
  int most = -1;
  for (const strided& x : inputs) {
    int axes = 0;
    for (int axis = 0; axis < rank; ++axis) axes += contains(reduced, axis) && x.stride[axis] != 0 ? 1 : 0;
    if (axes > most) leader = {&x, 1}, most = axes;
  }
  return leader;
}

// Of equal elements in a block the first must have the lowest position. So an op with an index takes them in row-major
// order, unless it is exact and the innermost loop is long enough to have blocks of its own.
AXFOLD_SETUP inline void number_elements(reduction_plan& plan, index_span extents, axis_bits reduced,
                                         const op_traits& traits) {
  make_loops(plan.elements, plan.operands, leading_input(plan.operands.first(plan.inputs), plan.rank, reduced), extents,
             reduced);
  plan.stretch = plan.length;
  plan.block = order::block_length;
  const index_t line = plan.elements[0].extent;
  if (plan.elements.count > 1 && plan.length > 0 && takes_whole_lines(traits, line)) {
    const index_t lines = std::clamp(traits.longest_block, order::block_length, tuning::longest_block) / line;
    plan.stretch = lines > 1 ? line * plan.elements[1].extent : line;
    if (lines > 1) plan.block = lines * line;
  }
  if (traits.position_bytes == 0) return;
  bool row_major = true;
  for (int i = 1; i < plan.elements.count; ++i) row_major &= plan.elements[i].axis < plan.elements[i - 1].axis;
  if (row_major) return;
  if (traits.exact && plan.elements[0].extent >= tuning::shortest_stretch)
    plan.stretch = plan.elements[0].extent;
  else
    make_loops(plan.elements, plan.operands, {}, extents, reduced);
}

// Sets the positions' strides, and may turn axes round in the operands, which must outlive the plan.
// The result must have elements.
AXFOLD_SETUP inline void plan_reduction(reduction_plan& plan, std::span<strided> operands, std::size_t inputs,
                                        index_span extents, axis_bits reduced, const op_traits& traits) {
  plan.operands = operands;
  plan.inputs = inputs;
  plan.rank = static_cast<int>(extents.size());
  plan.length = 1;
  strided& positions = operands[inputs];
  positions.data = nullptr;
  positions.stride[unit_axis] = 0;
  for (int axis = plan.rank - 1; axis >= 0; --axis) {
    const index_t extent = extents[static_cast<std::size_t>(axis)];
    const bool is_reduced = contains(reduced, axis);
    positions.stride[axis] = is_reduced && traits.position_bytes > 0 ? plan.length : 0;
    if (is_reduced) plan.length *= extent;
    if ((!is_reduced || (traits.exact && traits.position_bytes == 0)) && extent > 1 && product(extents) > 0)
      walk_forwards(operands, operands.first(inputs), axis, extent);
  }
  number_elements(plan, extents, reduced, traits);

  loop_nest& kept = plan.outer;
  const auto all_inputs = plan.operands.first(inputs);
  make_loops(kept, operands, all_inputs, extents, ~reduced);
  plan.columns = lies_in_rows(all_inputs, plan.elements[0], plan.length, kept[0]) ? no_loop : kept.take(0);
  // The nearest loop that gives a tile enough slices, or else the longest.
  int best = 0;
  for (int i = 1; i < kept.count && plan.columns.extent * kept[best].extent < tuning::few_slices; ++i) {
    if (kept[i].extent > kept[best].extent) best = i;
  }
  plan.layers = kept.take(best);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
