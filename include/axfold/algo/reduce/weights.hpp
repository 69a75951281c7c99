// weights: the option, and the reductions that take it.
#pragma once

#include <axfold/algo/reduce/in_family.hpp>
#include <axfold/algo/reduce/reduce.hpp>
#include <axfold/expr/operators.hpp>
#include <axfold/ops/weighted.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Expression>
struct weighting : option_of<kind::weights> {
  Expression weights;
};

// The weights, which must broadcast to that shape.
template <int Rank, class... Options>
const auto& weights_among(const dims<Rank>& shape, const Options&... options) {
  const auto& weights = get_option<kind::weights>(options...).weights;
  static_assert(std::remove_cvref_t<decltype(weights)>::rank <= Rank,
                "axfold: the weights have more axes than the tensor that they weigh");
  check_column_broadcast<marks_of<option_t<kind::weights, Options...>>, Rank>();
  require(check_broadcast("weights: the operand", weights.shape, shape));
  return weights;
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

template <operand Weights>
auto weights(Weights&& each) {
  static_assert(!detail::complex_number<detail::element_t<Weights>>, "axfold: weights are real numbers");
  return detail::with_marks<detail::marks_of<Weights>>(
      detail::weighting<detail::expression_t<Weights>>{{}, detail::to_expression(std::forward<Weights>(each))});
}

template <reduction_op Op, axis_set Axes = all_axes, operand Given, option... Options>
  requires detail::has_weights<Options...>
auto reduce(Given&& given, const Options&... options) {
  using namespace detail;
  static_assert(takes_weights<Op>, "axfold: only sum, mean, var and stddev take weights");
  static_assert(!has_option<kind::accumulate_as, Options...>,
                "axfold: weights take no accumulate_as; cast the operand, or give compensated");
  const auto x = to_expression(std::forward<Given>(given));
  const auto& w = weights_among(x.shape, options...);
  using T = arithmetic_t<decltype(x), decltype(w)>;
  constexpr mark_bits marks = marks_of<Given, Options...>;
  if constexpr (integer<T> && std::same_as<Op, op::sum>) {
    return axfold::reduce<Op, Axes>(with_family<Given, marks>(widened<false>(to_expression(x * w))),
                                    replaced<kind::weights>(options, weights_taken{})...);
  } else if constexpr (takes_weights<Op>) {
    using F = fractional_t<T>;
    return axfold::reduce<weighted<Op>, Axes>(
        with_family<Given, marks>(
            make_call<both<F, real_t<F>>>(pairing{}, converted<F, promoting>(x), converted<real_t<F>, promoting>(w))),
        replaced<kind::weights>(options, weights_taken{})...);
  }
}

}  // namespace axfold::inline AXFOLD_ISA
