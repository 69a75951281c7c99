// softmax on a GPU, as an expression over a deferred reduction.
#pragma once

#include <axfold/algo/elementwise/assign.hpp>
#include <axfold/algo/reduce/reduce.hpp>
#include <axfold/ops/logsumexp.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// `logsumexp` with other results: the peak, which is NaN unless it is finite, and the share of an element that has it.
struct peak_share {};

template <class T>
struct sharing : log_sum_exp<T, policy<>> {
  using results = type_list<T, T>;

  AXFOLD_INLINE static auto finish(const auto& all) {
    return std::tuple{keep(isfinite(all.peak), all.peak, not_a_number<T>), 1 / (1 + collapse(all.rest))};
  }
};

template <>
struct definition<peak_share> : tuple_op<peak_share> {
  template <class T, class Policy>
  static sharing<T> bind(const peak_share& /*op*/) {
    return {};
  }
};

// An element that is -infinity has no share, whatever else its slice holds.
struct share_below_peak {
  template <class T>
  AXFOLD_INLINE pack<T, 1> operator()(const pack<T, 1>& x, const pack<T, 1>& peak, const pack<T, 1>& share) const {
    return keep(x != -infinity<T>, exp(x - peak) * share);
  }
};

template <class Out, int Rank, class Formula, int Axis>
void softmax_to(const view<Out, Rank>& out, const expression<Formula, Rank>& x, axes<Axis> /*along*/,
                cuda::stream stream) {
  const auto [peak, share] = axfold::reduce<peak_share, axes<Axis>>(x, keepdims, defer);
  axfold::assign(out, make_call<value_t<Formula>>(share_below_peak{}, x, peak, share), axfold::on(stream));
}

}  // namespace axfold::detail::inline AXFOLD_ISA
