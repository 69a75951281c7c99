// The loops that take rows of a source to their slots. What a slot holds is up to a `Cell`:
//
//   lane_bytes, row_bytes          a slot of n lanes takes n * lane_bytes + row_bytes; a source element, value_bytes
//   update(slot, row, lanes, ask)  takes in one row of the source, and calls ask(lane, lanes) for the parts of the
//                                  slot as it goes, so that the same parts of a later one can be prefetched
#pragma once

#include <axfold/cpu/scatter/index_kernels.hpp>
#include <axfold/ops/steps.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Rows whose lanes are contiguous.
struct rows_at {
  const std::byte* data;
  index_t stride;
};

struct source_row {
  const std::byte* values;
  const std::byte* valid;  // bools, under a mask
  index_t position;        // along the axis
  double weight;           // what it adds to a slot's count
};

// A row of a block, and how far into the slots it goes.
struct pick {
  index_t row, offset;
};

struct picked_rows {
  std::byte* slots;
  const pick* picks;  // `count`, and `ahead` more that are only prefetched
  index_t count, ahead;
  index_t lanes;
  rows_at values, valid;
  index_t first_position, position_step;
  double weight;
};

// Consecutive rows, with an index that may be bad. The narrow loops take slots as dense, and rows too, unless their
// stride is 0: then there are `repeated_rows` copies of one.
struct indexed_rows {
  static constexpr index_t repeated_rows = 16;

  std::byte* slots;
  index_t extent, slot_stride;
  const std::byte* index;
  rows_at values, valid;
  index_t count, ahead;
  index_t lanes;
  index_t first_position;
  // If there are any, a narrow loop counts each row in the one that the mask leaves of its slot.
  std::uint8_t* counters = nullptr;
  std::uint64_t counter_mask = 0;
  // The next line of the destination, if there is one, which a narrow loop prefetches.
  const std::byte* next_line = nullptr;

  template <class I>
  [[nodiscard]] AXFOLD_INLINE std::uint64_t slot_of(index_t row) const {
    return resize<std::uint64_t>(load<I, 1>(index + row * index_t{sizeof(I)})).v;
  }
  [[nodiscard]] AXFOLD_INLINE bool has(std::uint64_t slot) const { return slot < static_cast<std::uint64_t>(extent); }
};

// A loop over such rows skips those whose index is outside, and stops before one that makes its counter wrap.
struct rows_taken {
  index_t count;
  bool inside;            // it skipped none
  index_t full_slot = 0;  // of the row that it stopped at
};

struct ask_nothing {
  void operator()(index_t /*lane*/, index_t /*lanes*/) const {}
};

template <class Cell>
AXFOLD_KERNEL void update_picked(const void* erased, const picked_rows& block) {
  Cell cell = *static_cast<const Cell*>(erased);
  picked_rows in = block;  // no store can then change it
  const auto update = [&](pick each, auto lanes, const auto& ask) {
    cell.update(in.slots + each.offset,
                {in.values.data + each.row * in.values.stride, in.valid.data + each.row * in.valid.stride,
                 in.first_position + each.row * in.position_step, in.weight},
                lanes, ask);
  };
  if (in.lanes == 1) {
    for (index_t i = 0; i < in.count; ++i) {
      prefetch(in.slots, in.picks[i + in.ahead].offset);
      update(in.picks[i], std::integral_constant<index_t, 1>{}, ask_nothing{});
    }
    return;
  }
  const index_t last_byte = in.lanes * Cell::lane_bytes + Cell::row_bytes - 1;
  for (index_t i = 0; i < in.count; ++i) {
    const std::byte* const later = in.slots + in.picks[i + in.ahead].offset;
    // The hardware does not follow rows that are picked here and there.
    const std::byte* const later_values = in.values.data + in.picks[i + in.ahead].row * in.values.stride;
    update(in.picks[i], in.lanes, [&](index_t lane, index_t lanes) {
      prefetch_lines(later, lanes * Cell::lane_bytes, lane * Cell::lane_bytes);
      prefetch_lines(later_values, lanes * Cell::value_bytes, lane * Cell::value_bytes);
    });
    prefetch(later, last_byte);
  }
}

