// The loops that add the elements of a slab to the states of its tile.
#pragma once

#include <axfold/kernel/column_block.hpp>
#include <axfold/kernel/packing.hpp>
#include <axfold/kernel/row_block.hpp>
#include <axfold/plan/reduction_plan.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Tallying, class Source>
struct accumulation {
  static constexpr int width = Tallying::width;
  using states = typename Tallying::template state<width>;
  using single = typename Tallying::template state<1>;
  using leaves = typename Source::leaves;
  using cursor = place<leaves>;
  // In 16-byte registers a fold across lanes is short, and the second row loop would be the dearest to compile.
  static constexpr bool batches_rows = register_bytes > 16;

  Tallying op;
  Source from;

  // A slice at a time, in packs along its run.
  AXFOLD_KERNEL void by_rows(const reduction_plan& plan, const slab& box, states* tile) const {
    accumulation self = *this;  // no store can then change an op's parameters or a formula's constants
    const strided* const inputs = plan.operands.data();
    const index_t step = plan.positions().stride[box.run.axis];
    const packing<width> slices{box.width.extent};
    const pieces cut{box.run.extent, box.block, width};
    const auto along = cursor::along(inputs, box.run.axis);
    const auto across = cursor::along(inputs, box.width.axis);
    stage_buffers<leaves, width> room;
    reader<leaves, width> in(room, inputs, {no_loop, box.run.axis, no_loop, box.width.axis}, 0, 4 * width);
    const index_t ahead = box.reads_ahead ? tuning::rows_ahead_bytes : 0;
    const bool together = batches_rows && cut.length <= tuning::batched_row(folds_once<decltype(op.reducer)>) &&
                          cut.extent_at(0) == cut.length && slices.width >= width && in.tallest(cut.length) >= width;
    for_each_run(plan, box, [&](index_t layer, const cursor& origin, index_t first_position) {
      states* const packs = tile + layer * slices.packs();
      const auto row_at = [&](index_t slice, index_t rows, index_t i, index_t length) {
        const cursor start = origin.moved(across, slice).moved(along, i);
        return row_block<Source, width>{
            self.from, in.block(start, rows, length), length, {first_position + i * step, step}, length, ahead};
      };
      if constexpr (batches_rows) {
        for (index_t pack = 0; together && pack < slices.packs(); ++pack) {
          self.op.absorb(packs[pack],
                         row_blocks<Source, width>{row_at(slices.start_of(pack), width, 0, cut.length), cut.length});
        }
      }
      for (index_t slice = 0; !together && slice < slices.width; ++slice) {
        update_lane(packs, slices, slice, [&](single& state) {
          for (index_t i = 0; i < cut.length;) {
            // Leaves of one length have a loop of their own, so that what follows from it is worked out once.
            const index_t length = cut.extent_at(i);
            do {
              self.op.absorb(state, row_at(slice, 1, i, length));
              i += length;
            } while (cut.length - i >= cut.size + cut.least);
          }
        });
      }
    });
  }

  // A slice at a time, in scalars at any stride.
  AXFOLD_KERNEL void by_scalars(const reduction_plan& plan, const slab& box, states* tile) const {
    const index_t step = plan.positions().stride[box.run.axis];
    const auto along = cursor::along(plan.operands.data(), box.run.axis);
    const auto across = cursor::along(plan.operands.data(), box.width.axis);
    const packing<width> slices{box.width.extent};
    const index_t length = box.run.extent;
    // Slices that lie closer together than their elements take turns after each block.
    const index_t turn =
        length <= box.block || plan.pitch(box.run.axis) <= plan.pitch(box.width.axis) ? length : box.block;
    for_each_run(plan, box, [&](index_t layer, const cursor& origin, index_t first_position) {
      for (index_t begin = 0; begin < length; begin += turn) {
        for (index_t slice = 0; slice < slices.width; ++slice) {
          update_lane(tile + layer * slices.packs(), slices, slice, [&](single& state) {
            for (index_t i = begin; i < std::min(begin + turn, length); i += box.block) {
              const index_t rows = std::min(box.block, length - i);
              op.absorb(state, column_block<Source, 1>{from,
                                                       origin.moved(across, slice).moved(along, i),
                                                       along,
                                                       rows,
                                                       {first_position + i * step, step},
                                                       rows});
            }
          });
        }
      }
    });
  }

  // A pack of lanes at a time, of which there must be at least one.
  AXFOLD_KERNEL void by_columns(const reduction_plan& plan, const slab& box, states* tile) const {
    accumulation self = *this;
    const index_t packs = packing<width>{box.width.extent * box.copies * box.inner.extent}.packs();
    self.template for_each_column_block<false>(plan, box,
                                               [&](index_t layer, index_t pack, index_t /*lane*/, const auto& block) {
                                                 self.op.absorb(tile[layer * packs + pack], block);
                                               });
  }

