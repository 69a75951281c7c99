// The loops that reduce a run of segments. Short ones are done in registers: a pack of them at a time where each is a
// line of elements, or else a pack of their columns. Long ones go to the kernels of `reduce`.
#pragma once

#include <axfold/algo/scatter/segment_buffer.hpp>
#include <axfold/cpu/reduce/block_tree.hpp>
#include <axfold/cpu/reduce/ragged_block.hpp>
#include <axfold/expr/source.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Consecutive segments of some lanes. The rows of `whole` are those that the operands hold, from position `origin` on.
struct segment_run {
  const erased_operand* values;
  const erased_operand* valid;
  const strided* outputs;
  row_box whole;
  index_t origin;
  index_t first, count;
  const index_t* offsets;  // from that of the first, and the last one repeated to fill a pack
};

// `Results` is a `result_writer`, whose op counts its elements if they are `Masked`.
template <class T, bool Masked, class Results>
class segment_loops {
  using op = decltype(Results::op);

 public:
  static constexpr int width = op::traits.width;
  static constexpr index_t size = sizeof(T);

  static void run(const void* erased, const segment_run& segments) {
    segment_loops loops(*static_cast<const Results*>(erased), segments);
    if constexpr (width > 1) {
      if (segments.whole.lanes.extent == 1) return loops.lines();
    }
    loops.columns();
  }

 private:
  using elements = source<input<T>, std::conditional_t<Masked, input<bool>, unmasked>, false>;
  using targets = typename Results::targets;

  struct rows {
    rows_at values, valid;

    // The pack of lanes from that one on.
    [[nodiscard]] AXFOLD_INLINE auto at(index_t row, index_t lane) const {
      return elements{}.template at<width>(std::array{values.data + row * values.stride + lane * size,
                                                      valid.data + (Masked ? row * valid.stride + lane : 0)});
    }

    // With the stride hidden, or g++ would work out the address of every row before the first pack of each segment.
    [[nodiscard]] AXFOLD_INLINE rows from_lane(index_t lane) const {
      const std::byte* const first = values.data + lane * size;
      auto* second = std::bit_cast<const std::byte*>(std::bit_cast<index_t>(first) + values.stride);
      forget_origin(second);
      return {{first, std::bit_cast<index_t>(second) - std::bit_cast<index_t>(first)},
              {valid.data + (Masked ? lane : 0), valid.stride}};
    }
  };

  segment_loops(const Results& results, const segment_run& segments) : results_(results), run_(segments) {
    const bool dense = segments.whole.lanes.extent < std::max(width, 2);
    values_.open(*segments.values, segments.whole, segments.origin, dense);
    if constexpr (Masked) valid_.open(*segments.valid, segments.whole, segments.origin, dense);
  }

  AXFOLD_INLINE rows rows_from(index_t first, index_t count) {
    return {values_.from(first, count), Masked ? valid_.from(first, count) : rows_at{}};
  }

  [[nodiscard]] targets targets_of(index_t segment, int axis) const {
    row_box at = run_.whole;
    at.start[at.rows.axis] = run_.first + segment;
    return Results::locate(run_.outputs, at.start, at.rank, axis);
  }

  AXFOLD_KERNEL void lines() {
    Results results = results_;
    targets to = targets_of(0, run_.whole.rows.axis);
    alignas(64) std::byte values[2][width * width * size];
    alignas(64) std::byte valid[2][Masked ? width * width : 1];
    const rows transposed{{values[1], width * size}, {valid[1], width}};

    for (index_t group = 0, count = run_.count; group < count; group += width) {
      const index_t* const offsets = run_.offsets + group;
      const auto starts = load<index_t, width>(bytes_of(offsets));
      const auto all_lengths = load<index_t, width>(bytes_of(offsets + 1)) - starts;
      const auto is_one_block = all_lengths <= order::block_length;
      const auto lengths = resize<std::int32_t>(keep(is_one_block, all_lengths));

      const auto column = [&](index_t i) { return transposed.at(i, 0); };
      const auto row = [&](int r) {
        return [line = rows_from(offsets[r], offsets[r + 1] - offsets[r])](index_t i) {
          prefetch(line.values.data, i * size + tuning::stream_bytes_ahead);
          return line.at(0, i);
        };
      };
      using block = ragged_block<width, decltype(column), decltype(row)>;
      const index_t columns = longest_of(keep(lengths <= block::longest_short, lengths));
      if (columns > 0 || op::traits.rereads) {
        take_heads(offsets, values[0], valid[0]);
        const index_t heads = op::traits.rereads ? order::longest_sequence : (columns + 3) & -4;
        copy_rows<size>(values[1], values[0], {heads, size, width * size}, width, width * size);
        if constexpr (Masked) copy_rows<1>(valid[1], valid[0], {heads, 1, width}, width, width);
      }
      results.write_block(block{{}, column, row, lengths, columns}, resize<double>(lengths), starts, to, group,
                          std::min<index_t>(width, count - group));
      for (std::uint64_t rest = lane_bits(!is_one_block); rest != 0; rest &= rest - 1)
        reduce_long(group + std::countr_zero(rest));
    }
  }

