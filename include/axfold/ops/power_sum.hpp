// The sum of |x|^p. A block whose terms would leave the range is divided by its largest element first. The five Lp
// kinds differ only in how they finish, and so share their kernels.
#pragma once

#include <axfold/ops/adding.hpp>
#include <axfold/ops/extreme.hpp>
#include <axfold/ops/powers.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// sum * unit^p. The unit is 1 unless a block needed another, and 0 while the sum is.
template <class Total, int N>
struct powers_in_unit {
  Total sum;
  doubles<N> unit;
};

template <class T, class Policy>
struct power_sum {
  using work = work_t<T, Policy>;
  using real = real_t<work>;
  using results = type_list<real_t<fractional_t<T>>>;
  static constexpr op_traits traits{};

  template <int N>
  using state = powers_in_unit<total_t<real, N>, N>;

  any_power power;
  double eps;
  bool takes_root, adds_eps;

  template <class V>
  AXFOLD_INLINE static state<V::width> identity() {
    return {};
  }

  template <class V>
  AXFOLD_INLINE state<V::width> lift(const V& x) const {
    const auto size = abs(convert<work>(x));
    return mended(power.whole_power(size), size, like<real, V>(1));
  }

  template <class State>
  AXFOLD_INLINE State combine(const State& a, const State& b) const {
    const auto unit = maximum(a.unit, b.unit);
    const auto alike = (a.unit == b.unit) | (a.unit == 0) | (b.unit == 0);
    if (every_lane(alike)) [[likely]]
      return {a.sum + b.sum, unit};
    const auto factor = power.raise(keep(!alike, raw_min(a.unit, b.unit) / unit, 1));
    const auto a_leads = a.unit >= b.unit;
    return {select(a_leads, a.sum, a.sum * factor) + select(a_leads, b.sum * factor, b.sum), unit};
  }

  template <int N>
  AXFOLD_INLINE unrounded<double, N> finish(const state<N>& total) const {
    auto result = takes_root ? norm(total) : powers(total);
    if (eps == 0) return result;
    // Beyond the range of double, eps changes nothing.
    const auto changed_to = [&](const doubles<N>& value) -> unrounded<double, N> {
      const auto fits = isfinite(value);
      return {value, 0, select(fits, value, result.mantissa), keep(!fits, result.exponent)};
    };
    if (!takes_root) return changed_to(adds_eps ? result.value + eps : maximum(result.value, eps));
    const doubles<N> eps_root = power.is_whole() ? power.root(doubles<1>(eps)).v : std::pow(eps, 1 / power.p());
    if (!adds_eps) return changed_to(maximum(result.value, eps_root));
    return norm(combine(total, state<N>{as_total<real>(doubles<N>(1)), eps_root}));
  }

  AXFOLD_INLINE auto fast_fold() const { return fast{{}, power, power.least_base<real>()}; }

  template <class Block>
  AXFOLD_INLINE auto reduce_block(const Block& block, const auto& sums) const {
    const auto doubtful = [self = *this](const auto& sum) { return self.is_doubtful(collapse(sum)); };
    if (!block.any(doubtful, sums)) [[likely]]
      return block.map([](const auto& sum) { return state<Block::width>{as_total<real>(sum), 1}; }, sums);
    using sizes = extreme<T, seeking::largest>;
    const auto largest =
        block.map([](const auto& key) { return convert<real>(sizes::value(key)); }, block.fold(sizes{}));
    const auto needs_ratios = [=](const auto& sum, const auto& top) { return doubtful(sum) & is_usable(top); };
    return block.map([self = *this](const auto&... each) { return self.mended(each...); }, sums, largest,
                     !power.is_infinite() && block.any(needs_ratios, sums, largest)
                         ? block.fold(in_ratio{{}, power}, largest)
                         : sums);
  }

 private:
  static constexpr bool twofold_lanes = carries_error<T, Policy>;

  // A term that underflows is slow on some processors. So none does here, and a sum that shows it is doubtful.
  struct fast : adding<real, twofold_lanes> {
    any_power power;
    real floor;

    AXFOLD_INLINE auto lift(const auto& x) const {
      if constexpr (complex_number<T>)
        return fast::as_term(power.whole_power(size_at_least(abs(convert<work>(x)), floor)));
      else
        return fast::as_term(power.whole_power(size_at_least(convert<work>(x), floor)));
    }
  };

  struct in_ratio : adding_slowly<real, twofold_lanes> {
    any_power power;

    template <class Lanes>
    AXFOLD_INLINE auto lift(const auto& x, Lanes largest) const {
      Lanes size = abs(convert<work>(x));
      // The quotient is the same, and far quicker without subnormal numbers.
      if (const auto is_tiny = largest < rescaling<real>::low; any_lane(is_tiny))
        size = select(is_tiny, scaled_up(size), size), largest = select(is_tiny, scaled_up(largest), largest);
      const Lanes ratio = size / largest;
      return in_ratio::as_term(power.is_whole() ? power.whole_power(ratio) : power.raise(ratio));
    }
  };

  // A subnormal number borrows a leading digit meanwhile.
  template <class Lanes>
  AXFOLD_INLINE static Lanes scaled_up(const Lanes& size) {
    constexpr real least = std::numeric_limits<real>::min();
    const Lanes borrowed = keep(size < least, Lanes(least));
    return reinterpret<real>(signed_bits(size) | signed_bits(borrowed)) * rescaling<real>::up -
           borrowed * rescaling<real>::up;
  }

  AXFOLD_INLINE static auto is_usable(const auto& largest) { return isfinite(largest) & (largest > 0); }

  AXFOLD_INLINE auto is_doubtful(const auto& sum) const {
    return power.is_whole() ? rescaling<real>::scale_for(sum) != 1 : isnan(sum) | !isnan(sum);
  }

  template <int N>
  AXFOLD_INLINE state<N> mended(const auto& sum, const pack<real, N>& largest, const auto& ratios) const {
    const state<N> redone{select(is_usable(largest), as_total<real>(ratios), as_total<real>(largest)),
                          convert<double>(largest)};
    return choose(is_doubtful(collapse(sum)), redone, state<N>{as_total<real>(sum), 1});
  }

  AXFOLD_INLINE auto norm(const auto& total) const {
    return power.is_infinite() ? as_unrounded(total.unit) : as_unrounded(power.root(collapse(total.sum))) * total.unit;
  }

  AXFOLD_INLINE auto powers(const auto& total) const {
    if (every_lane(total.unit == 1)) return as_unrounded(collapse(total.sum));
    // In two factors, since unit^p alone may be subnormal where the result is not.
    const auto half = power.is_whole() ? power.raise(sqrt(total.unit)) : pow(total.unit, power.p() / 2);
    return as_unrounded(collapse(total.sum)) * half * half;
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
