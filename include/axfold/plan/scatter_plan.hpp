// How a scatter is walked. Only the order along its axis matters, so the other axes are cut into tiles that share no
// slot. A tile is the whole axis, by some steps across it, by a row of lanes that have one index.
#pragma once

#include <axfold/order/scatter_order.hpp>
#include <axfold/plan/loops.hpp>
#include <axfold/plan/scatter_tuning.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Rows of lanes, from a position.
struct row_box {
  per_axis start;
  int rank;
  loop rows, lanes;
};

// Consecutive positions of an axis.
struct stretch {
  index_t first, count;

  [[nodiscard]] index_t end() const { return first + count; }
};

struct scatter_plan {
  int rank, axis;
  loop lanes;               // contiguous in the destination, if that is updated in place
  loop_nest others;         // the first of them is the loop across
  bool runs_across;         // the rows of a block go across, not along the axis
  index_t strip;            // lanes in a tile
  index_t chunk;            // steps across in a tile
  index_t buffered;         // elements in a block
  bool in_batches = false;  // a block is the whole axis for several steps across

  [[nodiscard]] index_t tile_lanes() const { return std::min(strip, lanes.extent); }  // the last may have fewer
  [[nodiscard]] index_t buffered_rows() const { return std::min(tuning::block_rows, buffered / tile_lanes()); }
  [[nodiscard]] index_t strips() const { return divide_up(lanes.extent, strip); }
  [[nodiscard]] index_t chunks() const { return divide_up(others[0].extent, chunk); }
  [[nodiscard]] index_t tiles() const { return strips() * chunks() * others.steps_from(1); }

  // The rows of this box are the tile's steps across.
  [[nodiscard]] row_box tile(index_t number) const {
    const loop across = others[0];
    const index_t left = number % strips() * strip;
    const index_t top = number / strips() % chunks() * chunk;
    row_box box{{},
                rank,
                {std::min(chunk, across.extent - top), across.axis},
                {std::min(strip, lanes.extent - left), lanes.axis}};
    others.locate(1, number / strips() / chunks(), box.start);
    box.start[lanes.axis] = left;
    box.start[across.axis] = top;
    return box;
  }

  // Calls visit(block, its step across) for blocks of at most `rows` that cover a range of the axis, in its order.
  template <class Visit>
  void for_each_block(const row_box& whole, index_t first, index_t last, index_t rows, const Visit& visit) const {
    const auto [steps, across] = whole.rows;
    row_box block = whole;
    for (index_t i = first; i < last; i += runs_across ? 1 : rows) {
      block.start[axis] = i;
      for (index_t step = 0; step < steps; step += runs_across ? rows : 1) {
        block.start[across] = whole.start[across] + step;
        block.rows = runs_across ? loop{std::min(rows, steps - step), across} : loop{std::min(rows, last - i), axis};
        visit(block, step);
      }
    }
  }
};

// The first operand is the destination. `index` and `sources`, which starts with it, are among the others. With
// `any_lanes`, the slots have states for a pack of lanes that need not be contiguous in the destination.
inline scatter_plan plan_scatter(std::span<const strided> operands, std::span<const strided> index,
                                 std::span<const strided> sources, index_span extents, int axis, index_t buffered,
                                 bool any_lanes) {
  scatter_plan plan{static_cast<int>(extents.size()), axis, no_loop, {}, false, buffered, 1, buffered};
  loop_nest& nest = plan.others;
  make_loops(nest, operands, operands.first(1), extents, ~axis_bit(axis));
  const auto values = sources.subspan(index.size());
  const bool packs = any_lanes && nest[0].extent >= tuning::transposed_lanes;
  if ((packs || operands[0].stride[nest[0].axis] == operands[0].size) && pitch_of(index, nest[0].axis) == INT64_MAX) {
    plan.lanes = nest.take(0);
    if (packs && pitch_of(values, axis) < pitch_of(values, plan.lanes.axis)) plan.strip = tuning::transposed_lanes;
  }
  const index_t length = extents[static_cast<std::size_t>(axis)];
  const index_t steps = nest[0].extent;
  const bool closer = pitch_of(sources, nest[0].axis) < pitch_of(sources, axis);
  plan.runs_across = length < tuning::short_run ? steps > length : closer && steps >= tuning::short_run;
  plan.chunk = plan.runs_across ? std::clamp<index_t>(tuning::block_rows / plan.lanes.extent, 1, steps)
               : closer         ? steps
                                : 1;
  return plan;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
