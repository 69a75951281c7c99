// The loops of a reduction and how they are walked, as the planner leaves them for the schedule and the kernels.
#pragma once

#include <axfold/plan/loops.hpp>
#include <axfold/plan/tuning.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

enum class walk : std::uint8_t {
  rows,     // lanes along the reduced run, a slice at a time
  columns,  // lanes across slices, each of which takes its elements in turn
  folded,   // as columns, but with several lanes for each slice, which are merged at the end
};

// The operands are the inputs, then the positions of the elements within their slice, then the outputs.
struct reduction_plan {
  std::span<const strided> operands;
  std::size_t inputs;
  int rank;
  int lanes;
  loop_nest kept, reduced;
  loop inner;  // a short reduced loop that is folded into the lanes, and so not in `reduced`
  walk kind;
  index_t copies, block;
  index_t count;  // elements in a slice
  index_t parts;
  bool reads_on;  // a pack that is wider than a layer's slices may go on into the elements that follow them

  [[nodiscard]] const strided& positions() const { return operands[inputs]; }
  [[nodiscard]] std::span<const strided> outputs() const { return operands.subspan(inputs + 1); }
  [[nodiscard]] index_t pitch(int axis) const { return pitch_of(operands.first(inputs), axis); }

  // `lanes` is a power of two, and a division would show in a tiny call.
  [[nodiscard]] index_t packs_for(index_t slices) const {
    return (slices + lanes - 1) >> std::countr_zero(static_cast<unsigned>(lanes));
  }

  // The run in the blocks that parts are made of. A leaf of a row is at least one pack.
  [[nodiscard]] pieces blocks() const { return {reduced[0].extent, block * copies, kind == walk::rows ? lanes : 1}; }

  // What follows a row of the first input must be the next, or be little beside the row itself.
  [[nodiscard]] bool rows_read_ahead() const {
    const index_t* const stride = operands[0].stride;
    const index_t row = stride[reduced[0].axis] * reduced[0].extent;
    return row == stride[kept[0].axis] || row >= 8 * tuning::rows_ahead_bytes;
  }

  // A block of columns must be one stretch of the first input.
  [[nodiscard]] bool columns_read_ahead() const {
    const index_t* const stride = operands[0].stride;
    const index_t row = stride[reduced[0].axis];
    return !reads_on && row == stride[kept[0].axis] * kept[0].extent &&
           (row <= tuning::touching_row_bytes || count * kept.steps_from(1) >= tuning::uncached_bytes / row);
  }

  // Whether each slice is one block of columns, and the results of a layer lie side by side.
  [[nodiscard]] bool has_short_slices() const {
    bool fits = kind == walk::columns && reduced.count <= 1 && count > 0 && count <= block;
    for (const strided& out : outputs()) fits &= out.stride[kept[0].axis] == out.size;
    return fits;
  }

  // The same, and the results of the next layer follow them.
  [[nodiscard]] bool has_short_layers() const {
    bool fits = has_short_slices();
    for (const strided& out : outputs()) fits &= out.stride[kept[1].axis] == out.size * kept[0].extent;
    return fits;
  }

  // Whether a slice gets the same bits under both plans.
  [[nodiscard]] bool same_order(const reduction_plan& other) const {
    return kind == other.kind && inner == other.inner && copies == other.copies && block == other.block &&
           parts == other.parts &&
           std::equal(reduced.loops, reduced.loops + reduced.count, other.reduced.loops,
                      other.reduced.loops + other.reduced.count);
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
