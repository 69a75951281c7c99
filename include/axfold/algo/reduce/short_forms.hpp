// The short forms of reduce, which name the op and take the axes as numbers.
#pragma once

#include <axfold/algo/reduce/weights.hpp>
#include <axfold/algo/reduce/zip.hpp>
#include <axfold/expr/functions.hpp>
#include <axfold/ops/logic.hpp>
#include <axfold/ops/logsumexp.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// No axis named means all of them.
template <int... Axes>
using short_axes = std::conditional_t<sizeof...(Axes) == 0, all_axes, axes<Axes...>>;

template <class A, class B>
AXFOLD_AT_CALL auto conjugate_product(A&& a, B&& b) {
  using T = arithmetic_t<A, B>;
  if constexpr (complex_number<element_t<A>>)
    return promoted_call<T, T>(times{},
                               made_from<A>(make_call<element_t<A>>(conj_of{}, to_expression(std::forward<A>(a)))),
                               std::forward<B>(b));
  else
    return promoted_call<T, T>(times{}, std::forward<A>(a), std::forward<B>(b));
}

template <class X>
concept reducible = (is_zipped<unmarked_t<X>> && refuse_held<X>()) || operand<X>;

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

#define AXFOLD_SHORT_FORM(name)                                                                      \
  template <int... Axes, detail::reducible X, option... Options>                                     \
  AXFOLD_AT_CALL auto name(X&& x, Options&&... options) {                                            \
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
AXFOLD_SHORT_FORM(norm_lp)
AXFOLD_SHORT_FORM(sum_squares)
AXFOLD_SHORT_FORM(logsumexp)
AXFOLD_SHORT_FORM(any)
AXFOLD_SHORT_FORM(all)
AXFOLD_SHORT_FORM(count)
#undef AXFOLD_SHORT_FORM

template <int... Axes, detail::reducible X, option... Options>
AXFOLD_AT_CALL auto argmin(X&& x, Options&&... options) {
  return axfold::min<Axes...>(std::forward<X>(x), index_only, std::forward<Options>(options)...);
}

template <int... Axes, detail::reducible X, option... Options>
AXFOLD_AT_CALL auto argmax(X&& x, Options&&... options) {
  return axfold::max<Axes...>(std::forward<X>(x), index_only, std::forward<Options>(options)...);
}

// The sum of conj(a) * b.
template <int... Axes, operand A, operand B, option... Options>
AXFOLD_AT_CALL auto dot(A&& a, B&& b, Options&&... options) {
  auto terms = detail::conjugate_product(std::forward<A>(a), std::forward<B>(b));
  // A number has no family.
  if constexpr (detail::native<A> || sizeof...(Axes) == 0) {
    return axfold::sum<Axes...>(std::move(terms), std::forward<Options>(options)...);
  } else {
    return axfold::sum<Axes...>(
        detail::with_family<A, detail::marks_of<A, B>>(detail::widened<false>(detail::to_expression(std::move(terms)))),
        std::forward<Options>(options)...);
  }
}

}  // namespace axfold::inline AXFOLD_ISA
