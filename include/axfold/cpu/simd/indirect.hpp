// Loads that put a register together from single lanes.
#pragma once

#include <axfold/cpu/simd/packs.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Three lanes, and a zero.
template <class T>
AXFOLD_INLINE pack<T, 4> load_three(const std::byte* from) {
  const auto lane = [from](std::size_t i) { return load<T, 1>(from + i * sizeof(T)).v; };
  if constexpr (pack<T, 4>::split)
    return {from_storage{}, {load<T, 2>(from), from_vector<T, 2>(vector_t<T, 2>{lane(2)})}};
  else
    return from_vector<T, 4>(vector_t<T, 4>{lane(0), lane(1), lane(2)});
}

// Copies N elements of `Size` bytes, a register at a time, so that a load of the copy need not wait for them to reach
// the cache. The gather instructions of x86 are slower on most processors.
template <std::size_t Size, int N>
AXFOLD_INLINE void copy_from_each(std::byte* to, const pack<index_t, N>& addresses) {
  const auto each = to_array(addresses);
  const index_t* list = each.data();
  forget_origin(list);  // To load them is quicker than to extract them.
  if constexpr (Size > 8 || Size * N < 16) {
    for (std::size_t i = 0; i < N; ++i) std::memcpy(to + i * Size, std::bit_cast<const std::byte*>(list[i]), Size);
  } else {
    using bits = unsigned_of_size<Size>;
    constexpr int width = std::min<int>(N, register_bytes / Size);
#pragma GCC unroll 8
    for (int first = 0; first < N; first += width, to += width * Size) {
      [&]<int... I>(std::integer_sequence<int, I...>) {
        store(to, from_vector<bits, width>(
                      vector_t<bits, width>{load<bits, 1>(std::bit_cast<const std::byte*>(list[first + I])).v...}));
      }(std::make_integer_sequence<int, width>{});
    }
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
