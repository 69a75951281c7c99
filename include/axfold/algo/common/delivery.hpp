// Where the results of a call go: to the outputs of `into`, or to new ones that it returns.
#pragma once

#include <axfold/algo/common/binding.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// A tuple of the outputs of `into`, or of new results. make(its type's std::type_identity) gives each of those, and the
// first is of type First.
template <class Binding, class First, class Make, class... Options>
AXFOLD_AT_CALL auto outputs_among([[maybe_unused]] const Make& make, [[maybe_unused]] const Options&... options) {
  if constexpr (has_option<kind::into, Options...>) {
    return get_option<kind::into>(options...).views;
  } else {
    return [&]<std::size_t... I>(std::index_sequence<I...>) AXFOLD_FORCED {
      return std::make_tuple(
          make(std::type_identity<std::conditional_t<I == 0, First, typename Binding::template result_t<I>>>{})...);
    }(typename Binding::each_result{});
  }
}

// What the call returns once those are written.
template <class Binding, class... Options>
AXFOLD_AT_CALL auto returned([[maybe_unused]] auto& outputs) {
  if constexpr (!has_option<kind::into, Options...>)
    return Binding::op::template assemble<typename Binding::policy>(outputs);
}

// Calls fill(views...) with the outputs, and returns that.
template <class Binding, class... Options, class... Outputs>
auto deliver(std::tuple<Outputs...> outputs, const auto& fill) {
  // std::apply would put ten more lines before the error about a wrong output.
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    fill(plain_view(std::get<I>(outputs))...);
  }(std::index_sequence_for<Outputs...>{});
  return returned<Binding, Options...>(outputs);
}

template <class X>
concept has_fixed_results =
    known_layout{layout_marks<X>, 2}.is_small() && requires { traits_of<X>::template make_fixed_result<float, 0>(); };

// New results have `Rank` axes and the family of the operand X, and are plain numbers where no axis is left. `Reduced`
// has the axes that the call's type reduces.
template <class Binding, class X, int Rank, axis_bits Reduced, class... Options>
AXFOLD_AT_CALL auto reduced_outputs(const reduction_shape& shape, const Options&... options) {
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
  return outputs_among<Binding, typename Binding::template result_t<0>>(make, options...);
}

// New results have these extents and the family of X, and the first is of type First.
template <class Binding, class X, class First = typename Binding::template result_t<0>, int Rank, class Fill,
          class... Options>
auto deliver_slots(const dims<Rank>& extents, const Fill& fill, const Options&... options) {
  const auto make = [&]<class T>(std::type_identity<T>) { return make_result<X, T, Rank>(extents); };
  return deliver<Binding, Options...>(outputs_among<Binding, First>(make, options...), fill);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
