// What the softmaxes and the norms share: their options, and one result of the operand's shape.
#pragma once

#include <axfold/algo/reduce/short_forms.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Calls fill(view) with the output of `into`, or with a new result of the family of X, which it returns.
template <class X, class... MoreKinds, int Rank, class Fill, class... Options>
auto deliver_same_shape(const dims<Rank>& shape, const Fill& fill, const Options&... options) {
  accepted<void, kind::into, kind::on, kind::where, kind::result_as, MoreKinds...>::template check<Options...>();
  static_assert(suits_back_end<has_option<kind::into, Options...>, Options...>());
  using result = named_type_t<kind::result_as, fractional_t<element_t<X&>>, Options...>;
  if constexpr (complex_number<element_t<X&>>) {
    static_assert(never<X>, "axfold: softmax and the norms take real elements");
  } else if constexpr (has_option<kind::into, Options...>) {
    const auto& views = get_option<kind::into>(options...).views;
    using view = std::remove_cvref_t<decltype(std::get<0>(views))>;
    static_assert(std::tuple_size_v<std::remove_cvref_t<decltype(views)>> == 1 && view::rank == Rank,
                  "axfold: into needs one output here, of the operand's rank");
    static_assert(!has_option<kind::result_as, Options...> ||
                      std::same_as<canonical_t<result>, canonical_t<typename view::value_type>>,
                  "axfold: result_as differs from the type of the output; drop it");
    const view& out = std::get<0>(views);
    require(check_output_shape(out.extents(), shape));
    fill(out);
  } else {
    auto made = make_result<X, result, Rank>(shape);
    fill(as_view(made));
    return made;
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
