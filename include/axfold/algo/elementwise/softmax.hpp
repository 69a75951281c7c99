// softmax and log_softmax.
#pragma once

#include <axfold/algo/elementwise/assign.hpp>
#include <axfold/algo/elementwise/same_shape.hpp>
#include <axfold/expr/operators.hpp>
#include <axfold/ops/logsumexp.hpp>

#ifdef __CUDACC__
#include <axfold/algo/gpu/softmax.hpp>
#else
#include <axfold/algo/elementwise/softmax_strips.hpp>
#endif

namespace axfold::detail::inline AXFOLD_ISA {

// `logsumexp` in two parts, since a large peak has no digits left for the rest. The first is NaN unless it is finite.
struct log_shares {};

template <class T>
struct log_sum_in_parts : log_sum_exp<T, policy<>> {
  using results = type_list<T, T>;

  AXFOLD_INLINE static auto finish(const auto& all) {
    return std::tuple{keep(isfinite(all.peak), all.peak, not_a_number<T>), log_of_one_plus(collapse(all.rest))};
  }
};

template <>
struct definition<log_shares> : tuple_op<log_shares> {
  template <class T, class Policy>
  static log_sum_in_parts<T> bind(const log_shares& /*op*/) {
    return {};
  }
};

// An element that is -infinity has no share, whatever else its slice holds.
struct log_share {
  template <class T, int N>
  AXFOLD_INLINE pack<T, N> operator()(const pack<T, N>& x, const pack<T, N>& peak, const pack<T, N>& rest) const {
    return select(signed_bits(x) == signed_bits(pack<T, N>(-infinity<T>)), x, x - peak - rest);
  }
};

// The elements as T. 64-bit integers lose their peak first, while they still have all their digits.
template <class T, int Axis, class Formula, int Rank>
auto as_scores(const expression<Formula, Rank>& x, [[maybe_unused]] const auto&... mask) {
  if constexpr (long_integer<value_t<Formula>>)
    return make_call<T>(measuring_from{}, x, axfold::max<Axis>(x, keepdims, defer, axfold::if_empty(0), mask...));
  else
    return converted<T, promoting>(x);
}

template <bool Log, int Axis, class X, class... Options>
auto softmax_of(X& x, const Options&... options) {
  constexpr int axis = resolve_axis<Axis, rank_of<X&>>();
  using T = real_t<fractional_t<element_t<X&>>>;
  const auto given = widened<true>(to_expression(x));
  const auto fill = [&](const auto& out) {
    const auto values = [&] {
      if constexpr (has_option<kind::where, Options...>) {
        const auto& mask = mask_among(given.shape, options...);
        return select(mask, as_scores<T, axis>(given, axfold::where(mask)), -infinity<T>);
      } else {
        return as_scores<T, axis>(given);
      }
    }();
    const call_executor executor = executor_among(options...);
    if constexpr (Log) {
      const auto [peak, rest] = axfold::reduce<log_shares, axes<axis>>(values, keepdims, defer);
      axfold::assign(out, make_call<T>(log_share{}, values, peak, rest), execution{{}, executor});
    } else {
      softmax_to(out, values, axes<axis>{}, executor);
    }
  };
  return deliver_same_shape<X>(given.shape, fill, options...);
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// exp(x) over its sum along the axis. Takes `into`, `on`, `where` and `result_as`.
template <int Axis, operand X, option... Options>
auto softmax(X&& x, const Options&... options) {
  return detail::softmax_of<false, Axis>(x, options...);
}

// x less its logsumexp along the axis, with the same options.
template <int Axis, operand X, option... Options>
auto log_softmax(X&& x, const Options&... options) {
  return detail::softmax_of<true, Axis>(x, options...);
}

}  // namespace axfold::inline AXFOLD_ISA
