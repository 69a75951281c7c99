// norm2, sum_squares and the Lp norms: each sums |x|^p, and scales the blocks where that would leave the range.
#pragma once

#include <axfold/ops/extreme.hpp>
#include <axfold/ops/powers.hpp>

namespace axfold::op::inline AXFOLD_ISA {

struct norm2 {};
struct sum_squares {};

// With S the sum of |x|^p: S^(1/p). p may be infinite.
struct norm_lp {
  detail::parameter p = 2;
};

// max(S, eps)^(1/p)
struct norm_lp_max {
  detail::parameter p = 2, eps = 0;
};

// (S + eps)^(1/p)
struct norm_lp_sum {
  detail::parameter p = 2, eps = 0;
};

// max(S, eps)
struct norm_lp_power_p_max {
  detail::parameter p = 2, eps = 0;
};

// S + eps
struct norm_lp_power_p_sum {
  detail::parameter p = 2, eps = 0;
};

}  // namespace axfold::op::inline AXFOLD_ISA

namespace axfold::detail::inline AXFOLD_ISA {

// sum * scale^p. The scale is 1 unless a block needed another, and 0 while the sum is.
template <class Total, int N>
struct scaled_sum {
  Total sum;
  doubles<N> scale;
};

template <class T, class Power, class Policy>
struct power_sum {
  using work = work_t<T, Policy>;
  using real = real_t<work>;
  using results = type_list<real_t<fractional_t<T>>>;
  static constexpr int width = width_for<work>;
  static constexpr bool ignores_count = true;
  static constexpr bool folds_once = true;
  static constexpr bool twofold_lanes = carries_error<T, Policy>;
  // A double holds any sum of squares of floats, with no scale.
  static constexpr bool unscaled = is_single_precision<work> && std::same_as<Power, second_power>;

  Power power;

  template <int N>
  std::conditional_t<unscaled, doubles<N>, scaled_sum<total_t<real, N>, N>> identity() const {
    return {};
  }

  template <class State>
  State combine(const State& a, const State& b) const {
    if constexpr (unscaled) {
      return a + b;
    } else {
      const auto scale = maximum(a.scale, b.scale);
      const auto alike = (a.scale == b.scale) | (a.scale == 0) | (b.scale == 0);
      if (every_lane(alike)) [[likely]]
        return {a.sum + b.sum, scale};
      const auto factor = power.raise(keep(!alike, raw_min(a.scale, b.scale) / scale, 1));
      const auto a_leads = a.scale >= b.scale;
      return {select(a_leads, a.sum, a.sum * factor) + select(a_leads, b.sum * factor, b.sum), scale};
    }
  }

  auto scan() const {
    return adding<twofold_lanes>([power = power](const auto& x) { return power.whole_power(convert<work>(x)); });
  }

  // Below `floor` for each element, terms that underflowed would matter. A double also leaves room for the merges.
  auto in_doubt(const auto& rough, const auto& count) const {
    constexpr real floor = is_single_precision<work> ? real(0x1p-100) : static_cast<real>(0x1p-900);
    const real ceiling = is_single_precision<work> ? infinity<real> : static_cast<real>(0x1p900);
    const auto least = convert<real>(raw_max(count, 1)) * floor;
    const auto outside = (rough < least) | (rough >= ceiling);
    // A complex number with an infinite part is infinite, even if the other is NaN.
    return !power.is_whole() ? isnan(rough) | !isnan(rough) : complex_number<T> ? outside | isnan(rough) : outside;
  }

  template <class State, class Block>
  void absorb(State& state, const auto& fast, const Block& block) const {
    const auto doubtful = in_doubt(collapse(fast), block.count);
    auto sum = as_total<real>(fast);
    doubles<Block::slices> scale = 1;
    if (any_lane(doubtful)) [[unlikely]] {
      using sizes = extreme<T, seeking::largest>;
      const auto largest = convert<real>(sizes::value(block.fold(sizes{})));
      const auto usable = isfinite(largest) & (largest > 0);
      auto redone = as_total<real>(largest);
      if (any_lane(doubtful & usable) && !power.is_infinite()) {
        redone = select(usable, as_total<real>(block.fold(adding<twofold_lanes>([&](const auto& x) {
                          return power.raise(abs(convert<work>(x)) / beside(block, largest, x));
                        }))),
                        redone);
      }
      sum = select(doubtful, redone, sum);
      scale = select(doubtful, convert<double>(largest), scale);
      if constexpr (unscaled) sum = sum * square(scale);
    }
    if constexpr (unscaled)
      state = state + sum;
    else if (!any_lane(doubtful) && every_lane(state.scale == 1)) [[likely]]
      state.sum = state.sum + sum;
    else
      state = combine(state, State{sum, scale});
  }

  auto norm(const auto& state) const {
    if constexpr (unscaled)
      return sqrt(state);
    else
      return power.is_infinite() ? as_unrounded(state.scale)
                                 : as_unrounded(power.root(collapse(state.sum))) * state.scale;
  }

