// Copies from strided memory to a dense block. They move bits, so there is one of each for every element size.
#pragma once

#include <axfold/simd/memory.hpp>

#include <algorithm>

namespace axfold::detail::inline AXFOLD_ISA {

// Copies of one element. `count` is a multiple of 16.
template <index_t Size>
AXFOLD_INLINE void fill_run(std::byte* to, const std::byte* from, index_t count) {
  using bits = unsigned_of_size<Size>;
  const pack<bits, 16> copies = load<bits, 1>(from).v;
#pragma GCC unroll 1
  for (index_t i = 0; i < count; i += 16) store(to + i * Size, copies);
}

template <std::size_t Parity>
struct alternate_lanes {
  static constexpr bool get(std::size_t lane, std::size_t /*lanes*/) { return lane % 2 == Parity; }
};

// Masked loads put the first half in the even lanes and the second in the odd ones, which leaves one shuffle.
template <int N>
AXFOLD_INLINE pack<float, N> load_every_other(const std::byte* from) {
  using batch = decltype(pack<float, N>::v);
  const auto half = [&]<class Lanes>(Lanes /*wanted*/, int start) {
    return batch::load(reinterpret_cast<const float*>(from) + start,
                       xsimd::make_batch_bool_constant<float, Lanes, typename batch::arch_type>(),
                       xsimd::unaligned_mode{});
  };
  const auto mixed =
      to_vector(pack<float, N>{from_storage{}, half(alternate_lanes<0>{}, 0) | half(alternate_lanes<1>{}, N - 1)});
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    return from_vector<float, N>(__builtin_shufflevector(mixed, mixed, (2 * I % N + 2 * I / N)...));
  }(std::make_integer_sequence<int, N>{});
}

// `count` elements that lie `stride` bytes apart. Nothing between them is read.
template <index_t Size>
[[gnu::noinline]] void gather_run(std::byte* to, const std::byte* from, index_t stride, index_t count) {
  index_t i = 0;
  if constexpr (Size <= 8) {
    constexpr int width = register_bytes / Size;
    using bits = unsigned_of_size<Size>;
    if (stride == 0) {
      const pack<bits, width> copies = load<bits, 1>(from).v;
      for (; i + width <= count; i += width) store(to + i * Size, copies);
    } else if (stride == Size) {
      for (; i + width <= count; i += width) store(to + i * Size, load<bits, width>(from + i * Size));
    } else if (stride == -Size) {
      [&]<int... I>(std::integer_sequence<int, I...>) {
        for (; i + width <= count; i += width) {
          const auto x = to_vector(load<bits, width>(from - (i + width - 1) * Size));
          store(to + i * Size, from_vector<bits, width>(__builtin_shufflevector(x, x, (width - 1 - I)...)));
        }
      }(std::make_integer_sequence<int, width>{});
    } else if (stride == 2 * Size) {
      if constexpr (Size == 4 && register_bytes > 16) {
#pragma GCC unroll 2
        for (; i + width <= count; i += width) store(to + i * Size, load_every_other<width>(from + i * stride));
      }
    }
  }
#pragma GCC unroll 4
  for (; i < count; ++i) std::memcpy(to + i * Size, from + i * stride, Size);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
