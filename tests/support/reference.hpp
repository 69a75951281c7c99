#pragma once

// What each op returns for one slice, by the plainest loop in long double, and how far a result may lie from that.

#include <algorithm>
#include <axfold/axfold.hpp>
#include <cmath>
#include <complex>
#include <limits>
#include <type_traits>
#include <vector>

namespace support {

using axfold::index_t;
using wide = long double;
using number = std::complex<wide>;  // Holds any element exactly.

inline constexpr wide wide_nan = std::numeric_limits<wide>::quiet_NaN();
inline constexpr wide wide_infinity = std::numeric_limits<wide>::infinity();

template <class T>
number widen(T x) {
  if constexpr (requires { x.imag(); })
    return {x.real(), x.imag()};
  else if constexpr (std::is_arithmetic_v<T>)
    return static_cast<wide>(x);
  else
    return static_cast<wide>(static_cast<float>(x));
}

inline bool is_nan(number x) { return std::isnan(x.real()) || std::isnan(x.imag()); }
inline wide magnitude(number x) { return x.imag() == 0 ? std::abs(x.real()) : std::sqrt(std::norm(x)); }

// The unit roundoff of a result type; 0 for an integer.
template <class R>
constexpr wide roundoff() {
  if constexpr (requires { typename R::value_type; })
    return roundoff<typename R::value_type>();
  else
    return std::is_floating_point_v<R> ? std::numeric_limits<R>::epsilon() / 2 : 0;
}

struct element {
  number value;
  index_t position;
};
using slice = std::vector<element>;  // The elements that take part, in row-major order.

struct expected {
  number value;
  wide tolerance = 0;
  index_t index = -1;
  bool signed_zero = false;

  bool admits(number x) const {
    if (is_nan(value) || is_nan(x)) return is_nan(value) && is_nan(x);
    if (signed_zero && std::signbit(x.real()) != std::signbit(value.real())) return false;
    return x == value || (std::isfinite(magnitude(value)) && magnitude(x - value) <= tolerance);
  }
};

inline wide size_of(const slice& s) { return static_cast<wide>(s.size()); }

// The promised bound on a sum's error, as a fraction of the sum of magnitudes.
inline wide bound(const slice& s, wide u) { return (16 + std::log2(std::max<wide>(size_of(s), 1))) * u; }

inline wide power_sum(const slice& s, wide p) {
  wide total = 0;
  for (const element& e : s) {
    const wide m = magnitude(e.value);
    total += p == 1 ? m : p == 2 ? m * m : std::pow(m, p);
  }
  return total;
}

inline expected relative(wide value, wide fraction) { return {value, std::abs(value) * fraction}; }

// The first element with the largest key, or the first NaN.
template <class Key>
expected first_largest(const slice& s, Key key) {
  expected best{wide_nan};
  for (const element& e : s) {
    if (is_nan(e.value)) return {wide_nan, 0, e.position};
    const wide k = key(e.value);
    if (best.index < 0 || k > best.value.real()) best = {k, 0, e.position, true};
    if (k == best.value.real() && !std::signbit(k)) best.value = k;  // +0 ranks above -0, but does not move the index.
  }
  return best;
}

namespace op = axfold::op;

inline expected reference(op::sum, const slice& s, wide u) {
  number total = 0;
  for (const element& e : s) total += e.value;
  return {total, bound(s, u) * power_sum(s, 1)};
}

inline expected reference(op::mean, const slice& s, wide u) {
  const expected total = reference(op::sum{}, s, u);
  return {total.value / size_of(s), total.tolerance / size_of(s)};
}

inline expected reference(op::prod, const slice& s, wide u) {
  number total = 1;
  for (const element& e : s)
    total = e.value.imag() == 0 && total.imag() == 0 ? total.real() * e.value.real() : total * e.value;
  return {total, 3 * size_of(s) * u * magnitude(total)};
}

inline expected reference(op::max, const slice& s, wide) {
  return first_largest(s, [](number x) { return x.real(); });
}

inline expected reference(op::min, const slice& s, wide) {
  expected best = first_largest(s, [](number x) { return -x.real(); });
  best.value = -best.value.real();
  return best;
}

inline expected reference(op::amax, const slice& s, wide u) {
  if (s.empty()) return {};
  expected best = first_largest(s, magnitude);
  if (std::ranges::any_of(s, [](const element& e) { return e.value.imag() != 0; }))
    best.tolerance = 4 * u * best.value.real();
  return best;
}

inline expected reference(op::norm1, const slice& s, wide u) { return relative(power_sum(s, 1), bound(s, u)); }

inline expected reference(op::sum_squares, const slice& s, wide u) {
  return relative(power_sum(s, 2), 2 * bound(s, u));
}

inline expected reference(op::norm2, const slice& s, wide u) {
  return relative(std::sqrt(power_sum(s, 2)), bound(s, u));
}

inline expected reference(op::norm_lp norm, const slice& s, wide u) {
  const wide p = static_cast<double>(norm.p);
  if (std::isinf(p)) return reference(op::amax{}, s, u);
  return relative(std::pow(power_sum(s, p), 1 / p), bound(s, u));
}

inline expected reference(op::var variance, const slice& s, wide u) {
  const wide divisor = size_of(s) - static_cast<double>(variance.ddof);
  if (divisor <= 0 || s.empty()) return {wide_nan};
  const number mean = reference(op::mean{}, s, u).value;
  wide squares = 0;
  for (const element& e : s) squares += std::norm(e.value - mean);
  // The second term allows for means that are merged in double.
  const wide slack = 8 * roundoff<double>() * magnitude(mean) * std::sqrt(squares * size_of(s));
  return {squares / divisor, (2 * bound(s, u) * squares + slack) / divisor};
}

inline expected reference(op::stddev deviation, const slice& s, wide u) {
  const expected variance = reference(op::var{.ddof = deviation.ddof}, s, u);
  const wide value = std::sqrt(variance.value.real());
  return {value, value > 0 ? variance.tolerance / value : 0};
}

inline expected reference(op::logsumexp, const slice& s, wide u) {
  if (s.empty()) return {-std::numeric_limits<wide>::infinity()};
  const wide peak = reference(op::max{}, s, u).value.real();
  if (!std::isfinite(peak)) return {peak};
  wide total = 0;
  for (const element& e : s) total += std::exp(e.value.real() - peak);
  const wide value = peak + std::log(total);
  return {value, bound(s, u) + 2 * u * std::abs(value)};
}

inline expected reference(op::count, const slice& s, wide) { return {size_of(s)}; }

inline expected reference(op::any, const slice& s, wide) {
  return {std::ranges::any_of(s, [](const element& e) { return e.value != number(0); }) ? 1.0L : 0.0L};
}

inline expected reference(op::all, const slice& s, wide) {
  return {std::ranges::all_of(s, [](const element& e) { return e.value != number(0); }) ? 1.0L : 0.0L};
}

}  // namespace support
