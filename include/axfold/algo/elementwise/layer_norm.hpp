// layer_norm, as an expression over a deferred reduction.
#pragma once

#include <axfold/algo/elementwise/assign.hpp>
#include <axfold/algo/elementwise/same_shape.hpp>
#include <axfold/algo/reduce/reduce.hpp>
#include <axfold/expr/adaptors.hpp>
#include <axfold/expr/operators.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// `var` with other results, which are rounded later than a user could ask for. They give the normalised element as
// (measure(x, frame) - mean - rest) * scale. The frame is an origin for 64-bit integers, and else a power of two that
// keeps every step in range. The mean is in two parts, since a large one has no digits left for the spread.
struct standardise {
  double eps = 0;
};

struct measuring {
  template <class T, int N>
  AXFOLD_INLINE auto operator()(const auto& x, const pack<T, N>& frame) const {
    if constexpr (long_integer<T>)
      return measuring_from{}(x, frame);
    else
      return convert<T>(x) * frame;
  }
};

template <class T, class Policy>
struct standardising : variance<T, Policy> {
  using real = fractional_t<T>;
  using results = type_list<std::conditional_t<long_integer<T>, T, real>, real, real, real>;

  double eps;

  template <class Work, class Frame, int N>
  AXFOLD_HOST_DEVICE auto finish(const moments<Work, Frame, N>& all) const {
    const doubles<N> spread = this->in_frame(all);
    if constexpr (long_integer<T>) {
      return standardised(all.frame, all.mean, spread, doubles<N>(1));
    } else if constexpr (std::same_as<T, double>) {
      return standardised(all.frame, all.mean, spread, all.frame);
    } else {
      const auto mean = as_total<double>(all.mean);
      const doubles<N> size = square(mean.high) + spread;
      const auto factor = select(size > 0x1p120, doubles<N>(0x1p-64), keep(size < 0x1p-120, doubles<N>(0x1p64), 1));
      return standardised(factor, mean * factor, spread * square(factor), factor);
    }
  }

 private:
  // The mean and the variance are those of the elements times the factor.
  template <int N>
  AXFOLD_HOST_DEVICE auto standardised(const auto& frame, const twofold<doubles<N>>& mean, const doubles<N>& variance,
                                       const doubles<N>& factor) const {
    const auto high = convert<real>(mean.high);
    const doubles<N> padding = factor * eps * factor;
    const doubles<N> spread = select(isfinite(padding), sqrt(variance + padding), factor * std::sqrt(eps));
    // Equal elements give 0, even where a small eps would put the scale out of range.
    const doubles<N> scale = eps > 0 ? keep(variance != 0, 1 / spread) : 1 / spread;
    return std::tuple{frame, high, (mean.high - convert<double>(high)) + mean.low, scale};
  }
};

inline status check_eps(const char* call, double eps) {
  if (every_lane(isfinite(doubles<1>(eps))) && eps >= 0) return {};
  return status::failure(errc::invalid_argument, "%s: eps is %g; it must be finite and at least 0", call, eps);
}

template <>
struct definition<standardise> : tuple_op<standardise> {
  static status check(const standardise& op) { return check_eps("layer_norm", op.eps); }

  template <class T, class Policy>
  static standardising<T, Policy> bind(const standardise& op) {
    return {{0, false}, op.eps};
  }
};

// A number as it is, and a vector turned to lie along the axis.
template <int Axis, int Rank, class Weights>
auto along_axis(const char* name, Weights& weights, const dims<Rank>& shape) {
  static_assert(rank_of<Weights&> <= 1, "axfold: gamma and beta are each a vector or a number");
  if constexpr (rank_of<Weights&> == 1) {
    return remap(to_expression(weights), [&](const dims<1>& length) {
      if (length[0] != shape.at(Axis)) {
        raise(status::failure(errc::shape_mismatch, "%s has length %lld, but axis %d of %s has extent %lld", name,
                              printed(length[0]), Axis, list_text(shape).c_str(), printed(shape.at(Axis))));
      }
      axis_map<1, Rank> map;
      map.take(Axis, 0, length);
      return map;
    });
  } else {
    return to_expression(weights);
  }
}

// Assigns normalised(), or under `where` normalised(mask) inside it and 0 outside.
template <class X, int Rank, class... Options>
auto deliver_normalised(const dims<Rank>& shape, const auto& normalised, const Options&... options) {
  const auto fill = [&](const auto& out) {
    const execution executor{{}, executor_among(options...)};
    if constexpr (has_option<kind::where, Options...>) {
      const auto& mask = mask_among(shape, options...);
      axfold::assign(out, select(mask, normalised(axfold::where(mask)), 0), executor);
    } else {
      axfold::assign(out, normalised(), executor);
    }
  };
  return deliver_same_shape<X>(shape, fill, options...);
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// (x - mean) / sqrt(var + eps) * gamma + beta along the axis. Takes `into`, `on`, `where` and `result_as`.
template <int Axis, operand X, operand Gamma, operand Beta, option... Options>
auto layer_norm(X&& x, Gamma&& gamma, Beta&& beta, detail::parameter eps, const Options&... options) {
  constexpr int axis = detail::resolve_axis<Axis, detail::rank_of<X&>>();
  const auto values = detail::widened<true>(detail::to_expression(x));
  const auto normalised = [&](const auto&... mask) {
    const auto [frame, mean, rest, scale] =
        axfold::reduce<detail::standardise, axes<axis>>(values, detail::standardise{eps}, keepdims, defer, mask...);
    const auto measured = detail::make_call<detail::value_t<decltype(mean)>>(detail::measuring{}, values, frame);
    return (measured - mean - rest) * scale * detail::along_axis<axis>("layer_norm: gamma", gamma, values.shape) +
           detail::along_axis<axis>("layer_norm: beta", beta, values.shape);
  };
  return detail::deliver_normalised<X>(values.shape, normalised, options...);
}

}  // namespace axfold::inline AXFOLD_ISA