  auto powers(const auto& state) const {
    if constexpr (unscaled) {
      return state;
    } else if constexpr (std::same_as<Power, second_power>) {
      return as_unrounded(collapse(state.sum)) * state.scale * state.scale;
    } else {
      if (every_lane(state.scale == 1)) return as_unrounded(collapse(state.sum));
      // In two factors, since scale^p alone may be subnormal where the result is not.
      const auto half = power.is_whole() ? power.raise(sqrt(state.scale)) : pow(state.scale, power.p() / 2);
      return as_unrounded(collapse(state.sum)) * half * half;
    }
  }
};

template <class T, class Policy, bool Root>
struct square_sum : power_sum<T, second_power, Policy> {
  // The root of a float that is rounded to double and then to float is the one that float would give.
  static constexpr bool rounds_alone = Root;

  auto finish(const auto& state, const auto& /*count*/) const { return Root ? this->norm(state) : this->powers(state); }
  // A slice of zeros is common, and its sum is right.
  bool stands_alone(const auto& sum, const auto& block) const {
    const auto doubtful = this->in_doubt(sum, block.count);
    if (!any_lane(doubtful)) [[likely]]
      return true;
    return !any_lane(intersect(doubtful, block.fold(extreme<T, seeking::largest>{}) > 0));
  }

  auto alone(const auto& sum, const auto& /*block*/) const
    requires(!Policy::compensated)
  {
    return Root ? sqrt(sum) : sum;
  }
};

// The five Lp kinds differ only in how they finish, and so share their kernels.
template <class T, class Policy>
struct lp_norm : power_sum<T, any_power, Policy> {
  double eps;
  bool takes_root, adds_eps;

  template <class State, int N>
  unrounded<double, N> finish(const State& state, const doubles<N>& /*count*/) const {
    auto result = takes_root ? this->norm(state) : this->powers(state);
    if (eps == 0) return result;
    // Beyond the range of double, eps changes nothing.
    const auto changed_to = [&](const doubles<N>& value) -> unrounded<double, N> {
      const auto fits = isfinite(value);
      return {value, 0, select(fits, value, result.mantissa), keep(!fits, result.exponent)};
    };
    if (!takes_root) return changed_to(adds_eps ? result.value + eps : maximum(result.value, eps));
    const doubles<N> eps_root =
        this->power.is_whole() ? this->power.root(doubles<1>(eps)).v : std::pow(eps, 1 / this->power.p());
    if (!adds_eps) return changed_to(maximum(result.value, eps_root));
    return this->norm(this->combine(state, State{as_total<typename lp_norm::real>(doubles<N>(1)), eps_root}));
  }
};

// In the narrowest lanes that hold it, or modulo 2^64.
struct integer_square {
  template <class Lanes>
  auto operator()(const Lanes& x) const {
    using T = value_t<Lanes>;
    if constexpr (sizeof(T) == 1)
      return reinterpret<std::uint16_t>(square(promote<std::int16_t>(x)));
    else if constexpr (sizeof(T) == 2)
      return reinterpret<std::uint32_t>(square(promote<std::int32_t>(x)));
    else
      return square(promote<summed_t<T>>(x));
  }
};

template <>
struct definition<op::norm2> : single_op<op::norm2> {
  static constexpr bool adds = true;
  static constexpr bool widens = true;

  template <class T, class Policy>
  static square_sum<T, Policy, true> bind(const op::norm2& /*op*/) {
    return {};
  }
};

template <>
struct definition<op::sum_squares> : single_op<op::sum_squares> {
  static constexpr bool adds = true;
  static constexpr bool resumes = false;
  static constexpr bool widens = true;

  template <class T, class Policy>
  static auto bind(const op::sum_squares& /*op*/) {
    if constexpr (std::integral<T>)
      return integer_sum<T, integer_square, summed_t<T>>{};
    else
      return square_sum<T, Policy, false>{};
  }
};

template <class Op, bool Root, bool AddsEps>
struct lp_definition : single_op<Op> {
  static constexpr bool adds = true;
  static constexpr bool resumes = Root;
  static constexpr bool widens = true;
  static constexpr bool has_eps = requires(Op op) { op.eps; };

  static double eps_of(const Op& op) {
    if constexpr (has_eps)
      return op.eps;
    else
      return 0;
  }

  static status check(const Op& op) {
    const doubles<1> p = double{op.p};
    if (isnan(p).v || p.v < 1 || (has_eps && !isfinite(p).v)) {
      return status::failure(errc::invalid_argument, "p is %g; it must be at least 1%s", p.v,
                             has_eps ? " and finite" : "");
    }
    if (const doubles<1> eps = eps_of(op); !isfinite(eps).v || eps.v < 0) {
      return status::failure(errc::invalid_argument, "eps is %g; it must be at least 0 and finite", eps.v);
    }
    return {};
  }

  template <class T, class Policy>
  static lp_norm<T, Policy> bind(const Op& op) {
    return {{any_power(op.p)}, eps_of(op), Root, AddsEps};
  }
};

template <>
struct definition<op::norm_lp> : lp_definition<op::norm_lp, true, false> {};
template <>
struct definition<op::norm_lp_max> : lp_definition<op::norm_lp_max, true, false> {};
template <>
struct definition<op::norm_lp_sum> : lp_definition<op::norm_lp_sum, true, true> {};
template <>
struct definition<op::norm_lp_power_p_max> : lp_definition<op::norm_lp_power_p_max, false, false> {};
template <>
struct definition<op::norm_lp_power_p_sum> : lp_definition<op::norm_lp_power_p_sum, false, true> {};

}  // namespace axfold::detail::inline AXFOLD_ISA
