// A call is simple if its reduced axes make one loop, and so do its kept ones. It then needs no plan.
#pragma once

#include <axfold/plan/loops.hpp>
#include <axfold/tensor/overlap.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// All of it is done at the call, where most strides and extents are constants or are in registers.
struct simple_call {
  loop reduced = no_loop, kept = no_loop;
  bool exists = true;

  // Takes the next axis. Elements with an index must be in row-major order.
  template <class... Leaves>
  AXFOLD_AT_CALL void add(loop next, bool is_reduced, bool with_index, const Leaves&... operands) {
    loop& whole = is_reduced ? reduced : kept;
    if (whole.axis == unit_axis) return void(whole = next);
    if (next.extent == 1) return;
    if (whole.extent == 1 || ((operands.along(whole.axis) == operands.along(next.axis) * next.extent) && ...))
      whole.axis = next.axis;
    else
      exists &= !(is_reduced && with_index) &&
                ((operands.along(next.axis) == operands.along(whole.axis) * whole.extent) && ...);
    whole.extent *= next.extent;
  }

  // Member by member: one wide load would wait for the narrow stores before it.
  [[nodiscard]] AXFOLD_AT_CALL simple_call copy() const {
    return {{reduced.extent, reduced.axis}, {kept.extent, kept.axis}, exists};
  }

  [[nodiscard]] AXFOLD_AT_CALL index_t elements() const { return reduced.extent * kept.extent; }

  // Whether an output has a place for each slice, and none that these operands have.
  template <class Leaf, class... Others>
  [[nodiscard]] AXFOLD_AT_CALL bool stands_apart(const Leaf& out, const Others&... others) const {
    [[maybe_unused]] const address_range own = range_of(out);
    return (kept.extent == 1 || out.along(kept.axis) != 0) &&
           ((&out == &others || own.last < range_of(others).first || range_of(others).last < own.first) && ...);
  }

 private:
  [[nodiscard]] AXFOLD_AT_CALL address_range range_of(const auto& x) const {
    const index_t along = x.along(reduced.axis) * (reduced.extent - 1);
    const index_t across = x.along(kept.axis) * (kept.extent - 1);
    const auto start = std::bit_cast<index_t>(x.data);
    return {start + std::min<index_t>(along, 0) + std::min<index_t>(across, 0),
            start + std::max<index_t>(along, 0) + std::max<index_t>(across, 0) + x.size - 1};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
