// assign and eval.
#pragma once

#include <axfold/algo/common/binding.hpp>
#include <axfold/algo/deferred/evaluation.hpp>
#include <axfold/algo/deferred/hoist.hpp>
#include <axfold/expr/functions.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Whether an input overlaps the output other than element for element.
inline bool needs_copy(std::span<const strided> inputs, const strided& out, index_span extents) {
  return std::any_of(inputs.begin(), inputs.end(), [&](const strided& in) {
    return !is_same_place(in, out, extents.size()) && !in.is_pending &&
           overlap_of(in, extents, out, extents) != overlap::none;
  });
}

// The expression is of the output's type and broadcasts to its shape, and it is safe to write while reading.
template <class T, int Rank, class Formula, int From>
void write_expression(const view<T, Rank>& out, const expression<Formula, From>& e, const executor_ref& executor) {
  std::array<strided, Formula::leaves::size + 1> operands;
  *put_leaves(operands.data(), e, Rank) = erase(out);
  if constexpr (defers<Formula>) {
    hoisting rewrite{out.extents(), operands.data(), operands.data(), {}};
    const auto formula = rewrite.within(e.formula);
    const auto is_output = [&](const strided& leaf) { return leaf.data == operands.back().data; };
    const bool streams = out.size() >= tuning::streamed_output_bytes / index_t{sizeof(T)} &&
                         std::none_of(operands.data(), rewrite.to, is_output);
    run_in_tiles(job{{operands.data(), rewrite.to}, out.extents()}, {&operands.back(), 1}, executor,
                 map_runner<std::remove_const_t<decltype(formula)>>{{formula, streams}});
  } else {
    const mapping<Formula> kernel{e.formula};
    run_map(operands, out.extents(), map_step::of(kernel), executor);
  }
}

// Checks, and calls write(view) with the output or, where that would spoil what is still to be read, with a stand-in.
template <class T, int Rank, class Formula, int From, class Write>
void write_safely(const view<T, Rank>& out, const expression<Formula, From>& e, const executor_ref& executor,
                  const Write& write) {
  require(check_formulas(e.formula));
  if (out.size() == 0) return;
  const strided target = erase(out);
  require(check_outputs_apart({&target, 1}, out.extents()));
  std::array<strided, Formula::leaves::size> leaves;
  put_leaves(leaves.data(), e, Rank);
  if (!needs_copy(leaves, target, out.extents())) return write(out);
  tensor<T, Rank> separate(unfilled{}, out.extents());
  write(as_view(separate));
  write_expression(out, to_expression(separate), executor);
}

template <class T, int Rank, class Formula, int From>
void assign_converted(const view<T, Rank>& out, const expression<Formula, From>& e, const executor_ref& executor) {
  write_safely(out, e, executor, [&](const view<T, Rank>& to) { write_expression(to, e, executor); });
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// out = x, which broadcasts to it. Takes `on`, and `where`, outside which `out` keeps its values.
template <operand Out, operand X, class... Options>
void assign(Out&& out, X&& x, const Options&... options) {
  detail::accepted<void, detail::kind::on, detail::kind::where>::check<Options...>();
  const auto target = detail::as_output(std::forward<Out>(out));
  using T = detail::canonical_t<typename decltype(target)::value_type>;
  static_assert(detail::rank_of<X&> <= target.rank,
                "axfold: assign needs an output with at least as many axes as the operand");
  detail::check_column_broadcast<detail::marks_of<X>, target.rank>();
  const auto values = detail::converted<T, detail::converting_result>(detail::to_expression(x));
  detail::require(detail::check_broadcast("assign: the operand", values.shape, target.extents()));
  if constexpr (detail::has_option<detail::kind::where, Options...>) {
    const auto& mask = detail::mask_among(target.extents(), options...);
    detail::assign_converted(target,
                             detail::make_call<T>(detail::select_of{}, mask, values, detail::leaf_expression(target)),
                             detail::executor_among(options...));
  } else {
    detail::assign_converted(target, values, detail::executor_among(options...));
  }
}

// The values of x in a tensor of their own. Takes `on`.
template <operand X, class... Options>
auto eval(X&& x, const Options&... options) {
  detail::accepted<void, detail::kind::on>::check<Options...>();
  const auto values = detail::to_expression(x);
  tensor<detail::own_element_t<X>, values.rank> result(detail::unfilled{}, values.shape);
  axfold::assign(result, values, options...);
  return result;
}

}  // namespace axfold::inline AXFOLD_ISA

// So that argument-dependent lookup finds them for an expression too.
namespace axfold::detail::inline AXFOLD_ISA {

using axfold::assign, axfold::eval;

}  // namespace axfold::detail::inline AXFOLD_ISA
