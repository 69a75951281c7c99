// Makes a reduction plan, and runs it on the CPU.
#pragma once

#include <axfold/runtime/converting_store.hpp>
#include <axfold/runtime/reduce_spec.hpp>
#include <axfold/runtime/routines.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

struct reduce_runner : reduce_spec {
  reduce_routine routine{};
  empty_routine if_empty{};

  status run(const runtime::reduce_args& args, const executor_ref& executor) const {
    operands all = operands_for(args);
    const bool has_values = reduce_spec::has_values(args);
    auto checked = check_args(args, all);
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

  void adopt(const reduce_routine& chosen) {
    routine = chosen;
    if (shape().slices() == 0) return;
    // Addresses do not change the schedule. The planner may move them, so they start in the middle of their range.
    operands all = operands_for({});
    for (strided& x : all) x.data = std::bit_cast<std::byte*>(std::uintptr_t{1} << 63U);
    const leaf_format format = routine.input.format(all[0].size);
    const store_kernels no_store{};
    const reduction_steps steps{routine.kernels, nullptr, nullptr, {&format, 1}, {nullptr, &no_store}};
    reduction_plan walk;
    workspace_size =
        workspace_for(lay_out(walk, std::span(all).first(operand_count()), steps, INT32_MAX, tuning::workspace_bytes)
                          .scratch_bytes());
  }

  [[nodiscard]] std::size_t operand_count() const { return desc.indices ? 4 : 3; }

  schedule lay_out(reduction_plan& walk, std::span<strided> all, const reduction_steps& steps, index_t threads,
                   index_t scratch) const {
    plan_reduction(walk, all, 1, input.extents(), reduced, routine.kernels->traits);
    return make_schedule(walk, steps.limits(), threads, false, scratch);
  }
};

template <class Lazy>
runtime::reduce_plan make_reduce_plan(const reduce_desc& desc, const tensor_desc& input, const tensor_desc& output) {
  reduce_runner runner{{desc, input, output}};
  const status checked = runner.check_and_resolve();
  if (!checked.ok()) return {checked, runner};
  runner.adopt(choose_routine<Lazy>(desc, input.type(), output.type()));
  const bool are_all_empty = runner.shape().slice_size() == 0;
  if (desc.if_empty && (are_all_empty || (desc.nan == nan_mode::omit && !is_integral(input.type()))))
    runner.if_empty = choose_empty_routine<Lazy>(*desc.if_empty, input.type(), output.type(), are_all_empty);
  return {checked, runner};
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
