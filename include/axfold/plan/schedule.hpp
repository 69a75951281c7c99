// Cuts the slices of a plan into tiles, and the work into tasks. No cut changes a result.
#pragma once

#include <axfold/plan/reduction_plan.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// What a back end can take in a tile.
struct tile_limits {
  index_t width;   // the slices that it works on at once
  index_t slices;  // at most
  index_t bytes;   // in one block of all its slices, unless a single layer has more
  index_t element_bytes;
  index_t state_bytes;     // of one slice
  index_t stack_bytes;     // for the states that wait in the tree over its blocks
  index_t longest_direct;  // slice that it can take to the outputs without states
  bool has_direct_rows;    // whether it can do so for longer ones that lie in rows
  index_t shortest_direct_row = width;
  std::size_t inputs = 1;
  index_t folded_slices = 0;           // at most, if they are one block of the order and go to the outputs at once
  index_t direct_streams = INT64_MAX;  // the most rows that it had best read side by side

  // The most slices of that many blocks.
  [[nodiscard]] index_t slices_with(index_t blocks) const {
    if (blocks <= 1 || state_bytes == 0) return slices;
    return std::clamp(stack_bytes / order::stack_depth(blocks) / state_bytes & -width, width, slices);
  }
};

// Whether the slices of a tile, or of a whole plan, should go to the outputs without states.
AXFOLD_SETUP inline bool goes_directly(const block_box& tile, std::span<const strided> outputs,
                                       const tile_limits& limits) {
  const index_t columns = tile.columns.extent;
  if (columns == 1 && tile.length > order::longest_sequence && tile.length >= limits.shortest_direct_row) {
    return limits.has_direct_rows && tile.length <= tuning::direct_row_length && tile.elements->count == 1;
  }
  bool can = tile.length > 0 && tile.length <= limits.longest_direct;
  if (can && tile.length > order::longest_sequence) can = columns > 1 && tile.elements->count == 1;
  if (can && columns >= limits.width && tile.elements->count == 1) {
    index_t colliding = 0, streams = 0;
    for (const strided& x : std::span(tile.leaves, limits.inputs)) {
      const index_t stride = x.stride[(*tile.elements)[0].axis];
      colliding += colliding_rows(stride, tile.length);
      streams += absolute(stride) * tile.length > tuning::streamed_layer_bytes ? tile.length : 0;
    }
    can = colliding <= tuning::direct_ways && streams <= limits.direct_streams;
  }
  for (const strided& out : outputs) {
    can &= out.stride[tile.columns.axis] == out.size &&
           (columns >= limits.width || out.stride[tile.layers.axis] == out.size * columns);
  }
  return can;
}

struct schedule {
  pieces columns, layers;
  index_t tiles;
  index_t input_bytes;
  bool is_direct;
  index_t stacked_blocks;  // of a tile with one layer, how many are taken at once; a power of two

  // Threads may share a slice's blocks, in parts that are whole subtrees.
  index_t part_blocks, parts;
  index_t tasks;

  // Whether the states of all parts go to scratch first, and how much room each has there.
  bool keeps_states;
  index_t capacity, part_bytes;

  [[nodiscard]] index_t scratch_bytes() const { return keeps_states ? tiles * parts * part_bytes : 0; }
};

// With equal pieces, so that the last is not a sliver.
inline pieces cut_evenly(index_t length, index_t most, index_t unit) {
  if (length <= most) return {length, length, 1};
  const index_t size = divide_up(length, divide_up(length, most));
  return {length, most < unit ? size : std::min(divide_up(size, unit), most / unit) * unit, 1};
}

AXFOLD_SETUP inline void count_tiles(schedule& cut, const reduction_plan& plan, const tile_limits& limits) {
  cut.tiles = cut.columns.count() * cut.layers.count() * plan.outer.steps_from(0);
  cut.capacity = cut.columns.size * cut.layers.size + 2 * limits.width;
  cut.part_bytes = round_up(cut.capacity * limits.state_bytes, 64);
}

