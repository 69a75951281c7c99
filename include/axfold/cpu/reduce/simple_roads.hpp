// The roads of a simple call that is small enough to need no plan, quickest first.
#pragma once

#include <axfold/cpu/reduce/tile_runner.hpp>
#include <axfold/plan/simple_call.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The road of a simple call whose slices are one block each, if a kernel can take them from where they lie to the
// outputs. The operands are those of a plan.
template <int Rank, std::size_t Count>
bool reduce_in_place(const std::array<leaf<Rank>, Count>& operands, const simple_call& call,
                     const reduction_steps& steps) {
  const std::size_t inputs = steps.formats.size();
  const index_t width = steps.kernels->traits.width;
  const index_t length = call.reduced.extent;
  const result_store& store = steps.store;
  bool rows = length > order::longest_sequence && length >= store->shortest_row;
  bool columns = length <= store->longest_direct && call.kept.extent >= width;
  leaf_rows leaves[Count];
  lane_target targets[Count];
  for (std::size_t i = 0; i < inputs; ++i) {
    const index_t size = steps.formats[i].size;
    const index_t along = operands[i].along(call.reduced.axis);
    const index_t across = operands[i].along(call.kept.axis);
    leaves[i] = {operands[i].data, along, width * size, across, (length - width) * size};
    rows &= along == size;
    columns &= across == size;
  }
  for (std::size_t i = inputs + 1; i < Count; ++i) {
    targets[i] = {operands[i].data, operands[i].along(call.kept.axis)};
    columns &= targets[i].stride == operands[i].size;
  }
  for (std::size_t i = 0; rows && i < inputs; ++i) leaves[i].row = leaves[i].pack;
  const direct_task task{leaves, rows ? call.kept.extent : 1, length, call.kept.extent, targets + inputs + 1, 0};
  const direct_kernel kernel = rows                               ? store->reduce_rows
                               : length > order::longest_sequence ? store->reduce_low
                                                                  : store->reduce_short;
  return (rows || columns) && kernel(steps.fold_over, store.writer, task) == task.repeats;
}

// The same for a few low columns, which fill no pack. It takes whole packs all the same, from a dense copy in which
// each row runs on into the next ones.
AXFOLD_SETUP inline bool reduce_narrow_columns(std::span<const strided> operands, const simple_call& call,
                                               const reduction_steps& steps) {
  const index_t width = steps.kernels->traits.width;
  const index_t length = call.reduced.extent, columns = call.kept.extent;
  const auto inputs = operands.first(steps.formats.size()), outputs = operands.subspan(inputs.size() + 1);
  index_t element_bytes = 0;
  for (const leaf_format& each : steps.formats) element_bytes += each.size;
  if (columns >= width || length > steps.store->longest_direct || length * columns < width ||
      element_bytes * (length * columns + width) > tuning::copied_bytes ||
      lies_in_rows(inputs, call.reduced, length, call.kept))
    return false;

  auto* const leaves = AXFOLD_STACK_ARRAY(leaf_rows, inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const index_t size = steps.formats[i].size, row = columns * size;
    const index_t along = inputs[i].stride[call.reduced.axis], across = inputs[i].stride[call.kept.axis];
    std::byte* const copy = AXFOLD_STACK_BYTES(length * row + width * size);
    if (along == columns * across)
      steps.formats[i].copy(copy, inputs[i].data, {1, 0, 0}, length * columns, across);
    else
      steps.formats[i].copy(copy, inputs[i].data, {length, along, row}, columns, across);
    copy_dense_rows(copy + length * row, copy, {1, 0, 0}, width * size);
    leaves[i] = {copy, row, 0, 0, 0};
  }
  auto* const results = AXFOLD_STACK_ARRAY(lane_target, outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) results[i] = {AXFOLD_STACK_BYTES(width * outputs[i].size), 0};
  const direct_kernel kernel = length > order::longest_sequence ? steps.store->reduce_low : steps.store->reduce_short;
  if (kernel(steps.fold_over, steps.store.writer, {leaves, 1, length, width, results, 0}) == 0) return false;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const index_t size = outputs[i].size, stride = outputs[i].stride[call.kept.axis];
    const index_t parts = stride == size ? 1 : columns, bytes = stride == size ? columns * size : size;
    for (index_t j = 0; j < parts; ++j) std::copy_n(results[i].data + j * size, bytes, outputs[i].data + j * stride);
  }
  return true;
}

// The road of any other simple call whose slices are one tile, and one block each. The operands are those of a plan.
AXFOLD_SETUP inline void reduce_one_tile(std::span<const strided> operands, const simple_call& call,
                                         const reduction_steps& steps) {
  const auto inputs = operands.first(steps.formats.size());
  const tile_runner runner{steps, operands.subspan(inputs.size() + 1), call.reduced.extent};
  const loop_nest elements{1, {call.reduced}};
  const per_axis origin{};
  const bool has_rows = lies_in_rows(inputs, call.reduced, runner.length, call.kept);
  const block_box tile{
      operands.data(), origin, 0, has_rows ? no_loop : call.kept, has_rows ? call.kept : no_loop, 1, &elements, 0,
      runner.length};
  if (has_rows || !goes_directly(tile, runner.outputs, steps.limits()) ||
      runner.reduce_directly(tile) < tile.layers.extent)
    runner.reduce_and_store(tile);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
