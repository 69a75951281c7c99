// A call is simple if its reduced axes make one loop, and so do its kept ones. It then needs no plan.
#pragma once

#include <axfold/plan/loops.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

struct simple_call {
  loop reduced = no_loop, kept = no_loop;
  bool exists = true;

  // Elements with an index must be in row-major order.
  template <int Rank, std::size_t Operands>
  simple_call(const std::array<leaf<Rank>, Operands>& operands, const dims<Rank>& extents, axis_bits reduced_axes,
              bool with_index) {
    const auto encloses = [&](loop outer, loop inner) {
      bool all = true;
      for (const leaf<Rank>& x : operands) all &= x.along(outer.axis) == x.along(inner.axis) * inner.extent;
      return all;
    };
    const auto take = [&](loop& whole, loop next, bool either_order) {
      if (whole.extent == 1 || encloses(whole, next))
        whole.axis = next.axis;
      else
        exists &= either_order && encloses(next, whole);
      whole.extent *= next.extent;
    };
    for (int axis = 0; axis < Rank; ++axis) {
      const loop next{extents[static_cast<std::size_t>(axis)], axis};
      if (next.extent == 1) continue;
      if (contains(reduced_axes, axis))
        take(reduced, next, !with_index);
      else
        take(kept, next, true);
    }
  }

  [[nodiscard]] index_t elements() const { return reduced.extent * kept.extent; }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
