// What scatter_reduce and segment_reduce share: their options, and the feeds and results that those lead to.
#pragma once

#include <axfold/algo/reduce/reduction.hpp>
#include <axfold/algo/scatter/feed_windows.hpp>
#include <axfold/expr/functions.hpp>
#include <axfold/expr/operators.hpp>
#include <axfold/kernel/results.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Formula, int Rank>
expression<Formula, Rank> with_checked_gathers(expression<Formula, Rank> e) {
  require(check_formulas(e.formula));
  return e;
}

// For an operand that is no larger than the destination, so that windows would save nothing.
template <class Expression>
Expression computed_whole(Expression e, const executor_ref& executor) {
  compute_deferred(e, executor);
  return with_checked_gathers(std::move(e));
}

template <class... Expressions>
inline constexpr bool any_defers = (defers<decltype(Expressions::formula)> || ...);

template <class... Expressions>
using windows_for = feed_windows<std::enable_if_t<any_defers<Expressions...>, job>>;

// The mask of `where`, for a source of these extents.
template <int Rank, class... Options>
auto chosen_among([[maybe_unused]] const dims<Rank>& extents, [[maybe_unused]] const Options&... options) {
  if constexpr (has_option<kind::where, Options...>) {
    const auto& mask = get_option<kind::where>(options...).mask;
    static_assert(std::remove_cvref_t<decltype(mask)>::rank <= Rank,
                  "axfold: the mask of where has more axes than the source");
    require(check_broadcast("where: the mask", mask.shape, extents));
    return with_checked_gathers(mask);
  } else {
    return no_operand{};
  }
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

// Masks become feeds here, so the binding need not see `where`.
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
                "axfold: min and max of integers need if_empty(value), for a slot or a segment that receives nothing");
}

template <class Binding, bool Keeps, class... Out, class Reducer, class... Options>
auto make_result_writer(const Reducer& reducer, const Options&... options) {
  static_assert(sizeof...(Out) == Binding::results::size,
                "axfold: into needs one output for each result, indices included");
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return result_writer<Reducer, Keeps,
                         decltype(Binding::template make_writer<I, Out>(apart_from_where(options)...))...>{
        reducer, {Binding::template make_writer<I, Out>(apart_from_where(options)...)...}};
  }(std::index_sequence_for<Out...>{});
}

// The outputs, which must have these extents and keep apart. The winner of a slot is one of `length` positions.
template <class Binding, int Rank, class... Views>
std::array<strided, sizeof...(Views)> checked_outputs(const dims<Rank>& extents, index_t length,
                                                      const Views&... views) {
  static_assert(((std::max(Views::rank, 1) == Rank) && ...), "axfold: an output must have the rank of the source");
  const auto check = [&](index_span given) {
    if (given.empty() ? product(extents) == 1 : std::equal(given.begin(), given.end(), extents.begin())) return;
    raise(status::failure(errc::shape_mismatch, "into: the output has shape %s, but the result has %s",
                          list_text(given).c_str(), list_text(extents).c_str()));
  };
  (check(views.extents()), ...);
  using last = typename type_list<typename Views::value_type...>::template at<sizeof...(Views) - 1>;
  if constexpr (Binding::with_positions && integer<last>) require(check_index_fits(highest_index<last>(true), length));
  const std::array<strided, sizeof...(Views)> outputs{with_rank(erase(views), Views::rank, Rank)...};
  if (product(extents) > 0) require(check_outputs_apart(outputs, extents));
  return outputs;
}

// Calls fill(views...) with the outputs of `into`, or with new results of the family of X, which it returns.
template <class Binding, class X, class First, int Rank, class Fill, class... Options>
auto deliver_slots([[maybe_unused]] const dims<Rank>& extents, const Fill& fill, const Options&... options) {
  if constexpr (has_option<kind::into, Options...>) {
    std::apply(fill, get_option<kind::into>(options...).views);
  } else {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      auto results = std::make_tuple(
          make_result<X, std::conditional_t<I == 0, First, typename Binding::template result_t<I>>, Rank>(extents)...);
      fill(as_view(std::get<I>(results))...);
      return Binding::op::template assemble<typename Binding::policy>(results);
    }(std::make_index_sequence<Binding::results::size>{});
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
