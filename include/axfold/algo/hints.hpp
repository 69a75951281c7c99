// Calls that a user of NumPy or Eigen would try. Each gets one message that says what to write, where a compiler would
// list every function of that name.
#pragma once

#include <axfold/algo/reduce/short_forms.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// They return an operand, so that the call around them adds no error of its own.
using stand_in = view<const bool, 1>;

#define AXFOLD_HINT(symbol, better)                                                                   \
  template <class A, class B>                                                                         \
    requires operand_pair<A, B>                                                                       \
  stand_in operator symbol(A&& /*a*/, B&& /*b*/) {                                                    \
    static_assert(never<A>, "axfold: operands have no bitwise " #symbol "; for masks write " better); \
    return {};                                                                                        \
  }
AXFOLD_HINT(&, "a && b")
AXFOLD_HINT(|, "a || b")
AXFOLD_HINT(^, "a != b")
#undef AXFOLD_HINT

template <native_operand X>
stand_in operator~(X&& /*x*/) {
  static_assert(never<X>, "axfold: operands have no bitwise ~; for a mask write !mask");
  return {};
}

// As a conversion, this loses to any function that Eigen has for the object.
struct eigen_argument {
  template <eigen_object X>
    requires(!std::convertible_to<X, typename X::Scalar>)
  eigen_argument(const X& /*x*/) {  // NOLINT(google-explicit-constructor)
    static_assert(never<X>, "axfold: this function leaves Eigen's objects to Eigen; pass as_view(x)");
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

using detail::operator&, detail::operator|, detail::operator^, detail::operator~;

template <operand Condition, operand Yes, operand No>
auto where(Condition&& condition, Yes&& yes, No&& no) {
  static_assert(detail::never<Condition>, "axfold: where(mask) is an option; to choose, write select(mask, a, b)");
  return detail::select(condition, yes, no);
}

#define AXFOLD_HINT(name) view<const float, 1> name(detail::eigen_argument);
AXFOLD_HINT(abs)
AXFOLD_HINT(square)
AXFOLD_HINT(sqrt)
AXFOLD_HINT(rsqrt)
AXFOLD_HINT(exp)
AXFOLD_HINT(log)
AXFOLD_HINT(log1p)
AXFOLD_HINT(tanh)
AXFOLD_HINT(floor)
AXFOLD_HINT(round)
AXFOLD_HINT(isnan)
AXFOLD_HINT(isinf)
AXFOLD_HINT(isfinite)
AXFOLD_HINT(conj)
AXFOLD_HINT(real)
AXFOLD_HINT(imag)
#undef AXFOLD_HINT

// The standard library's min and max take two of one type, which is never one of ours.
#define AXFOLD_HINT(name)                                                                                         \
  template <int... Axes, operand X, operand Other, class... Rest>                                                 \
    requires(detail::rank_of<X> > 0 && (detail::native<X> || detail::number<std::remove_cvref_t<Other>>))         \
  float name(X&& /*x*/, Other&& /*other*/, Rest&&... /*rest*/) {                                                  \
    static_assert(detail::never<X>,                                                                               \
                  "axfold: a reduction has one operand; write an axis as " #name                                  \
                  "<1>(x) or along({1}), an output as into(out), and a bound as minimum(x, y) or maximum(x, y)"); \
    return 0;                                                                                                     \
  }
AXFOLD_HINT(sum)
AXFOLD_HINT(prod)
AXFOLD_HINT(min)
AXFOLD_HINT(max)
AXFOLD_HINT(mean)
AXFOLD_HINT(var)
AXFOLD_HINT(stddev)
AXFOLD_HINT(norm2)
AXFOLD_HINT(argmin)
AXFOLD_HINT(argmax)
AXFOLD_HINT(any)
AXFOLD_HINT(all)
#undef AXFOLD_HINT

template <reduction_op Op, int Axis, int... More, class... Arguments>
float reduce(Arguments&&... /*arguments*/) {
  static_assert(detail::never<Op>, "axfold: reduce takes its axes as a type; write reduce<op::sum, axes<1>>(x)");
  return 0;
}

}  // namespace axfold::inline AXFOLD_ISA
