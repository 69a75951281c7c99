// The same elements under other extents, without a copy.
#pragma once

#include <axfold/tensor/operand.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Fills in an extent of -1.
inline status resolve_extents(std::span<index_t> wanted, index_span from) {
  const auto free = std::find(wanted.begin(), wanted.end(), -1);
  const bool has_free = free != wanted.end();
  if (has_free) *free = 1;
  if (status checked = check_extents(wanted); !checked.ok()) return checked;
  const index_t known = product(wanted);
  const bool fits = has_free ? known > 0 && product(from) % known == 0 : known == product(from);
  if (has_free) *free = fits ? product(from) / known : -1;
  if (fits) return {};
  return status::failure(errc::shape_mismatch, "reshape: extents %s do not hold the %lld elements of shape %s",
                         list_text(wanted).c_str(), printed(product(from)), list_text(from).c_str());
}

// Carves the new axes, from the last, out of runs of old axes that follow each other in memory.
inline status reshaped_strides(std::span<index_t> strides, index_span extents, index_span old_strides,
                               index_span old_extents) {
  std::size_t old = old_extents.size();
  index_t left = 1;  // elements of the current run that no new axis has taken
  index_t stride = 1;
  for (std::size_t axis = extents.size(); axis-- > 0;) {
    while (left % extents[axis] != 0) {
      if (old_extents[--old] == 1) continue;
      if (left == 1) stride = old_strides[old];
      if (old_strides[old] != stride * left) {
        return status::failure(errc::invalid_argument, "reshape: shape %s with strides %s needs a copy to become %s",
                               list_text(old_extents).c_str(), list_text(old_strides).c_str(),
                               list_text(extents).c_str());
      }
      left *= old_extents[old];
    }
    strides[axis] = stride;
    stride *= extents[axis];
    left /= extents[axis];
  }
  return {};
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// One extent may be -1, for what is left.
template <operand X, std::integral... I>
auto reshape(X&& x, I... new_extents) {
  const auto from = detail::plain_view(std::forward<X>(x));
  dims<sizeof...(I)> extents{new_extents...};
  detail::require(detail::resolve_extents(extents, from.extents()));
  auto strides = detail::row_major_strides(extents);
  if (from.size() > 0) detail::require(detail::reshaped_strides(strides, extents, from.strides(), from.extents()));
  return detail::with_marks<detail::marks_at_rank<X, sizeof...(I)>>(
      view<typename decltype(from)::element_type, sizeof...(I)>(from.data(), extents, strides));
}

}  // namespace axfold::inline AXFOLD_ISA
