// What a reduction plan checks when it is made and when it runs, on any back end.
#pragma once

#include <axfold/runtime/buffers.hpp>
#include <axfold/runtime/reduce_plan.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

struct reduce_spec {
  // The input, room for the positions, the output, the indices, and room for the starts of the slices.
  using operands = std::array<strided, 5>;

  reduce_desc desc;
  tensor_desc input, output, indices{};
  axis_bits reduced = 0;
  index_t indices_size = 0, workspace_size = 0;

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

  status check_args(const runtime::reduce_args& args, const operands& all) const {
    if (auto checked = check_size("indices", args.indices, indices_size); !checked.ok()) return checked;
    if (auto checked = check_size("workspace", args.workspace, workspace_size); !checked.ok()) return checked;
    return check_buffers({{"input", all[0], input.extents(), false},
                          {"output", all[2], output.extents(), true, has_values(args)},
                          byte_buffer("indices", args.indices, indices_size),
                          byte_buffer("workspace", args.workspace, workspace_size)});
  }

  [[nodiscard]] reduction_shape shape() const { return {input.extents(), reduced}; }
  [[nodiscard]] bool has_values(const runtime::reduce_args& args) const {
    return args.output != nullptr || !desc.indices;
  }

  [[nodiscard]] operands operands_for(const runtime::reduce_args& args) const {
    return {erase(input, args.input), strided{}, erase(output, args.output), erase(indices, args.indices.data())};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
