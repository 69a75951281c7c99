// reduce: binds its op and options, and finds its outputs.
#pragma once

#include <axfold/algo/common/widened_operand.hpp>
#include <axfold/algo/reduce/defer.hpp>
#include <axfold/ops/extremum.hpp>
#include <axfold/ops/norm.hpp>
#include <axfold/ops/product.hpp>
#include <axfold/ops/sum.hpp>
#include <axfold/ops/variance.hpp>

#ifdef __CUDACC__
#include <axfold/algo/gpu/reduce.hpp>
#else
#include <axfold/algo/reduce/roads.hpp>
#endif

namespace axfold::detail::inline AXFOLD_ISA {

template <class Op>
using reduce_options = accepted<Op, kind::nan, kind::index, kind::index_as, kind::keepdims, kind::along, kind::into,
                                kind::scaled, kind::where, kind::if_empty, kind::accumulate_as, kind::result_as,
                                kind::compensated, kind::on, kind::across, kind::defer, kind::weights>;

// Stands for `weights` once they have gone into the operand. weights.hpp has the call that puts them there.
struct weights_taken : option_of<kind::weights> {};

template <class... Options>
concept has_weights = has_option<kind::weights, Options...> && !one_of<weights_taken, Options...>;

// The misuses that would be followed by errors from deep inside the call, which therefore stops at them.
template <class Op, class Axes, class X, class... Options>
consteval bool is_admitted() {
  constexpr bool has_order = !requires { requires complex_number<element_t<X>> && !definition<Op>::takes_complex; };
  static_assert(has_order, "axfold: complex numbers have no order; take their abs, or use op::amax");
  if constexpr (has_option<kind::into, Options...> && has_order) {
    using given = option_t<kind::into, Options...>;
    using index = std::conditional_t<one_of<with_index_t, Options...>, with_index_t, no_index_t>;
    constexpr bool are_all_there = given::elements::size == definition<Op>::template result_count<policy<false, index>>;
    static_assert(are_all_there, "axfold: into needs one output for each result, indices included");
    constexpr int rank = rank_of<X&>;
    constexpr int kept = has_option<kind::along, Options...> ? 0 : rank - std::popcount(resolve_axes<rank>(Axes{}));
    static_assert(given::has_ranks(kept, rank),
                  "axfold: an output needs the operand's axes, with or without those that are reduced; reshape it");
    return are_all_there;
  }
  return has_order;
}

template <class Binding, call_facts Known, class X, std::size_t... I, class... Options>
AXFOLD_AT_CALL auto reduce_now(X& x, std::index_sequence<I...> /*results*/, const Options&... options) {
  constexpr int rank = Known.layout.rank;
  const auto call =
      make_reduction<Binding>(to_expression(x), reduced_axes(Known.reduced, rank, options...), options...);
  auto outputs = reduced_outputs<Binding, X&, result_rank<Known.reduced, rank, Options...>, Known.reduced>(call.shape(),
                                                                                                           options...);
  require(Binding::template check_slices<own_element_t<decltype(std::get<I>(outputs))>...>(call.shape()));
  const auto results = make_result_writer(
      call.work.fold, Binding::template make_writers<own_element_t<decltype(std::get<I>(outputs))>...>(options...));
  reduce_on_back_end<Known>(call, results, executor_among(options...),
                            aligned(plain_view(std::get<I>(outputs)), call.extents, call.reduced)...);
  return returned<Binding, Options...>(outputs);
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// An option such as `keepdims` or `into(out)`, or an op that carries its parameters.
template <class T>
concept option = requires { typename std::remove_cvref_t<T>::option_kind; } || reduction_op<std::remove_cvref_t<T>>;

template <reduction_op Op, axis_set Axes = all_axes, operand Given, option... Options>
  requires(!detail::has_weights<Options...>)
AXFOLD_AT_CALL auto reduce(Given&& given, const Options&... options) {
  detail::reduce_options<Op>::template check<Options...>();
  if constexpr (detail::is_admitted<Op, Axes, Given, Options...>() &&
                detail::suits_back_end<detail::has_option<detail::kind::into, Options...>, Options...>()) {
    decltype(auto) x = detail::reduced_operand<Op, Options...>(std::forward<Given>(given));
    using X = decltype(x);
    using binding = detail::binding<Op, typename detail::bound_element<detail::unmarked_t<X>, X>::type, Options...>;
    constexpr int rank = detail::rank_of<X&>;
    constexpr detail::axis_bits reduced = detail::resolve_axes<rank>(Axes{});
    static_assert(!detail::has_option<detail::kind::along, Options...> || std::same_as<Axes, all_axes>,
                  "axfold: give the axes either as a template argument or with along");
    if constexpr (detail::has_option<detail::kind::into, Options...>) {
      // Here, a wrong output gives its error before a long list of the calls that led to it.
      binding::check_outputs(typename detail::option_t<detail::kind::into, Options...>::elements{},
                             typename binding::each_result{});
    }
    if constexpr (detail::has_option<detail::kind::defer, Options...>) {
      return detail::deferred_results<binding, detail::result_rank<reduced, rank, Options...>, X>(
          detail::make_reduction<binding>(detail::to_expression(std::forward<X>(x)),
                                          detail::reduced_axes(reduced, rank, options...), options...),
          options...);
    } else if constexpr (detail::has_option<detail::kind::across, Options...>) {
      return detail::get_option<detail::kind::across>(options...).template reduce<binding, reduced, X>(x, options...);
    } else {
      constexpr bool has_along = detail::has_option<detail::kind::along, Options...>;
      constexpr detail::call_facts known{.layout = {has_along ? 0 : detail::layout_marks<X>, rank},
                                         .reduced = reduced,
                                         .has_along = has_along,
                                         .has_executor = detail::has_option<detail::kind::on, Options...>,
                                         .has_new_outputs = !detail::has_option<detail::kind::into, Options...>};
      return detail::reduce_now<binding, known>(x, typename binding::each_result{}, options...);
    }
  }
}

}  // namespace axfold::inline AXFOLD_ISA
