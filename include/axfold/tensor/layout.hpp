// What an operand's type knows of its layout. It picks kernels, so that the others need not be compiled. It is only a
// hint, since a view may be pointed elsewhere: every kernel is right for any layout.
#pragma once

#include <axfold/core/axes.hpp>
#include <axfold/tensor/marks.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// For an axis that counts from the last, as broadcasting does. An extent that is not known is negative.
consteval mark_bits extent_marks(int from_last, index_t extent) {
  return extent > 1 && extent < 16 && from_last < 2 ? mark::last_is_short << from_last : 0;
}

// The kernels that a reduction is expected to need: along rows, down tall columns, and from a whole pack of slices
// straight to the outputs.
struct kernel_set {
  bool rows = true, columns = true, direct = true;
};

struct known_layout {
  mark_bits marks;
  int rank;

  [[nodiscard]] consteval bool is_short(int axis) const {
    return rank <= 2 && (marks & mark::last_is_short << (rank - 1 - axis)) != 0;
  }

  [[nodiscard]] consteval bool is_small() const { return rank == 0 || (is_short(0) && is_short(rank - 1)); }

  [[nodiscard]] consteval kernel_set kernels_for(axis_bits reduced) const {
    if (rank != 2 || std::popcount(reduced) != 1) return {};
    const int axis = std::countr_zero(reduced);
    if (is_short(axis)) return {false, false, true};
    const mark_bits order = marks & mark::any_order;
    if (order == 0 || order == mark::any_order) return {};
    const bool is_innermost = (order == mark::row_major) == (axis == 1);
    return {is_innermost, !is_innermost, !is_short(1 - axis)};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
