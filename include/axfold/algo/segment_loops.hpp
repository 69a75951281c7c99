// The loops that reduce a run of segments: side by side where each is a line of elements, or down their columns.
#pragma once

#include <axfold/algo/segment_window.hpp>
#include <axfold/kernel/results.hpp>
#include <axfold/kernel/segment_blocks.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Consecutive segments of some lanes. The rows of `whole` are the axis.
struct segment_run {
  const feed* values;
  const feed* valid;
  const strided* outputs;
  row_box whole;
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
    segment_loops loops(*static_cast<const Results*>(erased), segments);
    if constexpr (width > 1) {
      if (segments.whole.lanes.extent == 1) return loops.lines();
    }
    loops.columns();
  }

 private:
  static constexpr index_t size = sizeof(T);
  static constexpr index_t capacity = (strip + width) * tuning::far_block;
  using elements = source<input<T>, std::conditional_t<Masked, input<bool>, unmasked>, false>;
  using cursor = place<typename elements::leaves>;
  using counted = tallying<Reducer, true>;
  using states = typename counted::template state<width>;

  segment_loops(const Results& results, const segment_run& segments) : results_(results), run_(segments) {
    values_.open(*segments.values, segments.whole);
    if constexpr (Masked) valid_.open(*segments.valid, segments.whole);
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
      states total = op.template identity<width>();
      absorb_short(op, total, offsets, short_lengths);
      if (any_long) total = with_long(total, offsets);
      results.write(total.state, total.count, to, group, std::min<index_t>(width, count - group));
    }
  }

  AXFOLD_INLINE void absorb_short(const counted& op, states& total, const index_t* offsets,
                                  const pack<std::int32_t, width>& lengths) {
    struct greatest {
      static auto combine(const pack<std::int32_t, width>& a, const pack<std::int32_t, width>& b) {
        return raw_max(a, b);
      }
    };
    pack<std::int32_t, 1> longest;
    fold_lanes<width / 2>(longest, lengths, greatest{});
    if (longest.v == 0) return;
    constexpr index_t step = rows_per_step<size>;
    const index_t all_rows = (longest.v + step - 1) / step * step;
    const index_t reach = offsets[width - 1] - offsets[0] + all_rows + (Masked ? rows_per_step<1> : 0);
    std::array<index_t, width> starts;
    cursor from;
    if (values_.reaches(offsets[0], reach) && (!Masked || valid_.reaches(offsets[0], reach))) [[likely]] {
      from = rows(offsets[0], reach).first;
      store(bytes_of(starts.data()), load<index_t, width>(bytes_of(offsets)) - offsets[0]);
    } else {
      from = set_apart(offsets, starts);
    }
    prefetch_after(from[0] + (offsets[width] - offsets[0]) * size, std::min(reach, width * all_rows) * size);
    alignas(64) std::array<std::byte, tuning::near_block * width * size> values;
    alignas(64) std::array<std::byte, Masked ? tuning::near_block * width : 0> valid;
    for (index_t row = 0; row < all_rows; row += tuning::near_block) {
      const index_t count = std::min(tuning::near_block, all_rows - row);
      transpose_runs<size, width>(values.data(), from[0] + row * size, starts.data(), count);
      if constexpr (Masked) transpose_runs<1, width>(valid.data(), from[1] + row, starts.data(), count);
      const auto left = lengths - row;
      op.absorb(total, ragged_block<elements, width>{cursor_of(values.data(), valid.data()), count, left, offsets, row,
                                                     resize<double>(raw_min(raw_max(left, 0), count))});
    }
  }

  // The hardware does not see a stream in the transposing loads.
  AXFOLD_INLINE static void prefetch_after(const std::byte* end, index_t bytes) {
    for (index_t at = 0; at < bytes; at += 4 * cache_line) {
      for (index_t line = 0; line < 4; ++line) prefetch(end, tuning::stream_bytes_ahead + at + line * cache_line);
    }
  }

  // Copies the short segments, where reading past their ends would leave the source or its window.
  [[gnu::noinline]] cursor set_apart(const index_t* offsets, std::array<index_t, width>& starts) {
    apart_values_ = {};
    apart_valid_ = {};
    for (index_t i = 0; i < width; ++i) {
      const index_t start = starts.data()[i] = i * tuning::short_segment;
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

  AXFOLD_KERNEL void columns() {
    Results results = results_;
    counted op{results.reducer};
    elements from{};
    const packing<width> lanes{run_.whole.lanes.extent};
    const index_t block =
        lanes.width * tuning::near_block <= strip * tuning::far_block ? tuning::near_block : tuning::far_block;
    auto to = targets(run_.whole.lanes.axis);
    auto first = targets(run_.whole.rows.axis);
    states kept[strip / width + 1];
    for (index_t segment = 0, count = run_.count; segment < count; ++segment) {
      for (std::size_t i = 0; i < to.size(); ++i) to[i].data = first[i].data + segment * first[i].stride;
      const index_t begin = run_.offsets[segment];
      const index_t end = run_.offsets[segment + 1];
      index_t row = begin;
      do {
        const index_t height = std::min(block, end - row);
        auto view = height > 0 ? rows(row, height) : window<typename elements::leaves>{};
        for (index_t pack = 0; pack < lanes.packs(); ++pack) {
          const index_t lane = lanes.start_of(pack);
          states total = op.template identity<width>();
          if (row > begin) total = kept[pack];
          if (height > 0) {
            op.absorb(total, column_block<elements, width>{
                                 from, view.first.next_lanes(lane), view.row_strides, height, {row, 1}, height});
          }
          if (row + height == end)
            results.write(total.state, total.count, to, lane);
          else
            kept[pack] = total;
        }
        row += height;
      } while (row < end);
    }
  }

  static_assert(tuning::short_segment % tuning::near_block == 0 && capacity >= (tuning::leaf_packs + 1) * width);
  static constexpr std::size_t apart = width > 1 ? width* tuning::short_segment : 0;

  const Results& results_;
  const segment_run& run_;
  segment_window<size, capacity> values_;
  segment_window<1, Masked ? capacity : 0> valid_;
  std::array<std::byte, apart * size> apart_values_;
  std::array<std::byte, Masked ? apart : 0> apart_valid_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
