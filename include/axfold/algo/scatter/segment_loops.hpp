// The loops that reduce a run of segments: side by side where each is a line of elements, or down their columns.
#pragma once

#include <axfold/algo/scatter/segment_window.hpp>
#include <axfold/kernel/column_block.hpp>
#include <axfold/kernel/packing.hpp>
#include <axfold/kernel/row_block.hpp>
#include <axfold/kernel/segment_blocks.hpp>
#include <axfold/kernel/slot_store.hpp>
#include <axfold/kernel/source.hpp>
#include <axfold/ops/tally.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Consecutive segments of some lanes. The rows of `whole` are those that the feeds hold, from position `origin` on.
struct segment_run {
  const feed* values;
  const feed* valid;
  const strided* outputs;
  row_box whole;
  index_t origin;
  index_t first, count;
  const index_t* offsets;  // from that of the first, and the last one repeated to fill a pack
};

template <class Reducer, class T, bool Masked, class Results>
class segment_loops {
 public:
  static constexpr int width = Reducer::width;
  // Lanes in a strip of columns, besides a remainder below `width`.
  static constexpr index_t strip = tuning::segment_strip_bytes / std::max<index_t>(sizeof(T), 4);

  static void run(const void* erased, const segment_run& segments) {
    const Results& results = *static_cast<const Results*>(erased);
    // The states of a strip are on the stack as well, and below them the blocks of an expression.
    if constexpr (sizeof(segment_loops) + sizeof(states) * (strip / width) <= tuning::segment_stack_bytes)
      segment_loops(results, segments).choose_loop();
    else
      std::unique_ptr<segment_loops>(new segment_loops(results, segments))->choose_loop();
  }

 private:
  void choose_loop() {
    if constexpr (width > 1) {
      if (run_.whole.lanes.extent == 1) return lines();
    }
    // A small state leaves registers for several packs, and a row is then read in the order in which it lies.
    if constexpr (width == 16 && sizeof(state_t<Reducer, 1>) <= 8 && size == 4 && !Masked) {
      if (run_.whole.lanes.extent % (4 * width) == 0) return columns<4 * width>();
    }
    columns<width>();
  }

  static constexpr index_t size = sizeof(T);
  static constexpr index_t capacity = (strip + width) * tuning::far_block;
  using elements = source<input<T>, std::conditional_t<Masked, input<bool>, unmasked>, false>;
  using cursor = place<typename elements::leaves>;
  using ragged = ragged_rows<elements, width>;
  using counted = tallying<Reducer, true>;
  using states = typename counted::template state<width>;

  segment_loops(const Results& results, const segment_run& segments) : results_(results), run_(segments) {
    values_.open(*segments.values, segments.whole, segments.origin);
    if constexpr (Masked) valid_.open(*segments.valid, segments.whole, segments.origin);
  }

  AXFOLD_INLINE static cursor cursor_of(const std::byte* values, [[maybe_unused]] const std::byte* valid) {
    if constexpr (Masked)
      return {{values, valid}};
    else
      return {{values}};
  }

  AXFOLD_INLINE window<typename elements::leaves> rows(index_t first, index_t count) {
    const rows_at values = values_.from(first, count);
    if constexpr (Masked) {
      const rows_at valid = valid_.from(first, count);
      return {{{values.data, valid.data}}, {values.stride, valid.stride}, {-1, -1}};
    } else {
      return {{{values.data}}, {values.stride}, {-1}};
    }
  }

  [[nodiscard]] auto targets(int axis) const {
    row_box at = run_.whole;
    at.start[at.rows.axis] = run_.first;
    return Results::locate(run_.outputs, at.start, at.rank, axis);
  }

  AXFOLD_KERNEL void lines() {
    Results results = results_;
    counted op{results.reducer};
    auto to = targets(run_.whole.rows.axis);
    for (index_t group = 0, count = run_.count; group < count; group += width) {
      const index_t* const offsets = run_.offsets + group;
      const auto lengths = load<index_t, width>(bytes_of(offsets + 1)) - load<index_t, width>(bytes_of(offsets));
      const index_t span = offsets[width] - offsets[0];
      const bool any_long = span > tuning::short_segment && any_lane(lengths > tuning::short_segment);
      auto short_lengths = resize<std::int32_t>(lengths);
      if (any_long) short_lengths = keep(lengths <= tuning::short_segment, short_lengths);
      auto each_length = to_array(short_lengths);
      ragged block{{}, each_length.data(), offsets, offsets, offsets[0], resize<double>(short_lengths)};
      const index_t reach = span + ragged::overreach;
      if (values_.reaches(offsets[0], reach) && (!Masked || valid_.reaches(offsets[0], reach))) [[likely]] {
        block.first = rows(offsets[0], reach).first;
      } else {
        block.first = set_apart(offsets);
        block.starts = apart_starts.data();
        block.skipped = 0;
      }
      const index_t used = std::min<index_t>(width, count - group);
      if (!any_long && results.write_whole(block, to, group, used)) continue;
      states total = op.template identity<width>();
      op.absorb(total, block);
      if (any_long) total = with_long(total, offsets);
      results.write(total.state, total.count, to, group, used);
    }
  }

