// zip: several operands that one call reduces in one pass.
#pragma once

#include <axfold/algo/reduce/in_family.hpp>
#include <axfold/algo/reduce/reduce.hpp>
#include <axfold/ops/zipped.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The first operand was of type First.
template <class First, mark_bits Marks, class... Expressions>
struct zipped {
  std::tuple<Expressions...> parts;
};

template <class X>
inline constexpr bool is_zipped = false;

template <class First, mark_bits Marks, class... Expressions>
inline constexpr bool is_zipped<zipped<First, Marks, Expressions...>> = true;

template <class First, class... Rest>
auto paired(const First& first, const Rest&... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return first;
  } else {
    const auto others = paired(rest...);
    return make_call<both<value_t<First>, value_t<decltype(others)>>>(pairing{}, first, others);
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// The operands broadcast to one shape. A reduction of them returns a std::tuple.
template <operand First, operand... Rest>
auto zip(First&& first, Rest&&... rest) {
  using namespace detail;
  constexpr mark_bits marks = marks_of<First, Rest...>;
  check_column_broadcast<marks, std::max({rank_of<First>, rank_of<Rest>...})>();
  return with_marks < marks &
         mark::transient >
             (zipped<First, marks, expression_t<First>, expression_t<Rest>...>{
                 {to_expression(std::forward<First>(first)), to_expression(std::forward<Rest>(rest))...}});
}

template <reduction_op Op, axis_set Axes = all_axes, class First, detail::mark_bits Marks, class... Expressions,
          option... Options>
auto reduce(const detail::zipped<First, Marks, Expressions...>& operands, const Options&... options) {
  using namespace detail;
  static_assert(!has_option<kind::weights, Options...> && !has_option<kind::accumulate_as, Options...> &&
                    !has_option<kind::if_empty, Options...> && !has_option<kind::scaled, Options...> &&
                    !has_option<kind::result_as, Options...>,
                "axfold: zip takes no weights, accumulate_as, if_empty, scaled or result_as; reduce each by itself");
  static_assert(!definition<Op>::needs_element || !has_option<kind::where, Options...> ||
                    one_of<index_only_t, Options...> || (!std::integral<value_t<Expressions>> && ...),
                "axfold: min and max of integers under where need if_empty(value); reduce each by itself");
  const auto pairs =
      std::apply([](const auto&... each) { return paired(to_expression(widened_operand<Op, Options...>(each))...); },
                 operands.parts);
  return axfold::reduce<on_each<Op, sizeof...(Expressions), one_of<nan::omit_t, Options...>>, Axes>(
      with_family<First, Marks>(pairs), replaced<kind::nan>(options, nan::propagate)...);
}

}  // namespace axfold::inline AXFOLD_ISA
