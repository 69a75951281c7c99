// A reduction whose operand and options are checked and lowered, and which only lacks its outputs.
#pragma once

#include <axfold/algo/common/binding.hpp>
#include <axfold/algo/deferred/evaluation.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Plans and runs. `operands` has the inputs, room for the positions and the aligned outputs.
inline void reduce_into(std::span<strided> operands, std::size_t inputs, const reduction_shape& shape, int lanes,
                        bool with_positions, const reduction_steps& steps, const executor_ref& executor) {
  if (shape.slices() == 0) return;
  per_axis padded;
  const index_span out_extents = shape.result_extents(padded, true);
  const auto outputs = operands.subspan(inputs + 1);
  require(check_outputs_apart(outputs, out_extents));
  const bool store_last =
      shape.slice_size() > 0 && may_clobber(operands.first(inputs), shape.extents, outputs, out_extents);
  reduction_plan plan;
  plan_reduction(plan, operands, inputs, shape.extents, shape.reduced, lanes, with_positions);
  run_reduction(plan, steps, executor, store_last);
}

template <class Reducer, class Source, int Rank, bool WithPositions, bool Counted = Source::masked>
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
    reduce_into(operands, inputs, {box, reduced}, Reducer::width, WithPositions,
                reduction_steps::of(accumulate, store_tile, kernels_of<decltype(accumulate)>), executor);
  }

  [[nodiscard]] job as_job() const {
    return {leaves, extents, reduced, nullptr, nullptr, any_order ? 0 : Reducer::width, WithPositions};
  }
};

template <class Axes, int Rank, class... Options>
axis_bits reduced_axes(const Options&... options) {
  if constexpr (has_option<kind::along, Options...>) {
    static_assert(std::same_as<Axes, all_axes>, "axfold: give the axes either as a template argument or with along");
    axis_bits set = 0;
    require(get_option<kind::along>(options...).resolve(set, Rank));
    return set;
  } else {
    return resolve_axes<Rank>(Axes{});
  }
}

// Throws on a bad parameter, axis or mask.
template <class Binding, class Axes, class Formula, int Rank, class... Options>
auto make_reduction(expression<Formula, Rank> x, const Options&... options) {
  require(Binding::check(options...));
  const auto mask = [&] {
    if constexpr (has_option<kind::where, Options...>)
      return get_option<kind::where>(options...).mask;
    else
      return expression<unmasked, 0>{};
  }();
  static_assert(mask.rank <= Rank, "axfold: the mask of where has more axes than the operand");
  using elements = source<Formula, decltype(mask.formula), Binding::omits_nan, typename Binding::loaded_as>;
  reduction<typename Binding::reducer, elements, Rank, Binding::with_positions, Binding::counted> made{
      {{Binding::make_reducer(options...)}, {x.formula, mask.formula}},
      x.shape,
      reduced_axes<Axes, Rank>(options...),
      {},
      std::move(x.owned),
      Binding::op::is_single && Binding::op::has_index};
  if constexpr (has_option<kind::where, Options...>) {
    require(check_broadcast("where: the mask", mask.shape, x.shape));
    made.owned = keep_both(std::move(made.owned), mask.owned);
  }
  require(check_formulas(x.formula, mask.formula));
  put_leaves(put_leaves(made.leaves.data(), x, Rank), mask, Rank);
  return made;
}

template <class Binding, class... Out, std::size_t... I, class... Options>
auto make_writers(std::index_sequence<I...> /*results*/, const Options&... options) {
  static_assert(sizeof...(Out) == Binding::results::size,
                "axfold: into needs one output for each result, indices included");
  return std::tuple{Binding::template make_writer<I, Out>(options...)...};
}

// The last step for results that go to outputs of these types.
template <class Binding, class... Out, class Tallying, class... Options>
auto make_storing(const Tallying& op, const Options&... options) {
  return [&]<class... Writers>(const std::tuple<Writers...>& writers) {
    return storing<Tallying, Writers...>{op, writers};
  }(make_writers<Binding, Out...>(std::index_sequence_for<Out...>{}, options...));
}

template <class... Options>
inline constexpr bool keeps_reduced = has_option<kind::keepdims, Options...> || has_option<kind::along, Options...>;

template <class Axes, int Rank, class... Options>
inline constexpr int result_rank = keeps_reduced<Options...> ? Rank : Rank - std::popcount(resolve_axes<Rank>(Axes{}));

// Calls fill(views...) with the outputs of `into`, or with new results of the family of X, which it returns.
template <class Binding, class Axes, class X, int Rank, class Fill, class... Options>
auto deliver(const reduction_shape& shape, const Fill& fill, const Options&... options) {
  if constexpr (has_option<kind::into, Options...>) {
    // std::apply would put ten more lines before the error about a wrong output.
    const auto& views = get_option<kind::into>(options...).views;
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      fill(std::get<I>(views)...);
    }(std::make_index_sequence<std::tuple_size_v<std::remove_cvref_t<decltype(views)>>>{});
  } else {
    constexpr int rank = result_rank<Axes, Rank, Options...>;
    auto extents = dims<rank>::filled(1);
    shape.result_extents(extents.data(), rank == Rank);
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      const auto make = [&]<class T>(std::type_identity<T>) {
        if constexpr (rank == 0)
          return T{};
        else
          return make_result<X, T, rank>(extents);
      };
      auto results = std::make_tuple(make(std::type_identity<typename Binding::template result_t<I>>{})...);
      fill(as_view(std::get<I>(results))...);
      return Binding::op::template assemble<typename Binding::policy>(results);
    }(std::make_index_sequence<Binding::results::size>{});
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
