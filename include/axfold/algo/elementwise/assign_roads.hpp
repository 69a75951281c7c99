// Chooses how an `assign` runs on the CPU.
#pragma once

#include <axfold/algo/deferred/evaluation.hpp>
#include <axfold/algo/deferred/small_map.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The expression is of the output's type and broadcasts to its shape, and it is safe to write while reading.
template <class T, int Rank, class Formula, int From>
void write_expression(const view<T, Rank>& out, const expression<Formula, From>& e, const executor_ref& executor) {
  std::array<strided, Formula::leaves::size + 1> operands;
  *put_leaves(operands.data(), e, Rank) = erase(out);
  if constexpr (defers<Formula>) {
    hoisting<strided, as_jobs> rewrite{operands.data(), operands.data(), {out.extents(), {}}};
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
  require(check_formulas(executor, e.formula));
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
  } else if constexpr (!has_address_leaf<typename Formula::leaves>) {
    if (write_small_deferred(out, e, std::make_index_sequence<Formula::leaves::size>{})) return;
  }
  assign_by_plan(out, e, executor);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
