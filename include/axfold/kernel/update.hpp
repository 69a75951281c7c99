// The loops that take rows of a source to their slots. What a slot holds is up to a `Cell`:
//
//   lane_bytes, row_bytes          a slot of n lanes takes n * lane_bytes + row_bytes; a source element, value_bytes
//   update(slot, row, lanes, ask)  takes in one row of the source, and calls ask(offset, bytes) for the parts of the
//                                  slot as it goes, so that the same parts of a later one can be prefetched
#pragma once

#include <axfold/ops/steps.hpp>
#include <axfold/plan/scatter_tuning.hpp>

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

// Dense rows for dense slots, with an index that may be bad.
struct narrow_rows {
  std::byte* slots;
  index_t extent;
  const std::byte* index;
  const std::byte* values;
  index_t count, first_position;
};

template <class Cell>
AXFOLD_KERNEL void update_picked(const void* erased, const picked_rows& block) {
  Cell cell = *static_cast<const Cell*>(erased);
  picked_rows in = block;  // no store can then change it
  const index_t last_byte = in.lanes * Cell::lane_bytes + Cell::row_bytes - 1;
  for (index_t i = 0; i < in.count; ++i) {
    auto [row, offset] = in.picks[i];
    const std::byte* const later = in.slots + in.picks[i + in.ahead].offset;
    cell.update(in.slots + offset,
                {in.values.data + row * in.values.stride, in.valid.data + row * in.valid.stride,
                 in.first_position + row * in.position_step, in.weight},
                in.lanes, [later](index_t at, index_t bytes) { prefetch_lines(later + at, bytes); });
    prefetch(later, last_byte);
  }
}

// Skips the rows whose index is outside, and returns whether there was none.
template <class Cell, int Lanes>
AXFOLD_KERNEL bool update_narrow(const void* erased, const narrow_rows& block) {
  constexpr index_t slot_bytes = Lanes * Cell::lane_bytes + Cell::row_bytes;
  constexpr index_t source_bytes = Lanes * Cell::value_bytes;
  constexpr index_t group = 8;  // a cache line of the index
  Cell cell = *static_cast<const Cell*>(erased);
  narrow_rows in = block;
  bool inside = true;
  const auto slot_of = [&](index_t row) { return load<std::uint64_t, 1>(in.index + row * 8).v; };
  const auto update = [&](index_t row) {
    if (const std::uint64_t slot = slot_of(row); slot < static_cast<std::uint64_t>(in.extent)) [[likely]] {
      cell.update(in.slots + slot * slot_bytes, {in.values + row * source_bytes, nullptr, in.first_position + row, 1},
                  std::integral_constant<index_t, Lanes>{}, [](index_t /*at*/, index_t /*bytes*/) {});
    } else {
      inside = false;
    }
  };
  const bool far = in.extent * slot_bytes > tuning::cached_bytes;
  index_t row = 0;
  for (; row + group + (far ? tuning::lines_ahead : 0) <= in.count; row += group) {
    prefetch(in.index, row * 8 + tuning::stream_bytes_ahead);
    prefetch_lines(in.values + row * source_bytes, group * source_bytes, tuning::stream_bytes_ahead);
    if (far) {
#pragma GCC unroll 8
      for (index_t i = 0; i < group; ++i)
        prefetch(in.slots, static_cast<index_t>(slot_of(row + i + tuning::lines_ahead) * slot_bytes));
    }
#pragma GCC unroll 8
    for (index_t i = 0; i < group; ++i) update(row + i);
  }
  for (; row < in.count; ++row) update(row);
  return inside;
}

// A slot that is the destination's own elements.
template <class Loop, bool Masked>
struct direct_cell {
  using lane = typename Loop::lane;
  static constexpr index_t value_bytes = sizeof(lane), lane_bytes = sizeof(lane), row_bytes = 0;

  static void update(std::byte* slot, source_row row, auto lanes, const auto& ask) {
    index_t i = 0;
    for (; i + Loop::width <= lanes; i += Loop::width) {
      ask(i * lane_bytes, Loop::width * lane_bytes);
      step<Loop::width>(slot, row, i);
    }
    if (i == lanes) return;
    ask(i * lane_bytes, 1);
    if constexpr (lane_number<lane> && !Masked) {
      constexpr int least = 16 / sizeof(lane);
      for (; i + least <= lanes; i += least) step<least>(slot, row, i);
    }
    for (; i < lanes; ++i) step<1>(slot, row, i);
  }

 private:
  template <int N>
  AXFOLD_INLINE static void step(std::byte* slot, const source_row& row, index_t i) {
    const auto old = load<lane, N>(slot + i * lane_bytes);
    auto next = Loop::step::apply(old, load<lane, N>(row.values + i * lane_bytes));
    if constexpr (Masked) next = select(load<bool, N>(row.valid + i), next, old);
    store(slot + i * lane_bytes, next);
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
