// logsumexp: the largest element so far is taken out before exp, so that nothing overflows.
#pragma once

#include <axfold/ops/extremum.hpp>
#include <axfold/simd/exponential.hpp>

namespace axfold::op::inline AXFOLD_ISA {

struct logsumexp {};

}  // namespace axfold::op::inline AXFOLD_ISA

namespace axfold::detail::inline AXFOLD_ISA {

// sum * exp(peak), where the peak is an element at most 1 below the largest.
template <class Work, int N>
struct exponential_sum {
  pack<Work, N> peak;
  total_t<Work, N> sum;
};

template <class T, class Policy>
struct log_sum_exp {
  using work = work_t<T, Policy>;
  using peaks = extremum<T, seeking::greatest>;
  using results = type_list<fractional_t<T>>;
  static constexpr int width = width_for<work>;

  template <int N>
  exponential_sum<work, N> identity() const {
    return {-infinity<work>, {}};
  }

  template <int N>
  exponential_sum<work, N> combine(const exponential_sum<work, N>& a, const exponential_sum<work, N>& b) const {
    const auto peak = next_peak(a.peak, b.peak);
    // A sum under a peak of -infinity is 0, and one under +infinity or NaN no longer matters.
    const auto apart = (a.peak != b.peak) & isfinite(a.peak) & isfinite(b.peak);
    if (!any_lane(apart)) return {peak, a.sum + b.sum};
    const auto a_leads = a.peak == peak;
    const auto factor = exp(keep(apart, convert<double>(select(a_leads, b.peak, a.peak)) - convert<double>(peak)));
    return {peak, select(a_leads, a.sum, a.sum * factor) + select(a_leads, b.sum * factor, b.sum)};
  }

  auto scan() const { return peaks{}.scan(); }
  auto glance() const { return first_fold(peaks{}); }

  template <int N>
  void absorb(exponential_sum<work, N>& state, const auto& scanned, const auto& block) const {
    const auto largest = peaks::fold::value(peaks::template key_of<false>(scanned, block));
    const auto peak = next_peak(state.peak, keep(block.count > 0, convert<work>(largest), -infinity<work>));
    const auto shift = keep(isfinite(peak), peak);
    const auto sum = block.fold(heavy{adding<carries_error<T, Policy>>(
        [&](const auto& x) { return exp_below_peak(convert<work>(x) - beside(block, shift, x)); })});
    state = combine(state, {peak, as_total<work>(sum)});
  }

  auto finish(const auto& state, const auto& /*count*/) const {
    return convert<double>(state.peak) + keep(isfinite(state.peak), log(collapse(state.sum)));
  }

 private:
  // Each move of the peak rounds the whole sum, so it does not follow every small rise.
  template <int N>
  static pack<work, N> next_peak(const pack<work, N>& old, const pack<work, N>& rival) {
    return select((rival - old <= 1) & isfinite(rival), old, maximum(old, rival));
  }
};

template <>
struct definition<op::logsumexp> : single_op<op::logsumexp> {
  static constexpr bool adds = true;

  template <class T, class Policy>
  static log_sum_exp<T, Policy> bind(const op::logsumexp& /*op*/) {
    static_assert(!complex_number<T>, "axfold: logsumexp takes real elements");
    return {};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
