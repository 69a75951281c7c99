// An expression that stands in for an operand of type X, so that its results still have the family of X.
#pragma once

#include <axfold/expr/expression.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class X, mark_bits Marks, class Expression>
struct in_family {
  Expression values;
};

template <class X, mark_bits Marks, class Expression>
struct operand_traits<in_family<X, Marks, Expression>> {
  static constexpr bool is_constant = (Marks & mark::transient) == 0;

  static Expression evaluate(const in_family<X, Marks, Expression>& x) { return x.values; }

  template <class T, int Rank>
  static auto make_result(const dims<Rank>& extents) {
    return detail::make_result<X, T, Rank>(extents);
  }
};

template <class X, mark_bits Marks, class Formula, int Rank>
in_family<X, Marks, expression<Formula, Rank>> with_family(expression<Formula, Rank> values) {
  return {std::move(values)};
}

// The option itself, or another in its place if it is of that kind.
template <class Kind, class Option, class Other>
const auto& replaced(const Option& option, const Other& other) {
  if constexpr (std::same_as<kind_of<Option>, Kind>)
    return other;
  else
    return option;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
