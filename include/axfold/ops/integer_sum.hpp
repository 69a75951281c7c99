// Sums and means of integers, which are exact. A block is added in the narrowest lanes that hold its sum.
#pragma once

#include <axfold/ops/adding.hpp>
#include <axfold/ops/terms.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Term, class Lane>
struct integer_fold : adding<Lane> {
  AXFOLD_INLINE static auto or_neutral(const auto& valid, const auto& x) { return keep(valid, x); }
  AXFOLD_INLINE static auto lift(const auto& x) { return promote<Lane>(Term{}(x)); }
};

// For terms of one byte. A run cannot overflow 16 bits.
template <class Term, class Byte>
struct byte_fold : integer_fold<Term, std::int32_t> {
  static constexpr op_traits traits{.width = width_for<Byte>, .exact = true, .long_runs = true};
  using byte = Byte;

  template <class V>
  AXFOLD_INLINE static like<twice_as_wide<Byte>, V> identity() {
    return 0;
  }
  AXFOLD_INLINE static auto as_byte(const auto& x) { return convert<Byte>(Term{}(x)); }
  AXFOLD_INLINE static auto lift(const auto& x) { return widen_in_any_order(as_byte(x)); }
  AXFOLD_INLINE static auto widen(const auto& run) { return widen_in_order(run); }
};

// A sum of 32-bit terms, without the shuffles that wider lanes take. The sum of their upper halves tells how often it
// has wrapped.
template <class Word, int N>
struct wrapped_sum {
  pack<std::uint32_t, N> wrapped;
  pack<Word, N> uppers;
};

template <class Word>
struct adding_words {
  using combiner = adding_words;
  static constexpr op_traits traits = adding<Word>::traits;

  template <class V>
  AXFOLD_INLINE static wrapped_sum<Word, V::width> identity() {
    return {0, 0};
  }
  template <class Sum>
  AXFOLD_INLINE static Sum combine(const Sum& a, const Sum& b) {
    return {a.wrapped + b.wrapped, a.uppers + b.uppers};
  }
};

template <class Term, class Word>
struct word_fold : adding_words<Word> {
  AXFOLD_INLINE static auto or_neutral(const auto& valid, const auto& x) { return keep(valid, x); }
  template <class V>
  AXFOLD_INLINE static wrapped_sum<Word, V::width> lift(const V& x) {
    const auto term = in_register(Term{}(x));
    return {reinterpret<std::uint32_t>(term), term >> 16};
  }
};

template <class T, class Term, class TermType = term_t<Term, T>>
using integer_fold_t = std::conditional_t<
    sizeof(TermType) == 1, byte_fold<Term, std::conditional_t<integer<TermType>, TermType, std::uint8_t>>,
    std::conditional_t<sizeof(TermType) == 4, word_fold<Term, TermType>,
                       integer_fold<Term, std::conditional_t<sizeof(TermType) == 2, std::int32_t, summed_t<T>>>>>;

// The result of such a fold, as 64-bit integers.
template <class Total, class Lane, int N>
AXFOLD_INLINE pack<Total, N> whole_sum(const pack<Lane, N>& sum) {
  return resize<Total>(sum);
}

template <class Total, class Word, int N>
AXFOLD_INLINE pack<Total, N> whole_sum(const wrapped_sum<Word, N>& sum) {
  const auto lowers = sum.wrapped - (reinterpret<std::uint32_t>(sum.uppers) << 16);
  return (resize<Total>(sum.uppers) << 16) + resize<Total>(lowers);
}

// Modulo 2^64.
template <class T, class Term>
struct integer_sum {
  using total = summed_t<T>;
  using fold = integer_fold_t<T, Term>;
  using results = type_list<total>;
  using loaded_as = std::conditional_t<std::same_as<Term, itself> && sizeof(T) == 2, std::int32_t, T>;
  static constexpr op_traits traits{
      .width = fold::traits.width, .exact = true, .longest_block = sizeof(term_t<Term, T>) == 1 ? 1 << 23 : 0};

