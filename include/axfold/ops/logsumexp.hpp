// logsumexp: the largest element so far is taken out before exp, so that nothing overflows.
#pragma once

#include <axfold/ops/extremum.hpp>
#include <axfold/ops/reframed.hpp>

namespace axfold::op::inline AXFOLD_ISA {

struct logsumexp {};

}  // namespace axfold::op::inline AXFOLD_ISA

namespace axfold::detail::inline AXFOLD_ISA {

// (1 + rest) * exp(peak), where the peak is an element at most 1 below the largest. Its own term is kept out of the
// sum, where it would swamp the small ones.
template <class Work, int N>
struct exponential_sum {
  pack<Work, N> peak;
  total_t<Work, N> rest;
};

template <int N>
AXFOLD_INLINE exponential_sum<double, N> moved(const exponential_sum<double, N>& state, const doubles<N>& offset) {
  return {state.peak + offset, state.rest};
}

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
    const auto a_leads = a.peak == peak;
    const auto other = select(a_leads, b.peak, a.peak);
    // Under a peak of -infinity there is nothing, and beside +infinity or NaN nothing matters.
    const auto counts = isfinite(a.peak) & isfinite(b.peak);
    const auto apart = counts & (a.peak != b.peak);
    doubles<N> factor = keep(counts, doubles<N>(1));
    if (any_lane(apart)) factor = factor * exp(keep(apart, convert<double>(other) - convert<double>(peak)));
    return {peak, select(a_leads, a.rest, b.rest) + (select(a_leads, b.rest, a.rest) + doubles<N>(1)) * factor};
  }

  auto scan() const { return peaks{}.scan(); }
  auto glance() const { return first_fold(peaks{}); }

  template <int N>
  void absorb(exponential_sum<work, N>& state, const auto& scanned, const auto& block) const {
    const auto largest = peaks::fold::value(peaks::template key_of<false>(scanned, block));
    const auto peak = next_peak(state.peak, keep(block.count > 0, convert<work>(largest), -infinity<work>));
    const auto shift = keep(isfinite(peak), peak);
    const auto below = [&](const auto& x) { return convert<work>(x) - beside(block, shift, x); };
    const auto tie = [&](const auto& x) { return keep(below(x) == 0, decltype(below(x))(1)); };
    const auto term = [&](const auto& x) { return keep(below(x) != 0, exp_below_peak(below(x))); };
    const auto [others, ties] = block.fold(heavy{both_folds{adding<carries_error<T, Policy>>(term), adding(tie)}});
    // A new peak is one of the ties.
    const auto stays = peak == state.peak;
    if (!every_lane(stays)) {
      const auto raised = combine(state, {peak, {}});
      state = {peak, select(stays, state.rest, raised.rest)};
    }
    state.rest = state.rest + as_total<work>(others) + convert<double>(select(stays, ties, ties - 1));
  }

  auto finish(const auto& state, const auto& /*count*/) const {
    return convert<double>(state.peak) + keep(isfinite(state.peak), log_of_one_plus(collapse(state.rest)));
  }

 private:
  // Each move of the peak rounds the whole sum, so it does not follow every small rise.
  template <int N>
  static pack<work, N> next_peak(const pack<work, N>& old, const pack<work, N>& rival) {
    return select((rival - old <= 1) & isfinite(rival), old, maximum(old, rival));
  }
};

template <long_integer T, class Policy>
struct long_log_sum_exp : from_largest<T, log_sum_exp<double, Policy>> {
  auto finish(const auto& state, const auto& count) const {
    return as_unrounded(in_two(state.origin) + this->inner.finish(state.inner, count));
  }
};

template <>
struct definition<op::logsumexp> : single_op<op::logsumexp> {
  static constexpr bool adds = true;

  template <class T, class Policy>
  static auto bind(const op::logsumexp& /*op*/) {
    static_assert(!complex_number<T>, "axfold: logsumexp takes real elements");
    if constexpr (long_integer<T>)
      return long_log_sum_exp<T, Policy>{};
    else
      return log_sum_exp<T, Policy>{};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
