// Stores that go past the caches, where the instruction set has them. They need not first read the lines they fill.
#pragma once

#include <axfold/cpu/simd/packs.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

inline bool can_stream_to(const std::byte* to) {
  return XSIMD_WITH_SSE2 && std::bit_cast<std::uintptr_t>(to) % 16 == 0;
}

// Other threads may not see the lanes before `end_streaming`.
template <std::floating_point T, int N>
AXFOLD_INLINE void stream(std::byte* to, const pack<T, N>& x) {
#if XSIMD_WITH_SSE2
  if constexpr (pack<T, N>::split) {
    stream(to, x.v.lo);
    stream(to + sizeof(x.v.lo), x.v.hi);
  } else {
    // In pieces of 16 bytes, which is all the alignment that an allocator promises.
    const auto words = to_vector(pack<double, sizeof(x) / 8>{from_storage{}, xsimd::bitwise_cast<double>(x.v)});
    [&]<int... I>(std::integer_sequence<int, I...>) {
      (_mm_stream_pd(reinterpret_cast<double*>(to) + 2 * I, __builtin_shufflevector(words, words, 2 * I, 2 * I + 1)),
       ...);
    }(std::make_integer_sequence<int, sizeof(x) / 16>{});
  }
#else
  store(to, x);
#endif
}

inline void end_streaming() {
#if XSIMD_WITH_SSE2
  _mm_sfence();
#endif
}

}  // namespace axfold::detail::inline AXFOLD_ISA
