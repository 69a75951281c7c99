// Loads of lanes that are not one whole run in memory.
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

// Copies the element of `Size` bytes at `address_of(lane)` for each lane. It does so a register at a time, so that a
// load of the copy need not wait for them to reach the cache. The gather instructions of x86 are slower on most
// processors.
template <std::size_t Size, int N>
AXFOLD_INLINE void copy_from_each(std::byte* to, const auto& address_of) {
  if constexpr (Size > 8 || Size * N < 16) {
    for (int i = 0; i < N; ++i, to += Size) std::memcpy(to, address_of(i), Size);
  } else {
    using bits = unsigned_of_size<Size>;
    constexpr int width = std::min<int>(N, register_bytes / Size);
#pragma GCC unroll 8
    for (int first = 0; first < N; first += width, to += width * Size) {
      [&]<int... I>(std::integer_sequence<int, I...>) {
        store(to, from_vector<bits, width>(vector_t<bits, width>{load<bits, 1>(address_of(first + I)).v...}));
      }(std::make_integer_sequence<int, width>{});
    }
  }
}

template <std::size_t Size, int N>
AXFOLD_INLINE void copy_from_each(std::byte* to, const pack<index_t, N>& addresses) {
  const auto each = to_array(addresses);
  const index_t* list = each.data();
  forget_origin(list);  // To load them is quicker than to extract them.
  copy_from_each<Size, N>(to, [list](int lane) { return std::bit_cast<const std::byte*>(list[lane]); });
}

// Whether `look_up` can take such lanes, from a table of up to `look_up_bytes`.
template <std::size_t Size, int N>
inline constexpr bool can_look_up = register_bytes >= 32 && (Size == 4 || Size == 8) && Size * N >= register_bytes;
inline constexpr index_t look_up_bytes = 2 * register_bytes;

// Stores f(register) for each register of a pack.
template <class T, int N>
AXFOLD_INLINE void store_each(std::byte* to, const pack<T, N>& x, const auto& f) {
  if constexpr (pack<T, N>::split) {
    store_each(to, x.v.lo, f);
    store_each(to + sizeof(T) * N / 2, x.v.hi, f);
  } else {
    store(to, f(x));
  }
}

// Copies the elements that the indices name from a table that is held in registers. Nothing past it is read.
template <std::size_t Size, int N>
AXFOLD_INLINE void look_up([[maybe_unused]] std::byte* to, [[maybe_unused]] const std::byte* table,
                           [[maybe_unused]] index_t bytes,
                           [[maybe_unused]] const pack<signed_of_size<Size>, N>& indices) {
#if XSIMD_WITH_AVX512BW
  const std::uint64_t words = (std::uint64_t{1} << (bytes >> 2)) - 1;
  const __m512i low = _mm512_maskz_loadu_epi32(static_cast<__mmask16>(words), table);
  const __m512i high = _mm512_maskz_loadu_epi32(static_cast<__mmask16>(words >> 16), table + (bytes > 64 ? 64 : 0));
  store_each(to, indices, [&](const auto& index) {
    return pack<std::int32_t, 16>{from_storage{}, Size == 4 ? _mm512_permutex2var_epi32(low, index.v, high)
                                                            : _mm512_permutex2var_epi64(low, index.v, high)};
  });
#elif XSIMD_WITH_AVX2
  using words = pack<std::int32_t, 8>;
  const auto part = [&](index_t first) {
    const auto inside = signed_bits(lane_numbers<std::int32_t, 8>() < (bytes - first) >> 2);
    return _mm256_maskload_epi32(reinterpret_cast<const int*>(table + (bytes > first ? first : 0)), inside.v);
  };
  const __m256i low = part(0), high = part(32);
  store_each(to, indices, [&](const auto& index) {
    // An element of 8 bytes is two words.
    words wanted{from_storage{}, index.v.data};
    if constexpr (Size == 8) wanted.v = ((index << 1 | index << 33) + (std::int64_t{1} << 32)).v.data;
    return select(wanted > 7, words{from_storage{}, _mm256_permutevar8x32_epi32(high, wanted.v)},
                  words{from_storage{}, _mm256_permutevar8x32_epi32(low, wanted.v)});
  });
#endif
}

}  // namespace axfold::detail::inline AXFOLD_ISA
