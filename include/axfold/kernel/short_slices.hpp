// The loop for slices that are one block each, such as the distances between points. Their states go from the fold to
// the output without leaving registers, by the same operations as through a tile.
#pragma once

#include <axfold/kernel/accumulate.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

inline bool has_short_slices(const reduction_plan& plan) {
  const strided& out = plan.outputs()[0];
  return plan.kind == walk::columns && plan.reduced.count == 1 && plan.count > 0 && plan.count <= plan.block &&
         plan.kept[0].extent >= plan.lanes && out.stride[plan.kept[0].axis] == out.size;
}

// For one result, whose output is not read and overlaps no input.
template <class Tallying, class Source, class Writer>
AXFOLD_KERNEL void reduce_short_slices(const reduction_plan& plan, accumulation<Tallying, Source> work, Writer writer) {
  constexpr int width = Tallying::width;
  using leaves = typename Source::leaves;
  using cursor = place<leaves>;
  const strided* const inputs = plan.operands.data();
  const strided out = plan.outputs()[0];
  const loop run = plan.reduced[0];
  const loop slices = plan.kept[0];
  const loop layers = plan.kept[1];
  const positions numbering{0, plan.positions().stride[run.axis]};
  stage_buffers<leaves, width> room;
  reader<leaves, width> in(room, inputs, {no_loop, slices.axis, no_loop, run.axis}, slices.extent, width);
  const index_t strip = in.widest(run.extent) / width * width;
  // Strips go outside, so that a leaf which all layers share is copied once.
  for (index_t next = 0; next < slices.extent; next += strip) {
    const index_t left = std::min(next, slices.extent - width);
    const index_t columns = std::min(strip, slices.extent - left);
    for (index_t outer = 0; outer < plan.kept.steps_from(2); ++outer) {
      slab box{};
      plan.kept.locate(2, outer, box.start);
      box.start[slices.axis] = left;
      const cursor origin = cursor::at(inputs, box, plan.rank);
      std::byte* const first = out.data + offset_at(out.stride, box.start, plan.rank);
      for (index_t layer = 0; layer < layers.extent; ++layer) {
        auto view = in.block(origin.moved(cursor::along(inputs, layers.axis), layer), run.extent, columns);
        std::byte* const row = first + layer * out.stride[layers.axis];
        for (index_t i = 0; i < columns; i += width) {
          const index_t lane = std::min(i, columns - width);
          auto state = work.op.template identity<width>();
          work.op.absorb(state, column_block<Source, width>{work.from, view.lane(lane), view.row_strides, run.extent,
                                                            numbering, run.extent});
          auto counts = work.op.count_of(state, run.extent);
          store(row + lane * out.size,
                writer(work.op.reducer.finish(state.state, counts), counts, lanes_t<typename Writer::type, width>{}));
        }
      }
    }
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
