// rms_norm, as an expression over a deferred reduction.
#pragma once

#include <axfold/algo/elementwise/layer_norm.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// `sum_squares` with other results, which give the normalised element as x * frame * scale. The frame is a power of
// two that keeps both steps in range.
struct inverse_rms {
  double eps = 0;
};

template <class T, class Policy>
struct inverting_rms : square_sum<T, Policy, false> {
  using real = fractional_t<T>;
  using results = type_list<real, real>;
  static constexpr op_traits traits{.count = count_use::value};

  double eps;

  static void finish_fast() = delete;

  template <int N>
  AXFOLD_HOST_DEVICE auto finish(const auto& total, const doubles<N>& count) const {
    doubles<N> frame, mean;
    if constexpr (std::same_as<T, double>) {
      frame = total.scale;
      mean = collapse(total.sum) / count;
    } else {
      mean = collapse(total) / count;
      frame = select(mean > 0x1p120, doubles<N>(0x1p-64), keep(mean < 0x1p-120, doubles<N>(0x1p64), 1));
      mean = mean * frame * frame;
    }
    const doubles<N> padding = frame * eps * frame;
    const doubles<N> size = select(isfinite(padding), sqrt(mean + padding), frame * std::sqrt(eps));
    // Zeros give 0, even where a small eps would put the scale out of range.
    return std::tuple{frame, eps > 0 ? keep(mean != 0, 1 / size) : 1 / size};
  }
};

template <>
struct definition<inverse_rms> : tuple_op<inverse_rms> {
  static status check(const inverse_rms& op) { return check_eps("rms_norm", op.eps); }

  template <class T, class Policy>
  static inverting_rms<T, Policy> bind(const inverse_rms& op) {
    return {{}, op.eps};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// x / sqrt(mean(x * x) + eps) * gamma along the axis. Takes `into`, `on`, `where` and `result_as`.
template <int Axis, operand X, operand Gamma, option... Options>
auto rms_norm(X&& x, Gamma&& gamma, detail::parameter eps, const Options&... options) {
  constexpr int axis = detail::resolve_axis<Axis, detail::rank_of<X&>>();
  const auto values = detail::widened<true>(detail::to_expression(x));
  const auto normalised = [&](const auto&... mask) {
    const auto [frame, scale] =
        axfold::reduce<detail::inverse_rms, axes<axis>>(values, detail::inverse_rms{eps}, keepdims, defer, mask...);
    return detail::make_call<detail::value_t<decltype(frame)>>(detail::measuring{}, values, frame) * scale *
           detail::along_axis<axis>("rms_norm: gamma", gamma, values.shape);
  };
  return detail::deliver_normalised<X>(values.shape, normalised, options...);
}

}  // namespace axfold::inline AXFOLD_ISA