  // Copies the short segments, where reading past their ends would leave the source or its window.
  [[gnu::noinline]] cursor set_apart(const index_t* offsets) {
    apart_values_ = {};
    apart_valid_ = {};
    for (index_t i = 0; i < width; ++i) {
      const index_t start = apart_starts.data()[i];
      const auto length = static_cast<std::size_t>(offsets[i + 1] - offsets[i]);
      if (length == 0 || length > tuning::short_segment) continue;
      const cursor from = rows(offsets[i], offsets[i + 1] - offsets[i]).first;
      std::memcpy(apart_values_.data() + start * size, from[0], length * size);
      if constexpr (Masked) std::memcpy(apart_valid_.data() + start, from[1], length);
    }
    return cursor_of(apart_values_.data(), apart_valid_.data());
  }

  AXFOLD_KERNEL states with_long(states total, const index_t* offsets) {
    counted op{results_.reducer};
    elements from{};
    for (index_t i = 0; i < width; ++i) {
      const pieces leaves{offsets[i + 1] - offsets[i], tuning::leaf_packs * width, width};
      if (leaves.length <= tuning::short_segment) continue;
      auto one = op.template identity<1>();
      for (index_t done = 0, length = 0; done < leaves.length; done += length) {
        length = leaves.extent_at(done);
        const index_t first = offsets[i] + done;
        op.absorb(one, row_block<elements, width>{from, rows(first, length), length, {first, 1}, length});
      }
      set_lane(total, i, one);
    }
    return total;
  }

  template <int N>
  AXFOLD_KERNEL void columns() {
    Results results = results_;
    tallying<Reducer, Masked> op{results.reducer};
    elements from{};
    const packing<N> lanes{run_.whole.lanes.extent};
    const bool near = lanes.width * tuning::near_block <= strip * tuning::far_block;
    const index_t most = near ? tuning::near_block : tuning::far_block;
    auto to = targets(run_.whole.lanes.axis);
    auto first = targets(run_.whole.rows.axis);
    decltype(op.template identity<N>()) kept[strip / N + 1];
    for (index_t segment = 0, count = run_.count; segment < count; ++segment) {
      for (std::size_t i = 0; i < to.size(); ++i) to[i].data = first[i].data + segment * first[i].stride;
      const index_t begin = run_.offsets[segment];
      const index_t end = run_.offsets[segment + 1];
      index_t row = begin;
      do {
        const index_t height = std::min(most, end - row);
        auto view = rows(row, height);
        for (index_t pack = 0; pack < lanes.packs(); ++pack) {
          const index_t lane = lanes.start_of(pack);
          column_block<elements, N> block{from,  view.first.next_lanes(lane), view.row_strides, height, {row, 1},
                                          height};
          if (height == end - begin && results.write_whole(block, to, lane, N)) continue;
          if (row == begin) kept[pack] = op.template identity<N>();
          if (height > 0) op.absorb(kept[pack], block);
          if (row + height == end) results.write(kept[pack].state, op.count_of(kept[pack], end - begin), to, lane);
        }
        row += height;
      } while (row < end);
    }
  }

  static_assert(capacity >= (tuning::leaf_packs + 1) * width);
  static constexpr std::size_t apart = width > 1 ? width* tuning::short_segment + 2 * width : 0;
  static constexpr auto apart_starts = []<int... I>(std::integer_sequence<int, I...>) {
    return std::array{I * tuning::short_segment...};
  }(std::make_integer_sequence<int, width>{});

  const Results& results_;
  const segment_run& run_;
  segment_window<size, capacity> values_;
  segment_window<1, Masked ? capacity : 0> valid_;
  std::array<std::byte, apart * size> apart_values_;
  std::array<std::byte, Masked ? apart : 0> apart_valid_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
