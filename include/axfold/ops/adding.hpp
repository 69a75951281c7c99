// How sums are kept: in the elements' own precision within a block, and in twice that between blocks, since a scatter
// or an accumulator adds those one at a time.
#pragma once

#include <axfold/ops/pair.hpp>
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

// What blocks that were added in Work are added up in.
template <class Work, int N>
using total_t =
    std::conditional_t<is_single_precision<Work>, pack<in_double_t<Work>, N>, twofold<pack<in_double_t<Work>, N>>>;

// A block's sum as a total.
template <class Work, class Sum>
AXFOLD_INLINE auto as_total(const Sum& sum) {
  if constexpr (is_twofold<Sum>)
    return sum;
  else if constexpr (is_single_precision<Work>)
    return convert<in_double_t<Work>>(sum);
  else
    return twofold<Sum>{sum, {}};
}

// What all folds share that add lanes of T.
template <class T, bool Twofold = false>
struct adding {
  using combiner = adding;
  static constexpr bool starts_at_zero = true;
  static constexpr op_traits traits{.width = width_for<T>, .exact = integer<T>, .long_runs = integer<T>};

  template <class V>
  AXFOLD_INLINE static std::conditional_t<Twofold, twofold<like<T, V>>, like<T, V>> identity() {
    return {};
  }
  AXFOLD_INLINE static auto combine(const auto& a, const auto& b) { return a + b; }

  template <int N>
  AXFOLD_INLINE static auto as_term(const pack<T, N>& x) {
    if constexpr (Twofold)
      return twofold<pack<T, N>>{x, {}};
    else
      return x;
  }
};

// The same for a fold that seldom runs, or has much to compute.
template <class T, bool Twofold = false>
struct adding_slowly : adding<T, Twofold> {
  static constexpr op_traits traits{.width = width_for<T>, .unrolled = false};
};

// Squares of numbers that are far from 1 leave the range. A slice of those is multiplied by one of these powers of two.
template <std::floating_point Real>
struct rescaling {
  static constexpr Real up = sizeof(Real) == 4 ? Real(0x1p80) : static_cast<Real>(0x1p600);
  static constexpr Real down = sizeof(Real) == 4 ? Real(0x1p-76) : static_cast<Real>(0x1p-600);
  // Below `low` a sum of squares may have lost terms, and above `high` it has no room for more.
  static constexpr Real root_of_low = sizeof(Real) == 4 ? Real(0x1p-36) : static_cast<Real>(0x1p-380);
  static constexpr Real root_of_high = sizeof(Real) == 4 ? Real(0x1p60) : static_cast<Real>(0x1p400);
  static constexpr Real low = root_of_low * root_of_low;
  static constexpr Real high = root_of_high * root_of_high;

  template <int N>
  AXFOLD_INLINE static pack<Real, N> scale_for(const pack<Real, N>& squares) {
    return select(is_number(squares) & (squares < low), pack<Real, N>(up),
                  keep(is_number(squares) & (squares >= high), pack<Real, N>(down), 1));
  }

  // The power of two that undoes a scale of doubles.
  template <int N>
  AXFOLD_INLINE static doubles<N> exponent_of(const doubles<N>& scale) {
    return select(scale > 1, doubles<N>(-600), keep(scale < 1, doubles<N>(600)));
  }
};

// Whether the squares of elements of type T can leave the range of the type that they are added in.
template <class T, class Policy>
inline constexpr bool needs_rescaling = !std::integral<T> && !std::same_as<T, float16> &&
                                        sizeof(real_t<work_t<T, Policy>>) == sizeof(real_t<computed_t<T>>);

}  // namespace axfold::detail::inline AXFOLD_ISA
