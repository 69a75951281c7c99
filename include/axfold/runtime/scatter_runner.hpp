// Makes and runs a scatter plan.
#pragma once

#include <axfold/runtime/buffers.hpp>
#include <axfold/runtime/scatter_routines.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

// Rank 0 acts as the shape [1].
inline index_span at_least_a_line(const tensor_desc& x) {
  static constexpr index_t one = 1;
  return x.rank() > 0 ? x.extents() : index_span(&one, 1);
}

inline status check_scatter_options(scatter_op op, const scalar& value) {
  if (op < scatter_op::replace || op > scatter_op::mul) {
    return status::failure(errc::invalid_argument,
                           "op: %d is no scatter_op; those are 0 (replace), 1 (add) and 2 (mul)", static_cast<int>(op));
  }
  if (value.data() == nullptr) return status::failure(errc::null_pointer, "value: the pointer to it is null");
  return check_dtype("value", value.type());
}

inline status check_scatter_output(const tensor_desc& self, const tensor_desc& output) {
  if (output.type() != self.type()) {
    return status::failure(errc::unsupported_type, "output: the type is %s, but self's is %s; they must be the same",
                           runtime::name_of(output.type()), runtime::name_of(self.type()));
  }
  if (std::ranges::equal(output.extents(), self.extents())) return {};
  return status::failure(errc::shape_mismatch, "output: the shape is %s, but self's is %s; they must be the same",
                         list_text(output.extents()).c_str(), list_text(self.extents()).c_str());
}

inline status check_scatter_index(int& axis, const tensor_desc& self, index_t dim, const tensor_desc& index) {
  if (index.type() != dtype::i32 && index.type() != dtype::i64) {
    return status::failure(errc::unsupported_type, "index: the type is %s; it must be i32 or i64",
                           runtime::name_of(index.type()));
  }
  const int rank = std::max(self.rank(), 1);
  if (dim < -rank || dim >= rank) {
    return status::failure(errc::invalid_argument, "dim: %lld is out of range for rank %d; it must be from %d to %d",
                           printed(dim), self.rank(), -rank, rank - 1);
  }
  axis = static_cast<int>(dim < 0 ? dim + rank : dim);
  return check_scatter_shapes(self.extents(), index.extents(), axis, "scatter", "self tensor");
}

struct scatter_runner {
  tensor_desc self, index, output;
  scalar value;
  int axis = 0;
  index_t workspace_size = 0;
  scatter_routine routine{};

  status run(const runtime::scatter_args& args, const executor_ref& executor) const {
    const scatter_value_work erased = job_for(args);
    const bool in_place = args.self == args.output && std::ranges::equal(erased.self.stride, erased.out.stride);
    status checked = check_size("workspace", args.workspace, workspace_size);
    if (!checked.ok()) return checked;
    checked = check_buffers({{"self", erased.self, erased.extents, in_place},
                             {"index", erased.index, erased.index_extents, false},
                             in_place ? no_buffer() : buffer{"output", erased.out, erased.extents, true},
                             byte_buffer("workspace", args.workspace, workspace_size)});
    if (!checked.ok()) return checked;
    return routine.run(erased, value, scratch_in(args.workspace, workspace_size), executor);
  }

  status check_and_resolve(index_t dim) {
    status checked = check_input("self", self);
    if (checked.ok()) checked = check_input("index", index);
    if (checked.ok()) checked = output.check("output");
    if (checked.ok()) checked = check_scatter_output(self, output);
    if (checked.ok()) checked = check_scatter_index(axis, self, dim, index);
    return checked.ok() ? resolve_output(output, self) : checked;
  }

  [[nodiscard]] scatter_value_work job_for(const runtime::scatter_args& args) const {
    return {.extents = at_least_a_line(self),
            .index_extents = at_least_a_line(index),
            .axis = axis,
            .self = erase(self, args.self),
            .index = erase(index, args.index),
            .out = erase(output, args.output)};
  }
};

template <class Lazy>
runtime::scatter_plan make_scatter_value_plan(const tensor_desc& self, index_t dim, const tensor_desc& index,
                                              const scalar& value, scatter_op op, const tensor_desc& output) {
  scatter_runner runner{self, index, output, value};
  status checked = check_scatter_options(op, value);
  if (checked.ok()) checked = runner.check_and_resolve(dim);
  if (checked.ok()) checked = convert_to<Lazy>(self.type(), runner.value);
  if (checked.ok()) {
    runner.routine = choose_scatter_routine<Lazy>(op, self.type());
    runner.workspace_size = workspace_for(runner.routine.scratch_bytes(runner.job_for({})));
  }
  return {checked, runner};
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