  // The first pack of each of a pack of segments. It may run on into the next ones, or else is padded.
  AXFOLD_INLINE void take_heads(const index_t* offsets, std::byte* values, std::byte* valid) {
    if (values_.reaches(offsets[width - 1], width)) [[likely]] {
      for (index_t r = 0; r < width; ++r) {
        const rows from = rows_from(offsets[r], width);
        prefetch(from.values.data, tuning::stream_bytes_ahead);
        move_bytes<width * size>(values + r * width * size, from.values.data);
        if constexpr (Masked) move_bytes<width>(valid + r * width, from.valid.data);
      }
    } else {
      std::memset(values, 0, width * width * size);
      if constexpr (Masked) std::memset(valid, 0, width * width);
      for (index_t r = 0; r < width; ++r) {
        const index_t count = std::min<index_t>(offsets[r + 1] - offsets[r], width);
        if (count == 0) continue;
        const rows from = rows_from(offsets[r], count);
        std::copy_n(from.values.data, count * size, values + r * width * size);
        if constexpr (Masked) std::copy_n(from.valid.data, count, valid + r * width);
      }
    }
  }

  AXFOLD_KERNEL void columns() {
    Results results = results_;
    const index_t lanes = run_.whole.lanes.extent;
    // A pack runs on from a narrower row into the next ones.
    const index_t filled = std::min<index_t>(lanes, width), spare_rows = (width - 1) / lanes;
    const index_t tallest = std::clamp(tuning::segment_register_bytes / (lanes * size) - spare_rows,
                                       order::longest_sequence, order::block_length);
    targets to = targets_of(0, run_.whole.lanes.axis);
    const targets first = targets_of(0, run_.whole.rows.axis);
    // It may do so in dense outputs too, where the next segments write over it.
    bool is_dense = Results::overwrites;
    for (std::size_t i = 0; i < to.size(); ++i) is_dense &= first[i].stride == lanes * to[i].stride;
    const index_t spilling = is_dense ? run_.count - spare_rows : 0;
    for (index_t segment = 0, count = run_.count; segment < count; ++segment) {
      const index_t begin = run_.offsets[segment];
      const index_t length = run_.offsets[segment + 1] - begin;
      const index_t read = length > 0 ? length + spare_rows : 0;
      if (length > tallest || !values_.reaches(begin, read)) {
        reduce_long(segment);
        continue;
      }
      for (std::size_t i = 0; i < to.size(); ++i) to[i].data = first[i].data + segment * first[i].stride;
      const rows from = rows_from(begin, read);
      // The hardware cannot follow the order from row to row, so each load asks for a part of what comes next.
      const index_t asked = values_.is_in_place() && from.values.stride == lanes * size ? filled * size : 0;
      index_t ahead = asked > 0 ? tuning::segment_register_bytes : 0;
      for (index_t next = 0; next < lanes; next += width) {
        const index_t lane = std::min(next, lanes - filled);
        prefetch(to[0].data, lane * to[0].stride + tuning::store_ahead_bytes);
        const rows column = from.from_lane(lane);
        const auto element = [&](index_t i) {
          prefetch_lines(from.values.data, width * size, std::exchange(ahead, ahead + asked));
          return column.at(i, 0);
        };
        results.write_block(make_column_block<width>(length, element), length, begin, to, lane,
                            segment < spilling ? width : filled);
      }
    }
  }

  AXFOLD_SETUP void reduce_long(index_t segment) {
    const fold_over<op, elements> work{results_.op, {}};
    const auto steps = reduction_steps::of(work, result_store::of(results_));
    const index_t length = run_.offsets[segment + 1] - run_.offsets[segment];
    const index_t lanes = run_.whole.lanes.extent;
    index_t strip = steps.limits().slices_with(divide_up(length, order::block_length));
    if (!values_.is_in_place() || (Masked && !valid_.is_in_place())) {
      const index_t fitting = tuning::evaluated_block_bytes / size / std::min(length, order::block_length);
      strip = std::clamp<index_t>(fitting & -index_t{width}, std::min<index_t>(width, strip), strip);
    }
    for (index_t lane = 0; lane < lanes; lane += strip)
      reduce_strip(steps, segment, {lane, std::min(strip, lanes - lane)});
  }

  AXFOLD_SETUP void reduce_strip(const reduction_steps& steps, index_t segment, stretch lanes) {
    const stretch all{run_.offsets[segment], run_.offsets[segment + 1] - run_.offsets[segment]};
    const index_t blocks = divide_up(all.count, order::block_length);
    block_tree tree(steps, lanes.count, blocks,
                    AXFOLD_STACK_BYTES(block_tree::stack_bytes(*steps.kernels, lanes.count, blocks)));
    for (index_t first = all.first; first < all.end(); first += order::block_length) {
      const index_t length = std::min(order::block_length, all.end() - first);
      const rows from{values_.part({first, length}, lanes), Masked ? valid_.part({first, length}, lanes) : rows_at{}};
      const strided leaves[] = {{const_cast<std::byte*>(from.values.data), size, {from.values.stride, size}},
                                {const_cast<std::byte*>(from.valid.data), 1, {from.valid.stride, 1}}};
      const per_axis start{};
      const loop_nest along{1, {{length, 0}}};
      tree.reduce({leaves, start, 2, {lanes.count, 1}, no_loop, 1, &along, 0, length}, 1, first, 1);
    }
    targets to = targets_of(segment, run_.whole.lanes.axis);
    for (lane_target& each : to) each.data += lanes.first * each.stride;
    steps.store->write(steps.store.writer, tree.total(), lanes.count, all.count, to.data());
  }

  static constexpr index_t capacity = std::min(tuning::block_elements, tuning::block_bytes / size);

  const Results& results_;
  const segment_run& run_;
  segment_buffer<size, capacity> values_;
  segment_buffer<1, Masked ? capacity : 0> valid_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
