// sum, mean and norm1: each adds one term for every element.
#pragma once

#include <axfold/ops/adding.hpp>
#include <axfold/ops/steps.hpp>
#include <axfold/simd/bytes.hpp>
#include <axfold/simd/exponential.hpp>

namespace axfold::op::inline AXFOLD_ISA {

struct sum {};
struct mean {};
using avg = mean;
struct norm1 {};

}  // namespace axfold::op::inline AXFOLD_ISA

namespace axfold::detail::inline AXFOLD_ISA {

struct itself {
  auto operator()(const auto& x) const { return x; }
};

// |x|, in a type that holds it.
struct size_of {
  template <class Lanes>
  auto operator()(const Lanes& x) const {
    using T = value_t<Lanes>;
    if constexpr (std::same_as<T, bool>)
      return convert<std::uint8_t>(x);
    else if constexpr (integer<T>)
      return reinterpret<std::make_unsigned_t<T>>(abs(x));
    else
      return abs(convert<computed_t<T>>(x));
  }
};

struct upper_half {
  auto operator()(const auto& x) const { return x >> 32; }
};

struct lower_half {
  auto operator()(const auto& x) const { return x & UINT32_MAX; }
};

template <class Term, class T>
using term_t = value_t<std::invoke_result_t<Term, lanes_t<T, 1>>>;

// The fold for terms of one byte. A lane of a block cannot overflow 16 bits, but their sum can.
template <class Term, bool OneSlice = false>
struct byte_sum_fold {
  auto lift(const auto& x, const auto& valid) const {
    const auto term = Term{}(x);
    using T = value_t<decltype(term)>;
    const auto bytes = keep(valid, convert<std::conditional_t<integer<T>, T, std::uint8_t>>(term));
    if constexpr (OneSlice)
      return widen_for_total(bytes);
    else
      return widen_in_any_order(bytes);
  }

  auto combine(const auto& a, const auto& b) const { return a + b; }

  auto seal(const auto& lanes) const {
    if constexpr (OneSlice)
      return resize<std::int32_t>(lanes);
    else
      return widen_in_order(lanes);
  }

  byte_sum_fold<Term, true> along_row() const { return {}; }
};

// The adders of some processors also widen float16, so its sum goes to the multipliers.
template <class Fold>
struct on_multipliers : Fold {
  auto combine(const auto& a, const auto& b) const { return plus_by_fma(a, b); }
};

// Exact modulo 2^64. For a mean, the total is a double.
template <class T, class Term, class Result>
struct integer_sum {
  static constexpr std::size_t term_size = sizeof(term_t<Term, T>);
  using lane = std::conditional_t<(term_size < 4), signed_of_size<2 * term_size>, Result>;
  using results = type_list<Result>;
  static constexpr int width = width_for<lane>;
  static constexpr bool ignores_count = true;
  static constexpr bool folds_once = true;
  using loaded_as = std::conditional_t<std::same_as<Term, itself> && (sizeof(T) == 2 || sizeof(T) == 4), lane, T>;

  template <int N>
  pack<Result, N> identity() const {
    return 0;
  }

  auto combine(const auto& a, const auto& b) const { return a + b; }

  auto scan() const {
    if constexpr (term_size == 1)
      return byte_sum_fold<Term>{};
    else
      return adding([](const auto& x) { return promote<lane>(Term{}(x)); });
  }

  void absorb(auto& total, const auto& sum, const auto& /*block*/) const { total = total + resize<Result>(sum); }
  auto finish(const auto& total, const auto& /*count*/) const { return total; }
  auto alone(const auto& sum, const auto& /*block*/) const { return resize<Result>(sum); }
};

// The sum of 64-bit integers that does not wrap, or their mean. The halves of a block add up exactly.
template <bool Mean>
struct exact_total {
  using results = type_list<double>;
  static constexpr int width = 16;
  static constexpr bool ignores_count = !Mean;
  static constexpr bool folds_once = true;

