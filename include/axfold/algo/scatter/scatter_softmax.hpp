// scatter_softmax, as two scatters and two gathers.
#pragma once

#include <axfold/algo/elementwise/assign.hpp>
#include <axfold/algo/elementwise/same_shape.hpp>
#include <axfold/algo/scatter/gather.hpp>
#include <axfold/algo/scatter/scatter.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// An element that is -infinity has no share, whatever else its slot holds. It is marked by -0 until the end.
struct raised_or_absent {
  template <class T, int N>
  AXFOLD_INLINE pack<T, N> operator()(const pack<T, N>& x, const pack<T, N>& peak) const {
    return select(signed_bits(x) == signed_bits(pack<T, N>(-infinity<T>)), pack<T, N>(T{-0.0}),
                  exp_below_peak(x - peak));
  }
};

template <>
inline constexpr bool is_slow<raised_or_absent> = true;

struct share_of_total {
  template <class T, int N>
  AXFOLD_INLINE pack<T, N> operator()(const pack<T, N>& raised, const pack<T, N>& total) const {
    return keep(signed_bits(raised) != signed_bits(pack<T, N>(T{-0.0})), raised / total);
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// softmax among the elements that the index sends to one slot. Takes `num_slots`, which it needs, and bounds::check,
// bounds::wrap, bounds::unchecked, `into`, `on`, `where` and `result_as`.
template <int Axis, operand X, operand Index, option... Options>
auto scatter_softmax(X&& x, Index&& index, const Options&... options) {
  using namespace detail;
  static_assert(has_option<kind::slots, Options...>, "axfold: scatter_softmax needs num_slots(n)");
  static_assert(!one_of<bounds::drop_t, Options...>,
                "axfold: scatter_softmax needs a slot for every element, so it cannot drop");
  using T = real_t<fractional_t<element_t<X&>>>;
  const execution executor{{}, executor_among(options...)};
  const auto slots = get_option<kind::slots>(options...);
  const auto given = computed_whole(widened<true>(to_expression(x)), executor.executor);
  const auto to = computed_whole(to_expression(index), executor.executor);
  // The first scatter checks the indices for all that follows.
  using first_bounds = std::conditional_t<has_option<kind::bounds, Options...>,
                                          option_t<kind::bounds, Options..., bounds::check_t>, bounds::check_t>;
  using later_bounds = std::conditional_t<one_of<bounds::wrap_t, Options...>, bounds::wrap_t, bounds::unchecked_t>;
  const auto chosen = [&](const auto& values, auto absent) {
    if constexpr (has_option<kind::where, Options...>)
      return to_expression(select(mask_among(given.shape, options...), values, absent));
    else
      return values;
  };
  const auto peaks_of = [&](const auto& values) {
    return to_expression(axfold::gather<Axis>(
        axfold::scatter_reduce<op::max, Axis>(values, to, slots, first_bounds{}, axfold::if_empty(0), executor), to,
        later_bounds{}));
  };
  const auto fill = [&]<class Out, int Rank>(const view<Out, Rank>& out) {
    const auto scores = [&] {
      // 64-bit integers lose their peak first, while they still have all their digits.
      using given_type = value_t<decltype(given)>;
      if constexpr (long_integer<given_type>)
        return chosen(
            make_call<T>(measuring_from{}, given, peaks_of(chosen(given, std::numeric_limits<given_type>::min()))),
            -infinity<T>);
      else
        return chosen(converted<T, promoting>(given), -infinity<T>);
    }();
    const auto finish_through = [&](const view<T, Rank>& raised) {
      axfold::assign(raised, make_call<T>(raised_or_absent{}, scores, peaks_of(scores)), executor);
      const auto totals = axfold::scatter_reduce<op::sum, Axis>(raised, to, slots, later_bounds{}, executor);
      axfold::assign(out,
                     make_call<T>(share_of_total{}, leaf_expression(raised),
                                  to_expression(axfold::gather<Axis>(totals, to, later_bounds{}))),
                     executor);
    };
    if constexpr (std::same_as<Out, T> && !may_throw<std::remove_const_t<decltype(to)>>) {
      if (const strided target = erase(out);
          out.size() == 0 || to.size() == 0 || !may_clobber(erase(to.leaves), to.shape, {&target, 1}, out.extents()))
        return finish_through(out);
    }
    tensor<T, Rank> separate(unfilled{}, given.shape);
    finish_through(separate);
  };
  return deliver_same_shape<X, kind::slots, kind::bounds>(given.shape, fill, options...);
}

}  // namespace axfold::inline AXFOLD_ISA
