// Turns short runs into the rows of a dense block. It moves bits, so there is one copy for every element size.
#pragma once

#include <axfold/simd/memory.hpp>

#include <algorithm>

namespace axfold::detail::inline AXFOLD_ISA {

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
      return to_vector(side_by_side(from_vector<bits, N / 2>(load_groups<N / 2>(from, step)),
                                    from_vector<bits, N / 2>(load_groups<N / 2>(from + N / 2 / group * step, step))));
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

  // Reads 16 bytes of each of `width` runs. The elements from `First` to before `last` become rows.
  template <int First, std::size_t... I>
  AXFOLD_INLINE static void square(std::byte* to, index_t to_stride, const std::byte* from, index_t stride,
                                   index_t last, std::index_sequence<I...> each) {
    forget_origin(to);
    forget_origin(from);
    std::array<vector, sizeof...(I)> runs{load_groups(from + index_t{I} * stride, group * stride)...};
    auto rows = transposed<group>(runs, each);
    ((int{I} >= First && index_t{I} < last ? store(to + (int{I} - First) * to_stride, from_vector<bits, width>(rows[I]))
                                           : void()),
     ...);
  }

  // Runs of 2 to 7 that touch, such as points and pixels: 2 * width of them at a time.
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
    if constexpr (Size <= 4 && register_bytes > 16) {
      if (touching && length == 5) return pixels(to, from, runs, std::make_index_sequence<10>{});
      if (touching && length == 6) return pixels(to, from, runs, std::make_index_sequence<12>{});
      if (touching && length == 7) return pixels(to, from, runs, std::make_index_sequence<14>{});
    }
    // A run below 16 bytes is read together with the start of those after it, which must then exist.
    const index_t safe = length >= group ? runs : touching && Size < 4 ? runs - (group - 1) / length : 0;
    if (safe < width) return 0;
    constexpr auto each = std::make_index_sequence<group>{};
    constexpr int half = group / 2;
    const index_t row_bytes = runs * Size;
    // The last square of a run ends with it, and is halved if that is enough.
    const index_t odd = length % group;
    const index_t whole = length - odd;
    for (index_t next = 0; next < safe; next += width) {
      const index_t r = std::min(next, safe - width);
      const std::byte* const source = from + r * stride;
      std::byte* const target = to + r * Size;
      for (index_t j = 0; j != whole; j += group) {
        square<0>(target + j * row_bytes, row_bytes, source + j * Size, stride, group, each);
      }
      const index_t last = std::max<index_t>(length - group, 0);
      if (odd > half || whole == 0)
        square<0>(target + last * row_bytes, row_bytes, source + last * Size, stride, Size < 4 ? length : group, each);
      else if (odd > 0)
        square<half>(target + (last + half) * row_bytes, row_bytes, source + last * Size, stride, group, each);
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
