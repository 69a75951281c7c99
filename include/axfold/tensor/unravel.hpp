// unravel: from an index over several axes to a position on each.
#pragma once

#include <axfold/tensor/shape.hpp>

namespace axfold::inline AXFOLD_ISA {

// The index counts in row-major order, as that of argmin and argmax does.
template <int Rank>
std::array<index_t, std::size_t{Rank}> unravel(index_t index, const dims<Rank>& extents) {
  detail::require(detail::check_extents(extents));
  if (index < 0 || index >= detail::product(extents)) {
    detail::raise(detail::status::failure(errc::index_out_of_range, "unravel: index %lld is outside shape %s",
                                          detail::printed(index), detail::list_text(extents).c_str()));
  }
  std::array<index_t, std::size_t{Rank}> position{};
  for (std::size_t axis = position.size(); axis-- > 0; index /= extents[axis]) position[axis] = index % extents[axis];
  return position;
}

}  // namespace axfold::inline AXFOLD_ISA