  template <class V>
  AXFOLD_INLINE static like<total, V> identity() {
    return 0;
  }
  AXFOLD_INLINE static auto lift(const auto& x) { return promote<total>(Term{}(x)); }
  AXFOLD_INLINE static auto combine(const auto& a, const auto& b) { return a + b; }
  AXFOLD_INLINE static auto finish(const auto& sum) { return sum; }

  AXFOLD_INLINE static fold fast_fold() { return {}; }
  AXFOLD_INLINE static auto finish_fast(const auto& sum, const auto& /*count*/) { return whole_sum<total>(sum); }

  AXFOLD_INLINE static auto reduce_block(const auto& block, const auto& sums) {
    return block.map([](const auto& sum) { return whole_sum<total>(sum); }, sums);
  }
};

// The sum that does not wrap, or the mean. A double holds that of narrow integers, and two that of any.
template <class T, bool Mean>
struct exact_total {
  static constexpr bool is_narrow = sizeof(T) < 4;
  using results = type_list<double>;
  using loaded_as = typename integer_sum<T, itself>::loaded_as;
  static constexpr op_traits traits{.width = integer_sum<T, itself>::traits.width,
                                    .exact = true,
                                    .count = Mean ? count_use::value : count_use::none,
                                    .longest_block = integer_sum<T, itself>::traits.longest_block};

  template <class V>
  AXFOLD_INLINE static std::conditional_t<is_narrow, like<double, V>, twofold<like<double, V>>> identity() {
    return {};
  }
  AXFOLD_INLINE static auto lift(const auto& x) { return as_state(x); }
  AXFOLD_INLINE static auto combine(const auto& a, const auto& b) { return a + b; }
  AXFOLD_INLINE static auto finish(const auto& total) { return as_unrounded(total); }
  template <int N>
  AXFOLD_INLINE static auto finish(const auto& total, const doubles<N>& count) {
    if constexpr (is_narrow) {
      return total / count;
    } else {
      const auto sum = as_unrounded(total);
      const doubles<N> quotient = sum.value / count;
      const auto back = exact_product(quotient, count);
      return as_unrounded(twofold<doubles<N>>{quotient, (((sum.value - back.high) - back.low) + sum.rest) / count});
    }
  }

  // The halves of 64-bit integers add up exactly.
  AXFOLD_INLINE static auto fast_fold() {
    if constexpr (long_integer<T>)
      return fold_pair<integer_fold<upper_half, T>, integer_fold<lower_half, T>>{};
    else
      return integer_fold_t<T, itself>{};
  }
  AXFOLD_INLINE static auto finish_fast(const auto& sum, const auto& count) {
    return finish_op(exact_total{}, as_state(sum), count);
  }
  // A float holds the sum of a block of bytes, or of 256 elements of 16 bits, and then gives the quotient that a double
  // would be rounded to. That of bytes is also on the right side of every half.
  template <class Out>
    requires(Mean && is_narrow && (std::same_as<Out, float> || (sizeof(T) == 1 && integer<Out>)))
  AXFOLD_INLINE static auto finish_for(const auto& sum, const auto& count) {
    if constexpr (sizeof(T) == 2) {
      if (any_lane(count > 256)) return convert<float>(finish_fast(sum, count));
    }
    return convert<float>(sum) / convert<float>(count);
  }

  AXFOLD_INLINE static auto reduce_block(const auto& block, const auto& sums) {
    return block.map([](const auto& sum) { return as_state(sum); }, sums);
  }

 private:
  struct upper_half {
    AXFOLD_INLINE auto operator()(const auto& x) const { return x >> 32; }
  };
  struct lower_half {
    AXFOLD_INLINE auto operator()(const auto& x) const { return x & UINT32_MAX; }
  };

  template <class Half>
  AXFOLD_INLINE static auto as_state(const both<Half, Half>& sum) {
    return exact_sum(convert<double>(sum.first) * 0x1p32, convert<double>(sum.second));
  }

  AXFOLD_INLINE static auto as_state(const auto& sum) {
    if constexpr (is_narrow)
      return convert<double>(sum);
    else
      return in_two(whole_sum<summed_t<T>>(sum));
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
