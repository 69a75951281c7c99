// Where a gather finds the elements of one leaf of its table.
#pragma once

#include <axfold/lanes/pack.hpp>
#include <axfold/tensor/overlap.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

struct table_leaf {
  index_t origin, stride;  // index i is at origin + i * stride from the leaf's own address
  address_range range;     // of those addresses
  bool is_one_line;        // so all lanes have one address

  template <int N>
  [[nodiscard]] AXFOLD_INLINE pack<index_t, N> offset(const pack<index_t, N>& index) const {
    return index * stride + origin;
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
