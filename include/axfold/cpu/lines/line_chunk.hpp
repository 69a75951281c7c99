// What the kernels that walk whole lines along an axis are given.
#pragma once

#include <axfold/cpu/simd/transpose.hpp>
#include <axfold/cpu/store.hpp>
#include <axfold/expr/source.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Distances are in bytes: along a line, and from one line to the next.
struct line_places {
  std::byte* data;
  index_t along, across;
};

// Positions `first` to `first + count - 1` of some lines, and as many later ones as the kernel has asked for. A line's
// chunks come in order, and scratch lasts from one to the next.
struct line_chunk {
  line_places values, valid;   // from position `first` on
  const line_places* outputs;  // the same, or from 0 on for a kernel that `writes_last`
  index_t lines, first, count, length;
  std::byte* scratch;

  // Of type T, at a position within the chunk, from that line on.
  template <class T, bool Masked, int N>
  [[nodiscard]] AXFOLD_INLINE auto at(index_t i, index_t line) const {
    using elements = source<input<T>, std::conditional_t<Masked, input<bool>, unmasked>, false>;
    return elements{}.template at<N>(
        std::array<const std::byte*, 2>{values.data + i * values.along + line * values.across,
                                        Masked ? valid.data + i * valid.along + line * valid.across : nullptr});
  }

  // The same as the state of an op.
  template <class T, bool Masked, int N>
  [[nodiscard]] AXFOLD_INLINE auto lifted(const auto& op, index_t i, index_t line) const {
    return lift_sample(op, at<T, Masked, N>(i, line), [&]<class P>(P) { return P(first + i); });
  }

  // The outputs of one line, and those of all lines at one position.
  template <class Results>
  [[nodiscard]] AXFOLD_INLINE auto along(index_t line) const {
    typename Results::targets to;
    for (std::size_t k = 0; k < to.size(); ++k) to[k] = {outputs[k].data + line * outputs[k].across, outputs[k].along};
    return to;
  }

  template <class Results>
  [[nodiscard]] AXFOLD_INLINE auto across(index_t position) const {
    typename Results::targets to;
    for (std::size_t k = 0; k < to.size(); ++k)
      to[k] = {outputs[k].data + position * outputs[k].along, outputs[k].across};
    return to;
  }
};

using run_transposer = void (*)(std::byte*, index_t, const std::byte*, index_t, index_t, index_t);

template <class Outputs>
inline constexpr std::array<run_transposer, 0> transposers_of{};

template <class... Out>
inline constexpr std::array<run_transposer, sizeof...(Out)> transposers_of<type_list<Out...>>{
    &transpose_runs<sizeof(Out)>...};

// A walk without its types. `in_columns` may be null. It takes at least `width` lines, which lie side by side.
struct line_kernels {
  const void* self;
  void (*in_rows)(const void* self, const line_chunk&);
  void (*in_columns)(const void* self, const line_chunk&);
  index_t width;
  index_t scratch_bytes;          // for a line
  index_t unit = 1, overlap = 0;  // a chunk starts at a multiple of the first, and reads that many more positions
  bool writes_last = false;       // with the last chunk
  // If there is one for each output, rows are turned into columns, and their results back.
  std::span<const run_transposer> transposers{};
};

}  // namespace axfold::detail::inline AXFOLD_ISA
