// assign and eval.
#pragma once

#include <axfold/algo/binding.hpp>
#include <axfold/expr/functions.hpp>
#include <axfold/kernel/map.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// A `mapping` without its type.
struct map_step {
  const void* mapping;
  void (*run)(const void*, const strided*, int, const slab&);

  template <class Mapping>
  static map_step of(const Mapping& typed) {
    return {&typed, [](const void* erased, const strided* operands, int rank, const slab& box) {
              (*static_cast<const Mapping*>(erased))(operands, rank, box);
            }};
  }
};

// The output is the last operand, and has elements. Its layout decides the order.
inline void run_map(std::span<strided> operands, index_span extents, const map_step& step,
                    const executor_ref& executor) {
  const int rank = static_cast<int>(extents.size());
  std::rotate(operands.begin(), operands.end() - 1, operands.end());
  for (int axis = 0; axis < rank; ++axis) walk_forwards(operands, 1, axis, extents[static_cast<std::size_t>(axis)]);
  loop_nest nest;
  make_loops(nest, operands, 1, extents, ~0U);
  std::rotate(operands.begin(), operands.begin() + 1, operands.end());

  const loop width = nest[0];
  const loop rows = nest[1];
  const index_t copies = width.extent < tuning::narrow_map ? tuning::folded_map_lanes / width.extent : 1;
  const bool transposes = std::any_of(operands.begin(), operands.end(), [&](const strided& x) {
    return x.stride[rows.axis] == x.size && absolute(x.stride[width.axis]) > x.size;
  });
  const auto run_box = [&](index_t outer, index_t top, index_t bottom, index_t left, index_t right) {
    slab box{{},      {right - left, width.axis},
             no_loop, {(bottom - top) / copies, rows.axis},
             no_loop, no_loop,
             copies,  transposes && copies == 1 ? tuning::near_block : 1};
    nest.locate(2, outer, box.start);
    box.start[width.axis] = left;
    box.start[rows.axis] = top;
    if (box.run.extent > 0) step.run(step.mapping, operands.data(), rank, box);
    box.start[rows.axis] += box.run.extent * copies;
    box.run.extent = 1;
    box.copies = (bottom - top) % copies;
    if (box.copies > 0) step.run(step.mapping, operands.data(), rank, box);
  };

  // Tasks share the rows or, where those are few, the columns.
  const index_t all_rows = nest.steps_from(1);
  const index_t tasks = executor.concurrency() == 1
                            ? 1
                            : std::clamp<index_t>(product(extents) / (tuning::parallel_elements / 2), 1,
                                                  executor.concurrency() * tuning::tasks_per_thread);
  const bool by_rows = all_rows >= tasks;
  executor.parallel_for(tasks, [&](index_t task) {
    const index_t end = by_rows ? share_start(all_rows, tasks, task + 1) : all_rows;
    for (index_t row = by_rows ? share_start(all_rows, tasks, task) : 0; row < end;) {
      const index_t top = row % rows.extent;
      const index_t bottom = std::min(rows.extent, top + end - row);
      run_box(row / rows.extent, top, bottom, by_rows ? 0 : share_start(width.extent, tasks, task),
              by_rows ? width.extent : share_start(width.extent, tasks, task + 1));
      row += bottom - top;
    }
  });
}

// Whether an input overlaps the output other than element for element.
inline bool needs_copy(std::span<const strided> inputs, const strided& out, index_span extents) {
  return std::any_of(inputs.begin(), inputs.end(), [&](const strided& in) {
    const bool same =
        in.data == out.data && in.size == out.size && std::equal(in.stride, in.stride + extents.size(), out.stride);
    return !same && overlap_of(in, extents, out, extents) != overlap::none;
  });
}

// The expression is of the output's type and broadcasts to its shape, and it is safe to write while reading.
template <class T, int Rank, class Formula, int From>
void write_expression(const view<T, Rank>& out, const expression<Formula, From>& e, const executor_ref& executor) {
  std::array<strided, Formula::leaves::size + 1> operands;
  *put_leaves(operands.data(), e, Rank) = erase(out);
  const mapping<Formula> kernel{e.formula};
  run_map(operands, out.extents(), map_step::of(kernel), executor);
}

template <class T, int Rank, class Formula, int From>
void assign_converted(const view<T, Rank>& out, const expression<Formula, From>& e, const executor_ref& executor) {
  require(check_formulas(e.formula));
  if (out.size() == 0) return;
  const strided target = erase(out);
  require(check_outputs_apart({&target, 1}, out.extents()));
  std::array<strided, Formula::leaves::size> leaves;
  put_leaves(leaves.data(), e, Rank);
  if (!needs_copy(leaves, target, out.extents())) return write_expression(out, e, executor);
  tensor<T, Rank> separate(unfilled{}, out.extents());
  write_expression(as_view(separate), e, executor);
  write_expression(out, to_expression(separate), executor);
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
  const auto values = detail::converted<T, detail::converting_result>(detail::to_expression(x));
  detail::require(detail::check_broadcast("assign: the operand", values.shape, target.extents()));
  if constexpr (detail::has_option<detail::kind::where, Options...>) {
    const auto& mask = detail::get_option<detail::kind::where>(options...).mask;
    static_assert(std::remove_cvref_t<decltype(mask)>::rank <= target.rank,
                  "axfold: the mask of where has more axes than the output");
    detail::require(detail::check_broadcast("where: the mask", mask.shape, target.extents()));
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
