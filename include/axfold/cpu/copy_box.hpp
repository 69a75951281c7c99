// Copies a strided box of a leaf to the stack, where a pack of it is contiguous.
#pragma once

#include <axfold/cpu/simd/gather.hpp>
#include <axfold/cpu/simd/transpose.hpp>
#include <axfold/tensor/strided.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Each row of the copy gets `lanes` elements that lay `stride` bytes apart. To pass the loop by value would stall, as
// g++ copies it with a wider load than the stores that made it.
using row_copier = void (*)(std::byte* to, const std::byte* from, const copy_loop& rows, index_t lanes, index_t stride);

template <index_t Size>
AXFOLD_SETUP void copy_rows(std::byte* to, const std::byte* from, const copy_loop& rows, index_t lanes,
                            index_t stride) {
  if (stride == Size && lanes > 1) return copy_dense_rows(to, from, rows, lanes * Size);
  if (rows.from == Size && rows.to == lanes * Size && stride != 0)
    return gather_transposed<Size>(to, from, stride, lanes, rows.extent);
  gather_rows<Size>(to, rows.to, from, rows.from, rows.extent, stride, lanes);
}

// The same for a leaf whose copy holds the address of each element.
AXFOLD_SETUP inline void list_addresses(std::byte* to, const std::byte* from, const copy_loop& rows, index_t lanes,
                                        index_t stride) {
  for (index_t r = 0; r < rows.extent; ++r) {
    for (index_t i = 0; i < lanes; ++i) {
      const std::byte* const address = from + r * rows.from + i * stride;
      std::memcpy(to + r * rows.to + i * index_t{sizeof(address)}, bytes_of(&address), sizeof(std::uintptr_t));
    }
  }
}

// The loops come innermost first, as they lie in the copy, whose elements have `size` bytes.
AXFOLD_SETUP inline void copy_box(row_copier copy, index_t size, std::byte* to, const std::byte* from,
                                  std::span<const copy_loop> given) {
  copy_loop lanes{1, 0, size};
  copy_loop outer[4] = {{1, 0, 0}, {1, 0, 0}, {1, 0, 0}, {1, 0, 0}};
  int count = 0;
  for (const copy_loop& next : given) {
    copy_loop& last = count == 0 ? lanes : outer[count - 1];
    if (next.extent == 1) continue;
    if (last.extent == 1 && next.to == size)
      last = next;
    else if (next.from == last.from * last.extent && next.to == last.to * last.extent)
      last.extent *= next.extent;
    else
      outer[count++] = next;
  }
  // The longest loop goes with the lanes, unless the two as they are make a transposition.
  for (int i = 1; i < count && (outer[0].from != size || lanes.from == size); ++i) {
    if (outer[i].extent > outer[0].extent) std::swap(outer[0], outer[i]);
  }
  for (index_t k = 0; k < outer[3].extent; ++k) {
    for (index_t j = 0; j < outer[2].extent; ++j) {
      for (index_t i = 0; i < outer[1].extent; ++i) {
        copy(to + i * outer[1].to + j * outer[2].to + k * outer[3].to,
             from + i * outer[1].from + j * outer[2].from + k * outer[3].from, outer[0], lanes.extent, lanes.from);
      }
    }
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
