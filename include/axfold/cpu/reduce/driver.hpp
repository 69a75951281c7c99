// Runs a planned reduction, tile by tile and block by block. It knows no type, and so is compiled once.
#pragma once

#include <axfold/core/aligned_bytes.hpp>
#include <axfold/cpu/reduce/block_tree.hpp>
#include <axfold/cpu/reduce/tile_runner.hpp>
#include <axfold/exec/executor.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

class driver {
 public:
  // `scratch` has cut.scratch_bytes() bytes, aligned to 64.
  driver(const reduction_plan& plan, const schedule& cut, const reduction_steps& steps, std::byte* scratch)
      : plan_(plan),
        cut_(cut),
        steps_(steps),
        kernels_(*steps.kernels),
        runner_{steps, plan.outputs(), plan.length},
        scratch_(scratch) {}

  void run(const executor_ref& executor) const {
    spread(executor, cut_.tiles * cut_.parts, &driver::reduce_part);
    if (cut_.keeps_states) spread(cut_.parts == 1 ? executor : executor_ref{}, cut_.tiles, &driver::store_from_scratch);
  }

 private:
  AXFOLD_SETUP void spread(const executor_ref& executor, index_t count, void (driver::*work)(index_t) const) const {
    const index_t tasks = std::min(cut_.tasks, count);
    if (tasks == 1) {
      for (index_t i = 0; i < count; ++i) (this->*work)(i);
      return;
    }
    executor.parallel_for(tasks, [&](index_t task) {
      for (index_t i = share_start(count, tasks, task), end = share_start(count, tasks, task + 1); i < end; ++i)
        (this->*work)(i);
    });
  }

  AXFOLD_SETUP void reduce_part(index_t number) const {
    per_axis start;
    block_box tile = locate_tile(plan_, cut_, cut_.parts == 1 ? number : number / cut_.parts, start);
    if (!cut_.keeps_states && plan_.blocks() == 1) {
      tile.length = plan_.length;
      // The last strip of columns may be too narrow for what the others do.
      const bool is_direct = cut_.is_direct && goes_directly(tile, plan_.outputs(), steps_.limits());
      const index_t done = is_direct ? runner_.reduce_directly(tile) : 0;
      start[tile.layers.axis] += done;
      tile.layers.extent -= done;
      if (tile.slices() > 0) runner_.reduce_and_store(tile);
      return;
    }
    const index_t first = number % cut_.parts * cut_.part_blocks;
    const index_t blocks = std::min(cut_.part_blocks, plan_.blocks() - first);
    block_tree tree(steps_, tile.slices(), blocks,
                    AXFOLD_STACK_BYTES(block_tree::stack_bytes(kernels_, tile.slices(), blocks)));
    for (index_t done = 0; done < blocks && (done == 0 || !tree.settle());)
      done += reduce_blocks(tile, first + done, blocks - done, tree);
    if (cut_.keeps_states)
      tree.copy_to(in_scratch(number), tree.total());
    else
      runner_.store(tile, tree.total());
  }

  // Takes at least one block from that one on, and returns how many.
  AXFOLD_SETUP index_t reduce_blocks(block_box box, index_t block, index_t most, block_tree& tree) const {
    const index_t in_stretch = block % plan_.blocks_in_stretch() * plan_.block;
    box.first = block / plan_.blocks_in_stretch() * plan_.stretch + in_stretch;
    box.length = std::min(plan_.block, plan_.stretch - in_stretch);
    index_t count = cut_.stacked_blocks;
    while (count > 1 && (count > most || count * order::block_length > plan_.stretch - in_stretch)) count /= 2;
    if (count > 1) box.layers = {count, plan_.elements[0].axis}, box.layer_step = order::block_length;

    per_axis at{};
    if (kernels_.renumber != nullptr) plan_.elements.locate(0, box.first, at);
    const index_t* const positions = plan_.positions().stride;
    tree.reduce(box, count, offset_at(positions, at, plan_.rank), positions[plan_.elements[0].axis]);
    return count;
  }

  AXFOLD_SETUP [[gnu::cold]] void store_from_scratch(index_t number) const {
    per_axis start;
    const block_box tile = locate_tile(plan_, cut_, number, start);
    block_tree tree(steps_, tile.slices(), cut_.parts,
                    AXFOLD_STACK_BYTES(block_tree::stack_bytes(kernels_, tile.slices(), cut_.parts)));
    for (index_t part = 0; part < cut_.parts; ++part) tree.push(in_scratch(number * cut_.parts + part));
    runner_.store(tile, tree.total());
  }

  [[nodiscard]] state_array in_scratch(index_t part) const {
    return {scratch_ + part * cut_.part_bytes, cut_.capacity};
  }

  const reduction_plan& plan_;
  const schedule& cut_;
  const reduction_steps& steps_;
  const op_kernels& kernels_;
  tile_runner runner_;
  std::byte* scratch_;
};

AXFOLD_SETUP inline void run_reduction(const reduction_plan& plan, const reduction_steps& steps,
                                       const executor_ref& executor, bool store_last) {
  const schedule cut = make_schedule(plan, steps.limits(), executor.concurrency(), store_last);
  driver(plan, cut, steps, allocate_aligned(cut.scratch_bytes()).get()).run(executor);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
