// Runs a planned reduction: accumulate, merge, store. It knows no type, and so is compiled once.
#pragma once

#include <axfold/algo/common/kernel_table.hpp>
#include <axfold/core/aligned_bytes.hpp>
#include <axfold/exec/executor.hpp>
#include <axfold/plan/planner.hpp>
#include <axfold/plan/schedule.hpp>

#include <cstring>

namespace axfold::detail::inline AXFOLD_ISA {

// Stack memory for states, until the calling function returns. Their size depends on the op, which the driver forgot.
#define AXFOLD_STATES(bytes) static_cast<std::byte*>(__builtin_alloca_with_align(static_cast<std::size_t>(bytes), 512))

class driver {
 public:
  // `scratch` has cut.scratch_bytes() bytes, aligned to 64.
  driver(const reduction_plan& plan, const schedule& cut, const reduction_steps& steps, std::byte* scratch)
      : plan_(plan), cut_(cut), steps_(steps), kernels_(*steps.kernels), scratch_(scratch) {}

  void run(const executor_ref& executor) const {
    if (cut_.kept_parts == 0) return spread(executor, cut_.tiles, &driver::reduce_tiles);
    spread(executor, cut_.tiles * cut_.kept_parts, &driver::accumulate_into_scratch);
    spread(cut_.kept_parts == 1 ? executor : executor_ref{}, cut_.tiles, &driver::store_from_scratch);
  }

 private:
  AXFOLD_SETUP void spread(const executor_ref& executor, index_t count,
                           void (driver::*work)(index_t, index_t) const) const {
    const index_t tasks = std::min(cut_.tasks, count);
    if (tasks == 1) return (this->*work)(0, count);
    executor.parallel_for(tasks, [&](index_t task) {
      (this->*work)(share_start(count, tasks, task), share_start(count, tasks, task + 1));
    });
  }

  AXFOLD_SETUP void reduce_tiles(index_t first, index_t last) const {
    std::byte* const states = AXFOLD_STATES(cut_.tile_bytes);
    for (index_t i = first; i < last; ++i) {
      slab tile;
      locate_tile(tile, plan_, cut_, i);
      if (cut_.tile_bytes == 0) {
        steps_.short_slices(steps_, plan_, tile);
        continue;
      }
      if (plan_.reads_on && steps_.short_slices != nullptr && plan_.has_short_layers()) {
        // A pack's last lanes land on the results of the next layers, which are written after it.
        steps_.short_slices(steps_, plan_, take_widened_layers(tile, 1));
      }
      accumulate_all(tile, states);
      steps_.store(steps_.storing, plan_, tile, states);
    }
  }

  AXFOLD_SETUP [[gnu::cold]] void accumulate_into_scratch(index_t first, index_t last) const {
    // On the stack until done, so that threads do not share cache lines.
    std::byte* const states = AXFOLD_STATES(cut_.tile_bytes);
    for (index_t i = first; i < last; ++i) {
      slab tile;
      locate_tile(tile, plan_, cut_, i / cut_.kept_parts);
      if (cut_.kept_parts == 1)
        accumulate_all(tile, states);
      else
        accumulate(tile, i % cut_.kept_parts, states);
      std::memcpy(scratch_ + i * cut_.tile_bytes, states,
                  static_cast<std::size_t>(packs_of(tile) * kernels_.pack_bytes));
    }
  }

  AXFOLD_SETUP [[gnu::cold]] void store_from_scratch(index_t first, index_t last) const {
    for (index_t i = first; i < last; ++i) {
      slab tile;
      locate_tile(tile, plan_, cut_, i);
      std::byte* const states = scratch_ + i * cut_.kept_parts * cut_.tile_bytes;
      for (index_t part = 1; part < cut_.kept_parts; ++part) {
        kernels_.merge(steps_.accumulation, states, states + part * cut_.tile_bytes, packs_of(tile));
      }
      steps_.store(steps_.storing, plan_, tile, states);
    }
  }

  // Parts are merged in turn whether or not threads took them, so the bits are the same.
  void accumulate_all(const slab& tile, std::byte* states) const {
    accumulate(tile, 0, states);
    if (plan_.parts > 1) accumulate_later_parts(tile, states);
  }

  AXFOLD_SETUP void accumulate_later_parts(const slab& tile, std::byte* states) const {
    std::byte* const later = AXFOLD_STATES(cut_.tile_bytes);
    for (index_t part = 1; part < plan_.parts; ++part) {
      accumulate(tile, part, later);
      kernels_.merge(steps_.accumulation, states, later, packs_of(tile));
    }
  }

