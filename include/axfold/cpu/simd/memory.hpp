// Parts of a register to and from memory, and hints about addresses.
#pragma once

#include <axfold/cpu/simd/resize.hpp>
#include <axfold/lanes/memory.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The first 4 or 8 bytes of the smallest register, with zeros after them.
template <class T, int Count, int N = 16 / sizeof(T)>
AXFOLD_INLINE pack<T, N> load_first(const std::byte* from) {
  using bits = std::conditional_t<Count * sizeof(T) == 4, float, double>;
  return from_vector<T, N>(reinterpret_cast<vector_t<T, N>>(vector_t<bits, 16 / sizeof(bits)>{load<bits, 1>(from).v}));
}

template <int Count, class T, int N>
AXFOLD_INLINE void store_first(std::byte* to, const pack<T, N>& x) {
  using bits = std::conditional_t<Count * sizeof(T) == 4, float, double>;
  store(to, pack<bits, 1>(reinterpret_cast<vector_t<bits, 16 / sizeof(bits)>>(to_vector(x))[0]));
}

// Hides where an address came from. g++ would otherwise keep one for each load of a loop, and run out of registers.
template <class T>
AXFOLD_INLINE void forget_origin(T*& address) {
  asm("" : "+r"(address));
}

// A hint only: the address may lie outside any object.
AXFOLD_INLINE void prefetch(const std::byte* address, index_t ahead) {
  __builtin_prefetch(
      std::bit_cast<const void*>(std::bit_cast<std::uintptr_t>(address) + static_cast<std::uintptr_t>(ahead)));
  asm volatile("");  // or g++ drops the call of a function that does nothing else
}

inline constexpr index_t cache_line = 64;

AXFOLD_INLINE void prefetch_lines(const std::byte* address, index_t bytes, index_t ahead = 0) {
  for (index_t at = 0; at < bytes; at += cache_line) prefetch(address, ahead + at);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