template <class Cell, class I>
AXFOLD_KERNEL rows_taken update_wide(const void* erased, const indexed_rows& block) {
  Cell cell = *static_cast<const Cell*>(erased);
  indexed_rows in = block;
  const index_t last_byte = in.lanes * Cell::lane_bytes + Cell::row_bytes - 1;
  const auto stride = static_cast<std::uint64_t>(in.slot_stride);
  bool inside = true;
  for (index_t row = 0; row < in.count; ++row, in.values.data += in.values.stride) {
    const std::uint64_t slot = in.slot_of<I>(row);
    if (!in.has(slot)) [[unlikely]] {
      inside = false;
      continue;
    }
    if (in.values.stride <= cache_line) prefetch(in.values.data, tuning::stream_bytes_ahead);
    const std::uint64_t later = in.slot_of<I>(std::min(row + in.ahead, in.count - 1)) * stride;
    const auto* const there = std::bit_cast<const std::byte*>(std::bit_cast<std::uintptr_t>(in.slots) + later);
    cell.update(in.slots + static_cast<index_t>(slot * stride), {in.values.data, nullptr, in.first_position + row, 1},
                in.lanes, [there](index_t lane, index_t lanes) {
                  prefetch_lines(there, lanes * Cell::lane_bytes, lane * Cell::lane_bytes);
                });
    prefetch(there, last_byte);
  }
  return {in.count, inside};
}

template <class Cell, class I, int Lanes, bool Counts = false>
AXFOLD_KERNEL rows_taken update_narrow(const void* erased, const indexed_rows& block) {
  if constexpr (!Counts && requires { requires Cell::adds_in_runs; }) {
    if (block.counters != nullptr) return update_narrow<Cell, I, Lanes, true>(erased, block);
  }
  constexpr index_t slot_bytes = Lanes * Cell::lane_bytes + Cell::row_bytes;
  constexpr index_t source_bytes = Lanes * Cell::value_bytes;
  constexpr int group = indexed_rows::repeated_rows;
  constexpr index_t unrolled = slot_bytes <= 8 ? group : slot_bytes <= 32 ? 4 : 1;
  Cell cell = *static_cast<const Cell*>(erased);
  indexed_rows in = block;
  index_range<I> range(0, in.extent - 1);
  const auto update = [&](std::uint64_t slot, index_t row, const std::byte* values) {
    cell.update(in.slots + slot * slot_bytes,
                {values, in.valid.data + row * in.valid.stride, in.first_position + row, 1},
                std::integral_constant<index_t, Lanes>{}, ask_nothing{});
  };
  const index_t ahead = in.extent * slot_bytes > tuning::cached_bytes ? tuning::narrow_rows_ahead : 0;
  bool inside = true;
  const std::byte* values = in.values.data;
  for (index_t row = 0; row < in.count;) {
    // The indices of a group are checked at once.
    for (; row + group + ahead <= in.count; row += group, values += group * in.values.stride) {
      const std::byte* const index = in.index + row * index_t{sizeof(I)};
      if (any_lane(range.outside(load<I, group>(index)) != 0)) [[unlikely]]
        break;
      prefetch_lines(index, group * sizeof(I), tuning::stream_bytes_ahead);
      prefetch_lines(values, group * source_bytes, tuning::stream_bytes_ahead);
      if (ahead > 0) {
#pragma GCC unroll 4
        for (index_t i = 0; i < group; ++i)
          prefetch(in.slots, static_cast<index_t>(in.slot_of<I>(row + i + tuning::narrow_rows_ahead) * slot_bytes));
      } else if (in.next_line != nullptr && row < in.extent) {
        prefetch_lines(in.next_line, group * source_bytes, row * source_bytes);
      }
      // A count adds one value throughout, which then stays in a register.
      if constexpr (Lanes == 1 && requires { requires integer<typename Cell::lane>; }) {
        if (in.values.stride == 0) {
          const auto value = load<typename Cell::lane, 1>(values);
#pragma GCC unroll 16
          for (index_t i = 0; i < group; ++i) update(in.slot_of<I>(row + i), row + i, bytes_of(&value));
          continue;
        }
      }
#pragma GCC unroll 1
      for (index_t first = 0; first < group; first += unrolled) {
#pragma GCC unroll 16
        for (index_t k = 0; k < unrolled; ++k) {
          const index_t i = first + k;
          const std::uint64_t slot = in.slot_of<I>(row + i);
          if (Counts && ++in.counters[slot & in.counter_mask] == 0) [[unlikely]]
            return {row + i, inside, static_cast<index_t>(slot)};
          update(slot, row + i, values + i * source_bytes);
        }
      }
    }
    for (const index_t end = std::min(row + group, in.count); row < end; ++row, values += in.values.stride) {
      const std::uint64_t slot = in.slot_of<I>(row);
      if (!in.has(slot)) [[unlikely]]
        inside = false;
      else if (Counts && ++in.counters[slot & in.counter_mask] == 0) [[unlikely]]
        return {row, inside, static_cast<index_t>(slot)};
      else
        update(slot, row, values);
    }
  }
  return {in.count, inside};
}

