// How sums are kept: fast within a block, and in twice the precision between blocks.
#pragma once

#include <axfold/ops/model.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// high + low, where low gathers what rounding took from high.
template <class Lanes>
struct twofold {
  Lanes high, low;
};

// Knuth's TwoSum.
template <class Lanes>
AXFOLD_INLINE twofold<Lanes> exact_sum(const Lanes& a, const Lanes& b) {
  const Lanes sum = a + b;
  const Lanes from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

template <class Lanes>
AXFOLD_INLINE twofold<Lanes> operator+(const twofold<Lanes>& a, const Lanes& b) {
  const auto sum = exact_sum(a.high, b);
  return {sum.high, a.low + sum.low};
}

template <class Lanes>
AXFOLD_INLINE twofold<Lanes> operator+(const twofold<Lanes>& a, const twofold<Lanes>& b) {
  return twofold<Lanes>{a.high, a.low + b.low} + b.high;
}

template <class Lanes>
AXFOLD_INLINE twofold<Lanes> operator*(const twofold<Lanes>& a, const Lanes& factor) {
  return {a.high * factor, a.low * factor};
}

template <class Mask, class Lanes>
AXFOLD_INLINE twofold<Lanes> select(const Mask& m, const twofold<Lanes>& yes, const twofold<Lanes>& no) {
  return {select(m, yes.high, no.high), select(m, yes.low, no.low)};
}

// A total as one number. Past infinity, the low part means nothing.
template <class Lanes>
AXFOLD_INLINE Lanes collapse(const twofold<Lanes>& total) {
  return total.high + keep(isfinite(total.low), total.low);
}

template <class T, int N>
AXFOLD_INLINE pack<T, N> collapse(const pack<T, N>& total) {
  return total;
}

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
template <class Term>
struct scaled_down {
  Term term;

  auto operator()(const auto& x) const { return term(x) * 0x1p-16F; }
};

// A block's sum of floats, which was `fast` unless it overflowed: then it is added again at a smaller scale.
template <class Sum, class Block, class Term>
AXFOLD_INLINE auto sum_in_range(const Sum& fast, const Block& block, const Term& term) {
  using wide = in_double_t<value_t<Sum>>;
  const auto finite = isfinite(fast);
  if (every_lane(finite)) [[likely]]
    return convert<wide>(fast);
  const auto small = block.fold(adding(scaled_down<Term>{term}));
  return convert<wide>(keep(finite, fast)) + convert<wide>(keep(!finite, small)) * 0x1p16;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
