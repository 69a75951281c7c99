// An operand without its type or rank, as plans and kernels see it.
#pragma once

#include <axfold/tensor/view.hpp>

#include <algorithm>

namespace axfold::detail::inline AXFOLD_ISA {

// An axis that every operand has, with extent 1 and stride 0. It stands for a loop that a shape does not need.
inline constexpr int unit_axis = max_rank;

// A plain array, since an axis is an int. Only the entries below the rank and that of `unit_axis` are ever set.
using per_axis = index_t[max_rank + 1];

struct strided {
  std::byte* data;  // an input's is never written through
  index_t size;     // of an element, in bytes
  per_axis stride;  // in bytes, and 0 where the extent is 1
};

template <class T, int Rank>
strided erase(const view<T, Rank>& x) {
  strided erased;
  erased.data = reinterpret_cast<std::byte*>(const_cast<std::remove_const_t<T>*>(x.data()));
  erased.size = sizeof(T);
  for (int axis = 0; axis < Rank; ++axis) erased.stride[axis] = x.extent(axis) > 1 ? x.stride(axis) * erased.size : 0;
  erased.stride[unit_axis] = 0;
  return erased;
}

// Broadcasts x by adding axes in front.
inline strided with_rank(const strided& x, int from, int to) {
  strided wider;
  wider.data = x.data;
  wider.size = x.size;
  for (int axis = 0; axis < to; ++axis) wider.stride[axis] = axis < to - from ? 0 : x.stride[axis - (to - from)];
  wider.stride[unit_axis] = 0;
  return wider;
}

inline index_t offset_at(const index_t* strides, const index_t* position, int rank) {
  index_t offset = 0;
  for (int axis = 0; axis < rank; ++axis) offset += position[axis] * strides[axis];
  return offset;
}

inline std::byte* address_at(const strided& x, const index_t* position, int rank) {
  return x.data + offset_at(x.stride, position, rank);
}

// Elements of `size` bytes that lie end to end.
inline strided row_major(const std::byte* data, index_t size, index_span extents) {
  strided dense{const_cast<std::byte*>(data), size, {}};
  for (std::size_t axis = extents.size(); axis-- > 0; size *= extents[axis])
    dense.stride[axis] = extents[axis] > 1 ? size : 0;
  return dense;
}

// Whether each position is the same element in both.
inline bool is_same_place(const strided& a, const strided& b, std::size_t rank) {
  return a.data == b.data && a.size == b.size && std::equal(a.stride, a.stride + rank, b.stride);
}

constexpr index_t absolute(index_t value) { return value < 0 ? -value : value; }

constexpr index_t divide_up(index_t total, index_t part) { return total <= part ? total > 0 : (total - 1) / part + 1; }

}  // namespace axfold::detail::inline AXFOLD_ISA
