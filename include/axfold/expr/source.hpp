// The elements that a kernel reads: a formula for their values, and which of them take part.
#pragma once

#include <axfold/expr/formula.hpp>
#include <axfold/ops/user.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The formula of a mask that was not given.
struct unmasked {
  using value_type = bool;
  using leaves = type_list<>;

  template <std::size_t First, int N>
  AXFOLD_INLINE all_lanes at(const auto& /*place*/) const {
    return {};
  }
};

template <class Formula, int Rank>
struct expression;

// Stands for an operand that a call does not have.
using no_operand = expression<unmasked, 0>;

// Whether all of a formula's values, apart from indices, are of one floating type. It then has packs of 4 lanes too,
// unless a user's function would have to take them.
template <class T, class Formula>
inline constexpr bool is_all_floating =
    std::floating_point<T> && std::same_as<value_t<Formula>, T> && !composite<Formula>;
template <class T, class F, class... Arguments>
inline constexpr bool is_all_floating<T, call<T, F, Arguments...>> =
    !takes_packs<F> && (is_all_floating<T, Arguments> && ...);

// `where` and `nan::omit` are one mask from here on. The elements are given as Work.
template <class Values, class Mask, bool OmitNan, class Work = value_t<Values>>
struct source {
  using leaves = joined_t<typename Values::leaves, typename Mask::leaves>;
  static constexpr bool masked = OmitNan || !std::same_as<Mask, unmasked>;

  static constexpr bool is_slow = detail::is_slow<Values>;

  Values values;
  Mask where;

  template <int N>
  AXFOLD_INLINE auto at(const auto& place) const {
    const auto x = [&] {
      // A NaN survives any conversion to a floating type.
      constexpr bool direct = std::same_as<Values, input<value_t<Values>>> && (!OmitNan || std::floating_point<Work>);
      if constexpr (direct)
        return load_as<Work, value_t<Values>, N>(place[0]);
      else
        return values.template at<0, N>(place);
    }();
    const auto chosen = where.template at<Values::leaves::size, N>(place);
    const auto valid = [&] {
      if constexpr (OmitNan)
        return intersect(is_number(x), chosen);
      else
        return chosen;
    }();
    using lanes = decltype(convert<Work>(x));
    const sample<lanes, std::remove_const_t<decltype(valid)>> found{convert<Work>(x), valid};
    if constexpr (OmitNan && std::same_as<Mask, unmasked> && N > 1)
      return sample_of_numbers<lanes, decltype(found.valid)>{found};
    else
      return found;
  }
};

template <class Fold, class Source>
struct fold_over {
  Fold fold;
  Source source;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
