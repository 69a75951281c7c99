// prod
#pragma once

#include <axfold/ops/steps.hpp>
#include <axfold/ops/unrounded.hpp>

namespace axfold::op::inline AXFOLD_ISA {

struct prod {};

}  // namespace axfold::op::inline AXFOLD_ISA

namespace axfold::detail::inline AXFOLD_ISA {

// For integers, which wrap. It is its own fold.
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

// x = mantissa * 2^exponent, with |mantissa| within a factor sqrt(2) of 1.
template <class T, int N>
AXFOLD_INLINE auto mantissa_and_exponent(const pack<T, N>& x) {
  if constexpr (complex_number<T>) {
    const auto z = convert<std::complex<double>>(x);
    const doubles<N> larger = raw_max(abs(z.re), abs(z.im));
    const doubles<N> exponent = keep(isfinite(z) & (larger > 0), split_exponent(larger).exponent);
    const auto mantissa = with_exponent(z, -exponent);
    const auto is_large = squared_size(mantissa) > 2;
    return both{select(is_large, mantissa * 0.5, mantissa), select(is_large, exponent + 1, exponent)};
  } else {
    const auto [mantissa, exponent] = split_exponent(x);
    return both{convert<double>(mantissa), exponent};
  }
}

// Mantissas and exponents are kept apart, so no partial product overflows or underflows.
template <class T>
struct floating_product {
  using results = type_list<T>;
  using wide = complex_like_t<double, T>;
  static constexpr int width = width_for<T>;

  // The mantissas of a block stay far inside the range of double.
  struct fold {
    auto lift(const auto& x, const auto& valid) const {
      return mantissa_and_exponent(keep(valid, convert<T>(x), splat<width_of<decltype(x)>>(T{1})));
    }

    auto combine(const auto& a, const auto& b) const { return both{a.first * b.first, a.second + b.second}; }
  };

  template <int N>
  both<pack<wide, N>, doubles<N>> identity() const {
    return {splat<N>(wide{1}), 0};
  }

  template <class State>
  State combine(const State& a, const State& b) const {
    const auto [mantissa, carry] = mantissa_and_exponent(a.first * b.first);
    return {mantissa, a.second + b.second + carry};
  }

  fold scan() const { return {}; }

  template <class State>
  void absorb(State& product, const auto& part, const auto& /*block*/) const {
    product = combine(product, State{part.first, convert<double>(part.second)});
  }

  auto finish(const auto& product, const auto& /*count*/) const { return as_unrounded(product.first, product.second); }
};

template <>
struct definition<op::prod> : single_op<op::prod> {
  using step = multiplying_step;

  template <class T, class Policy>
  static auto bind(const op::prod& /*op*/) {
    if constexpr (std::integral<T>)
      return plain_product<summed_t<T>>{};
    else
      return floating_product<computed_t<T>>{};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
