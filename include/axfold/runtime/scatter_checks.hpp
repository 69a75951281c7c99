// What a scatter plan checks of its op, its types and its shapes.
#pragma once

#include <axfold/algo/scatter/indices.hpp>
#include <axfold/runtime/scatter_plan.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

using runtime::bounds_mode;
using runtime::scatter_op;

inline status check_value_op(scatter_op op) {
  if (op >= scatter_op::replace && op <= scatter_op::mul) return {};
  return status::failure(errc::invalid_argument,
                         "op: %d is no scatter_op for one value; those are 0 (replace), 1 (add) and 2 (mul)",
                         static_cast<int>(op));
}

inline status check_scatter_options(scatter_op op, bounds_mode bounds, dtype self) {
  if (op < scatter_op::replace || op > scatter_op::max) {
    return status::failure(errc::invalid_argument,
                           "op: %d is no scatter_op; those are 0 (replace), 1 (add), 2 (mul), 3 (min) and 4 (max)",
                           static_cast<int>(op));
  }
  if (bounds < bounds_mode::check || bounds > bounds_mode::unchecked) {
    return status::failure(errc::invalid_argument,
                           "bounds: %d is no bounds_mode; those are 0 (check), 1 (wrap), 2 (drop) and 3 (unchecked)",
                           static_cast<int>(bounds));
  }
  if (op < scatter_op::min || !is_complex(self)) return {};
  return status::failure(errc::unsupported_type, "self: the type is %s, but %s takes real elements",
                         runtime::name_of(self), op == scatter_op::min ? "min" : "max");
}

inline status check_type_of_self(const char* name, const tensor_desc& x, const tensor_desc& self) {
  if (x.type() == self.type()) return {};
  return status::failure(errc::unsupported_type, "%s: the type is %s, but self's is %s; they must be the same", name,
                         runtime::name_of(x.type()), runtime::name_of(self.type()));
}

inline status check_scatter_index_type(dtype index) {
  if (index == dtype::i32 || index == dtype::i64) return {};
  return status::failure(errc::unsupported_type, "index: the type is %s; it must be i32 or i64",
                         runtime::name_of(index));
}

// For an index of rank 1, which sends whole slices of the updates.
inline status check_whole_slices(const tensor_desc& self, int axis, index_t length, const tensor_desc& updates) {
  per_axis extents;
  std::ranges::copy(self.extents(), extents);
  extents[axis] = length;
  const index_span wanted(extents, self.extents().size());
  if (std::ranges::equal(updates.extents(), wanted)) return {};
  return status::failure(errc::shape_mismatch,
                         "updates: the shape is %s, but an index of length %lld along axis %d of self needs %s",
                         list_text(updates.extents()).c_str(), printed(length), axis, list_text(wanted).c_str());
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
