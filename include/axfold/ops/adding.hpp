// How sums are kept: fast within a block, and in twice the precision between blocks.
#pragma once

#include <axfold/ops/unrounded.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class T>
using in_double_t = complex_like_t<double, T>;

// The floating type that the elements of a block are added in. Floats are compensated by working in double.
template <class T, class Policy>
using work_t = std::conditional_t<Policy::compensated, in_double_t<T>, fractional_t<T>>;

template <class T, class Policy>
inline constexpr bool carries_error = Policy::compensated && std::same_as<real_t<T>, double>;

template <class T>
inline constexpr bool is_single_precision = std::same_as<real_t<T>, float>;

// What blocks that were added in Work are added up in. One at a time is then accurate enough, with no tree.
template <class Work, int N>
using total_t =
    std::conditional_t<is_single_precision<Work>, pack<in_double_t<Work>, N>, twofold<pack<in_double_t<Work>, N>>>;

// A block's sum as a total.
template <class Work, class Sum>
AXFOLD_INLINE auto as_total(const Sum& sum) {
  if constexpr (requires { sum.low; })
    return sum;
  else if constexpr (is_single_precision<Work>)
    return convert<in_double_t<Work>>(sum);
  else
    return twofold<Sum>{sum, {}};
}

// The fold that adds term(x).
template <class Term, bool Twofold>
struct sum_fold {
  Term term;

  auto lift(const auto& x, const auto& valid) const {
    auto kept = keep(valid, term(x));
    if constexpr (Twofold)
      return twofold<decltype(kept)>{kept, {}};
    else
      return kept;
  }

  auto combine(const auto& a, const auto& b) const { return a + b; }
};

template <bool Twofold = false, class Term>
AXFOLD_INLINE sum_fold<Term, Twofold> adding(const Term& term) {
  return {term};
}

// Not a lambda, so that all kinds of block share its code.
template <class Term, unsigned Bits>
struct scaled_down {
  Term term;

  auto operator()(const auto& x) const { return term(x) * (0.5 / double{std::uint64_t{1} << (Bits - 1)}); }
};

// A block's sum of floats, which was `fast` unless it overflowed: then it is added again at a smaller scale.
template <class Sum, class Block, class Term>
AXFOLD_INLINE auto sum_in_range(const Sum& fast, const Block& block, const Term& term) {
  using wide = in_double_t<value_t<Sum>>;
  const auto finite = isfinite(fast);
  if (every_lane(finite)) [[likely]]
    return convert<wide>(fast);
  const auto small = block.fold(adding(scaled_down<Term, 16>{term}));
  return convert<wide>(keep(finite, fast)) + convert<wide>(keep(!finite, small)) * 0x1p16;
}

// A total of doubles that cannot overflow: usual + huge * 2^64. Blocks whose sums reach 2^959 go to the second.
template <class Lanes>
struct ranged_total {
  twofold<Lanes> usual, huge;
};

template <class Lanes>
AXFOLD_INLINE ranged_total<Lanes> operator+(const ranged_total<Lanes>& a, const ranged_total<Lanes>& b) {
  return {a.usual + b.usual, a.huge + b.huge};
}

template <class Lanes, class Sum, class Block, class Term>
AXFOLD_INLINE void add_in_range(ranged_total<Lanes>& total, const Sum& fast, const Block& block, const Term& term) {
  const auto part = as_total<value_t<Lanes>>(fast);
  const auto is_usual = isfinite(part.high * 0x1p65);
  if (every_lane(is_usual)) [[likely]] {
    total.usual = total.usual + fast;
  } else {
    const auto small = block.fold(adding<!std::same_as<Sum, Lanes>>(scaled_down<Term, 64>{term}));
    total.usual = select(is_usual, total.usual + fast, total.usual);
    total.huge = select(is_usual, total.huge, total.huge + small);
  }
}

template <class Total, int N>
AXFOLD_INLINE auto total_over(const Total& total, const doubles<N>& count) {
  return collapse(total) / count;
}

template <class Lanes, int N>
AXFOLD_INLINE auto total_over(const ranged_total<Lanes>& total, const doubles<N>& count) {
  if (every_lane((total.huge.high == Lanes{}) & (total.huge.low == Lanes{}))) [[likely]]
    return as_unrounded(collapse(total.usual) / count);
  const Lanes whole = collapse(total.usual + total.huge * 0x1p64);
  const Lanes small = collapse(total.huge + total.usual * 0x1p-64);
  return as_unrounded(select(isfinite(whole), whole, small) / count, keep(!isfinite(whole), doubles<N>(64)));
}

}  // namespace axfold::detail::inline AXFOLD_ISA
