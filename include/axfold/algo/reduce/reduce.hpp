// reduce, and its short forms.
#pragma once

#include <axfold/algo/common/widened_operand.hpp>
#include <axfold/algo/reduce/defer.hpp>
#include <axfold/algo/reduce/tiny.hpp>
#include <axfold/ops/extremum.hpp>
#include <axfold/ops/norm.hpp>
#include <axfold/ops/product.hpp>
#include <axfold/ops/variance.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Op>
using reduce_options = accepted<Op, kind::nan, kind::index, kind::index_as, kind::keepdims, kind::along, kind::into,
                                kind::scaled, kind::where, kind::if_empty, kind::accumulate_as, kind::result_as,
                                kind::compensated, kind::on, kind::across, kind::defer>;

template <class X>
decltype(auto) view_or_expression(X& x) {
  if constexpr (stored<X>)
    return traits_of<X>::view_of(x);
  else
    return to_expression(x);
}

// X is the type of the user's operand, which decides the family of the result.
template <class Binding, axis_bits Reduced, class X, class Operand, class... Options>
auto reduce_now(const Operand& x, const Options&... options) {
  const axis_bits reduced = reduced_axes(Reduced, Operand::rank, options...);
  const auto fill = [&]<class... Views>(const Views&... views) {
    if constexpr (stored<Operand> && Binding::results::size == 1 && sizeof...(Views) == 1 && !Binding::has_where &&
                  !has_option<kind::along, Options...>) {
      if (reduce_tiny<Binding, Reduced>(x, views..., options...)) return;
    }
    // Out of line and with no captures, so that a tiny call sets up nothing for it.
    [](const Operand& from, axis_bits over, const Views&... to, const Options&... given) __attribute__((noinline)) {
      const auto reduction = make_reduction<Binding>(to_expression(from), over, given...);
      require(Binding::template check_slices<typename Views::value_type...>(reduction.shape()));
      reduction.run(executor_among(given...),
                    make_storing<Binding, typename Views::value_type...>(reduction.accumulate.op, given...), to...);
    }(x, reduced, views..., options...);
  };
  return deliver_reduced<Binding, X, result_rank<Reduced, Operand::rank, Options...>>({x.extents(), reduced}, fill,
                                                                                      options...);
}

// No axis named means all of them.
template <int... Axes>
using short_axes = std::conditional_t<sizeof...(Axes) == 0, all_axes, axes<Axes...>>;

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// An option such as `keepdims` or `into(out)`, or an op that carries its parameters.
template <class T>
concept option = requires { typename std::remove_cvref_t<T>::option_kind; } || reduction_op<std::remove_cvref_t<T>>;

template <reduction_op Op, axis_set Axes = all_axes, operand Given, option... Options>
auto reduce(Given&& given, const Options&... options) {
  detail::reduce_options<Op>::template check<Options...>();
  decltype(auto) x = detail::widened_operand<Op, Options...>(std::forward<Given>(given));
  using X = decltype(x);
  using binding = detail::binding<Op, detail::own_element_t<X>, Options...>;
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
    return detail::reduce_now<binding, reduced, X>(detail::view_or_expression(x), options...);
  }
}

#define AXFOLD_SHORT_FORM(name)                                                                      \
  template <int... Axes, operand X, option... Options>                                               \
  auto name(X&& x, Options&&... options) {                                                           \
    return axfold::reduce<op::name, detail::short_axes<Axes...>>(std::forward<X>(x),                 \
                                                                 std::forward<Options>(options)...); \
  }
AXFOLD_SHORT_FORM(sum)
AXFOLD_SHORT_FORM(prod)
AXFOLD_SHORT_FORM(min)
AXFOLD_SHORT_FORM(max)
AXFOLD_SHORT_FORM(amax)
AXFOLD_SHORT_FORM(mean)
AXFOLD_SHORT_FORM(var)
AXFOLD_SHORT_FORM(stddev)
AXFOLD_SHORT_FORM(norm1)
AXFOLD_SHORT_FORM(norm2)
#undef AXFOLD_SHORT_FORM

template <int... Axes, operand X, option... Options>
auto argmin(X&& x, Options&&... options) {
  return axfold::min<Axes...>(std::forward<X>(x), index_only, std::forward<Options>(options)...);
}

template <int... Axes, operand X, option... Options>
auto argmax(X&& x, Options&&... options) {
  return axfold::max<Axes...>(std::forward<X>(x), index_only, std::forward<Options>(options)...);
}

}  // namespace axfold::inline AXFOLD_ISA
