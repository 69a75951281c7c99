// Numbers in twice the precision of their lanes.
#pragma once

#include <axfold/lanes/exponential.hpp>
#include <axfold/ops/definition.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// A double does not hold every one of these.
template <class T>
concept long_integer = integer<T> && sizeof(T) == 8;

// high + low, where low gathers what rounding took from high.
template <class Lanes>
struct twofold {
  Lanes high, low;
};

template <class T>
concept is_twofold = std::same_as<T, twofold<decltype(T::high)>>;

// Knuth's TwoSum.
template <class Lanes>
AXFOLD_INLINE twofold<Lanes> exact_sum(const Lanes& a, const Lanes& b) {
  const Lanes sum = a + b;
  const Lanes from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

template <class Lanes>
AXFOLD_INLINE twofold<Lanes> operator+(const twofold<Lanes>& a, const Lanes& b) {
  const auto sum = exact_sum(a.high, b);
  return {sum.high, a.low + sum.low};
}

template <class Lanes>
AXFOLD_INLINE twofold<Lanes> operator+(const twofold<Lanes>& a, const twofold<Lanes>& b) {
  return twofold<Lanes>{a.high, a.low + b.low} + b.high;
}

template <class Lanes>
AXFOLD_INLINE twofold<Lanes> operator*(const twofold<Lanes>& a, const real_pack<double, Lanes::width>& factor) {
  return {a.high * factor, a.low * factor};
}

template <class Mask, class Lanes>
AXFOLD_INLINE twofold<Lanes> select(const Mask& m, const twofold<Lanes>& yes, const twofold<Lanes>& no) {
  return {select(m, yes.high, no.high), select(m, yes.low, no.low)};
}

// A total as one number. Past infinity, the low part means nothing.
template <class Lanes>
AXFOLD_INLINE Lanes collapse(const twofold<Lanes>& total) {
  return total.high + keep(isfinite(total.low), total.low);
}

template <class T, int N>
AXFOLD_INLINE pack<T, N> collapse(const pack<T, N>& total) {
  return total;
}

// log(1 + x) for x >= 0, however small.
template <int N>
AXFOLD_INLINE doubles<N> log_of_one_plus(const doubles<N>& x) {
  const auto [high, low] = exact_sum(doubles<N>(1), x);
  return log(high) + low / high;
}

// Dekker's product, for factors below 2^996.
template <int N>
AXFOLD_INLINE twofold<doubles<N>> exact_product(const doubles<N>& a, const std::type_identity_t<doubles<N>>& b) {
  const auto in_halves = [](const doubles<N>& x) {
    const doubles<N> spread = x * (0x1p27 + 1);
    const doubles<N> high = spread - (spread - x);
    return twofold<doubles<N>>{high, x - high};
  };
  const auto x = in_halves(a);
  const auto y = in_halves(b);
  const doubles<N> product = a * b;
  return {product, (x.high * y.high - product) + x.high * y.low + x.low * y.high + x.low * y.low};
}

// Any real element, exactly.
template <class Lanes>
AXFOLD_INLINE twofold<doubles<Lanes::width>> in_two(const Lanes& x) {
  if constexpr (long_integer<value_t<Lanes>>)
    return exact_sum(convert<double>(x >> 32) * 0x1p32, convert<double>(x & UINT32_MAX));
  else
    return {convert<double>(x), 0};
}

}  // namespace axfold::detail::inline AXFOLD_ISA
