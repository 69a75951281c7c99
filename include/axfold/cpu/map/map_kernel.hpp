// The loop that writes a formula's values to an output, for `assign`.
#pragma once

#include <axfold/cpu/map/gathered_rows.hpp>
#include <axfold/cpu/simd/stream.hpp>
#include <axfold/expr/pending.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Covers box.width by box.run by box.copies steps of the run, where all are kept. The output follows the leaves in
// `operands`, and may be one of them, element for element.
template <class Formula>
struct mapping {
  static constexpr int width = 16;
  using leaves = typename Formula::leaves;
  using cursor = map_cursor<leaves>;
  static constexpr index_t size = sizeof(value_t<Formula>);

  // The lanes of a staged block: fewer for a large formula, so that the stack does not grow with it.
  static constexpr index_t staged_lanes = []<class... T>(type_list<T...> /*leaves*/) {
    const auto fitting = std::bit_floor(tuning::map_stage_bytes / (sizeof(T) + ... + sizeof(value_t<Formula>)));
    return std::clamp<index_t>(static_cast<index_t>(fitting), tuning::narrow_map, tuning::map_block_lanes);
  }(leaves{});

  // A slow formula hides the wait for its output's lines, and loses a tenth by streaming.
  static constexpr bool may_stream = defers<Formula> && !is_slow<Formula> && std::floating_point<value_t<Formula>>;

  Formula formula;
  bool streams = false;  // the output is too large to stay in cache

  void operator()(const strided* operands, int rank, const work_box& box) const {
    if constexpr (has_address_leaf<leaves>) {
      if (box.width.extent >= width && operands[leaves::size].stride[box.width.axis] == size &&
          gathers_rows(formula, operands, box.width.axis))
        return in_gathered_rows(operands, rank, box);
    }
    if (box.width.extent * box.copies >= width)
      in_packs(operands, rank, box);
    else
      in_scalars(operands, rank, box);
    if (may_stream && streams) end_streaming();
  }

 private:
  // Under `defer` the inputs of a tile are in cache by now, so memory is free to fetch the main one of the next.
  struct next_tile {
    const std::byte* origin = nullptr;
    index_t offset = 0, row_stride = 0;

    next_tile([[maybe_unused]] const strided* operands, [[maybe_unused]] int rank,
              [[maybe_unused]] const work_box& box) {
      if constexpr (defers<Formula>) {
        const strided& main = *std::max_element(operands, operands + leaves::size, [&](const auto& a, const auto& b) {
          return absolute(a.stride[box.run.axis]) < absolute(b.stride[box.run.axis]);
        });
        origin = main.data;
        row_stride = main.stride[box.run.axis] * box.copies;
        offset = offset_at(main.stride, box.start, rank) + box.run.extent * row_stride;
      }
    }

    [[nodiscard]] next_tile moved(index_t rows, index_t lanes) const {
      next_tile there = *this;
      there.offset += rows * row_stride + lanes * size;
      return there;
    }
  };

  AXFOLD_KERNEL void in_packs(const strided* operands, int rank, const work_box& box) const {
    Formula local = formula;  // no store can then change its constants
    const strided& out = operands[leaves::size];
    const index_t stride = out.stride[box.width.axis];
    const index_t copy_stride = out.stride[box.run.axis];
    const bool contiguous = stride == size && (box.copies == 1 || copy_stride == size * box.width.extent);
    const cursor origin = cursor::at(operands, box, rank);
    std::byte* const out_origin = address_at(out, box.start, rank);
    constexpr index_t packs = staged_lanes / width + 2;
    stage_buffers<leaves, width, packs> room;
    stage_buffers<type_list<value_t<Formula>>, width, packs> out_room;
    const loop copies = box.copies > 1 ? loop{box.copies, box.run.axis} : no_loop;
    reader<leaves, width, packs> in(room, operands, {box.width.axis, copies, box.run.axis}, box.width.extent, width);
    // Leaves that are constant along a row are spread for many rows at once.
    const index_t block =
        std::min({in.widest(1) > room.capacity ? tuning::near_block : box.block, box.run.extent, packs / 2});
    const index_t widest = std::min(in.widest(block), contiguous ? INT64_MAX : out_room.capacity) - width;
    const pieces strips{box.width.extent, box.copies > 1 ? box.width.extent : widest, width};
    const next_tile next(operands, rank, box);
    for (index_t row = 0; row < box.run.extent; row += block) {
      const index_t rows = std::min(block, box.run.extent - row);
      for (index_t left = 0, columns = 0; left < strips.length; left += columns) {
        columns = strips.extent_at(left);
        auto view = in.block(origin.moved(cursor::along(operands, box.width.axis), left)
                                 .moved(cursor::along(operands, box.run.axis), row * box.copies),
                             rows, columns);
        const auto first = view.first;
        for (index_t r = 0; r < rows; ++r) {
          view.first = first.moved(view.row_strides, r);
          std::byte* const to = out_origin + (row + r) * box.copies * copy_stride + left * stride;
          const auto write = [&](const staged_rows<leaves>& lanes) {
            write_lanes(contiguous ? to : out_room.of(0), local, lanes, columns * box.copies, next.moved(row + r, left),
                        streams && contiguous);
          };
          if constexpr (defers<Formula>) {
            // The usual case gets a loop of its own, with no masks to apply.
            constexpr auto usual = per_row_masks(leaves{});
            const bool is_usual = std::equal(usual.begin(), usual.end(), view.lane_masks.begin(), std::equal_to{});
            is_usual ? write({view.first, view.row_strides, usual}) : write(view);
          } else {
            write(view);
          }
          if (!contiguous) scatter(to, out_room.of(0), box.copies, copy_stride, columns, stride);
        }
      }
    }
  }

