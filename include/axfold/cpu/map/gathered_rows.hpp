// A formula whose gathers pick whole, contiguous rows is read a row at a time: each gather then needs one index for
// all lanes, and can prefetch the row that a later index names.
#pragma once

#include <axfold/cpu/map/map_block.hpp>
#include <axfold/expr/source.hpp>
#include <axfold/ops/user.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Whether the leaves of a formula, which start at `leaves`, can be read so.
template <class Formula>
bool gathers_rows(const Formula& formula, const map_operand* leaves) {
  if constexpr (requires { formula.picks_rows(leaves); }) {
    return formula.picks_rows(leaves);
  } else if constexpr (composite<Formula>) {
    const auto next = [&]<class Inner>(const Inner& inner) {
      return gathers_rows(inner, std::exchange(leaves, leaves + Inner::leaves::size));
    };
    return std::apply([&](const auto&... inner) { return (next(inner) && ...); }, formula.arguments);
  } else if constexpr (Formula::leaves::size > 0) {
    return leaves->stride == 0 || leaves->stride == sizeof(typename Formula::leaves::template at<0>);
  } else {
    return true;
  }
}

// N lanes of a row, from `lane` on. As a place, it serves the leaves outside the gathers. Those use the members.
template <class Leaves, int N>
struct row_place {
  using cursor = map_cursor<Leaves>;

  cursor row, later_row;
  index_t lane;
  const typename cursor::steps& strides;
  typename cursor::room& copies;

  AXFOLD_INLINE const std::byte* operator[](std::size_t leaf) const {
    const cursor there = row.moved(strides, lane);
    return N == 1 ? there[leaf] : there.filled(leaf, strides, copies);
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
