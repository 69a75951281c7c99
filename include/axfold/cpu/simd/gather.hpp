// Copies from strided memory to a dense block. They move bits, so there is one of each for every element size.
#pragma once

#include <axfold/cpu/simd/packs.hpp>

#include <algorithm>

namespace axfold::detail::inline AXFOLD_ISA {

template <class T, int N>
AXFOLD_INLINE pack<T, N> load_backwards(const std::byte* from) {
  const auto x = to_vector(load<T, N>(from - (N - 1) * sizeof(T)));
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    return from_vector<T, N>(__builtin_shufflevector(x, x, (N - 1 - I)...));
  }(std::make_integer_sequence<int, N>{});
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
AXFOLD_INLINE void gather_run(std::byte* to, const std::byte* from, index_t stride, index_t count) {
  if constexpr (Size <= 8) {
    constexpr int width = register_bytes / Size;
    using bits = unsigned_of_size<Size>;
    // The last register ends with the run, and so may overlap the one before.
    const auto by_registers = [&](const auto& load_at) {
#pragma GCC unroll 2
      for (index_t i = 0; i < count - width; i += width) store(to + i * Size, load_at(from + i * stride));
      store(to + (count - width) * Size, load_at(from + (count - width) * stride));
    };
    if (count >= width) {
      if (stride == 0) {
        const pack<bits, width> copies = load<bits, 1>(from).v;
        return by_registers([&](const std::byte* /*at*/) { return copies; });
      }
      if (stride == Size) return by_registers([](const std::byte* at) { return load<bits, width>(at); });
      if (stride == -Size) return by_registers([](const std::byte* at) { return load_backwards<bits, width>(at); });
      if constexpr (Size == 4 && register_bytes > 16) {
        if (stride == 2 * Size) return by_registers([](const std::byte* at) { return load_every_other<width>(at); });
      }
    }
  }
#pragma GCC unroll 4
  for (index_t i = 0; i < count; ++i) std::memcpy(to + i * Size, from + i * stride, Size);
}

// The same for each of some rows.
template <index_t Size>
AXFOLD_KERNEL void gather_rows(std::byte* to, index_t to_stride, const std::byte* from, index_t row_stride,
                               index_t rows, index_t stride, index_t count) {
  for (index_t r = 0; r < rows; ++r) gather_run<Size>(to + r * to_stride, from + r * row_stride, stride, count);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
