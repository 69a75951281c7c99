// A reduction whose operand and options are checked and lowered, and which only lacks its outputs.
#pragma once

#include <axfold/algo/common/delivery.hpp>
#include <axfold/algo/common/driver.hpp>
#include <axfold/algo/deferred/evaluation.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Plans and runs. `operands` has the inputs, room for the positions and the aligned outputs.
AXFOLD_SETUP inline void reduce_into(std::span<strided> operands, std::size_t inputs, const reduction_shape& shape,
                                     int lanes, indexing indices, const reduction_steps& steps,
                                     const executor_ref& executor) {
  if (shape.slices() == 0) return;
  per_axis padded;
  const index_span out_extents = shape.result_extents(padded, true);
  const auto outputs = operands.subspan(inputs + 1);
  require(check_outputs_apart(outputs, out_extents));
  const bool store_last =
      shape.slice_size() > 0 && may_clobber(operands.first(inputs), shape.extents, outputs, out_extents);
  reduction_plan plan;
  plan_reduction(plan, operands, inputs, shape.extents, shape.reduced, lanes, indices, steps.kernels->merges_dearly);
  run_reduction(plan, steps, executor, store_last);
}

template <class Reducer, class Source, int Rank, indexing Indices, bool Counted = Source::masked>
struct reduction {
  using tallying = detail::tallying<Reducer, Counted>;
  static constexpr std::size_t inputs = Source::leaves::size;

  accumulation<tallying, Source> accumulate;
  dims<Rank> extents;
  axis_bits reduced;
  std::array<strided, inputs> leaves;
  keeper owned;
  bool any_order;  // of operations gives the same bits

  [[nodiscard]] reduction_shape shape() const { return {extents, reduced}; }

  // `store_tile(plan, tile, states)` is the last step, and finds these views as plan.outputs().
  template <class Store, class... Views>
  void run(const executor_ref& executor, const Store& store_tile, const Views&... views) const {
    std::array<strided, sizeof...(Views)> aligned;
    strided* out = aligned.data();
    (require(align_output(*out++, erase(views), views.extents(), shape())), ...);
    run_aligned(executor, store_tile, aligned);
  }

  // For outputs that have the operand's axes, with stride 0 on the reduced ones.
  template <class Store, std::size_t Outputs>
  void run_aligned(const executor_ref& executor, const Store& store_tile,
                   const std::array<strided, Outputs>& outputs) const {
    if constexpr (defers<Source>) {
      if (shape().slices() == 0) return;
      per_axis padded;
      require(check_outputs_apart(outputs, shape().result_extents(padded, true)));
      run_in_tiles(as_job(), outputs, executor,
                   [&](std::span<strided> operands, index_span box, const executor_ref& share) {
                     run_box(operands, box, share, store_tile);
                   });
    } else {
      std::array<strided, inputs + 1 + Outputs> operands;
      std::copy(leaves.begin(), leaves.end(), operands.begin());
      std::copy(outputs.begin(), outputs.end(), operands.begin() + inputs + 1);
      run_box(operands, extents, executor, store_tile);
    }
  }

  // The whole operand, or under `defer` a tile of its slices.
  template <class Store>
  void run_box(std::span<strided> operands, index_span box, const executor_ref& executor,
               const Store& store_tile) const {
    reduce_into(operands, inputs, {box, reduced}, Reducer::width, Indices,
                reduction_steps::of(accumulate, store_tile, kernels_of<decltype(accumulate)>), executor);
  }

  [[nodiscard]] job as_job() const {
    return {
        leaves, extents, reduced, nullptr, nullptr, any_order ? 0 : Reducer::width, Indices, merges_dearly<Reducer>};
  }
};

// The axes of `along`, or else those that the call's type has fixed.
template <class... Options>
axis_bits reduced_axes(axis_bits fixed, [[maybe_unused]] int rank, [[maybe_unused]] const Options&... options) {
  if constexpr (has_option<kind::along, Options...>) require(get_option<kind::along>(options...).resolve(fixed, rank));
  return fixed;
}

// Throws on a bad parameter or mask.
template <class Binding, class Formula, int Rank, class... Options>
auto make_reduction(expression<Formula, Rank> x, axis_bits reduced, const Options&... options) {
  require(Binding::check(options...));
  const auto mask = [&] {
    if constexpr (has_option<kind::where, Options...>)
      return mask_among(x.shape, options...);
    else
      return expression<unmasked, 0>{};
  }();
  using elements = source<Formula, decltype(mask.formula), Binding::omits_nan, typename Binding::loaded_as>;
  reduction<typename Binding::reducer, elements, Rank, Binding::indices, Binding::counted> made{
      {{Binding::make_reducer(options...)}, {x.formula, mask.formula}},
      x.shape,
      reduced,
      {},
      std::move(x.owned),
      Binding::op::is_single && Binding::op::has_index};
  if constexpr (has_option<kind::where, Options...>) made.owned = keep_both(std::move(made.owned), mask.owned);
  require(check_formulas(x.formula, mask.formula));
  put_leaves(put_leaves(made.leaves.data(), x, Rank), mask, Rank);
  return made;
}

// The last step for results that go to outputs of these types.
template <class Binding, class... Out, class Tallying, class... Options>
auto make_storing(const Tallying& op, const Options&... options) {
  return storing{op, Binding::template make_writers<Out...>(options...)};
}

template <class... Options>
inline constexpr bool keeps_reduced = has_option<kind::keepdims, Options...> || has_option<kind::along, Options...>;

template <axis_bits Reduced, int Rank, class... Options>
inline constexpr int result_rank = keeps_reduced<Options...> ? Rank : Rank - std::popcount(Reduced);

}  // namespace axfold::detail::inline AXFOLD_ISA
