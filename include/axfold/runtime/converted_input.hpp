// Runs the kernels of one element type on an input of another. Each slab is cut between its blocks, and the pieces are
// converted on the stack, so that the order of operations is the one that the plan fixed.
#pragma once

#include <axfold/algo/common/driver.hpp>
#include <axfold/runtime/conversion.hpp>
#include <axfold/runtime/tensor_desc.hpp>
#include <axfold/runtime/tuning.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

// From the input's elements to those that the kernels read. Either step may be null.
struct input_steps {
  conversion widen;
  conversion adjust;  // within the wide type
  index_t size;       // of the wide type

  [[nodiscard]] bool any() const { return widen != nullptr || adjust != nullptr; }
};

class converted_input {
 public:
  converted_input(const input_steps& steps, const kernel_table& kernels, const void* accumulation)
      : first_(steps.widen != nullptr ? steps.widen : steps.adjust),
        second_(steps.widen != nullptr ? steps.adjust : nullptr),
        size_(steps.size),
        kernels_(kernels),
        accumulation_(accumulation) {}

  // States cannot be cut here, so a tile must be narrow enough for one block of each of its slices to fit a piece.
  static index_t widest_tile(const reduction_plan& plan, index_t size) {
    const index_t block = std::min(plan.reduced[0].extent, plan.blocks().size) * plan.inner.extent;
    return std::max<index_t>(tuning::converted_bytes / size / std::max<index_t>(block, 1), 1);
  }

  // For a driver whose accumulation is this object.
  [[nodiscard]] kernel_table table() const {
    return {
        .pack_bytes = kernels_.pack_bytes,
        .rows = &run<&kernel_table::rows>,
        .columns = &run<&kernel_table::columns>,
        .scalars = &run<&kernel_table::scalars>,
        .unfold = &forward<&kernel_table::unfold>,
        .reset = &forward<&kernel_table::reset>,
        .merge = &forward<&kernel_table::merge>,
    };
  }

 private:
  template <auto Member, class... Arguments>
  static void forward(const void* erased, Arguments... arguments) {
    const auto& self = *static_cast<const converted_input*>(erased);
    (self.kernels_.*Member)(self.accumulation_, arguments...);
  }

  template <kernel_table::kernel kernel_table::* Kernel>
  static void run(const void* erased, const reduction_plan& plan, const slab& box, std::byte* states) {
    const auto& self = *static_cast<const converted_input*>(erased);
    self.in_pieces(self.kernels_.*Kernel, Kernel == &kernel_table::columns, plan, box, states);
  }

  // Only the kernel for columns looks at a slab's `inner` and `copies`.
  void in_pieces(kernel_table::kernel kernel, bool folds, const reduction_plan& plan, const slab& box,
                 std::byte* states) const {
    const index_t copies = folds ? box.copies : 1;
    const loop inner = folds ? box.inner : no_loop;
    const index_t lanes = box.width.extent * inner.extent * copies;
    const index_t room = tuning::converted_bytes / size_;
    const pieces runs{box.run.extent, std::max<index_t>(room / (lanes * box.block), 1) * box.block,
                      plan.kind == walk::rows ? plan.lanes : 1};
    // Several steps of a loop share a piece only if all of the loop inside it does.
    const index_t in_run = lanes * std::min(runs.length, runs.size + runs.least);
    const index_t repeats = runs.count() > 1 ? 1 : std::clamp<index_t>(room / in_run, 1, box.repeats.extent);
    const index_t layers = std::clamp<index_t>(room / (in_run * repeats), 1, box.layers.extent);
    const index_t most = padded(in_run * repeats * layers);
    const auto bytes = static_cast<std::size_t>(most * (size_ + plan.operands[0].size));
    auto* const converted = static_cast<std::byte*>(__builtin_alloca_with_align(bytes, 512));

    std::array<strided, 2> operands{strided{}, plan.positions()};
    reduction_plan local = plan;
    local.operands = operands;
    slab piece = box;
    for (index_t layer = 0; layer < box.layers.extent; layer += layers) {
      piece.layers.extent = std::min(layers, box.layers.extent - layer);
      for (index_t repeat = 0; repeat < box.repeats.extent; repeat += repeats) {
        piece.repeats.extent = std::min(repeats, box.repeats.extent - repeat);
        for (index_t step = 0; step < runs.length; step += piece.run.extent) {
          piece.run.extent = runs.extent_at(step);
          piece.start[box.layers.axis] = box.start[box.layers.axis] + layer;
          piece.start[box.repeats.axis] = box.start[box.repeats.axis] + repeat;
          piece.start[box.run.axis] = box.start[box.run.axis] + step * copies;
          per_axis extents;
          std::fill(std::begin(extents), std::end(extents), 1);
          for (const loop each : {piece.width, piece.layers, piece.repeats, inner}) extents[each.axis] = each.extent;
          extents[piece.run.axis] = piece.run.extent * copies;
          operands[0] = convert(converted, converted + most * size_, plan.operands[0], piece.start,
                                {extents, static_cast<std::size_t>(plan.rank)});
          kernel(accumulation_, local, piece, states + layer * plan.packs_for(lanes) * kernels_.pack_bytes);
        }
      }
    }
  }

  // Converts a box of the input, and returns an operand that has the converted elements at the same coordinates.
  strided convert(std::byte* to, std::byte* spare, const strided& input, const index_t* start,
                  index_span extents) const {
    const int rank = static_cast<int>(extents.size());
    std::array<strided, 2> both{input, strided{to, size_, {}}};
    dense_strides(both[1].stride, extents, input.stride, size_);
    loop_nest nest;
    make_loops(nest, both, 1, extents, ~axis_bits{0});

    const index_t length = nest[0].extent;
    const index_t stride = input.stride[nest[0].axis];
    const index_t count = product(extents);
    const bool in_place = stride == input.size && length >= conversion_lanes;
    const std::byte* const origin = input.data + offset_at(input.stride, start, rank);
    for (index_t done = 0, outer = 0; done < count; ++outer) {
      per_axis at{};
      nest.locate(2, outer, at);
      const std::byte* const plane = origin + offset_at(input.stride, at, rank);
      for (index_t row = 0; row < nest[1].extent; ++row, done += length) {
        const std::byte* const from = plane + row * input.stride[nest[1].axis];
        if (in_place)
          convert_row(to + done * size_, from, input.size, length);
        else
          copy_run(spare + done * input.size, input.size, from, stride, input.size, length);
      }
    }
    if (!in_place) first_(to, spare, count);
    if (second_ != nullptr) second_(to, to, count);

    const auto shift = static_cast<std::uintptr_t>(offset_at(both[1].stride, start, rank));
    both[1].data = std::bit_cast<std::byte*>(std::bit_cast<std::uintptr_t>(to) - shift);
    return both[1];
  }

  // The last pack ends with the row, so that nothing past it is read.
  void convert_row(std::byte* to, const std::byte* from, index_t from_size, index_t length) const {
    const index_t rest = length % conversion_lanes;
    const index_t last = length - conversion_lanes;
    first_(to, from, length - rest);
    if (rest > 0) first_(to + last * size_, from + last * from_size, conversion_lanes);
  }

  conversion first_, second_;
  index_t size_;
  const kernel_table& kernels_;
  const void* accumulation_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