// Short lines of single elements, each with slots of its own. Returns whether every index was inside.
struct indexed_lines {
  std::byte* slots;
  index_t extent, slots_across;
  rows_at index, values;
  index_t count, length;
};

template <class Cell, class I>
AXFOLD_KERNEL bool update_lines(const indexed_lines& block) {
  indexed_lines in = block;
  bool inside = true;
  for (; in.count > 0; --in.count) {
#pragma GCC unroll 2
    for (index_t i = 0; i < in.length; ++i) {
      const index_t slot = resize<index_t>(load<I, 1>(in.index.data + i * index_t{sizeof(I)})).v;
      if (static_cast<std::uint64_t>(slot) >= static_cast<std::uint64_t>(in.extent)) [[unlikely]]
        inside = false;
      else
        Cell::update(in.slots + slot * Cell::lane_bytes, {in.values.data + i * Cell::value_bytes, nullptr, 0, 1}, 1,
                     ask_nothing{});
    }
    if (in.count == 1) break;
    in.slots += in.slots_across;
    in.index.data += in.index.stride;
    in.values.data += in.values.stride;
  }
  return inside;
}

// A slot that is the destination's own elements.
template <class Loop, bool Masked>
struct direct_cell {
  using lane = typename Loop::lane;
  static constexpr index_t value_bytes = sizeof(lane), lane_bytes = sizeof(lane), row_bytes = 0;
  static constexpr bool adds_in_runs = !is_exact_step<typename Loop::step, lane>;

  static void update(std::byte* slot, source_row row, auto lanes, const auto& ask) {
    index_t i = 0;
    for (; i + Loop::traits.width <= lanes; i += Loop::traits.width) {
      ask(i, Loop::traits.width);
      step<Loop::traits.width>(slot, row, i);
    }
    if (i == lanes) return;
    ask(i, 1);
    if constexpr (lane_number<lane> && !Masked) {
      for (; i + least <= lanes; i += least) step<least>(slot, row, i);
    }
    if constexpr (std::floating_point<lane> && !Masked) {
      if constexpr (least > 2) {
        if (i + 2 <= lanes) step_first<2>(slot, row, std::exchange(i, i + 2));
      }
      if (i < lanes) step_first<1>(slot, row, i);
    } else {
      for (; i < lanes; ++i) step<1>(slot, row, i);
    }
  }

 private:
  static constexpr int least = 16 / sizeof(lane);

  // In a register's first lanes, since a scalar minimum or maximum would leave the vector unit.
  template <int Count>
  AXFOLD_INLINE static void step_first(std::byte* slot, const source_row& row, index_t i) {
    store_first<Count>(slot + i * lane_bytes, Loop::step::apply(load_first<lane, Count>(slot + i * lane_bytes),
                                                                load_first<lane, Count>(row.values + i * lane_bytes)));
  }

  template <int N>
  AXFOLD_INLINE static void step(std::byte* slot, const source_row& row, index_t i) {
    using T = typename Loop::results::template at<0>;
    const auto old = load_as<lane, T, N>(slot + i * lane_bytes);
    auto next = Loop::step::apply(old, load_as<lane, T, N>(row.values + i * lane_bytes));
    if constexpr (Masked) next = select(load<bool, N>(row.valid + i), next, old);
    store(slot + i * lane_bytes, next);
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