  AXFOLD_SETUP void accumulate(const slab& tile, index_t part, std::byte* states) const {
    kernels_.reset(steps_.accumulation, states, packs_of(tile));
    for_each_slab(plan_, tile, part, [&](const slab& box) { accumulate_slab(box, states); });
  }

  AXFOLD_SETUP void accumulate_slab(const slab& box, std::byte* states) const {
    if (plan_.kind == walk::folded) return accumulate_folded(box, states);
    if (plan_.reads_on) return accumulate_reading_on(box, states);
    const kernel_table::kernel kernel = plan_.kind == walk::rows          ? kernels_.rows
                                        : box.width.extent >= plan_.lanes ? kernels_.columns
                                                                          : kernels_.scalars;
    kernel(steps_.accumulation, plan_, box, states);
  }

  // Each layer is one pack, whose last lanes are never stored.
  AXFOLD_SETUP void accumulate_reading_on(slab box, std::byte* states) const {
    const slab widened = take_widened_layers(box, plan_.count);
    if (widened.layers.extent > 0) kernels_.columns(steps_.accumulation, plan_, widened, states);
    kernels_.scalars(steps_.accumulation, plan_, box, states + widened.layers.extent * kernels_.pack_bytes);
  }

  // Takes from the box the layers that have a whole pack of its elements after them, with that many in each slice.
  [[nodiscard]] slab take_widened_layers(slab& box, index_t in_slice) const {
    slab taken = box;
    box.layers.extent = std::min(box.layers.extent, divide_up(plan_.lanes, box.width.extent * in_slice));
    taken.width.extent = plan_.lanes;
    taken.layers.extent -= box.layers.extent;
    box.start[box.layers.axis] += taken.layers.extent;
    return taken;
  }

  AXFOLD_SETUP void accumulate_folded(const slab& box, std::byte* states) const {
    const index_t packs = packs_for(box.copies * box.width.extent * box.inner.extent);
    const index_t layer_bytes = packs * kernels_.pack_bytes;
    const pieces layers{box.layers.extent,
                        std::clamp<index_t>(tuning::tile_bytes / 2 / layer_bytes, 1, box.layers.extent), 1};
    std::byte* const lanes = AXFOLD_STATES(layers.size * layer_bytes);
    slab whole_rows = box;
    whole_rows.run.extent /= box.copies;
    for (index_t first = 0; first < layers.length && whole_rows.run.extent > 0; first += layers.size) {
      whole_rows.start[box.layers.axis] = box.start[box.layers.axis] + first;
      whole_rows.layers.extent = layers.extent_at(first);
      kernels_.reset(steps_.accumulation, lanes, packs * whole_rows.layers.extent);
      kernels_.columns(steps_.accumulation, plan_, whole_rows, lanes);
      for (index_t i = 0; i < whole_rows.layers.extent; ++i) {
        kernels_.unfold(steps_.accumulation, plan_, whole_rows, lanes + i * layer_bytes,
                        states + (first + i) * packs_for(box.width.extent) * kernels_.pack_bytes);
      }
    }
    slab rest = box;
    rest.run.extent %= box.copies;
    rest.start[box.run.axis] += box.run.extent - rest.run.extent;
    for (index_t i = 0; i < box.inner.extent && rest.run.extent > 0; ++i) {
      rest.start[box.inner.axis] = i;
      kernels_.scalars(steps_.accumulation, plan_, rest, states);
    }
  }

  [[nodiscard]] index_t packs_for(index_t slices) const { return plan_.packs_for(slices); }
  [[nodiscard]] index_t packs_of(const slab& tile) const { return packs_for(tile.width.extent) * tile.layers.extent; }

  const reduction_plan& plan_;
  const schedule& cut_;
  const reduction_steps& steps_;
  const kernel_table& kernels_;
  std::byte* scratch_;
};

#undef AXFOLD_STATES

AXFOLD_SETUP inline void run_reduction(const reduction_plan& plan, const reduction_steps& steps,
                                       const executor_ref& executor, bool store_last) {
  const schedule cut = make_schedule(plan, steps.pack_bytes(plan, store_last), executor.concurrency(), store_last);
  driver(plan, cut, steps, allocate_aligned(cut.scratch_bytes()).get()).run(executor);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
