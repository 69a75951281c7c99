// The steps of a softmax plan for each type. What a typed call defers, these reduce a strip at a time. A strip has two
// axes: across its slices, and along them.
#pragma once

#include <axfold/algo/elementwise/softmax.hpp>
#include <axfold/runtime/dtype.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

// The formula has no state.
template <class Formula>
map_step step_of() {
  static constexpr mapping<Formula> kernel{};
  return map_step::of(kernel);
}

template <class To, template <class> class Conversion, class From>
map_step converting_step() {
  return step_of<decltype(converted<To, Conversion>(input<From>{}))>();
}

// to = F(x, the results of the op for its slice), where x and those are of type T. The op has the states of Reducing,
// whose kernels of N lanes a reduction plan may share.
template <class Out, class F, class T, int N, class Reducing, class Finishing, std::size_t... I>
void map_with_results(const strided& x, const strided& to, index_span extents, std::index_sequence<I...> /*results*/) {
  constexpr index_t most = softmax_kernel<Out>::strip;
  static_assert(tuning::softmax_block_bytes / sizeof(Out) / (2 * order::lanes) <= most, "a strip of rows must fit");
  std::array<std::array<T, most>, sizeof...(I)> found;
  const std::array results{strided{bytes_of(found[I].data()), sizeof(T), {sizeof(T)}}...};

  using from = source<input<T>, unmasked, false>;
  using writer = result_writer<Finishing, false, value_writer<typename Finishing::results::template at<I>>...>;
  const fold_over<Reducing, from> work{};
  const writer finisher{};
  static constexpr store_kernels writing{&write_array<writer, N>};
  const reduction_steps steps{
      &kernels_of<Reducing, from, N>, &work.fold, &work, formats_of<type_list<T>>, {&finisher, &writing}};
  std::array reduced{x, strided{}, results[I]...};
  reduction_plan walk;
  plan_reduction(walk, reduced, 1, extents, axis_bit(1), steps.kernels->traits);
  run_reduction(walk, steps, {}, false);

  std::array mapped{x, results[I]..., to};
  run_map(mapped, extents, step_of<call<Out, F, input<T>, input<typename Finishing::results::template at<I>>...>>(),
          {});
}

template <class T>
void write_log_shares(const strided& x, const strided& to, index_span extents) {
  using sum = log_sum_exp<T, policy<>>;
  map_with_results<T, log_share, T, sum::traits.width, sum, log_sum_in_parts<T>>(x, to, extents,
                                                                                 std::make_index_sequence<2>{});
}

// As `as_scores`.
template <long_integer T>
void read_from_peak(const strided& x, const strided& to, index_span extents) {
  using peak = reducer_t<op::max, T>;
  map_with_results<double, measuring_from, T, 1, peak, peak>(x, to, extents, std::make_index_sequence<1>{});
}

// For an input that works in T, and a floating output.
template <class T>
[[gnu::cold]] softmax_runner<T, 1> choose_softmax_steps(dtype input, dtype output, bool log) {
  softmax_runner<T, 1> steps{};
  steps.read = with_element(input, [&]<class From>() {
    if constexpr (long_integer<From> && std::same_as<T, double>)
      steps.read_strip = &read_from_peak<From>;
    else if constexpr (std::same_as<fractional_t<From>, T>)
      return converting_step<T, promoting, From>();
    return map_step{};
  });
  steps.write = with_element(output, []<class To>() {
    if constexpr (std::floating_point<computed_t<To>>)
      return converting_step<To, converting_result, T>();
    else
      return map_step{};
  });
  steps.reads_plain = input == runtime::dtype_of<T>;
  steps.writes_plain = output == runtime::dtype_of<T>;
  if (log) steps.normalise_strip = &write_log_shares<T>;
  return steps;
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
