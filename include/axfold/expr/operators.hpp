// Operators on operands. One side must be of this library, so that they mean nothing new to anyone else's types.
#pragma once

#include <axfold/expr/promotion.hpp>
#include <axfold/simd/complex.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class A, class B>
concept operand_pair = (native<A> || native<B>) && operand<A> && operand<B>;

#define AXFOLD_BINARY_OPERATOR(symbol, name, Out, In, on_lanes)                            \
  struct name {                                                                            \
    AXFOLD_INLINE auto operator()(const auto& a, const auto& b) const { return on_lanes; } \
  };                                                                                       \
  template <class A, class B>                                                              \
    requires operand_pair<A, B>                                                            \
  auto operator symbol(A&& a, B&& b) {                                                     \
    return promoted_call<Out, In>(name{}, std::forward<A>(a), std::forward<B>(b));         \
  }

#define AXFOLD_MET arithmetic_t<A, B>
AXFOLD_BINARY_OPERATOR(+, plus, AXFOLD_MET, AXFOLD_MET, a + b)
AXFOLD_BINARY_OPERATOR(-, minus, AXFOLD_MET, AXFOLD_MET, a - b)
AXFOLD_BINARY_OPERATOR(*, times, AXFOLD_MET, AXFOLD_MET, a* b)
AXFOLD_BINARY_OPERATOR(/, divided, fractional_t<AXFOLD_MET>, fractional_t<AXFOLD_MET>, a / b)
AXFOLD_BINARY_OPERATOR(==, equal, bool, AXFOLD_MET, a == b)
AXFOLD_BINARY_OPERATOR(!=, unequal, bool, AXFOLD_MET, a != b)
AXFOLD_BINARY_OPERATOR(<, below, bool, ordered_t<AXFOLD_MET>, a < b)
AXFOLD_BINARY_OPERATOR(<=, at_most, bool, ordered_t<AXFOLD_MET>, a <= b)
AXFOLD_BINARY_OPERATOR(>, above, bool, ordered_t<AXFOLD_MET>, a > b)
AXFOLD_BINARY_OPERATOR(>=, at_least, bool, ordered_t<AXFOLD_MET>, a >= b)
AXFOLD_BINARY_OPERATOR(&&, conjunction, bool, bool, intersect(a, b))
AXFOLD_BINARY_OPERATOR(||, disjunction, bool, bool, unite(a, b))
#undef AXFOLD_MET
#undef AXFOLD_BINARY_OPERATOR

struct negation {
  AXFOLD_INLINE auto operator()(const auto& x) const { return -x; }
};

struct complement {
  AXFOLD_INLINE auto operator()(const auto& x) const { return !x; }
};

template <native X>
auto operator+(X&& x) {
  return made_from<X>(converted<arithmetic_t<X>, promoting>(to_expression(std::forward<X>(x))));
}

template <native X>
auto operator-(X&& x) {
  return promoted_call<arithmetic_t<X>, arithmetic_t<X>>(negation{}, std::forward<X>(x));
}

template <native X>
auto operator!(X&& x) {
  return promoted_call<bool, bool>(complement{}, std::forward<X>(x));
}

}  // namespace axfold::detail::inline AXFOLD_ISA

// Argument-dependent lookup looks above for an expression, and here for a view or a tensor.
namespace axfold::inline AXFOLD_ISA {

using detail::operator+, detail::operator-, detail::operator*, detail::operator/;
using detail::operator==, detail::operator!=, detail::operator<, detail::operator<=, detail::operator>,
    detail::operator>=;
using detail::operator&&, detail::operator||, detail::operator!;

}  // namespace axfold::inline AXFOLD_ISA
