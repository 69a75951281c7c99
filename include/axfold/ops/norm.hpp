// norm2, sum_squares and the Lp norms.
#pragma once

#include <axfold/ops/integer_sum.hpp>
#include <axfold/ops/power_sum.hpp>
#include <axfold/ops/square_sum.hpp>

namespace axfold::op {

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

}  // namespace axfold::op

namespace axfold::detail::inline AXFOLD_ISA {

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
      return integer_sum<T, integer_square>{};
    else
      return square_sum<T, Policy, false>{};
  }
};

template <class Op>
concept lp_norm =
    one_of<Op, op::norm_lp, op::norm_lp_max, op::norm_lp_sum, op::norm_lp_power_p_max, op::norm_lp_power_p_sum>;

template <lp_norm Op, bool Root, bool AddsEps>
struct lp_definition : single_op<Op> {
  static constexpr bool adds = true;
  static constexpr bool resumes = Root;
  static constexpr bool widens = true;
  static constexpr bool has_eps = !std::same_as<Op, op::norm_lp>;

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
  static power_sum<T, Policy> bind(const Op& op) {
    return {any_power(op.p), eps_of(op), Root, AddsEps};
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
