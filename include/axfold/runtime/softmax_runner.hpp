// Makes and runs a softmax plan.
#pragma once

#include <axfold/runtime/buffers.hpp>
#include <axfold/runtime/softmax_plan.hpp>
#include <axfold/runtime/softmax_routines.hpp>
#include <axfold/runtime/tuning.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

using runtime::softmax_desc;

inline status check_softmax_types(dtype input, dtype output) {
  if (is_complex(input)) {
    return status::failure(errc::unsupported_type, "input: the type is %s, but softmax takes real elements",
                           runtime::name_of(input));
  }
  if (is_between(output, dtype::f16, dtype::f64)) return {};
  return status::failure(errc::unsupported_type, "output: the type is %s; it must be f16, bf16, f32 or f64",
                         runtime::name_of(output));
}

// It works in T.
template <class T>
struct softmax_plan_runner {
  softmax_desc desc;
  tensor_desc input, output;
  index_t workspace_size = 0, most_tasks = 0;
  softmax_runner<T, 1> steps{};
  softmax_strips cut{};

  static runtime::softmax_plan make(const softmax_desc& desc, const tensor_desc& input, const tensor_desc& output) {
    softmax_plan_runner runner{desc, input, output};
    int axis = 0;
    status checked = check_input("input", input);
    if (checked.ok()) checked = output.check("output");
    if (checked.ok()) checked = check_softmax_types(input.type(), output.type());
    if (checked.ok()) checked = check_same_shape("output", output, "the input", input);
    if (checked.ok()) checked = find_axis(axis, "axis", desc.axis, input);
    if (checked.ok()) checked = resolve_output(runner.output, input);
    if (checked.ok() && product(input.extents()) > 0) runner.lay_out(axis);
    return {checked, runner};
  }

  void lay_out(int axis) {
    const index_span extents = at_least_a_line(input);
    const std::array operands{erase(input, nullptr), erase(output, nullptr)};
    steps = choose_softmax_steps<T>(input.type(), output.type(), desc.log);
    steps.axis = axis;
    steps.by_rows = normalises_rows(operands[1], extents, axis);
    cut = steps.cut_strips(operands, extents);
    most_tasks = std::min(cut.total, divide_up(product(extents), tuning::parallel_elements / 2));
    if (cut.room > 0) most_tasks = std::clamp<index_t>(tuning::workspace_bytes / cut.room, 1, most_tasks);
    workspace_size = workspace_for(most_tasks * cut.room);
  }

  status run(const runtime::softmax_args& args, const executor_ref& executor) const {
    const index_span extents = at_least_a_line(input);
    const std::array operands{erase(input, args.input), erase(output, args.output)};
    const bool in_place = is_same_place(operands[0], operands[1], extents.size());
    status checked = check_size("workspace", args.workspace, workspace_size);
    if (!checked.ok()) return checked;
    checked = check_buffers({{"input", operands[0], extents, in_place},
                             {"output", operands[1], extents, true, !in_place},
                             byte_buffer("workspace", args.workspace, workspace_size)});
    if (!checked.ok() || most_tasks == 0) return checked;
    steps.run(cut, operands, extents, std::min(most_tasks, map_tasks(product(extents), executor)),
              scratch_in(args.workspace, workspace_size), executor);
    return checked;
  }
};

template <class Lazy, class Single = float, class Double = double>
runtime::softmax_plan make_softmax_plan(const softmax_desc& desc, const tensor_desc& input, const tensor_desc& output) {
  if (is_between(input.type(), dtype::f16, dtype::f32)) return softmax_plan_runner<Single>::make(desc, input, output);
  return softmax_plan_runner<Double>::make(desc, input, output);
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
