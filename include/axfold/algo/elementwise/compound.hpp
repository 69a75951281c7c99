// +=, -=, *= and /=, each of which is an `assign`.
#pragma once

#include <axfold/algo/elementwise/assign.hpp>
#include <axfold/expr/operators.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// A variable comes back as itself, and a temporary view as a copy.
#define AXFOLD_COMPOUND(symbol)                                                                \
  template <output Out, class X>                                                               \
    requires operand_pair<Out, X> && (!number<std::remove_cvref_t<Out>>)                       \
  Out operator symbol##=(Out&& out, X&& x) {                                                   \
    static_assert(!dying_owner<Out>, "axfold: this would change a temporary; give it a name"); \
    const auto target = as_output(out);                                                        \
    axfold::assign(target, target symbol std::forward<X>(x));                                  \
    return out;                                                                                \
  }
AXFOLD_COMPOUND(+)
AXFOLD_COMPOUND(-)
AXFOLD_COMPOUND(*)
AXFOLD_COMPOUND(/)
#undef AXFOLD_COMPOUND

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

using detail::operator+=, detail::operator-=, detail::operator*=, detail::operator/=;

}  // namespace axfold::inline AXFOLD_ISA
