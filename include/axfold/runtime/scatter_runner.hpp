// Makes and runs a scatter plan. One value is a tensor of updates whose strides are 0.
#pragma once

#include <axfold/algo/scatter/scalar_source.hpp>
#include <axfold/runtime/buffers.hpp>
#include <axfold/runtime/conversion.hpp>
#include <axfold/runtime/scatter_checks.hpp>
#include <axfold/runtime/scatter_routines.hpp>

#include <optional>

namespace axfold::detail::inline AXFOLD_ISA::plans {

struct scatter_runner {
  tensor_desc self, index, updates, output;
  bounds_mode bounds = bounds_mode::check;
  std::optional<scalar> value = std::nullopt;
  int axis = 0;
  index_t workspace_size = 0;
  scatter_routine routine = nullptr;

  status run(const runtime::scatter_args& args, const executor_ref& executor) const {
    per_axis laid;
    scatter_job job = job_for(args, laid);
    const bool in_place = args.self == args.output && std::ranges::equal(job.self.stride, job.out.stride);
    status checked = check_size("workspace", args.workspace, workspace_size);
    if (!checked.ok()) return checked;
    checked = check_buffers({{"self", job.self, job.out_extents, in_place},
                             {"index", erase(index, args.index), at_least_a_line(index), false},
                             value ? no_buffer() : buffer{"updates", job.updates, job.extents, false},
                             in_place ? no_buffer() : buffer{"output", job.out, job.out_extents, true},
                             byte_buffer("workspace", args.workspace, workspace_size)});
    if (!checked.ok()) return checked;
    job.scratch = {scratch_in(args.workspace, workspace_size), static_cast<std::size_t>(scratch_size(workspace_size))};
    job.executor = executor;
    return routine(job);
  }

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

  void adopt(scatter_routine chosen) {
    routine = chosen;
    per_axis laid;
    index_t scratch = 0;
    scatter_job job = job_for({}, laid);
    job.needed = &scratch;
    (void)routine(job);
    workspace_size = workspace_for(scratch);
  }

  [[nodiscard]] bool sends_slices() const { return index.rank() == 1 && self.rank() > 1; }

  // `laid` is room for the extents of an index that lies along the axis.
  [[nodiscard]] scatter_job job_for(const runtime::scatter_args& args, per_axis& laid) const {
    const index_span out_extents = at_least_a_line(self);
    scatter_job job{
        .rule = {.call = "scatter",
                 .axis = axis,
                 .extent = out_extents[static_cast<std::size_t>(axis)],
                 .is_line = sends_slices(),
                 .kernels = index.type() == dtype::i64 ? index_kernels_of<index_t>() : index_kernels_of<std::int32_t>(),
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
};

template <class Lazy>
runtime::scatter_plan make_scatter_plan(const tensor_desc& self, index_t dim, const tensor_desc& index,
                                        const tensor_desc& updates, scatter_op op, const tensor_desc& output,
                                        bounds_mode bounds) {
  scatter_runner runner{self, index, updates, output, bounds};
  status checked = check_scatter_options(op, bounds, self.type());
  if (checked.ok()) checked = runner.check_and_resolve(dim);
  if (checked.ok()) checked = runner.check_updates();
  if (checked.ok()) runner.adopt(choose_scatter_routine<Lazy>(op, self.type(), index.type()));
  return {checked, runner};
}

template <class Lazy>
status convert_to(dtype type, scalar& value) {
  return with_widest(value, [&](auto wide) {
    return with_element(type, [&]<class To>() {
      To converted{};
      const status checked = convert_scalar(wide, converted);
      value = converted;
      return checked;
    });
  });
}

template <class Lazy>
runtime::scatter_plan make_scatter_value_plan(const tensor_desc& self, index_t dim, const tensor_desc& index,
                                              const scalar& value, scatter_op op, const tensor_desc& output) {
  const per_axis unmoving{};
  const tensor_desc updates(self.type(), index.extents(), index_span(unmoving, index.extents().size()));
  scatter_runner runner{self, index, updates, output};
  status checked = check_value_op(op);
  if (checked.ok()) checked = check_scalar("value", value);
  if (checked.ok()) checked = runner.check_and_resolve(dim);
  if (checked.ok()) checked = runner.check_full_index();
  if (checked.ok()) checked = convert_to<Lazy>(self.type(), runner.value.emplace(value));
  if (checked.ok()) runner.adopt(basic_scatter_routine<Lazy>(op, self.type()));
  return {checked, runner};
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
