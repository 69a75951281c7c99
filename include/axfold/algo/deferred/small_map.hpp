// A small `assign` that waits for one value for each of a few rows, as a normalisation does, makes no plan.
#pragma once

#include <axfold/algo/deferred/hoist.hpp>
#include <axfold/algo/deferred/small_call.hpp>
#include <axfold/plan/simple_call.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Computes each hoisted part at once, a row at a time.
template <std::size_t Most>
struct as_values {
  index_t rows;
  std::size_t used;
  std::byte room[Most][tuning::small_deferred_rows * sizeof(std::complex<double>)];

  template <class Formula>
  AXFOLD_FLATTEN map_operand operator()(const Formula& part, const map_operand* leaves) {
    using cursor = map_cursor<typename Formula::leaves>;
    const map_operand values{room[used++], sizeof(value_t<Formula>), 0};
    const auto to_next_row = cursor::along(leaves, &map_operand::row_stride);
    AXFOLD_UNROLL(1)
    for (index_t r = 0; r < rows; ++r)
      store(values.from(r, 0).data, part.template at<0, 1>(cursor::first(leaves).moved(to_next_row, r)));
    return values;
  }
};

// The rows are the axes that a deferred result varies along. The others must be one loop, in which the output is
// contiguous, and each leaf is too or is constant. Returns false, and computes nothing, for any other call.
template <class T, int Rank, class Formula, int From, std::size_t... I>
AXFOLD_OUT_OF_LINE bool write_small_deferred(const view<T, Rank>& out, const expression<Formula, From>& e,
                                             std::index_sequence<I...> /*leaves*/) {
  if (out.size() == 0 || out.size() > tuning::small_deferred_elements) return false;
  const leaf<Rank> to = leaf_of(out);
  leaf<Rank> leaves[] = {leaf<Rank>::template of<From>(std::get<I>(e.leaves))...};
  constexpr bool waits[] = {(pending_count<typename Formula::leaves::template at<I>> > 0)...};
  small_call<std::enable_if_t<defers<Formula>, job>> jobs;
  if (!((!waits[I] || jobs.settle(leaves[I])) && ...)) return false;

  simple_call simple;
  for (int axis = 0; axis < Rank; ++axis)
    simple.add({out.extent(axis), axis}, !((waits[I] && leaves[I].along(axis) != 0) || ...), false, leaves[I]..., to);
  const loop rows = simple.kept, lanes = simple.reduced;
  const auto plane_of = [&](const leaf<Rank>& x) {
    return map_operand{x.data, x.along(rows.axis), x.along(lanes.axis)};
  };
  map_operand operands[] = {plane_of(leaves[I])..., plane_of(to)};
  const map_operand target = plane_of(to);
  const auto fits = [&](const leaf<Rank>& x, const map_operand& plane) {
    const bool is_output = x.data == to.data && x.size == to.size && plane.row_stride == target.row_stride &&
                           plane.stride == target.stride;
    return (plane.stride == 0 || plane.stride == x.size) && (is_output || simple.stands_apart(to, x));
  };
  if (!simple.exists || rows.extent > tuning::small_deferred_rows || target.stride != to.size ||
      (rows.extent > 1 && target.row_stride < lanes.extent * to.size) ||
      !((waits[I] || fits(leaves[I], operands[I])) && ...))
    return false;

  jobs.run_listed({});
  hoisting<map_operand, as_values<pending_count<typename Formula::leaves>>> rewrite;
  rewrite.from = rewrite.to = operands;
  rewrite.lift.rows = rows.extent, rewrite.lift.used = 0;
  const auto hoisted = rewrite.within(e.formula);
  *rewrite.to = target;
  mapping<std::remove_const_t<decltype(hoisted)>>{hoisted}({operands, rows.extent, lanes.extent});
  return true;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
