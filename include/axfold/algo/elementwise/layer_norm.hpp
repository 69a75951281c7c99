// layer_norm, as an expression over a deferred reduction.
#pragma once

#include <axfold/algo/elementwise/assign.hpp>
#include <axfold/algo/elementwise/same_shape.hpp>
#include <axfold/algo/reduce/reduce.hpp>
#include <axfold/expr/adaptors.hpp>
#include <axfold/expr/operators.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// `var` with other results, which are rounded later than a user could ask for: the mean in two parts, since a large
// one has no digits left for the spread, and 1 / sqrt(var + eps), which is in range where the variance is not.
struct standardise {
  double eps = 0;
};

template <class T, class Policy>
struct standardising : variance<T, Policy> {
  using real = fractional_t<T>;
  using results = type_list<real, real, real>;

  double eps;

  auto finish(const auto& state, const auto& count) const {
    const auto [high, low] = this->mean_of(state);
    const auto rounded = convert<real>(high);
    return std::tuple{rounded, (high - convert<double>(rounded)) + low,
                      1 / sqrt(variance<T, Policy>::finish(state, count) + eps)};
  }
};

template <>
struct definition<standardise> : single_op<standardise> {
  static status check(const standardise& op) {
    if (every_lane(isfinite(doubles<1>(op.eps))) && op.eps >= 0) return {};
    return status::failure(errc::invalid_argument, "layer_norm: eps is %g; it must be finite and at least 0", op.eps);
  }

  template <class T, class Policy>
  static standardising<T, Policy> bind(const standardise& op) {
    return {{0, false}, op.eps};
  }

  template <class Policy>
  static auto assemble(auto& results) {
    return std::move(results);
  }
};

// A number as it is, and a vector turned to lie along the axis.
template <int Axis, int Rank, class Weights>
auto along_axis(const char* name, Weights& weights, const dims<Rank>& shape) {
  static_assert(rank_of<Weights&> <= 1, "axfold: gamma and beta of layer_norm are each a vector or a number");
  if constexpr (rank_of<Weights&> == 1) {
    return remap(to_expression(weights), [&](const dims<1>& length) {
      if (length[0] != shape.at(Axis)) {
        raise(status::failure(errc::shape_mismatch, "layer_norm: %s has length %lld, but axis %d of %s has extent %lld",
                              name, printed(length[0]), Axis, list_text(shape).c_str(), printed(shape.at(Axis))));
      }
      axis_map<1, Rank> map;
      map.take(Axis, 0, length);
      return map;
    });
  } else {
    return to_expression(weights);
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// (x - mean) / sqrt(var + eps) * gamma + beta along the axis. Takes `into`, `on`, `where` and `result_as`.
template <int Axis, operand X, operand Gamma, operand Beta, option... Options>
auto layer_norm(X&& x, Gamma&& gamma, Beta&& beta, detail::parameter eps, const Options&... options) {
  constexpr int axis = detail::resolve_axis<Axis, detail::rank_of<X&>>();
  const auto values = detail::to_expression(x);
  const auto normalised = [&](const auto&... mask) {
    const auto [mean, rest, scale] =
        axfold::reduce<detail::standardise, axes<axis>>(values, detail::standardise{eps}, keepdims, defer, mask...);
    return (values - mean - rest) * scale * detail::along_axis<axis>("gamma", gamma, values.shape) +
           detail::along_axis<axis>("beta", beta, values.shape);
  };
  const auto fill = [&](const auto& out) {
    const detail::execution executor{{}, detail::executor_among(options...)};
    if constexpr (detail::has_option<detail::kind::where, Options...>) {
      const auto& mask = detail::mask_among(values.shape, options...);
      axfold::assign(out, detail::select(mask, normalised(axfold::where(mask)), 0), executor);
    } else {
      axfold::assign(out, normalised(), executor);
    }
  };
  return detail::deliver_same_shape<X>(values.shape, fill, options...);
}

}  // namespace axfold::inline AXFOLD_ISA
