// assign on a GPU.
#pragma once

#include <axfold/algo/gpu/call.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

namespace gpu {

// The admitted leaves of an expression with these extents, and room for its output.
template <class Formula, int From>
auto map_operands(call& work, const expression<Formula, From>& e, index_span extents) {
  std::array<strided, Formula::leaves::size + 1> operands;
  put_leaves(operands.data(), e, static_cast<int>(extents.size()));
  work.admit(typename Formula::leaves{}, operands, extents);
  return operands;
}

}  // namespace gpu

template <class T, int Rank, class Formula, int From>
void assign_converted(const view<T, Rank>& out, const expression<Formula, From>& e, cuda::stream stream) {
  require(check_formulas(stream, e.formula));
  if (out.size() == 0) return;
  strided target = erase(out);
  require(check_outputs_apart({&target, 1}, out.extents()));

  gpu::call call(stream);
  auto operands = gpu::map_operands(call, e, out.extents());
  call.admit_outputs({&target, 1}, out.extents(),
                     needs_copy(std::span(operands).first(Formula::leaves::size), target, out.extents()));
  operands.back() = target;
  gpu::map(call, e.formula, operands, out.extents());
  require(call.finish());
}

}  // namespace axfold::detail::inline AXFOLD_ISA
