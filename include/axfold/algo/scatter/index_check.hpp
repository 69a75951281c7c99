// Finds the first index of a scatter or a gather that is outside its bounds.
#pragma once

#include <axfold/algo/scatter/erased_operand.hpp>
#include <axfold/algo/scatter/indices.hpp>
#include <axfold/cpu/scatter/index_kernels.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// A rule, with the loops for its type of index.
struct index_reader : index_rule {
  index_kernels kernels;
};

template <class Index>
index_reader reader_of(const index_rule& rule) {
  return {rule, index_kernels_of<value_t<Index>>()};
}

// The indices of a box, end to end. The buffer has room for them as index_t.
inline const std::byte* read_stored_indices(const erased_operand& index, const row_box& box, std::byte* buffer) {
  return index.read(box, buffer + box.rows.extent * box.lanes.extent * (8 - index.size()), true).data;
}

// The same as index_t.
inline const std::byte* read_wide_indices(const index_reader& rule, const erased_operand& index, const row_box& box,
                                          std::byte* buffer) {
  const std::byte* const stored = read_stored_indices(index, box, buffer);
  if (rule.kernels.widen == nullptr) return stored;
  rule.kernels.widen(buffer, stored, box.rows.extent * box.lanes.extent);
  return buffer;
}

// Names the first bad index that `chosen`, if it is given, does not mask out. Both have these extents.
template <class Lazy = void>
status check_indices(const index_reader& rule, const erased_operand& index, const erased_operand* chosen,
                     index_span extents) {
  if (!rule.checks || product(extents) == 0) return {};
  const int rank = static_cast<int>(extents.size());
  const loop_nest nest = loops_of_index(rule, extents, [&](int axis) {
    return index.varies_along(axis) || (chosen != nullptr && chosen->varies_along(axis));
  });

  alignas(64) std::array<std::byte, tuning::block_bytes> values;
  alignas(64) std::array<std::byte, tuning::block_bytes / 8> flags;
  const index_t width = std::min<index_t>(nest[0].extent, flags.size());
  const index_t rows = index_t{flags.size()} / width;
  const auto check_block = [&](row_box& box) -> status {
    const index_t count = box.rows.extent * box.lanes.extent;
    if (rule.kernels.all_within(read_stored_indices(index, box, values.data()), count, rule.lowest(), rule.extent - 1))
      return {};
    const std::byte* const first = read_wide_indices(rule, index, box, values.data());
    const std::byte* const taken = chosen != nullptr ? chosen->read(box, flags.data(), true).data : nullptr;
    for (index_t i = 0; i < count; ++i) {
      const index_t value = load<index_t, 1>(first + i * 8).v;
      if ((value >= rule.lowest() && value < rule.extent) || (taken != nullptr && taken[i] == std::byte{})) continue;
      box.start[box.rows.axis] += i / box.lanes.extent;
      box.start[box.lanes.axis] += i % box.lanes.extent;
      return bad_index(rule, {box.start, extents.size()}, value);
    }
    return {};
  };
  for (index_t outer = 0; outer < nest.steps_from(2); ++outer) {
    for (index_t top = 0; top < nest[1].extent; top += rows) {
      for (index_t left = 0; left < nest[0].extent; left += width) {
        row_box box{{},
                    rank,
                    {std::min(rows, nest[1].extent - top), nest[1].axis},
                    {std::min(width, nest[0].extent - left), nest[0].axis}};
        nest.locate(2, outer, box.start);
        box.start[box.rows.axis] = top;
        box.start[box.lanes.axis] = left;
        if (status checked = check_block(box); !checked.ok()) return checked;
      }
    }
  }
  return {};
}

template <class Index, int Rank>
status check_indices(const index_rule& rule, const expression<Index, Rank>& index, const executor_ref& /*executor*/) {
  return check_indices(reader_of<Index>(rule), formula_operand(index, Rank), nullptr, index.shape);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
