// logsumexp: the largest element so far is taken out before exp, so that nothing overflows.
#pragma once

#include <axfold/ops/adding.hpp>
#include <axfold/ops/extremum.hpp>

namespace axfold::op {

struct logsumexp {};

}  // namespace axfold::op

namespace axfold::detail::inline AXFOLD_ISA {

// (1 + rest) * exp(peak), where the peak is an element at most 1 below the largest. Its own term is kept out of the
// sum, where it would swamp the small ones.
template <class Peak, class Work, int N>
struct exponential_sum {
  pack<Peak, N> peak;
  total_t<Work, N> rest;
};

// Adds exp(x - peak) over the elements below the peak, and counts the others.
template <class Work, bool Twofold>
struct exponential_fold {
  using sums = fold_pair<adding<Work, Twofold>, adding<signed_of_size<sizeof(Work)>>>;
  static constexpr op_traits traits{.unrolled = runs_on_gpu};

  template <class V>
  AXFOLD_INLINE static auto identity() {
    return sums{}.template identity<V>();
  }

  template <class Peak, int N>
  AXFOLD_INLINE static auto lift(const auto& x, const pack<Peak, N>& peak) {
    const pack<Work, N> gap = below(x, peak);
    const auto is_peak = gap == 0;
    return both{adding<Work, Twofold>::as_term(keep(!is_peak, exp_below_peak(gap))), signed_bits(is_peak)};
  }

  AXFOLD_INLINE static auto combine(const auto& a, const auto& b) { return sums{}.combine(a, b); }

  // A 64-bit integer loses its peak first, while it still has all its digits.
  template <class Peak, int N>
  AXFOLD_INLINE static pack<Work, N> below(const auto& x, const pack<Peak, N>& peak) {
    if constexpr (long_integer<Peak>)
      return measuring_from{}(x, peak);
    else
      return convert<Work>(x) - peak;
  }
};

template <class T, class Policy>
struct log_sum_exp {
  using work = work_t<T, Policy>;
  using peak_type = std::conditional_t<long_integer<T>, T, work>;
  using results = type_list<fractional_t<T>>;
  static constexpr op_traits traits{.rereads = true};

  template <int N>
  using state = exponential_sum<peak_type, work, N>;

  template <class V>
  AXFOLD_INLINE static state<V::width> identity() {
    if constexpr (long_integer<T>)
      return {std::numeric_limits<T>::min(), as_total<work>(like<work, V>(-1))};
    else
      return {-infinity<work>, as_total<work>(like<work, V>(-1))};
  }

  template <class V>
  AXFOLD_INLINE static state<V::width> lift(const V& x) {
    return {convert<peak_type>(x), {}};
  }

  template <int N>
  AXFOLD_INLINE static state<N> combine(const state<N>& a, const state<N>& b) {
    const auto peak = next_peak(a.peak, b.peak);
    const auto a_leads = a.peak == peak;
    const auto other = select(a_leads, b.peak, a.peak);
    doubles<N> factor;
    if constexpr (long_integer<T>) {
      factor = exp(measuring_from{}(other, peak));
    } else {
      // Under a peak of -infinity there is nothing, and beside +infinity or NaN nothing matters.
      const auto counts = isfinite(a.peak) & isfinite(b.peak);
      factor = keep(counts, exp(keep(counts, convert<double>(other) - convert<double>(peak))));
    }
    return {peak, select(a_leads, a.rest, b.rest) + (select(a_leads, b.rest, a.rest) + doubles<N>(1)) * factor};
  }

  AXFOLD_INLINE static auto finish(const auto& all) {
    const auto rest = collapse(all.rest);
    const auto logarithm = select(rest == -1, decltype(rest)(-infinity<double>), log_of_one_plus(rest));
    if constexpr (long_integer<T>)
      return as_unrounded(in_two(all.peak) + logarithm);
    else
      return convert<double>(all.peak) + keep(isfinite(all.peak), logarithm);
  }

  AXFOLD_INLINE static auto fast_fold() { return first_fold(peaks{}); }

  template <class Block>
  AXFOLD_INLINE static auto reduce_block(const Block& block, const auto& folded) {
    const auto tops = block.map([](const auto& key) { return convert<peak_type>(peaks::value(key)); },
                                detail::reduce_block(peaks{}, block, folded));
    return block.map(
        [](const auto& top, const auto& sums) {
          return state<Block::width>{top, as_total<work>(sums.first) + convert<double>(-1 - sums.second)};
        },
        tops, block.fold(exponential_fold<work, carries_error<T, Policy>>{}, block.map(finite_or_zero{}, tops)));
  }

 private:
  using peaks = extremum<T, seeking::greatest>;

  struct finite_or_zero {
    AXFOLD_INLINE auto operator()(const auto& peak) const {
      if constexpr (long_integer<T>)
        return peak;
      else
        return keep(isfinite(peak), peak);
    }
  };

  // Each move of the peak rounds the whole sum, so it does not follow every small rise.
  template <int N>
  AXFOLD_INLINE static pack<peak_type, N> next_peak(const pack<peak_type, N>& old, const pack<peak_type, N>& rival) {
    if constexpr (long_integer<T>)
      return maximum(old, rival);
    else
      return select((rival - old <= 1) & isfinite(rival) & isfinite(old), old, maximum(old, rival));
  }
};

template <>
struct definition<op::logsumexp> : single_op<op::logsumexp> {
  static constexpr bool adds = true;
  static constexpr bool takes_complex = false;

  template <class T, class Policy>
  static log_sum_exp<T, Policy> bind(const op::logsumexp& /*op*/) {
    static_assert(!complex_number<T>, "axfold: logsumexp takes real elements");
    return {};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
