// Cuts the slices of a plan into tiles, and the work into tasks. No cut changes a result.
#pragma once

#include <axfold/plan/reduction_plan.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

struct schedule {
  pieces widths, layers;
  index_t tiles;
  index_t tile_bytes;  // of one tile's states, or 0 if they stay in registers
  index_t tasks;
  // Tiles are first accumulated into scratch, this many times each, and stored later. 0: each is stored at once.
  index_t kept_parts;

  [[nodiscard]] index_t scratch_bytes() const { return tiles * kept_parts * tile_bytes; }
};

// Tiles of about `slices` slices.
AXFOLD_SETUP inline void cut_tiles(schedule& cut, const reduction_plan& plan, index_t pack_bytes, index_t slices) {
  const index_t lanes = plan.lanes;
  const index_t lanes_per_slice = plan.copies * plan.inner.extent;
  const index_t least = plan.kind == walk::rows ? 1 : divide_up(lanes, lanes_per_slice);
  const index_t width = plan.kept[0].extent;
  index_t widest = slices;
  if (plan.kind == walk::folded) {
    // The tile must fit the block that leaves are copied to, with its remainder.
    widest = plan.copies > 1 ? width : std::min(slices, (tuning::folded_lanes - 2 * lanes) / lanes_per_slice);
  } else if (plan.kind == walk::columns && plan.pitch(plan.kept[1].axis) < plan.pitch(plan.kept[0].axis)) {
    widest = std::min(slices, 2 * lanes);  // the layers share cache lines, so they must follow each other soon
  }
  cut.widths = {width, width <= widest ? width : std::max(least, widest - widest % least), least};
  const index_t packs = plan.packs_for(std::min(width, cut.widths.size + least - 1));
  const index_t depth = plan.kept[1].extent;
  cut.layers = {depth, depth == 1 ? 1 : std::clamp<index_t>(slices / (packs * lanes), 1, depth), 1};
  cut.tiles = cut.widths.count() * cut.layers.count() * plan.kept.steps_from(2);
  cut.tile_bytes = packs * cut.layers.size * pack_bytes;
}

// `pack_bytes` is the size of the states of one pack of slices. With `store_last`, nothing is written until all is
// read. Otherwise scratch is only for threads that share a slice, and never above `scratch_limit`.
// `widest` is for a caller whose tiles must be smaller than their states allow.
AXFOLD_SETUP inline schedule make_schedule(const reduction_plan& plan, index_t pack_bytes, index_t threads,
                                           bool store_last, index_t scratch_limit = INT64_MAX,
                                           index_t widest = INT64_MAX) {
  schedule cut;
  const index_t all = plan.kept.steps_from(0);
  const index_t roomy =
      std::min(widest, all <= plan.lanes
                           ? plan.lanes
                           : std::max<index_t>(tuning::tile_bytes / std::max<index_t>(pack_bytes, 1), 2) * plan.lanes);
  cut_tiles(cut, plan, pack_bytes, roomy);
  cut.kept_parts = store_last ? 1 : 0;
  cut.tasks = 1;
  if (threads == 1 || all * plan.count < tuning::parallel_elements) return cut;

  const index_t wanted =
      std::min(threads * tuning::tasks_per_thread, all * plan.count / (tuning::parallel_elements / 2));
  // Narrow strips of columns are slow, so those rather share their slices.
  const index_t independent = plan.kind == walk::rows ? all : cut.widths.count() * plan.kept.steps_from(1);
  if (independent < wanted && plan.parts > 1 && cut.tiles * plan.parts * cut.tile_bytes <= scratch_limit) {
    cut.kept_parts = plan.parts;
  } else if (cut.tiles < wanted) {
    const index_t shares = independent < wanted ? std::min(wanted, threads) : wanted;
    cut_tiles(cut, plan, pack_bytes, std::min(roomy, divide_up(all, shares)));
  }
  cut.tasks = std::min(wanted, cut.tiles * std::max<index_t>(cut.kept_parts, 1));
  return cut;
}

// Sets the kept loops of a slab, and the rest to the start of the reduced range.
AXFOLD_SETUP inline void locate_tile(slab& box, const reduction_plan& plan, const schedule& cut, index_t tile) {
  for (index_t& coordinate : box.start) coordinate = 0;
  box.width = plan.kept[0];
  box.layers = plan.kept[1];
  box.run = plan.reduced[0];
  box.repeats = plan.reduced[1];
  box.inner = plan.inner;
  box.copies = plan.copies;
  box.block = plan.block;
  box.reads_ahead =
      plan.kind == walk::rows ? plan.rows_read_ahead() : cut.widths.count() == 1 && plan.columns_read_ahead();
  if (cut.tiles == 1) return;
  const index_t first_column = tile % cut.widths.count() * cut.widths.size;
  tile /= cut.widths.count();
  const index_t first_layer = tile % cut.layers.count() * cut.layers.size;
  plan.kept.locate(2, tile / cut.layers.count(), box.start);
  box.start[box.width.axis] = first_column;
  box.start[box.layers.axis] = first_layer;
  box.width.extent = cut.widths.extent_at(first_column);
  box.layers.extent = cut.layers.extent_at(first_layer);
}

// Calls visit(slab) for the boxes that make up one part of the reduced range of a tile.
template <class Visit>
void for_each_slab(const reduction_plan& plan, const slab& tile, index_t part, const Visit& visit) {
  if (plan.count == 0) return;
  if (plan.parts == 1 && plan.reduced.count <= 2) return visit(tile);
  const pieces blocks = plan.blocks();
  const index_t per_run = blocks.count();
  const index_t total = per_run * plan.reduced.steps_from(1);
  const index_t end = share_start(total, plan.parts, part + 1);
  for (index_t at = share_start(total, plan.parts, part); at < end;) {
    slab box = tile;
    const index_t first = at == 0 ? 0 : at % per_run;
    if (at > 0) plan.reduced.locate(1, at / per_run, box.start);
    if (first == 0 && end - at >= per_run) {
      const index_t left = box.repeats.extent - box.start[box.repeats.axis];
      box.repeats.extent = left * per_run <= end - at ? left : (end - at) / per_run;
      at += box.repeats.extent * per_run;
    } else {
      const index_t last = std::min(per_run, first + end - at);
      box.start[box.run.axis] = first * blocks.size;
      box.run.extent = (last == per_run ? blocks.length : last * blocks.size) - first * blocks.size;
      box.repeats.extent = 1;
      at += last - first;
    }
    visit(box);
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
