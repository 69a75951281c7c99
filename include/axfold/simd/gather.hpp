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
        using batch = decltype(pack<float, width>::v);
        struct even {
          static constexpr bool get(std::size_t lane, std::size_t /*lanes*/) { return lane % 2 == 0; }
        };
        const auto evens = [&](index_t at) -> pack<float, width> {
          constexpr auto wanted = xsimd::make_batch_bool_constant<float, even, typename batch::arch_type>();
          const auto* address = reinterpret_cast<const float*>(from + at * stride);
          return {from_storage{}, batch::load(address, wanted, xsimd::unaligned_mode{})};
        };
        for (; i + width <= count; i += width) store(to + i * Size, every_other<0>(evens(i), evens(i + width / 2)));
      }
    }
  }
#pragma GCC unroll 4
  for (; i < count; ++i) std::memcpy(to + i * Size, from + i * stride, Size);
}

// Transposes within each 16 bytes of a register, where shuffles are cheap on every instruction set.
template <index_t Size>
class transposer {
  static constexpr int width = register_bytes / Size;
  static constexpr int group = 16 / Size;
  using bits = unsigned_of_size<Size>;
  using vector = vector_t<bits, width>;

  // 16 bytes from each of as many places, `step` apart, as fill N lanes.
  template <int N = width>
  AXFOLD_INLINE static vector_t<bits, N> load_groups(const std::byte* from, index_t step) {
    if constexpr (N == group) {
      return to_vector(load<bits, N>(from));
    } else {
      return [&]<int... I>(std::integer_sequence<int, I...>) {
        return __builtin_shufflevector(load_groups<N / 2>(from, step),
                                       load_groups<N / 2>(from + N / 2 / group * step, step), I...);
      }(std::make_integer_sequence<int, N>{});
    }
  }

  template <int Half, int... I>
  AXFOLD_INLINE static vector zip(vector a, vector b, std::integer_sequence<int, I...> /*lanes*/) {
    return __builtin_shufflevector(a, b, (I % 2 * width + I / group * group + I % group / 2 + Half * group / 2)...);
  }

  // Each perfect shuffle doubles an element's place, modulo their number less one. So log2(Rows) of them turn a
  // matrix with that many rows into its transpose.
  template <int Rows, std::size_t Count, std::size_t... I>
  AXFOLD_INLINE static auto transposed(const std::array<vector, Count>& v, std::index_sequence<I...> each) {
    if constexpr (Rows == 1) {
      return v;
    } else {
      constexpr auto lanes = std::make_integer_sequence<int, width>{};
      return transposed<Rows / 2>(std::array<vector, Count>{zip<I % 2>(v[I / 2], v[I / 2 + Count / 2], lanes)...},
                                  each);
    }
  }

  // Reads 16 bytes of each of `width` runs, and keeps the first `kept` elements.
  template <std::size_t... I>
  AXFOLD_INLINE static void square(std::byte* to, index_t to_stride, const std::byte* from, index_t stride,
                                   index_t kept, std::index_sequence<I...> each) {
    std::array<vector, sizeof...(I)> runs{load_groups(from + index_t{I} * stride, group * stride)...};
    auto rows = transposed<group>(runs, each);
    ((index_t{I} < kept ? store(to + index_t{I} * to_stride, from_vector<bits, width>(rows[I])) : void()), ...);
  }

  // Runs of 2 to 4 that touch, such as points and pixels: 2 * width of them at a time.
  template <std::size_t... I>
  static index_t pixels(std::byte* to, const std::byte* from, index_t runs, std::index_sequence<I...> each) {
    constexpr index_t length = sizeof...(I) / 2;
    index_t r = 0;
    for (; r + 2 * width <= runs; r += 2 * width) {
      for (index_t line = 0; line < index_t{sizeof...(I)} * width * Size; line += 64)
        prefetch(from, (runs + r) * length * Size + line);
      std::array<vector, sizeof...(I)> v{load_groups(
          from + (r + index_t{I} / length * width) * length * Size + index_t{I} % length * 16, length * 16)...};
      auto rows = transposed<2 * group>(v, each);
      (store(to + (index_t{I / 2} * runs + r + index_t{I % 2} * width) * Size, from_vector<bits, width>(rows[I])), ...);
    }
    return r;
  }

 public:
  // Does the leading runs, and returns their number.
  AXFOLD_INLINE static index_t leading(std::byte* to, const std::byte* from, index_t stride, index_t runs,
                                       index_t length) {
    const bool touching = stride == length * Size;
    if (touching && length == 2) return pixels(to, from, runs, std::make_index_sequence<4>{});
    if (touching && length == 3) return pixels(to, from, runs, std::make_index_sequence<6>{});
    if (touching && length == 4) return pixels(to, from, runs, std::make_index_sequence<8>{});
    // A run below 16 bytes is read together with the start of those after it, which must then exist.
    const index_t safe = length >= group ? runs : touching ? runs - (group - 1) / length : 0;
    if (safe < width) return 0;
    // Nothing is loaded while this block is being reduced, so the next one is asked for now.
    index_t ahead = runs * stride;
    for (index_t wanted = 0; wanted < length; wanted += group) {
      const index_t j = std::min(wanted, std::max<index_t>(length - group, 0));
      const std::byte* source = from + j * Size;
      std::byte* target = to + j * runs * Size;
      for (index_t left = safe; left > 0; left -= width, source += width * stride, target += width * Size) {
        if (left < width) [[unlikely]] {  // the last square overlaps the one before
          source -= (width - left) * stride;
          target -= (width - left) * Size;
        }
        for (int line = 0; line < width / 4; ++line, ahead += 64) prefetch(from, ahead);
        square(target, runs * Size, source, stride, length, std::make_index_sequence<group>{});
      }
    }
    return safe;
  }
};

// Element j of each of `runs` contiguous runs, `stride` bytes apart, becomes row j of the block.
template <index_t Size>
AXFOLD_KERNEL void gather_transposed(std::byte* to, const std::byte* from, index_t stride, index_t runs,
                                     index_t length) {
  index_t r = 0;
  if constexpr (Size <= 8) r = transposer<Size>::leading(to, from, stride, runs, length);
  for (; r < runs; ++r) {
    for (index_t j = 0; j < length; ++j) std::memcpy(to + (j * runs + r) * Size, from + r * stride + j * Size, Size);
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