  // Calls visit(layer, the number of a pack, its first lane, a block of it). `Whole`: each slice is one block.
  template <bool Whole, class Visit>
  AXFOLD_INLINE void for_each_column_block(const reduction_plan& plan, const slab& box, const Visit& visit) const {
    const strided* const inputs = plan.operands.data();
    const loop inner = Whole ? no_loop : box.inner;
    const loop copies = !Whole && box.copies > 1 ? loop{box.copies, box.run.axis} : no_loop;
    const bool folded = inner.extent * copies.extent > 1;
    const index_t step = plan.positions().stride[box.run.axis] * copies.extent;
    const auto along = cursor::along(inputs, box.run.axis);
    const auto across = cursor::along(inputs, box.width.axis);
    const packing<width> lanes{box.width.extent * inner.extent * copies.extent};
    stage_buffers<leaves, width> room;
    reader<leaves, width> in(room, inputs, {inner, box.width.axis, copies, box.run.axis}, box.width.extent, width);
    const index_t all_rows = box.run.extent;
    const index_t tallest = width > 16 && folded ? std::min(box.block, in.tallest(lanes.width)) : box.block;
    const index_t block = Whole ? all_rows : std::min(tallest, all_rows);
    const index_t strip = folded ? lanes.packs() : in.widest(block) / width;
    const bool reads_ahead = !Whole && box.reads_ahead;
    // Strips go outside, so that a leaf which all layers share is copied once.
    for (index_t first = 0; first < lanes.packs(); first += strip) {
      const index_t last = std::min(first + strip, lanes.packs());
      const index_t left = lanes.start_of(first);
      const index_t rightmost = lanes.start_of(last - 1) - left;
      const index_t columns = folded ? box.width.extent : rightmost + width;
      for_each_run<Whole>(plan, box, [&](index_t layer, const cursor& origin, index_t first_position) {
        for (index_t row = 0; Whole || row < all_rows; row += block) {
          const index_t rows = std::min(block, all_rows - row);
          const auto view = in.block(origin.moved(across, left).moved(along, row * copies.extent), rows, columns);
          const positions numbering{first_position + row * step, step};
          const cursor next_block = view.first.moved(view.row_strides, rows);
          for (index_t pack = first, next = 0; pack != last; ++pack, next += width) {
            const index_t lane = std::min(next, rightmost);
            visit(layer, pack, left + lane,
                  column_block<Source, width>{from, view.lane(lane), view.row_strides, rows, numbering, rows,
                                              reads_ahead, next_block.next_lanes(next * rows).of_first()});
          }
          if constexpr (Whole) break;
        }
      });
    }
  }

  // Adds the lanes of one layer of a folded slab to the slices that they belong to.
  AXFOLD_KERNEL void unfold(const reduction_plan& plan, const slab& box, const states* folded, states* layer) const {
    const index_t* const numbers = plan.positions().stride;
    const packing<width> slices{box.width.extent};
    const packing<width> lanes{box.copies * slices.width * box.inner.extent};
    for (index_t slice = 0; slice < slices.width; ++slice) {
      update_lane(layer, slices, slice, [&](single& total) {
        for (index_t copy = 0; copy < box.copies; ++copy) {
          for (index_t i = 0; i < box.inner.extent; ++i) {
            const index_t lane = (copy * slices.width + slice) * box.inner.extent + i;
            single part;
            get_lane(part, folded[lanes.pack_of(lane)], lanes.lane_of(lane));
            const index_t offset = copy * numbers[box.run.axis] + i * numbers[box.inner.axis];
            total = op.combine(total, op.shifted(part, static_cast<double>(offset)));
          }
        }
      });
    }
  }

  AXFOLD_KERNEL void reset(states* tile, index_t packs) const {
    const states identity = op.template identity<width>();
    for (index_t i = 0; i < packs; ++i) copy_state<width>(tile[i], identity);
  }

  AXFOLD_KERNEL void merge(states* tile, const states* later, index_t packs) const {
    for (index_t i = 0; i < packs; ++i) tile[i] = op.combine(tile[i], later[i]);
  }

 private:
  template <class Update>
  AXFOLD_INLINE static void update_lane(states* layer, const packing<width>& slices, index_t slice,
                                        const Update& update) {
    states& pack = layer[slices.pack_of(slice)];
    const index_t lane = slices.lane_of(slice);
    single state;
    get_lane(state, pack, lane);
    update(state);
    set_lane(pack, lane, state);
  }

  // Calls visit(layer, where the run starts, the position of its first element).
  template <bool OneRun = false, class Visit>
  AXFOLD_INLINE static void for_each_run(const reduction_plan& plan, const slab& box, const Visit& visit) {
    const strided* const inputs = plan.operands.data();
    const index_t* const numbers = plan.positions().stride;
    const cursor origin = cursor::at(inputs, box, plan.rank);
    const index_t first_position = offset_at(numbers, box.start, plan.rank);
    // Copies, which the stores of a visit cannot change.
    const index_t layers = box.layers.extent;
    const index_t repeats = OneRun ? 1 : box.repeats.extent;
    const auto to_next_layer = cursor::along(inputs, box.layers.axis);
    const auto to_next_repeat = cursor::along(inputs, box.repeats.axis);
    const index_t positions_between = numbers[box.repeats.axis];
    for (index_t layer = 0; layer < layers; ++layer) {
      for (index_t repeat = 0; repeat < repeats; ++repeat) {
        visit(layer, origin.moved(to_next_layer, layer).moved(to_next_repeat, repeat),
              first_position + repeat * positions_between);
      }
    }
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
