// Where the results of a call go: to the outputs of `into`, or to new ones that it returns.
#pragma once

#include <axfold/algo/common/binding.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Calls fill(views...) with the outputs of `into`, or with new results, which it returns. make(its type's
// std::type_identity) gives each of those, and the first is of type First.
template <class Binding, class First, class Make, class Fill, class... Options>
AXFOLD_AT_CALL auto deliver([[maybe_unused]] const Make& make, const Fill& fill,
                            [[maybe_unused]] const Options&... options) {
  if constexpr (has_option<kind::into, Options...>) {
    // std::apply would put ten more lines before the error about a wrong output.
    const auto& views = get_option<kind::into>(options...).views;
    [&]<std::size_t... I>(std::index_sequence<I...>) AXFOLD_FORCED {
      fill(std::get<I>(views)...);
    }(std::make_index_sequence<option_t<kind::into, Options...>::elements::size>{});
  } else {
    return [&]<std::size_t... I>(std::index_sequence<I...>) AXFOLD_FORCED {
      auto results = std::make_tuple(
          make(std::type_identity<std::conditional_t<I == 0, First, typename Binding::template result_t<I>>>{})...);
      fill(as_view(std::get<I>(results))...);
      return Binding::op::template assemble<typename Binding::policy>(results);
    }(typename Binding::each_result{});
  }
}

template <class X>
concept has_fixed_results = known_layout{layout_marks<X>, 2}.is_small() && requires { traits_of<X>::template make_fixed_result<float, 0>(); };

// New results have `Rank` axes and the family of the operand X, and are plain numbers where no axis is left. `Reduced`
// has the axes that the call's type reduces.
template <class Binding, class X, int Rank, axis_bits Reduced, class Fill, class... Options>
AXFOLD_AT_CALL auto deliver_reduced(const reduction_shape& shape, const Fill& fill, const Options&... options) {
  const auto make = [&]<class T>(std::type_identity<T>) AXFOLD_FORCED {
    if constexpr (Rank == 0) {
      return T{};
    } else if constexpr (Rank == 1 && has_fixed_results<X>) {
      return traits_of<X>::template make_fixed_result<T, std::countr_one(Reduced)>();
    } else {
      auto extents = dims<Rank>::filled(1);
      shape.result_extents(extents.data(), Rank == shape.rank());
      return make_result<X, T, Rank>(extents);
    }
  };
  return deliver<Binding, typename Binding::template result_t<0>>(make, fill, options...);
}

// New results have these extents and the family of X, and the first is of type First.
template <class Binding, class X, class First = typename Binding::template result_t<0>, int Rank, class Fill,
          class... Options>
auto deliver_slots(const dims<Rank>& extents, const Fill& fill, const Options&... options) {
  const auto make = [&]<class T>(std::type_identity<T>) { return make_result<X, T, Rank>(extents); };
  return deliver<Binding, First>(make, fill, options...);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
