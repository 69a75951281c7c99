// The reducer for 64-bit integers on their way to an integer, where no element type holds all that a slot meets: an
// integer of the other sign, a float, or the total of a mean.
#pragma once

#include <axfold/ops/extremum.hpp>
#include <axfold/ops/norm.hpp>
#include <axfold/ops/product.hpp>
#include <axfold/ops/sum.hpp>
#include <axfold/ops/writers.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Any real element as two doubles, whose sum it is exactly. T is a complex double.
template <class T>
struct in_two_parts {
  template <class Lanes>
  AXFOLD_HOST_DEVICE pack<T, Lanes::width> operator()(const Lanes& x) const {
    if constexpr (integer<value_t<Lanes>> && sizeof(value_t<Lanes>) == 8) {
      const Lanes low = x & 0xffff'ffff;
      return {convert<double>(x - low), convert<double>(low)};
    } else {
      return {convert<double>(x), 0};
    }
  }
};

// whole + rest, where the rest is a fraction or whatever is past all integer types.
struct mixed_number {
  int128 whole;
  double rest;

  // To nearest, ties to even, and saturated. NaN becomes 0.
  template <integer Out>
  [[nodiscard]] AXFOLD_HOST_DEVICE Out rounded() const {
    if (isnan(doubles<1>(rest)).v) return 0;
    const double bounded = std::clamp(rest, -0x1p120, 0x1p120), below = std::floor(bounded);
    int128 nearest = whole + static_cast<int128>(below);
    if (bounded - below > 0.5 || (bounded - below == 0.5 && nearest % 2 != 0)) ++nearest;
    return static_cast<Out>(
        std::clamp<int128>(nearest, std::numeric_limits<Out>::min(), std::numeric_limits<Out>::max()));
  }
};

// whole * mantissa * 2^exponent
struct mixed_product {
  int128 whole;
  double mantissa;
  index_t exponent;

  [[nodiscard]] AXFOLD_HOST_DEVICE mixed_product times(const mixed_product& x) const {
    const bool fits = std::abs(static_cast<double>(whole) * static_cast<double>(x.whole)) <= 0x1p64;
    int carry = 0;
    const double next = std::frexp(mantissa * x.mantissa * (fits ? 1 : static_cast<double>(x.whole)), &carry);
    return {fits ? whole * x.whole : whole, next, exponent + x.exponent + carry};
  }

  [[nodiscard]] AXFOLD_HOST_DEVICE mixed_number value() const {
    const int power = static_cast<int>(std::clamp<index_t>(exponent, -70, 70));
    const double rough = std::ldexp(static_cast<double>(whole) * mantissa, power);
    if (!isfinite(doubles<1>(rough)).v || std::abs(rough) > 0x1p65 || std::abs(rough) < 0.25) return {0, rough};
    const int128 digits = whole * static_cast<std::int64_t>(mantissa * 0x1p53);
    const int shift = 53 - power;
    if (shift <= 0) return {digits << -shift, 0};
    return {digits >> shift, std::ldexp(static_cast<double>(digits & ((int128{1} << shift) - 1)), -shift)};
  }
};

template <class Op>
concept has_exact_slots = one_of<Op, op::sum, op::prod, op::mean, op::norm1, op::min, op::max, op::amax>;

// Takes elements that are `in_two_parts`, one at a time.
template <has_exact_slots Op, integer Out, bool WithIndex>
struct exact_slots {
  using results = std::conditional_t<WithIndex, type_list<Out, position>, type_list<Out>>;
  static constexpr op_traits traits{
      .width = 1, .count = count_use::value, .position_bytes = definition<Op>::has_index ? 8 : 0};

  struct best {
    mixed_number value;
    index_t place;
    bool found;
  };

  template <class V>
  AXFOLD_HOST_DEVICE static auto identity() {
    if constexpr (std::same_as<Op, op::prod>)
      return mixed_product{1, 1, 0};
    else if constexpr (definition<Op>::has_index)
      return best{{}, -1, false};
    else
      return mixed_number{};
  }

  AXFOLD_HOST_DEVICE static auto lift(const pack<std::complex<double>, 1>& x) {
    mixed_number number{0, x.re.v};
    if (isfinite(x.re).v && std::abs(x.re.v) <= 0x1p64) {
      const double whole = std::trunc(x.re.v);
      number = {static_cast<int128>(whole) + static_cast<int128>(x.im.v), x.re.v - whole};
    }
    if (one_of<Op, op::norm1, op::amax> && (number.whole < 0 || number.rest < 0))
      number = {-number.whole, -number.rest};
    if constexpr (std::same_as<Op, op::prod>) {
      int exponent = 0;
      const double mantissa = std::frexp(x.re.v + x.im.v, &exponent);
      return number.rest == 0 ? mixed_product{number.whole, 1, 0} : mixed_product{1, mantissa, exponent};
    } else {
      return number;
    }
  }

  AXFOLD_HOST_DEVICE static best lift(const pack<std::complex<double>, 1>& x, const pack<index_t, 1>& place) {
    return {lift(x), place.v, true};
  }

  AXFOLD_HOST_DEVICE static mixed_number combine(const mixed_number& a, const mixed_number& b) {
    return {a.whole + b.whole, a.rest + b.rest};
  }
  AXFOLD_HOST_DEVICE static mixed_product combine(const mixed_product& a, const mixed_product& b) { return a.times(b); }

  AXFOLD_HOST_DEVICE static best combine(const best& a, const best& b) {
    const double lead = static_cast<double>(b.value.whole - a.value.whole) + (b.value.rest - a.value.rest);
    const bool beats = isnan(doubles<1>(b.value.rest)).v || (std::same_as<Op, op::min> ? lead < 0 : lead > 0);
    return !a.found || (b.found && beats && !isnan(doubles<1>(a.value.rest)).v) ? b : a;
  }

  AXFOLD_HOST_DEVICE static pack<Out, 1> finish(const mixed_number& total, const doubles<1>& count) {
    const auto n = std::same_as<Op, op::mean> ? std::max<index_t>(static_cast<index_t>(count.v), 1) : 1;
    const double rest = (static_cast<double>(total.whole % n) + total.rest) / static_cast<double>(n);
    return mixed_number{total.whole / n, rest}.template rounded<Out>();
  }

  AXFOLD_HOST_DEVICE static pack<Out, 1> finish(const mixed_product& product, const doubles<1>& /*count*/) {
    return product.value().rounded<Out>();
  }

  AXFOLD_HOST_DEVICE static auto finish(const best& state, const doubles<1>& /*count*/) {
    const pack<Out, 1> value = state.value.template rounded<Out>();
    if constexpr (WithIndex)
      return std::tuple{value, pack<index_t, 1>(state.place)};
    else
      return value;
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
