// An operand without its type or rank, as plans and kernels see it.
#pragma once

#include <axfold/tensor/view.hpp>

#include <algorithm>
#include <bit>

namespace axfold::detail::inline AXFOLD_ISA {

// An axis that every operand has, with extent 1 and stride 0. It stands for a loop that a shape does not need.
inline constexpr int unit_axis = max_rank;

// A plain array, since an axis is an int. Only the entries below the rank and that of `unit_axis` are ever set.
using per_axis = index_t[max_rank + 1];

struct strided {
  std::byte* data;          // an input's is never written through
  index_t size;             // of an element, in bytes
  per_axis stride;          // in bytes, and 0 where the extent is 1
  bool is_pending = false;  // see expr/pending.hpp
};

// The same with only the strides of its rank. An expression holds these, since they are small enough for registers.
template <int Rank>
struct leaf {
  std::byte* data;
  index_t size;
  std::array<index_t, std::size_t{Rank}> stride;
  bool is_pending = false;

  // From a `strided`, or from a leaf of at most this rank, which gets axes in front.
  template <int From = Rank>
  AXFOLD_AT_CALL static leaf of(const auto& x) {
    return [&]<int... Axis>(std::integer_sequence<int, Axis...>) AXFOLD_FORCED {
      return leaf{x.data,
                  x.size,
                  {(Axis < Rank - From ? 0 : x.stride[static_cast<std::size_t>(std::max(Axis - (Rank - From), 0))])...},
                  x.is_pending};
    }(std::make_integer_sequence<int, Rank>{});
  }

  // Also for `unit_axis`. It picks without indexing, which would need the strides in memory.
  [[nodiscard]] AXFOLD_AT_CALL index_t along([[maybe_unused]] int axis) const {
    return [&]<std::size_t... Axis>(std::index_sequence<Axis...>) AXFOLD_FORCED {
      return ((axis == int{Axis} ? std::get<Axis>(stride) : 0) + ... + 0);
    }(std::make_index_sequence<std::size_t{Rank}>{});
  }

  operator strided() const {
    strided erased;
    erased.data = data;
    erased.size = size;
    erased.is_pending = is_pending;
    for (std::size_t axis = 0; axis != stride.size(); ++axis) erased.stride[axis] = stride[axis];
    erased.stride[unit_axis] = 0;
    return erased;
  }
};

template <class T, int Rank>
AXFOLD_AT_CALL leaf<Rank> leaf_of(const view<T, Rank>& x) {
  return [&]<int... Axis>(std::integer_sequence<int, Axis...>) AXFOLD_FORCED {
    return leaf<Rank>{reinterpret_cast<std::byte*>(const_cast<std::remove_const_t<T>*>(x.data())),
                      sizeof(T),
                      {(x.extent(Axis) > 1 ? x.stride(Axis) * index_t{sizeof(T)} : 0)...}};
  }(std::make_integer_sequence<int, Rank>{});
}

template <class T, int Rank>
strided erase(const view<T, Rank>& x) {
  return leaf_of(x);
}

template <int Rank, std::size_t Count>
std::array<strided, Count> erase(const std::array<leaf<Rank>, Count>& leaves) {
  std::array<strided, Count> erased;
  std::copy(leaves.begin(), leaves.end(), erased.begin());
  return erased;
}

// Broadcasts x by adding axes in front.
inline strided with_rank(const strided& x, int from, int to) {
  strided wider;
  wider.data = x.data;
  wider.size = x.size;
  wider.is_pending = x.is_pending;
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

// The same for a power of two, rounded down or up. A division would show in a small call.
constexpr index_t over(index_t total, index_t power) {
  return total >> std::countr_zero(static_cast<std::uint64_t>(power));
}
constexpr index_t over_up(index_t total, index_t power) { return over(total + power - 1, power); }

// To a multiple of a power of two.
constexpr index_t round_up(index_t total, index_t power) { return (total + power - 1) & -power; }

}  // namespace axfold::detail::inline AXFOLD_ISA
