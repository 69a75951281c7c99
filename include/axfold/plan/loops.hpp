// Turns axes into the fewest loops, in the order in which memory is best walked.
#pragma once

#include <axfold/core/axes.hpp>
#include <axfold/tensor/strided.hpp>

#include <algorithm>

namespace axfold::detail::inline AXFOLD_ISA {

// Axes that were merged go by the strides of the innermost of them.
struct loop {
  index_t extent;
  int axis;

  bool operator==(const loop&) const = default;
};

inline constexpr loop no_loop{1, unit_axis};

// Innermost first. Past its end it reads as loops of one step.
struct loop_nest {
  int count = 0;
  loop loops[max_rank];

  [[nodiscard]] loop operator[](int i) const { return i < count ? loops[i] : no_loop; }

  // Removes that loop.
  loop take(int i) {
    const loop taken = (*this)[i];
    if (i < count) --count;
    for (; i < count; ++i) loops[i] = loops[i + 1];
    return taken;
  }

  [[nodiscard]] index_t steps_from(int first) const {
    index_t steps = 1;
    for (int i = first; i < count; ++i) steps *= loops[i].extent;
    return steps;
  }

  // Sets the coordinates of the loops from `first` on to their place after that many steps.
  AXFOLD_SETUP void locate(int first, index_t step, index_t* coordinates) const {
    for (int i = first; i < count && step > 0; ++i) {
      coordinates[loops[i].axis] = step % loops[i].extent;
      step /= loops[i].extent;
    }
  }
};

// How far a step along an axis moves in memory. One that moves nowhere is best taken last.
AXFOLD_SETUP inline index_t pitch_of(std::span<const strided> operands, int axis) {
  index_t pitch = 0;
  for (const strided& x : operands) pitch = std::max(pitch, absolute(x.stride[axis]));
  return pitch > 0 ? pitch : INT64_MAX;
}

// Whether steps along one axis stay closer than those along another. A gather's leaf is as large as its table's axis,
// and its steps along the index's axes may go anywhere in that.
AXFOLD_SETUP inline bool lies_closer(std::span<const strided> operands, int axis, int other) {
  const index_t pitch = pitch_of(operands, axis);
  bool closer = pitch < pitch_of(operands, other);
  for (const strided& x : operands) closer |= x.size > 16 && x.stride[other] == 0 && x.stride[axis] != 0 && pitch <= 16;
  return closer;
}

// Turns round an axis that the `deciding` operands all walk backwards.
inline void walk_forwards(std::span<strided> operands, std::span<const strided> deciding, int axis, index_t extent) {
  bool backwards = false;
  for (const strided& x : deciding) {
    if (x.stride[axis] > 0) return;
    backwards = backwards || x.stride[axis] < 0;
  }
  if (!backwards) return;
  for (strided& x : operands) {
    x.data += x.stride[axis] * (extent - 1);
    x.stride[axis] = -x.stride[axis];
  }
}

// The loops over a set of axes: sorted by their pitch in the `deciding` operands, or else in row-major order, and
// merged where all operands agree.
AXFOLD_SETUP inline void make_loops(loop_nest& nest, std::span<const strided> operands,
                                    std::span<const strided> deciding, index_span extents, axis_bits axes) {
  int count = 0;
  for (int axis = static_cast<int>(extents.size()) - 1; axis >= 0; --axis) {
    const index_t extent = extents[static_cast<std::size_t>(axis)];
    if (!contains(axes, axis) || extent == 1) continue;
    int at = count++;
    for (; at > 0 && pitch_of(deciding, nest.loops[at - 1].axis) > pitch_of(deciding, axis); --at) {
      nest.loops[at] = nest.loops[at - 1];
    }
    nest.loops[at] = {extent, axis};
  }
  nest.count = std::min(count, 1);
  for (int i = 1; i < count; ++i) {
    loop& inner = nest.loops[nest.count - 1];
    const loop outer = nest.loops[i];
    bool follows = true;
    for (const strided& x : operands) follows &= x.stride[outer.axis] == x.stride[inner.axis] * inner.extent;
    if (follows)
      inner.extent *= outer.extent;
    else
      nest.loops[nest.count++] = outer;
  }
}

// A length in pieces of one size, of which the last also takes a remainder that is below `least`.
struct pieces {
  index_t length, size, least;

  [[nodiscard]] index_t count() const { return length < size + least ? 1 : (length - least) / size + 1; }
  [[nodiscard]] index_t extent_at(index_t start) const { return length - start < size + least ? length - start : size; }
};

// Share i of `shares` equal ones starts here.
constexpr index_t share_start(index_t total, index_t shares, index_t i) {
  return i == 0 ? 0 : i == shares ? total : total / shares * i + std::min(i, total % shares);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
