// prod and sum_squares of integers that do not wrap, and are exact wherever a 64-bit output holds the result.
#pragma once

#include <axfold/ops/unrounded.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

template <bool Product>
struct unwrapped {
  using results = type_list<double>;
  static constexpr op_traits traits{.width = 1, .unrolled = false};

  // value * 2^exponent
  struct state {
    twofold<doubles<1>> value;
    doubles<1> exponent;
  };

  template <class V>
  AXFOLD_HOST_DEVICE static state identity() {
    return {{Product ? 1 : 0, 0}, 0};
  }

  AXFOLD_HOST_DEVICE static state lift(const auto& x) {
    const auto exact = in_two(x);
    return {Product ? exact : exact_product(exact.high, exact.high), 0};
  }

  AXFOLD_HOST_DEVICE static state combine(const state& a, const state& b) {
    if constexpr (!Product) return {a.value + b.value, 0};
    const auto [high, low] = exact_product(a.value.high, b.value.high);
    const auto value = exact_sum(high, low + a.value.high * b.value.low + a.value.low * b.value.high);
    if (every_lane(abs(value.high) < 0x1p256)) return {value, a.exponent + b.exponent};
    return {value * 0x1p-256, a.exponent + b.exponent + 256};
  }

  AXFOLD_HOST_DEVICE static unrounded<double, 1> finish(const state& total) {
    return every_lane(total.exponent == 0) ? as_unrounded(total.value) : as_unrounded(total.value.high, total.exponent);
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
