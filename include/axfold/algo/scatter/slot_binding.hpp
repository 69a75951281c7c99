// What scatter_reduce and segment_reduce share: their options, and the feeds and results that those lead to.
#pragma once

#include <axfold/algo/common/delivery.hpp>
#include <axfold/expr/functions.hpp>
#include <axfold/expr/operators.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Formula, int Rank>
expression<Formula, Rank> with_checked_gathers(expression<Formula, Rank> e, const call_executor& executor) {
  require(check_formulas(executor, e.formula));
  return e;
}

// For an operand that is no larger than the destination, so that windows would save nothing.
template <class Expression>
Expression computed_whole(Expression e, const call_executor& executor) {
  compute_deferred(e, executor);
  return with_checked_gathers(std::move(e), executor);
}

// The mask of `where`, for a source of these extents.
template <int Rank, class... Options>
auto chosen_among([[maybe_unused]] const dims<Rank>& extents, [[maybe_unused]] const Options&... options) {
  if constexpr (has_option<kind::where, Options...>)
    return with_checked_gathers(mask_among(extents, options...), executor_among(options...));
  else
    return no_operand{};
}

// The elements that take part.
template <bool OmitNan, class Values, class Mask, int Rank>
auto taking_part([[maybe_unused]] const Values& values, const expression<Mask, Rank>& chosen) {
  if constexpr (!OmitNan || std::integral<value_t<Values>>)
    return chosen;
  else if constexpr (std::same_as<Mask, unmasked>)
    return !detail::isnan(values);
  else
    return chosen && !detail::isnan(values);
}

// Masks become operands here, so the binding need not see `where`.
template <class Option>
auto apart_from_where([[maybe_unused]] const Option& option) {
  if constexpr (std::same_as<kind_of<Option>, kind::where>)
    return absent{};
  else
    return option;
}

template <class Op, class Element, class... Options>
using slot_binding = binding<Op, Element, decltype(apart_from_where(std::declval<Options>()))...>;

template <class Binding>
consteval void check_empty_slots() {
  static_assert(!(Binding::op::needs_element && std::integral<typename Binding::element>) || Binding::has_if_empty ||
                    Binding::only_index,
                "axfold: min and max of integers need if_empty(value), for a result that has no element");
}

template <class Binding, bool Keeps, class... Out, class Reducer, class... Options>
auto make_slot_writer(const Reducer& reducer, const Options&... options) {
  return make_result_writer<Keeps>(reducer, Binding::template make_writers<Out...>(apart_from_where(options)...));
}

// The outputs, which must have these extents and keep apart. The winner of a slot is one of `length` positions.
template <class Binding, int Rank, class... Views>
std::array<strided, sizeof...(Views)> checked_outputs(const dims<Rank>& extents, index_t length,
                                                      const Views&... views) {
  static_assert(((std::max(Views::rank, 1) == Rank) && ...), "axfold: an output must have the rank of the source");
  const auto check = [&](index_span given) {
    if (!given.empty() || product(extents) != 1) require(check_output_shape(given, extents));
  };
  (check(views.extents()), ...);
  if constexpr (Binding::with_positions)
    require(check_index_fits(Binding::template highest_index_in<typename Views::value_type...>(true), length));
  const std::array<strided, sizeof...(Views)> outputs{with_rank(erase(views), Views::rank, Rank)...};
  if (product(extents) > 0) require(check_outputs_apart(outputs, extents));
  return outputs;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
