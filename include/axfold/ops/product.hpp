// prod
#pragma once

#include <axfold/ops/steps.hpp>
#include <axfold/simd/exponential.hpp>

namespace axfold::op::inline AXFOLD_ISA {

struct prod {};

}  // namespace axfold::op::inline AXFOLD_ISA

namespace axfold::detail::inline AXFOLD_ISA {

// For integers, which wrap, and for complex numbers. It is its own fold.
template <class Result>
struct plain_product {
  using results = type_list<Result>;
  static constexpr int width = width_for<Result>;

  template <int N>
  pack<Result, N> identity() const {
    return splat<N>(Result{1});
  }

  auto lift(const auto& x, const auto& valid) const {
    return keep(valid, promote<Result>(x), identity<width_of<decltype(x)>>());
  }

  auto combine(const auto& a, const auto& b) const { return a * b; }
  plain_product scan() const { return {}; }
  void absorb(auto& product, const auto& part, const auto& /*block*/) const { product = product * part; }
  auto finish(const auto& product, const auto& /*count*/) const { return product; }
};

// Mantissas and exponents are kept apart, so no partial product overflows or underflows.
template <class T>
struct real_product {
  using results = type_list<T>;
  static constexpr int width = width_for<T>;

  // The mantissas of a block, each within a factor sqrt(2) of 1, stay far inside the range of double.
  struct fold {
    auto lift(const auto& x, const auto& valid) const {
      const auto [mantissa, exponent] = split_exponent(keep(valid, convert<T>(x), 1));
      return both{convert<double>(mantissa), exponent};
    }

    auto combine(const auto& a, const auto& b) const { return both{a.first * b.first, a.second + b.second}; }
  };

  template <int N>
  scientific<double, N> identity() const {
    return {1, 0};
  }

  template <class State>
  State combine(const State& a, const State& b) const {
    const auto [mantissa, carry] = split_exponent(a.mantissa * b.mantissa);
    return {mantissa, a.exponent + b.exponent + carry};
  }

  fold scan() const { return {}; }

  template <class State>
  void absorb(State& product, const auto& part, const auto& /*block*/) const {
    product = combine(product, State{part.first, convert<double>(part.second)});
  }

  auto finish(const auto& product, const auto& /*count*/) const {
    return times_two_to_the(product.mantissa, raw_max(raw_min(product.exponent, 2000), -2000));
  }
};

template <>
struct definition<op::prod> : single_op<op::prod> {
  using step = multiplying_step;

  template <class T, class Policy>
  static auto bind(const op::prod& /*op*/) {
    if constexpr (std::floating_point<computed_t<T>>)
      return real_product<computed_t<T>>{};
    else
      return plain_product<summed_t<T>>{};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
