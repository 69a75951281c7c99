// prod
#pragma once

#include <axfold/ops/pair.hpp>
#include <axfold/ops/steps.hpp>
#include <axfold/ops/unrounded.hpp>

namespace axfold::op {

struct prod {};

}  // namespace axfold::op

namespace axfold::detail::inline AXFOLD_ISA {

// Modulo 2^64.
template <class Result>
struct integer_product {
  using results = type_list<Result>;
  static constexpr op_traits traits{.exact = true, .unrolled = false};

  template <class V>
  AXFOLD_INLINE static like<Result, V> identity() {
    return 1;
  }
  AXFOLD_INLINE static auto lift(const auto& x) { return promote<Result>(x); }
  AXFOLD_INLINE static auto combine(const auto& a, const auto& b) { return a * b; }
  AXFOLD_INLINE static auto finish(const auto& product) { return product; }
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

// Layouts differ in where they take in the identity, and a complex 1 would change the sign of a zero part.
template <class T, int N>
AXFOLD_INLINE pack<T, N> product_of(const pack<T, N>& a, const pack<T, N>& b) {
  if constexpr (complex_number<T>) {
    const auto is_one = [](const pack<T, N>& z) { return (z.re == 1) & (signed_bits(z.im) == 0); };
    return select(is_one(a), b, select(is_one(b), a, a * b));
  } else {
    return a * b;
  }
}

// Mantissas and exponents are kept apart, so no partial product overflows or underflows.
template <class T>
struct floating_product {
  using results = type_list<T>;
  using wide = complex_like_t<double, T>;
  static constexpr op_traits traits{};

  template <class V>
  AXFOLD_INLINE static both<like<wide, V>, like<double, V>> identity() {
    return {splat<V::width>(wide{1}), 0};
  }
  AXFOLD_INLINE static auto lift(const auto& x) { return normalised(fold::lift(x)); }
  AXFOLD_INLINE static auto combine(const auto& a, const auto& b) {
    return normalised(both{product_of(a.first, b.first), a.second + b.second});
  }
  AXFOLD_INLINE static auto finish(const auto& product) { return as_unrounded(product.first, product.second); }

  AXFOLD_INLINE static auto fast_fold() { return fold{}; }
  AXFOLD_INLINE static const auto& reduce_block(const auto& /*block*/, const auto& products) { return products; }

 private:
  AXFOLD_INLINE static auto normalised(const auto& product) {
    const auto [mantissa, carry] = mantissa_and_exponent(product.first);
    return both{mantissa, convert<double>(product.second) + carry};
  }

  // The mantissas of a run stay far inside the range of double.
  struct fold {
    using exponent = std::conditional_t<complex_number<T>, double, T>;
    static constexpr op_traits traits{.unrolled = false};

    template <int N>
    struct run {
      pack<wide, N> first;
      pack<exponent, N> second;
    };

    template <class V>
    AXFOLD_INLINE static run<V::width> identity() {
      return {splat<V::width>(wide{1}), 0};
    }
    template <class V>
    AXFOLD_INLINE static run<V::width> lift(const V& x) {
      const auto [mantissa, power] = mantissa_and_exponent(convert<T>(x));
      return {mantissa, power};
    }
    template <int N>
    AXFOLD_INLINE static run<N> combine(const run<N>& a, const run<N>& b) {
      return {product_of(a.first, b.first), a.second + b.second};
    }
    AXFOLD_INLINE static auto widen(const auto& product) { return normalised(product); }
    AXFOLD_INLINE static auto combine(const auto& a, const auto& b) { return floating_product::combine(a, b); }
  };
};

template <>
struct definition<op::prod> : single_op<op::prod> {
  using step = multiplying_step;

  template <class T, class Policy>
  static auto bind(const op::prod& /*op*/) {
    if constexpr (std::integral<T>)
      return integer_product<summed_t<T>>{};
    else
      return floating_product<computed_t<T>>{};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
