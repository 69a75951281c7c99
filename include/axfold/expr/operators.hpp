// Operators on operands. One side must be of this library, so that they mean nothing new to anyone else's types.
#pragma once

#include <axfold/expr/comparison.hpp>
#include <axfold/lanes/complex.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class A, class B>
concept operand_pair = (native<A> || native<B>) && operand<A> && operand<B>;

template <class X>
concept native_operand = native<X> && operand<X>;

#define AXFOLD_BINARY_OPERATOR(symbol, name, on_lanes, ...)                                \
  struct name {                                                                            \
    AXFOLD_INLINE auto operator()(const auto& a, const auto& b) const { return on_lanes; } \
  };                                                                                       \
  template <class A, class B>                                                              \
    requires operand_pair<A, B>                                                            \
  AXFOLD_AT_CALL auto operator symbol(A&& a, B&& b) {                                      \
    return __VA_ARGS__(name{}, std::forward<A>(a), std::forward<B>(b));                    \
  }

#define AXFOLD_MET arithmetic_t<A, B>
AXFOLD_BINARY_OPERATOR(+, plus, a + b, promoted_call<AXFOLD_MET, AXFOLD_MET>)
AXFOLD_BINARY_OPERATOR(-, minus, a - b, promoted_call<AXFOLD_MET, AXFOLD_MET>)
AXFOLD_BINARY_OPERATOR(*, times, a* b, promoted_call<AXFOLD_MET, AXFOLD_MET>)
AXFOLD_BINARY_OPERATOR(/, divided, a / b, promoted_call<fractional_t<AXFOLD_MET>, fractional_t<AXFOLD_MET>>)
AXFOLD_BINARY_OPERATOR(==, equal, a == b, comparison<AXFOLD_MET>)
AXFOLD_BINARY_OPERATOR(!=, unequal, a != b, comparison<AXFOLD_MET>)
AXFOLD_BINARY_OPERATOR(<, below, a < b, comparison<ordered_t<AXFOLD_MET>>)
AXFOLD_BINARY_OPERATOR(<=, at_most, a <= b, comparison<ordered_t<AXFOLD_MET>>)
AXFOLD_BINARY_OPERATOR(>, above, a > b, comparison<ordered_t<AXFOLD_MET>>)
AXFOLD_BINARY_OPERATOR(>=, at_least, a >= b, comparison<ordered_t<AXFOLD_MET>>)
AXFOLD_BINARY_OPERATOR(&&, conjunction, intersect(a, b), promoted_call<bool, bool>)
AXFOLD_BINARY_OPERATOR(||, disjunction, unite(a, b), promoted_call<bool, bool>)
#undef AXFOLD_MET
#undef AXFOLD_BINARY_OPERATOR

// By value, with the sign of a, and 0 for a zero divisor.
template <class T>
struct remainder_as {
  template <class A, class B>
  AXFOLD_INLINE auto operator()(const A& a, const B& b) const {
    if constexpr (sizeof(value_t<A>) <= 4 && sizeof(value_t<B>) <= 4) {
      const auto x = convert<double>(a), divisor = abs(convert<double>(b));
      const auto rest = keep(divisor != 0, abs(x) - floor(abs(x) / divisor) * divisor);
      return convert<T>(select(x < 0, -rest, rest));
    } else {
      const auto size = [](auto x) {
        return std::cmp_less(+x, 0) ? 0 - static_cast<std::uint64_t>(x) : static_cast<std::uint64_t>(x);
      };
      return each_lane<T>(
          [&](auto x, auto y) {
            const std::uint64_t rest = y == 0 ? 0 : size(x) % size(y);
            return static_cast<T>(std::cmp_less(+x, 0) ? 0 - rest : rest);
          },
          a, b);
    }
  }
};

template <class A, class B>
  requires operand_pair<A, B>
auto operator%(A&& a, B&& b) {
  static_assert(std::integral<element_t<A>> && std::integral<element_t<B>>,
                "axfold: % takes integers; for others write a - b * floor(a / b)");
  auto x = widened<false>(to_expression(std::forward<A>(a)));
  auto y = widened<false>(to_expression(std::forward<B>(b)));
  using met = arithmetic_t<decltype(x), decltype(y)>;
  using T = std::conditional_t<std::is_signed_v<value_t<decltype(x)>>, std::make_signed_t<met>, met>;
  return made_from<A, B>(make_call<T>(remainder_as<T>{}, std::move(x), std::move(y)));
}

struct negation {
  AXFOLD_INLINE auto operator()(const auto& x) const { return -x; }
};

struct complement {
  AXFOLD_INLINE auto operator()(const auto& x) const { return !x; }
};

template <native_operand X>
auto operator+(X&& x) {
  return made_from<X>(converted<arithmetic_t<X>, promoting>(to_expression(std::forward<X>(x))));
}

template <native_operand X>
AXFOLD_AT_CALL auto operator-(X&& x) {
  return promoted_call<arithmetic_t<X>, arithmetic_t<X>>(negation{}, std::forward<X>(x));
}

template <native_operand X>
auto operator!(X&& x) {
  return promoted_call<bool, bool>(complement{}, std::forward<X>(x));
}

}  // namespace axfold::detail::inline AXFOLD_ISA

// Argument-dependent lookup looks above for an expression, and here for a view or a tensor.
namespace axfold::inline AXFOLD_ISA {

using detail::operator+, detail::operator-, detail::operator*, detail::operator/, detail::operator%;
using detail::operator==, detail::operator!=, detail::operator<, detail::operator<=, detail::operator>,
    detail::operator>=;
using detail::operator&&, detail::operator||, detail::operator!;

}  // namespace axfold::inline AXFOLD_ISA
