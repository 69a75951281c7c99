// The type in which operands meet.
#pragma once

#include <axfold/expr/expression.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class X>
using real_element_t = real_t<computed_t<element_t<X>>>;

// As in C++, except that operands of rank 0 do not widen floating ones of a higher rank. `Floor` takes part as a
// number would: int for arithmetic, bool for nothing.
template <class Floor, class... X>
struct meeting {
  using tensors = std::common_type_t<std::conditional_t<(rank_of<X> > 0), real_element_t<X>, bool>...>;
  using all = std::common_type_t<Floor, real_element_t<X>...>;
  using real = canonical_t<std::conditional_t<std::floating_point<tensors>, tensors, all>>;
  using type = std::conditional_t<(complex_number<element_t<X>> || ...), std::complex<real>, real>;
};

template <class... X>
using arithmetic_t = typename meeting<int, X...>::type;

// For choosing among values: equal types stay as they are.
template <class... X>
using common_t = typename meeting<std::tuple_element_t<0, std::tuple<real_element_t<X>...>>, X...>::type;

template <class T>
struct ordered {
  static_assert(!complex_number<T>, "axfold: complex numbers have no order; take their abs first");
  using type = T;
};

template <class T>
using ordered_t = typename ordered<T>::type;

// function(operands...), each first promoted to In. A real one stays real, so that it adds no 0 * inf to a complex one.
template <class Out, class In, template <class> class Conversion = promoting, class F, class... X>
AXFOLD_AT_CALL auto promoted_call(F function, X&&... operands) {
  return made_from<X...>(make_call<Out>(
      function, argument_as<std::conditional_t<complex_number<element_t<X>>, In, real_t<In>>, Conversion>(
                    std::forward<X>(operands))...));
}

}  // namespace axfold::detail::inline AXFOLD_ISA
