// What a scatter plan checks when it is made and when it runs, on any back end.
#pragma once

#include <axfold/algo/scatter/scalar_source.hpp>
#include <axfold/runtime/buffers.hpp>
#include <axfold/runtime/scatter_checks.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

// The shapes have passed their checks. Nothing overlaps, except that `out` may be `self`.
struct scatter_job {
  index_rule rule;
  index_span extents, index_extents, out_extents;  // the first are those of the updates
  strided self, index, updates, out;

  std::span<std::byte> scratch = {};  // aligned to 64
  executor_ref executor = {};
  // If it is given, nothing runs, and this gets the scratch that suffices at any addresses, in place or not.
  index_t* needed = nullptr;
};

// Integers wrap alike with or without a sign, and are copied alike.
template <class T>
using without_sign = std::conditional_t<integer<T>, unsigned_of_size<std::min<std::size_t>(sizeof(T), 8)>, T>;

// A replacement only moves bits, except that a bool becomes 0 or 1.
template <class T>
using moved_bits = std::conditional_t<(sizeof(T) > 8 || std::same_as<T, bool>), T, unsigned_of_size<sizeof(T)>>;

struct scatter_spec : scatter_request {
  index_t workspace_size = 0;

  status check_with_updates(index_t dim) {
    status checked = check_scatter_options(op, bounds, self.type());
    if (checked.ok()) checked = check_and_resolve(dim);
    return checked.ok() ? check_updates() : checked;
  }

  // Takes the value, converted to the type of `self`, for the updates.
  template <class Lazy>
  status check_with_value(index_t dim, const scalar& given) {
    const per_axis unmoving{};
    updates = {self.type(), index.extents(), index_span(unmoving, index.extents().size())};
    status checked = check_value_op(op);
    if (checked.ok()) checked = check_scalar("value", given);
    if (checked.ok()) checked = check_and_resolve(dim);
    if (checked.ok()) checked = check_full_index();
    if (!checked.ok()) return checked;
    return with_widest(given, [&](auto wide) {
      return with_element(self.type(), [&]<class To>() {
        To converted{};
        const status fitted = convert_scalar(wide, converted);
        value = converted;
        return fitted;
      });
    });
  }

  status check_args(const runtime::scatter_args& args, const scatter_job& job) const {
    const bool in_place = args.self == args.output && std::ranges::equal(job.self.stride, job.out.stride);
    if (status checked = check_size("workspace", args.workspace, workspace_size); !checked.ok()) return checked;
    return check_buffers({{"self", job.self, job.out_extents, in_place},
                          {"index", erase(index, args.index), at_least_a_line(index), false},
                          {"updates", job.updates, job.extents, false, !value},
                          {"output", job.out, job.out_extents, true, !in_place},
                          byte_buffer("workspace", args.workspace, workspace_size)});
  }

  [[nodiscard]] bool sends_slices() const { return index.rank() == 1 && self.rank() > 1; }

  // `laid` is room for the extents of an index that lies along the axis.
  [[nodiscard]] scatter_job job_for(const runtime::scatter_args& args, per_axis& laid) const {
    const index_span out_extents = at_least_a_line(self);
    scatter_job job{.rule = {.call = "scatter",
                             .axis = axis,
                             .extent = out_extents[static_cast<std::size_t>(axis)],
                             .is_line = sends_slices(),
                             .checks = bounds == bounds_mode::check || bounds == bounds_mode::wrap,
                             .wraps = bounds == bounds_mode::wrap},
                    .extents = at_least_a_line(updates),
                    .index_extents = at_least_a_line(index),
                    .out_extents = out_extents,
                    .self = erase(self, args.self),
                    .index = erase(index, args.index),
                    .updates = erase(updates, value ? value->data() : args.updates),
                    .out = erase(output, args.output)};
    if (sends_slices()) {
      std::ranges::fill(laid, 1);
      laid[axis] = index.extents()[0];
      job.index_extents = {laid, out_extents.size()};
      std::swap(job.index.stride[0], job.index.stride[axis]);
    }
    return job;
  }

 private:
  // All but the shapes of the index and the updates.
  status check_and_resolve(index_t dim) {
    status checked = check_input("self", self);
    if (checked.ok()) checked = check_input("index", index);
    if (checked.ok()) checked = output.check("output");
    if (checked.ok()) checked = check_type_of_self("output", output, self);
    if (checked.ok()) checked = check_same_shape("output", output, "self", self);
    if (checked.ok()) checked = check_scatter_index_type(index.type());
    if (checked.ok()) checked = find_axis(axis, "dim", dim, self);
    return checked.ok() ? resolve_output(output, self) : checked;
  }

  status check_full_index() const {
    return check_scatter_shapes(self.extents(), index.extents(), axis, "scatter", "self tensor");
  }

  status check_updates() const {
    status checked = check_input("updates", updates);
    if (checked.ok()) checked = check_type_of_self("updates", updates, self);
    if (!checked.ok()) return checked;
    if (sends_slices()) return check_whole_slices(self, axis, index.extents()[0], updates);
    checked = check_full_index();
    return checked.ok() ? check_same_shape("updates", updates, "the index", index) : checked;
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
