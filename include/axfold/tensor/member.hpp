// member: one field of each record in a range, as a view.
#pragma once

#include <axfold/tensor/operand.hpp>

namespace axfold::inline AXFOLD_ISA {

// It has rank 1 for a field that is an element, and rank 2 for an array or a fixed-size vector of them.
template <class Records, class Field, class Record>
  requires std::contiguous_iterator<decltype(std::begin(std::declval<Records&>()))>
auto member(Records&& records, Field Record::* field) {
  static_assert(std::is_lvalue_reference_v<Records> || std::ranges::enable_borrowed_range<std::remove_cvref_t<Records>>,
                "axfold: a view of a temporary would dangle; give the temporary a name");
  const auto count = static_cast<std::size_t>(std::size(records));
  auto* const first = count > 0 ? &(std::data(records)->*field) : nullptr;
  constexpr std::size_t pitch = sizeof(*std::data(records));
  const auto found = [&] {
    if constexpr (element<Field>)
      return view<std::remove_pointer_t<decltype(first)>, 1>(first, {count}, {pitch / sizeof(Field)});
    else if constexpr (requires { detail::fixed_vector<std::remove_const_t<Field>>::size; })
      return detail::view_of_vectors(first, count, pitch);
    else
      static_assert(detail::never<Field>,
                    "axfold: a member must be an element, or an array or a fixed-size vector of them");
  }();
  static_assert(pitch % sizeof(*found.data()) == 0,
                "axfold: the size of the record must be a multiple of that of the member's elements; pad the record");
  return found;
}

}  // namespace axfold::inline AXFOLD_ISA
