// Picks the walk of a reduction and fixes the order of its operations, from the layout alone.
#pragma once

#include <axfold/plan/reduction_plan.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// How many rows of `width` elements to read as one, or 0 if there are too few to fill a pack.
inline index_t copies_for(index_t width, index_t rows, index_t lanes) {
  const index_t fewest = divide_up(lanes, width);
  if (rows < 4 * fewest) return 0;
  const index_t most = std::max(fewest, tuning::folded_lanes / width);
  const index_t copies = std::clamp(rows / tuning::rows_per_folded_lane, fewest, most);
  const index_t whole_packs = divide_up(lanes, width & -width);  // `lanes` is a power of two
  return copies >= whole_packs ? copies - copies % whole_packs : copies;
}

// Every input must be dense over the slices of a layer, the run and then the layers.
AXFOLD_SETUP inline bool can_read_on(const reduction_plan& plan) {
  const index_t slices = plan.kept[0].extent;
  bool touch = plan.reduced.count == 1 && plan.kept.count > 1 && slices < plan.lanes &&
               tuning::reading_on_pays(slices, plan.count);
  for (const strided& x : plan.operands.first(plan.inputs)) {
    index_t dense = x.size;
    for (const loop each : {plan.kept[0], plan.reduced[0], plan.kept[1]}) {
      touch &= x.stride[each.axis] == dense;
      dense *= each.extent;
    }
  }
  return touch;
}

// Which walk a single reduced loop gets depends on its own length and pitch, and so never on the number of slices,
// unless they lie closer together than its elements.
AXFOLD_SETUP inline void choose_walk(reduction_plan& plan, indexing indices, bool merges_dearly) {
  const loop run = plan.reduced[0];
  const index_t pitch = plan.pitch(run.axis);
  const bool along_memory = pitch <= plan.pitch(plan.kept[0].axis);
  plan.kind = walk::columns;
  plan.inner = no_loop;
  plan.copies = 1;
  plan.block =
      pitch <= tuning::near_bytes || along_memory ? tuning::near_block : tuning::far_rows(pitch, merges_dearly);
  if (plan.lanes == 1 || plan.count == 0) return;
  if (indices == indexing::alone && along_memory && plan.reduced.count == 1 && run.extent <= tuning::searched_row &&
      plan.kept[0].extent >= plan.lanes) {
    plan.block = tuning::searched_row;
    return;
  }
  if (along_memory && run.extent > std::max<index_t>(plan.lanes - 1, tuning::short_row)) {
    plan.kind = walk::rows;
    plan.block = tuning::leaf_packs * plan.lanes;
    return;
  }
  const index_t rows = along_memory ? plan.reduced[1].extent : run.extent;
  if (rows < tuning::least_folded_rows) return;
  const index_t copies = copies_for(plan.kept[0].extent * (along_memory ? run.extent : 1), rows, plan.lanes);
  if (copies < (along_memory ? 1 : 2)) return;
  const bool small_layers = plan.count * plan.kept[0].extent < tuning::least_folded_elements;
  if ((small_layers || can_read_on(plan)) && plan.kept[1].extent >= plan.lanes) return;
  plan.kind = walk::folded;
  plan.copies = copies;
  plan.block = tuning::folded_block(plan.lanes);
  if (along_memory) {
    plan.inner = run;
    --plan.reduced.count;
    for (int i = 0; i < plan.reduced.count; ++i) plan.reduced.loops[i] = plan.reduced.loops[i + 1];
  }
}

// Sets the positions' strides, and may turn axes round in the operands, which must outlive the plan.
// The result must have elements.
AXFOLD_SETUP inline void plan_reduction(reduction_plan& plan, std::span<strided> operands, std::size_t inputs,
                                        index_span extents, axis_bits reduced, int lanes, indexing indices,
                                        bool merges_dearly = false) {
  plan.operands = operands;
  plan.inputs = inputs;
  plan.rank = static_cast<int>(extents.size());
  plan.lanes = lanes;
  plan.count = 1;
  strided& positions = operands[inputs];
  positions.data = nullptr;
  positions.stride[unit_axis] = 0;
  for (int axis = plan.rank - 1; axis >= 0; --axis) {
    const index_t extent = extents[static_cast<std::size_t>(axis)];
    const bool numbered = indices != indexing::none && contains(reduced, axis);
    positions.stride[axis] = numbered ? plan.count : 0;
    if (contains(reduced, axis)) plan.count *= extent;
    // Within a block, the first match must also be the lowest position.
    if (!numbered && extent > 1 && product(extents) > 0) walk_forwards(operands, inputs, axis, extent);
  }
  make_loops(plan.kept, operands, inputs, extents, ~reduced);
  make_loops(plan.reduced, operands, inputs, extents, reduced);
  choose_walk(plan, indices, lanes > 16 || merges_dearly);

  // With too few slices to fill a pack, read on, or else take the lanes from the nearest loop that has enough.
  plan.reads_on = plan.kind == walk::columns && can_read_on(plan);
  for (int i = 1; i < plan.kept.count && plan.kind == walk::columns && plan.kept[0].extent < lanes && !plan.reads_on;
       ++i) {
    if (plan.kept[i].extent < lanes) continue;
    for (int at = i; at > 0; --at) std::swap(plan.kept.loops[at], plan.kept.loops[at - 1]);
  }
  const index_t parts = plan.kind == walk::rows
                            ? divide_up(plan.count, tuning::row_part_elements)
                            : plan.count / (tuning::column_part_rows * plan.copies * plan.inner.extent);
  plan.parts = std::clamp<index_t>(parts, 1, tuning::max_parts);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
