// sum, mean and norm1: each adds one term for every element.
#pragma once

#include <axfold/ops/integer_sum.hpp>
#include <axfold/ops/steps.hpp>

namespace axfold::op {

struct sum {};
struct mean {};
using avg = mean;
struct norm1 {};

}  // namespace axfold::op

namespace axfold::detail::inline AXFOLD_ISA {

// A total of doubles that cannot overflow: usual + huge * 2^64.
template <class Lanes>
struct ranged_total {
  twofold<Lanes> usual, huge;
};

template <class Lanes>
AXFOLD_INLINE ranged_total<Lanes> operator+(const ranged_total<Lanes>& a, const ranged_total<Lanes>& b) {
  return {a.usual + b.usual, a.huge + b.huge};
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
  const auto is_huge = !isfinite(whole);
  const Lanes mantissa = select(is_huge, small, whole) / count;
  return decltype(as_unrounded(mantissa)){mantissa * keep(is_huge, doubles<N>(0x1p64), 1), 0, mantissa,
                                          keep(is_huge, doubles<N>(64))};
}

template <class T, class Term, class Policy>
struct floating_sum {
  using work = work_t<term_t<Term, T>, Policy>;
  using loaded_as = complex_like_t<real_t<work>, T>;
  using results = type_list<fractional_t<term_t<Term, T>>>;
  static constexpr op_traits traits{.width = width_for<work>};

  template <class V>
  AXFOLD_INLINE static auto identity() {
    return std::conditional_t<is_ranged, ranged_total<like<work, V>>, total_t<work, V::width>>{};
  }
  AXFOLD_INLINE static auto lift(const auto& x) {
    if constexpr (is_ranged)
      return mended{}(fast{}.lift(x), scaled_down{}.lift(x));
    else
      return as_total<work>(term(x));
  }
  AXFOLD_INLINE static auto combine(const auto& a, const auto& b) { return a + b; }
  template <class Lanes>
  AXFOLD_INLINE static twofold<Lanes> leading(const ranged_total<Lanes>& total) {
    return total.usual;
  }
  AXFOLD_INLINE static auto add(const auto& usual, const auto& x) {
    return usual + as_total<work>(fast{}.lift(x)).high;
  }

  template <class State>
  AXFOLD_INLINE static auto finish(const State& total) {
    if constexpr (is_ranged)
      return total_over(total, doubles<decltype(total.huge.high)::width>(1));
    else
      return collapse(total);
  }

  AXFOLD_INLINE static auto fast_fold() { return fast{}; }
  AXFOLD_INLINE static auto is_doubtful(const auto& sum) { return out_of_range{}(sum); }

  AXFOLD_INLINE static auto finish_fast(const auto& sum, const auto& /*count*/)
    requires(!Policy::compensated)
  {
    return sum;
  }

  // A block whose sum overflowed, or leaves no room for others, is added again at a smaller scale.
  AXFOLD_INLINE static auto reduce_block(const auto& block, const auto& sums) {
    if constexpr (can_overflow) {
      if (block.any(out_of_range{}, sums)) [[unlikely]]
        return block.map(mended{}, sums, block.fold(scaled_down{}));
    }
    return block.map(widened{}, sums);
  }

 private:
  static constexpr bool twofold_lanes = carries_error<T, Policy>;
  static constexpr bool is_ranged = std::same_as<real_t<T>, double>;
  static constexpr bool can_overflow = needs_rescaling<T, Policy>;
  static constexpr double shrunk_by = is_ranged ? 0x1p64 : 0x1p16;

  AXFOLD_INLINE static auto term(const auto& x) { return Term{}(convert<loaded_as>(x)); }

  struct fast : adding<work, twofold_lanes> {
    static constexpr op_traits traits{.width = width_for<work>,
                                      .memory_bound = sizeof(T) == sizeof(work) && !twofold_lanes};

    AXFOLD_INLINE static auto or_neutral(const auto& valid, const auto& x) { return keep(valid, x); }
    AXFOLD_INLINE static auto lift(const auto& x) { return fast::as_term(term(x)); }
    // The adders of some processors also widen float16, so its sum goes to the multipliers.
    AXFOLD_INLINE static auto combine(const auto& a, const auto& b) {
      if constexpr (std::same_as<T, float16>)
        return plus_by_fma(a, b);
      else
        return a + b;
    }
  };

  struct scaled_down : adding_slowly<work, twofold_lanes> {
    AXFOLD_INLINE static auto lift(const auto& x) {
      return scaled_down::as_term(Term{}(convert<loaded_as>(x) * (1 / shrunk_by)));
    }
  };

  struct out_of_range {
    AXFOLD_INLINE auto operator()(const auto& sum) const {
      if constexpr (is_ranged)
        return !is_smaller(as_total<work>(sum).high, 0x1p1023 / shrunk_by);
      else
        return !isfinite(sum);
    }
  };

  struct widened {
    AXFOLD_INLINE auto operator()(const auto& sum) const {
      if constexpr (is_ranged)
        return ranged_total<decltype(as_total<work>(sum).high)>{as_total<work>(sum), {}};
      else
        return as_total<work>(sum);
    }
  };

  struct mended {
    AXFOLD_INLINE auto operator()(const auto& sum, const auto& small) const {
      if constexpr (is_ranged)
        return choose(out_of_range{}(sum), decltype(widened{}(sum)){{}, as_total<work>(small)}, widened{}(sum));
      else
        return select(out_of_range{}(sum), as_total<work>(small) * shrunk_by, as_total<work>(sum));
    }
  };
};

// It shares the kernels of the sum.
template <class T, class Policy, class Sum = floating_sum<T, itself, Policy>>
struct floating_mean : Sum {
  static constexpr op_traits traits{.width = Sum::traits.width, .count = count_use::value};

  AXFOLD_INLINE static auto finish(const auto& total, const auto& count) { return total_over(total, count); }

  // A quotient of floats that is rounded to double and then to float is the one that float would give.
  AXFOLD_INLINE static auto finish_fast(const auto& sum, const auto& count)
    requires(!Policy::compensated)
  {
    return sum / convert<real_t<typename Sum::work>>(count);
  }
};

template <class Op, class Term>
struct sum_definition : single_op<Op> {
  static constexpr bool adds = true;

  template <class T, class Policy>
  static auto bind(const Op& /*op*/) {
    if constexpr (std::integral<T>)
      return integer_sum<T, Term>{};
    else
      return floating_sum<T, Term, Policy>{};
  }
};

template <>
struct definition<op::sum> : sum_definition<op::sum, itself> {
  using step = adding_step;
};

template <>
struct definition<op::norm1> : sum_definition<op::norm1, size_of> {
  static constexpr bool widens = true;
};

template <>
struct definition<op::mean> : single_op<op::mean> {
  static constexpr bool adds = true;

  template <class T, class Policy>
  static auto bind(const op::mean& /*op*/) {
    if constexpr (std::integral<T>)
      return exact_total<T, true>{};
    else
      return floating_mean<T, Policy>{};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