  AXFOLD_KERNEL void in_gathered_rows(const strided* operands, int rank, const work_box& box) const {
    Formula local = formula;
    const strided& out = operands[leaves::size];
    std::byte* const to = address_at(out, box.start, rank);
    const index_t stride = out.stride[box.run.axis];
    const index_t lanes = box.width.extent;
    const next_tile next(operands, rank, box);
    alignas(64) typename gathered_rows<leaves, width>::buffers room;
    gathered_rows<leaves, width> in(room, operands, rank, box);
    for (index_t row = 0, rows = box.run.extent * box.copies; row < rows; ++row) {
      in.move_to(row);
      write_lanes(to + row * stride, local, in, lanes, next.moved(row, 0), streams);
    }
  }

  // Each deferred result is constant along a row, and no other leaf is.
  template <class... T>
  static constexpr offsets<sizeof...(T)> per_row_masks(type_list<T...> /*leaves*/) {
    return {(pending_count<T> > 0 ? 0 : -1)...};
  }

  // The last pack may overlap the one before, so it is read before that is written.
  AXFOLD_INLINE static void write_lanes(std::byte* to, const Formula& values, const auto& view, index_t lanes,
                                        const next_tile& next, bool streams_row) {
    std::array<std::byte, width * sizeof(value_t<Formula>)> last{};
    const bool ragged = lanes % width != 0;
    if (ragged) store(last.data(), values.template at<0, width>(view.lane(lanes - width)));
    [[maybe_unused]] const bool streaming = may_stream && streams_row && !ragged && can_stream_to(to);
    for (index_t i = 0; i + width <= lanes; i += width) {
      auto result = values.template at<0, width>(view.lane(i));
      if constexpr (defers<Formula>) prefetch(next.origin, next.offset + i * size);
      if constexpr (may_stream) {
        if (streaming) {
          stream(to + i * size, result);
          continue;
        }
        prefetch(to, i * size + tuning::store_ahead_bytes);
      }
      store(to + i * size, result);
    }
    if (ragged) std::memcpy(to + (lanes - width) * size, last.data(), last.size());
  }

  static void scatter(std::byte* to, const std::byte* from, index_t rows, index_t row_stride, index_t columns,
                      index_t stride) {
    for (index_t r = 0; r < rows; ++r) {
      for (index_t c = 0; c < columns; ++c, from += size) std::memcpy(to + r * row_stride + c * stride, from, size);
    }
  }

  AXFOLD_KERNEL void in_scalars(const strided* operands, int rank, const work_box& box) const {
    const strided& out = operands[leaves::size];
    const cursor origin = cursor::at(operands, box, rank);
    std::byte* const to = address_at(out, box.start, rank);
    for (index_t r = 0; r < box.run.extent * box.copies; ++r) {
      const cursor row = origin.moved(cursor::along(operands, box.run.axis), r);
      for (index_t c = 0; c < box.width.extent; ++c) {
        store(to + r * out.stride[box.run.axis] + c * out.stride[box.width.axis],
              formula.template at<0, 1>(row.moved(cursor::along(operands, box.width.axis), c)));
      }
    }
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