AXFOLD_SETUP inline void cut_tiles(schedule& cut, const reduction_plan& plan, const tile_limits& limits,
                                   bool store_last) {
  const index_t blocks = plan.blocks();
  const block_box whole{plan.operands.data(), nullptr, 0, plan.columns, plan.layers, 1, &plan.elements, 0, plan.length};
  cut.input_bytes = std::min(plan.slices() * plan.length, INT64_MAX / limits.element_bytes) * limits.element_bytes;
  cut.is_direct = !store_last && blocks == 1 && goes_directly(whole, plan.outputs(), limits);
  const bool is_folded = !store_last && blocks == 1 && plan.length <= order::block_length;
  const index_t slices = cut.is_direct ? tuning::direct_tile_slices
                                       : std::max(limits.slices_with(blocks), is_folded ? limits.folded_slices : 0);
  // An input that all layers share is copied once for a tile, if at all.
  index_t widest = slices;
  for (const strided& x : plan.operands.first(plan.inputs)) {
    if (plan.layers.extent > 1 && x.stride[plan.layers.axis] == 0 && absolute(x.stride[plan.columns.axis]) > x.size)
      widest = std::min(widest, tuning::shared_strip);
  }
  cut.columns = cut_evenly(plan.columns.extent, widest, limits.width);

  index_t layers = 1;
  if (plan.layers.extent > 1 || blocks > 1) {
    const index_t length = std::clamp<index_t>(plan.stretch, 1, plan.block);
    layers = std::max<index_t>(std::min(slices, limits.bytes / (limits.element_bytes * length)) / cut.columns.size, 1);
  }
  const bool stacks = plan.elements.count == 1 && plan.layers.extent < std::min(blocks, tuning::few_slices);
  cut.stacked_blocks = stacks ? static_cast<index_t>(std::bit_floor(static_cast<std::uint64_t>(layers))) : 1;
  cut.layers = cut_evenly(plan.layers.extent, stacks ? 1 : layers, limits.width);
  cut.part_blocks = blocks;
  cut.parts = cut.tasks = 1;
  count_tiles(cut, plan, limits);
}

// Threads take layers, then parts of the slices, and only then narrower strips of columns, which are slow.
AXFOLD_SETUP [[gnu::cold]] inline void share_among(index_t threads, schedule& cut, const reduction_plan& plan,
                                                   const tile_limits& limits, index_t scratch_limit) {
  const index_t wanted =
      std::min(threads * tuning::tasks_per_thread, plan.slices() * plan.length / (tuning::parallel_elements / 2));
  const auto cut_finer = [&](pieces& axis, index_t tiles, index_t least) {
    const index_t shares = divide_up(tiles, cut.tiles / axis.count());
    axis = cut_evenly(axis.length, std::min(axis.size, std::max(divide_up(axis.length, shares), least)), limits.width);
    count_tiles(cut, plan, limits);
  };
  if (cut.tiles < wanted) cut_finer(cut.layers, wanted, 1);
  const index_t blocks = plan.blocks();
  const index_t parts = std::min(
      {divide_up(wanted, cut.tiles), blocks, scratch_limit / std::max<index_t>(cut.tiles * cut.part_bytes, 1) / 2});
  if (parts > 1) {
    cut.part_blocks = static_cast<index_t>(std::bit_floor(static_cast<std::uint64_t>(blocks / parts)));
    cut.parts = divide_up(blocks, cut.part_blocks);
  } else if (cut.tiles < threads) {
    cut_finer(cut.columns, std::min(wanted, threads), limits.width);
  }
  cut.tasks = std::min(wanted, cut.tiles * cut.parts);
}

// With `store_last`, nothing is written until all is read. Otherwise scratch is only for threads that share a slice,
// and never above `scratch_limit`.
inline schedule make_schedule(const reduction_plan& plan, const tile_limits& limits, index_t threads, bool store_last,
                              index_t scratch_limit = INT64_MAX) {
  schedule cut;
  cut_tiles(cut, plan, limits, store_last);
  if (threads > 1 && plan.slices() * plan.length >= tuning::parallel_elements)
    share_among(threads, cut, plan, limits, scratch_limit);
  cut.keeps_states = store_last || cut.parts > 1;
  return cut;
}

// The slices of a tile, which start at `start`.
AXFOLD_SETUP inline block_box locate_tile(const reduction_plan& plan, const schedule& cut, index_t tile,
                                          per_axis& start) {
  for (index_t& coordinate : start) coordinate = 0;
  block_box box{plan.operands.data(), start, plan.rank, plan.columns, plan.layers, 1, &plan.elements, 0, 0};
  box.input_bytes = cut.input_bytes;
  if (cut.tiles == 1) return box;
  const index_t first_column = tile % cut.columns.count() * cut.columns.size;
  tile /= cut.columns.count();
  const index_t first_layer = tile % cut.layers.count() * cut.layers.size;
  plan.outer.locate(0, tile / cut.layers.count(), start);
  start[box.columns.axis] = first_column;
  start[box.layers.axis] = first_layer;
  box.columns.extent = cut.columns.extent_at(first_column);
  box.layers.extent = cut.layers.extent_at(first_layer);
  return box;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
