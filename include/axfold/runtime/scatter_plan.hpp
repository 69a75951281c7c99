// plan_scatter_value: one value replaces, is added to or multiplies the elements that an index names.
#pragma once

#include <axfold/algo/common/options.hpp>
#include <axfold/runtime/buffers.hpp>
#include <axfold/runtime/scatter_routines.hpp>

namespace axfold::runtime {

// The pointers are to the elements at position 0 of every axis. In place, `output` is `self`, with the same strides.
struct scatter_args {
  const void* self = nullptr;
  const void* index = nullptr;
  void* output = nullptr;
  std::span<std::byte> workspace = {};
};

}  // namespace axfold::runtime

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

}  // namespace axfold::detail::inline AXFOLD_ISA::plans

namespace axfold::runtime::inline AXFOLD_ISA {

class scatter_plan;

// Makes every check but that of the index's values. A template only so that a file that does not call it compiles no
// kernel.
template <std::same_as<void> Lazy = void>
scatter_plan plan_scatter_value(const tensor_desc& self, index_t dim, const tensor_desc& index, const scalar& value,
                                scatter_op op, const tensor_desc& output) noexcept;

// An immutable value, which many threads may run at once.
class scatter_plan {
 public:
  scatter_plan() = default;

  explicit operator bool() const { return status_.ok(); }
  [[nodiscard]] const runtime::status& status() const { return status_; }

  [[nodiscard]] const tensor_desc& output() const { return output_; }

  // In bytes. The workspace may have any alignment, and suffices for any executor, in place or not.
  [[nodiscard]] std::size_t workspace_size() const { return static_cast<std::size_t>(workspace_size_); }

  // Allocates nothing, and writes no output unless it returns ok. The second argument is on(executor).
  runtime::status run(const scatter_args& args, const detail::execution& where = {}) const {
    if (!status_.ok()) return status_;
    const detail::plans::scatter_value_work erased = job_for(args);
    const bool in_place = args.self == args.output && std::ranges::equal(erased.self.stride, erased.out.stride);
    auto checked = detail::plans::check_size("workspace", args.workspace, workspace_size_);
    if (!checked.ok()) return checked;
    checked = detail::plans::check_buffers(
        {{"self", erased.self, erased.extents, in_place},
         {"index", erased.index, erased.index_extents, false},
         in_place ? detail::plans::no_buffer() : detail::plans::buffer{"output", erased.out, erased.extents, true},
         detail::plans::byte_buffer("workspace", args.workspace, workspace_size_)});
    if (!checked.ok()) return checked;
    return routine_.run(erased, value_, detail::plans::scratch_in(args.workspace, workspace_size_), where.executor);
  }

 private:
  template <std::same_as<void> Lazy>
  friend scatter_plan plan_scatter_value(const tensor_desc& self, index_t dim, const tensor_desc& index,
                                         const scalar& value, scatter_op op, const tensor_desc& output) noexcept;

  scatter_plan(const tensor_desc& self, index_t dim, const tensor_desc& index, const scalar& value, scatter_op op,
               const tensor_desc& output)
      : status_(detail::plans::check_scatter_options(op, value)),
        self_(self),
        index_(index),
        output_(output),
        value_(value) {
    if (status_.ok()) status_ = detail::plans::check_input("self", self);
    if (status_.ok()) status_ = detail::plans::check_input("index", index);
    if (status_.ok()) status_ = output.check("output");
    if (status_.ok()) status_ = detail::plans::check_scatter_output(self, output);
    if (status_.ok()) status_ = detail::plans::check_scatter_index(axis_, self, dim, index);
    if (status_.ok()) status_ = detail::plans::resolve_output(output_, self);
  }

  [[nodiscard]] detail::plans::scatter_value_work job_for(const scatter_args& args) const {
    return {.extents = detail::plans::at_least_a_line(self_),
            .index_extents = detail::plans::at_least_a_line(index_),
            .axis = axis_,
            .self = detail::plans::erase(self_, args.self),
            .index = detail::plans::erase(index_, args.index),
            .out = detail::plans::erase(output_, args.output)};
  }

  runtime::status status_ =
      runtime::status::failure(errc::invalid_argument, "the plan is empty; call plan_scatter_value");
  tensor_desc self_, index_, output_;
  scalar value_ = 0;
  int axis_ = 0;
  index_t workspace_size_ = 0;
  detail::plans::scatter_routine routine_{};
};

template <std::same_as<void> Lazy>
scatter_plan plan_scatter_value(const tensor_desc& self, index_t dim, const tensor_desc& index, const scalar& value,
                                scatter_op op, const tensor_desc& output) noexcept {
  scatter_plan plan(self, dim, index, value, op, output);
  if (plan) plan.status_ = detail::plans::convert_to<Lazy>(self.type(), plan.value_);
  if (!plan) return plan;
  plan.routine_ = detail::plans::choose_scatter_routine<Lazy>(op, self.type());
  plan.workspace_size_ = detail::plans::workspace_for(plan.routine_.scratch_bytes(plan.job_for({})));
  return plan;
}

// With the output laid out as `self` is, which suits the in-place form.
template <std::same_as<void> Lazy = void>
scatter_plan plan_scatter_value(const tensor_desc& self, index_t dim, const tensor_desc& index, const scalar& value,
                                scatter_op op) noexcept {
  return plan_scatter_value<Lazy>(self, dim, index, value, op, self);
}

}  // namespace axfold::runtime::inline AXFOLD_ISA
