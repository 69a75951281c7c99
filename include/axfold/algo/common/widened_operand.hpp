// Decides whether a call's results are wider than the integer arithmetic in its operand, which is then widened.
#pragma once

#include <axfold/algo/common/options.hpp>
#include <axfold/expr/narrowing.hpp>
#include <axfold/ops/product.hpp>
#include <axfold/ops/user.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Op, class T>
using results_t = typename reducer_t<Op, T>::results;

template <class T, class... Results>
consteval bool any_wider(type_list<Results...> /*results*/) {
  return (wider_than<canonical_t<Results>, T> || ...);
}

template <class... Results>
consteval bool all_floating(type_list<Results...> /*results*/) {
  return (std::floating_point<Results> && ...);
}

// An index has no type to keep, so it always goes by true values.
template <class Op, class T, class... Options>
consteval bool has_wider_result() {
  using named =
      type_list<named_type_t<kind::result_as, T, Options...>, named_type_t<kind::accumulate_as, T, Options...>>;
  if (one_of<index_only_t, Options...> || any_wider<T>(results_t<Op, T>{}) || any_wider<T>(named{})) return true;
  if constexpr (has_option<kind::into, Options...>) {
    using outputs = typename option_t<kind::into, Options...>::elements;
    return one_of<with_index_t, Options...> ? any_wider<T>(type_list<typename outputs::template at<0>>{})
                                            : any_wider<T>(outputs{});
  }
  return false;
}

template <class X>
inline constexpr bool is_wrapping_expression = false;
template <may_wrap Formula, int Rank>
inline constexpr bool is_wrapping_expression<expression<Formula, Rank>> = true;

template <class X, class Op, class... Options>
concept widens_under = is_wrapping_expression<unmarked_t<X>> && has_wider_result<Op, element_t<X>, Options...>();

// The operand itself, or the expression to take in its place.
template <class Op, class... Options, class X>
AXFOLD_AT_CALL decltype(auto) widened_operand(X&& x) {
  if constexpr (widens_under<X, Op, Options...>) {
    constexpr bool floating = !user_op<Op> && all_floating(results_t<Op, element_t<X>>{});
    return with_marks<marks_of<X>>(widened<floating>(to_expression(std::forward<X>(x))));
  } else {
    return std::forward<X>(x);
  }
}

template <class Op>
inline constexpr bool multiplies = std::same_as<Op, op::prod>;

template <template <class...> class Many, class... Ops>
inline constexpr bool multiplies<Many<Ops...>> = (multiplies<Ops> || ...);

// Exact ops give the same values in any type that holds the elements, except that a product wraps by their sign.
template <class Op, class T>
concept is_exact_on = !user_op<Op> && !multiplies<Op> && reducer_t<Op, T>::traits.exact;

template <class... Options>
inline constexpr bool may_narrow =
    !has_option<kind::accumulate_as, Options...> && !has_option<kind::across, Options...>;

// The same for `reduce`, which may also take the operand in narrower lanes.
template <class Op, class... Options, class X>
AXFOLD_AT_CALL decltype(auto) reduced_operand(X&& x) {
  if constexpr (widens_under<X, Op, Options...>) {
    return widened_operand<Op, Options...>(std::forward<X>(x));
  } else if constexpr (requires {
                         requires narrows<decltype(x.formula)> && may_narrow<Options...> &&
                                      is_exact_on<Op, element_t<X>>;
                       }) {
    auto e = to_expression(std::forward<X>(x));
    const standing_for<element_t<X>, decltype(narrow(e.formula))> formula{narrow(e.formula)};
    return with_marks < marks_of<X> | layout_marks < X >> (with_formula(formula, e));
  } else {
    return std::forward<X>(x);
  }
}

// An accumulator fixes its states before it sees a chunk. It takes 32-bit integers as 64-bit ones, where that leaves
// the types of its results as they are, so that arithmetic in a chunk has room.
template <class Op, class T>
auto accumulated_as() {
  if constexpr (!integer<T> || sizeof(T) != 4 || user_op<Op>)
    return T{};
  else if constexpr (!has_wider_result<Op, canonical_t<T>>())
    return T{};
  else if constexpr (std::same_as<results_t<Op, canonical_t<T>>, results_t<Op, std::int64_t>>)
    return std::int64_t{};
  else if constexpr (std::same_as<results_t<Op, canonical_t<T>>, results_t<Op, std::uint64_t>>)
    return std::uint64_t{};
  else
    return T{};
}

// A chunk for an accumulator of T that takes its elements as Element.
template <class Op, class T, class Element, class Formula, int Rank>
auto widened_chunk(const expression<Formula, Rank>& chunk) {
  using wide = value_t<decltype(widened<false>(chunk.formula))>;
  static_assert(one_of<T, value_t<Formula>, wide>, "axfold: a chunk must have the accumulator's element type; cast it");
  if constexpr (may_wrap<Formula> && std::same_as<wide, Element>) {
    return widened<false>(chunk);
  } else if constexpr (widens_under<expression<Formula, Rank>, Op>) {
    static_assert(std::same_as<Element, std::uint64_t> && !range_of<Formula>.subtracts,
                  "axfold: this chunk's arithmetic may not fit the accumulator's element type; make that int64_t or "
                  "double, and cast the chunk to it");
    return converted<Element, promoting>(chunk);
  } else {
    return chunk;
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
