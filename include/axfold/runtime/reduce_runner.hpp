// Makes and runs a reduction plan.
#pragma once

#include <axfold/runtime/buffers.hpp>
#include <axfold/runtime/converting_store.hpp>
#include <axfold/runtime/reduce_plan.hpp>
#include <axfold/runtime/routines.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

struct reduce_runner {
  // The input, room for the positions, the output, the indices, and room for the starts of the slices.
  using operands = std::array<strided, 5>;

  reduce_desc desc;
  tensor_desc input, output, indices{};
  axis_bits reduced = 0;
  index_t indices_size = 0, workspace_size = 0;
  reduce_routine routine{};
  empty_routine if_empty{};

  status run(const runtime::reduce_args& args, const executor_ref& executor) const {
    operands all = operands_for(args);
    const bool has_values = args.output != nullptr || !desc.indices;
    if (auto checked = check_size("indices", args.indices, indices_size); !checked.ok()) return checked;
    if (auto checked = check_size("workspace", args.workspace, workspace_size); !checked.ok()) return checked;
    auto checked = check_buffers({{"input", all[0], input.extents(), false},
                                  has_values ? buffer{"output", all[2], output.extents(), true} : no_buffer(),
                                  byte_buffer("indices", args.indices, indices_size),
                                  byte_buffer("workspace", args.workspace, workspace_size)});
    if (!checked.ok() || shape().slices() == 0) return checked;

    if (!has_values) all[2] = all[3];
    const bool fills = has_values && if_empty.to_output != nullptr;
    const empty_slices empty(if_empty, all[0], shape());
    const converting_store writer(routine, output.type(), has_values, desc.indices ? all[3].size : 0,
                                  scaled(args.alpha, args.beta), fills ? &empty : nullptr);
    std::size_t count = operand_count();
    if (fills) all[count++] = empty.starts();
    const leaf_format format = routine.input.format(all[0].size);
    const reduction_steps steps{
        routine.kernels, routine.fold_over.get(), routine.fold_over.get(), {&format, 1}, writer.steps()};
    reduction_plan walk;
    const schedule cut =
        lay_out(walk, std::span(all).first(count), steps, executor.concurrency(), scratch_size(workspace_size));
    driver(walk, cut, steps, scratch_in(args.workspace, workspace_size)).run(executor);
    return checked;
  }

  status check_and_resolve() {
    auto checked = check_desc(desc);
    if (checked.ok()) checked = check_input("input", input);
    if (checked.ok()) checked = output.check("output");
    if (checked.ok()) checked = check_types(desc.op, input.type(), output.type());
    if (checked.ok() && desc.if_empty) checked = check_if_empty(*desc.if_empty, output.type());
    if (checked.ok()) checked = find_reduced_axes(reduced, input.extents(), output.extents());
    if (checked.ok()) checked = resolve_output(output, input);
    if (checked.ok()) checked = check_slices(desc, input.type(), shape());
    if (!checked.ok() || !desc.indices) return checked;
    indices = {*desc.indices, output.extents()};
    indices_size = static_cast<index_t>(indices.size_bytes());
    return indices.check("indices");
  }

  void adopt(const reduce_routine& chosen) {
    routine = chosen;
    if (shape().slices() == 0) return;
    // Addresses do not change the schedule. The planner may move them, so they start in the middle of their range.
    operands all = operands_for({});
    for (strided& x : all) x.data = std::bit_cast<std::byte*>(std::uintptr_t{1} << 63U);
    const leaf_format format = routine.input.format(all[0].size);
    reduction_plan walk;
    workspace_size =
        workspace_for(lay_out(walk, std::span(all).first(operand_count()),
                              {routine.kernels, nullptr, nullptr, {&format, 1}, {}}, INT32_MAX, tuning::workspace_bytes)
                          .scratch_bytes());
  }

  [[nodiscard]] reduction_shape shape() const { return {input.extents(), reduced}; }

  [[nodiscard]] std::size_t operand_count() const { return desc.indices ? 4 : 3; }

  [[nodiscard]] operands operands_for(const runtime::reduce_args& args) const {
    return {erase(input, args.input), strided{}, erase(output, args.output), erase(indices, args.indices.data())};
  }

  schedule lay_out(reduction_plan& walk, std::span<strided> all, const reduction_steps& steps, index_t threads,
                   index_t scratch) const {
    plan_reduction(walk, all, 1, input.extents(), reduced, routine.kernels->traits);
    return make_schedule(walk, steps.limits(), threads, false, scratch);
  }
};

template <class Lazy>
runtime::reduce_plan make_reduce_plan(const reduce_desc& desc, const tensor_desc& input, const tensor_desc& output) {
  reduce_runner runner{desc, input, output};
  const status checked = runner.check_and_resolve();
  if (!checked.ok()) return {checked, runner};
  runner.adopt(choose_routine<Lazy>(desc, input.type(), output.type()));
  const bool are_all_empty = runner.shape().slice_size() == 0;
  if (desc.if_empty && (are_all_empty || (desc.nan == nan_mode::omit && !is_integral(input.type()))))
    runner.if_empty = choose_empty_routine<Lazy>(*desc.if_empty, input.type(), output.type(), are_all_empty);
  return {checked, runner};
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