  template <int N>
  twofold<doubles<N>> identity() const {
    return {};
  }

  auto combine(const auto& a, const auto& b) const { return a + b; }
  auto scan() const { return both_folds{adding(upper_half{}), adding(lower_half{})}; }

  void absorb(auto& total, const auto& sums, const auto& /*block*/) const {
    total = total + convert<double>(sums.first) * 0x1p32 + convert<double>(sums.second);
  }

  template <int N>
  unrounded<double, N> finish(const twofold<doubles<N>>& total, const doubles<N>& count) const {
    const auto sum = as_unrounded(total);
    if constexpr (Mean) {
      const doubles<N> quotient = sum.value / count;
      const auto back = exact_product(quotient, count);
      return as_unrounded(twofold<doubles<N>>{quotient, (((sum.value - back.high) - back.low) + sum.rest) / count});
    } else {
      return sum;
    }
  }
};

template <class T, class Term, class Policy>
struct floating_sum {
  using work = work_t<term_t<Term, T>, Policy>;
  using results = type_list<fractional_t<term_t<Term, T>>>;
  static constexpr int width = width_for<work>;
  static constexpr bool ignores_count = true;
  static constexpr bool folds_once = true;
  using loaded_as = complex_like_t<real_t<work>, T>;

  struct in_work {
    auto operator()(const auto& x) const { return Term{}(convert<loaded_as>(x)); }
  };

  static constexpr bool is_ranged = std::same_as<real_t<T>, double>;

  template <int N>
  std::conditional_t<is_ranged, ranged_total<pack<work, N>>, total_t<work, N>> identity() const {
    return {};
  }

  auto combine(const auto& a, const auto& b) const { return a + b; }
  auto scan() const {
    using fold = sum_fold<in_work, carries_error<T, Policy>>;
    return std::conditional_t<std::same_as<T, float16>, on_multipliers<fold>, fold>{};
  }

  void absorb(auto& total, const auto& sum, const auto& block) const {
    if constexpr (is_single_precision<work>)
      total = total + sum_in_range(sum, block, in_work{});
    else if constexpr (is_ranged)
      add_in_range(total, sum, block, in_work{});
    else
      total = total + sum;
  }

  template <int N>
  auto finish(const auto& total, const doubles<N>& /*count*/) const {
    return total_over(total, doubles<N>(1));
  }

  bool stands_alone(const auto& sum, const auto& /*block*/) const { return every_lane(isfinite(sum)); }

  // As in a total, -0 becomes +0.
  auto alone(auto sum, const auto& /*block*/) const
    requires(!Policy::compensated)
  {
    return sum + decltype(sum){};
  }
};

template <class Sum>
struct averaged : Sum {
  static constexpr bool ignores_count = false;
  // A quotient of floats that is rounded to double and then to float is the one that float would give.
  static constexpr bool rounds_alone = is_single_precision<typename Sum::results::template at<0>>;

  auto finish(const auto& total, const auto& count) const { return total_over(total, count); }

  template <class Scanned, class Block>
  auto alone(const Scanned& scanned, const Block& block) const
    requires requires(const Sum& sum) { sum.alone(scanned, block); }
  {
    const auto total = Sum::alone(scanned, block);
    return total / convert<real_t<value_t<decltype(total)>>>(block.count);
  }
};

template <class Op, class Term>
struct sum_definition : single_op<Op> {
  static constexpr bool adds = true;

  template <class T, class Policy>
  static auto bind(const Op& /*op*/) {
    if constexpr (std::integral<T>)
      return integer_sum<T, Term, summed_t<T>>{};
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
    if constexpr (std::integral<T> && sizeof(T) < 4)
      return averaged<integer_sum<T, itself, double>>{};
    else if constexpr (long_integer<T>)
      return exact_total<true>{};
    else
      return averaged<floating_sum<T, itself, Policy>>{};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
