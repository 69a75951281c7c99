// plan_reduce: check once, run many times.
#pragma once

#include <axfold/algo/common/options.hpp>
#include <axfold/runtime/buffers.hpp>
#include <axfold/runtime/converting_store.hpp>
#include <axfold/runtime/routines.hpp>

namespace axfold::runtime {

// output = alpha * reduce(input) + beta * output. The two pointers are to the elements at position 0 of every axis.
struct reduce_args {
  const void* input = nullptr;
  void* output = nullptr;
  std::span<std::byte> indices = {};
  std::span<std::byte> workspace = {};
  double alpha = 1;
  double beta = 0;
};

}  // namespace axfold::runtime

namespace axfold::runtime::inline AXFOLD_ISA {

class reduce_plan;

// Makes every check on types and shapes. A template only so that a file that does not call it compiles no kernel.
template <std::same_as<void> Lazy = void>
reduce_plan plan_reduce(const reduce_desc& desc, const tensor_desc& input, const tensor_desc& output) noexcept;

// An immutable value, which many threads may run at once.
class reduce_plan {
 public:
  reduce_plan() = default;

  explicit operator bool() const { return status_.ok(); }
  [[nodiscard]] const runtime::status& status() const { return status_; }

  [[nodiscard]] const reduce_desc& desc() const { return desc_; }
  [[nodiscard]] const tensor_desc& input() const { return input_; }
  [[nodiscard]] const tensor_desc& output() const { return output_; }

  // In bytes. The workspace may have any alignment, and suffices for any executor.
  [[nodiscard]] std::size_t workspace_size() const { return static_cast<std::size_t>(workspace_size_); }
  [[nodiscard]] std::size_t indices_size() const { return static_cast<std::size_t>(indices_size_); }

  // Allocates nothing, and writes nothing unless it returns ok. The second argument is on(executor).
  runtime::status run(const reduce_args& args, const detail::execution& where = {}) const {
    if (!status_.ok()) return status_;
    operands all = operands_for(args);
    if (auto checked = detail::plans::check_size("indices", args.indices, indices_size_); !checked.ok()) return checked;
    if (auto checked = detail::plans::check_size("workspace", args.workspace, workspace_size_); !checked.ok())
      return checked;
    auto checked =
        detail::plans::check_buffers({{"input", all[0], input_.extents(), false},
                                      {"output", all[2], output_.extents(), true},
                                      detail::plans::byte_buffer("indices", args.indices, indices_size_),
                                      detail::plans::byte_buffer("workspace", args.workspace, workspace_size_)});
    if (!checked.ok() || shape().slices() == 0) return checked;

    const detail::plans::converting_store writer(routine_, output_.type(), desc_.indices ? all[3].size : 0,
                                                 scaled(args.alpha, args.beta));
    const detail::leaf_format format = routine_.input.format(all[0].size);
    const detail::reduction_steps steps{
        routine_.kernels, routine_.fold_over.get(), routine_.fold_over.get(), {&format, 1}, writer.steps()};
    detail::reduction_plan walk;
    const detail::schedule cut =
        lay_out(walk, all, steps, where.executor.concurrency(), workspace_size_ - detail::plans::workspace_slack);
    detail::driver(walk, cut, steps, detail::plans::scratch_in(args.workspace, workspace_size_)).run(where.executor);
    return checked;
  }

 private:
  template <std::same_as<void> Lazy>
  friend reduce_plan plan_reduce(const reduce_desc& desc, const tensor_desc& input, const tensor_desc& output) noexcept;

  // The input, room for the positions, the output and the indices.
  using operands = std::array<detail::strided, 4>;

  reduce_plan(const reduce_desc& desc, const tensor_desc& input, const tensor_desc& output)
      : desc_(desc), input_(input), output_(output) {
    status_ = check_and_resolve();
  }

  runtime::status check_and_resolve() {
    auto checked = detail::plans::check_desc(desc_);
    if (checked.ok()) checked = detail::plans::check_input("input", input_);
    if (checked.ok()) checked = output_.check("output");
    if (checked.ok()) checked = detail::plans::check_types(desc_.op, input_.type(), output_.type());
    if (checked.ok()) checked = detail::plans::find_reduced_axes(reduced_, input_.extents(), output_.extents());
    if (checked.ok()) checked = detail::plans::resolve_output(output_, input_);
    if (checked.ok()) checked = detail::plans::check_slices(desc_, input_.type(), shape());
    if (!checked.ok() || !desc_.indices) return checked;
    indices_ = {*desc_.indices, output_.extents()};
    indices_size_ = static_cast<index_t>(indices_.size_bytes());
    return indices_.check("indices");
  }

  void adopt(const detail::plans::reduce_routine& routine) {
    routine_ = routine;
    if (shape().slices() == 0) return;
    // Addresses do not change the schedule. The planner may move them, so they start in the middle of their range.
    operands all = operands_for({});
    for (detail::strided& x : all) x.data = std::bit_cast<std::byte*>(std::uintptr_t{1} << 63U);
    const detail::leaf_format format = routine_.input.format(all[0].size);
    detail::reduction_plan walk;
    workspace_size_ =
        detail::plans::workspace_for(lay_out(walk, all, {routine_.kernels, nullptr, nullptr, {&format, 1}, {}},
                                             INT32_MAX, detail::tuning::workspace_bytes)
                                         .scratch_bytes());
  }

  [[nodiscard]] detail::reduction_shape shape() const { return {input_.extents(), reduced_}; }

  [[nodiscard]] operands operands_for(const reduce_args& args) const {
    return {detail::plans::erase(input_, args.input), detail::strided{}, detail::plans::erase(output_, args.output),
            detail::plans::erase(indices_, args.indices.data())};
  }

  detail::schedule lay_out(detail::reduction_plan& walk, operands& all, const detail::reduction_steps& steps,
                           index_t threads, index_t scratch) const {
    detail::plan_reduction(walk, std::span(all).first(desc_.indices ? 4 : 3), 1, input_.extents(), reduced_,
                           routine_.kernels->traits);
    return detail::make_schedule(walk, steps.limits(), threads, false, scratch);
  }

  runtime::status status_ = runtime::status::failure(errc::invalid_argument, "the plan is empty; call plan_reduce");
  reduce_desc desc_;
  tensor_desc input_, output_, indices_;
  detail::axis_bits reduced_ = 0;
  index_t indices_size_ = 0, workspace_size_ = 0;
  detail::plans::reduce_routine routine_{};
};

template <std::same_as<void> Lazy>
reduce_plan plan_reduce(const reduce_desc& desc, const tensor_desc& input, const tensor_desc& output) noexcept {
  reduce_plan plan(desc, input, output);
  if (plan) plan.adopt(detail::plans::choose_routine<Lazy>(desc, input.type(), output.type()));
  return plan;
}

}  // namespace axfold::runtime::inline AXFOLD_ISA
