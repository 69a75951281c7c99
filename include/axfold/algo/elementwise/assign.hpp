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
  std::array<leaf<Rank>, Formula::leaves::size> leaves;
  put_leaves(leaves.data(), e);
  if (!needs_copy(erase(leaves), target, out.extents())) return write(out);
  tensor<T, Rank> separate(unfilled{}, out.extents());
  write(as_view(separate));
  write_expression(out, to_expression(separate), executor);
}

// Whether the elements of a view lie end to end, in row-major or in column-major order.
template <class T, int Rank>
AXFOLD_AT_CALL bool is_one_line(const view<T, Rank>& x) {
  bool by_rows = true, by_columns = true;
  index_t after = 1, before = 1;
  for (int axis = 0, last = Rank - 1; axis < Rank; before *= x.extent(axis++), after *= x.extent(last--)) {
    by_rows &= x.extent(last) == 1 || x.stride(last) == after;
    by_columns &= x.extent(axis) == 1 || x.stride(axis) == before;
  }
  return by_rows || by_columns;
}

// A simple call makes no plan: the output is one line, and each leaf is one element or lies as the output does, in its
// place or apart from it. Returns false, and writes nothing, for any other.
template <class T, int Rank, class Formula, int From>
AXFOLD_AT_CALL bool write_line(const view<T, Rank>& out, const expression<Formula, From>& e) {
  const leaf<Rank> to = leaf_of(out);
  const index_t count = out.size();
  std::array<map_operand, Formula::leaves::size + 1> operands;
  const auto take = [&](map_operand& operand, const leaf<Rank>& x) AXFOLD_FORCED {
    bool follows = true, is_constant = true;
    for (std::size_t axis = 0; axis != x.stride.size(); ++axis) {
      follows &= x.stride[axis] == to.stride[axis] / to.size * x.size;
      is_constant &= x.stride[axis] == 0;
    }
    operand = {x.data, 0, follows ? x.size : 0};
    const index_t distance = std::bit_cast<index_t>(x.data) - std::bit_cast<index_t>(to.data);
    const bool apart = distance >= count * to.size || -distance >= (follows ? count : 1) * x.size;
    return (follows || is_constant) && (apart || (follows && distance == 0 && x.size == to.size));
  };
  const bool is_simple = is_one_line(out) && [&]<std::size_t... I>(std::index_sequence<I...>) AXFOLD_FORCED {
    return (take(std::get<I>(operands), leaf<Rank>::template of<From>(std::get<I>(e.leaves))) && ...);
  }(std::make_index_sequence<Formula::leaves::size>{});
  if (!is_simple) return false;
  operands.back() = {to.data, 0, to.size};
  mapping<Formula>{e.formula}({operands.data(), 1, count});
  return true;
}

// It takes copies, so that its caller can keep the originals in registers.
template <class T, int Rank, class Formula, int From>
AXFOLD_OUT_OF_LINE void assign_by_plan(view<T, Rank> out, expression<Formula, From> e, const executor_ref& executor) {
  write_safely(out, e, executor, [&](const view<T, Rank>& to) { write_expression(to, e, executor); });
}

template <class T, int Rank, class Formula, int From>
AXFOLD_AT_CALL void assign_converted(const view<T, Rank>& out, const expression<Formula, From>& e,
                                     const executor_ref& executor) {
  if constexpr (!defers<Formula> && !has_address_leaf<typename Formula::leaves>) {
    if (map_tasks(out.size(), executor) == 1 && write_line(out, e)) return;
  }
  assign_by_plan(out, e, executor);
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// out = x, which broadcasts to it. Takes `on`, and `where`, outside which `out` keeps its values.
template <operand Out, operand X, class... Options>
AXFOLD_AT_CALL void assign(Out&& out, X&& x, const Options&... options) {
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
