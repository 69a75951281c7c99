// The block of a tile, as an op sees it. A value for each of its slices is an array on the stack.
#pragma once

#include <axfold/cpu/reduce/block_walk.hpp>
#include <axfold/tensor/layout.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// `Value` is a pack of N slices, or a struct of those.
template <class Value, int N, index_t Slices>
struct per_slice {
  static constexpr index_t capacity = Slices + 2 * N;

  [[nodiscard]] AXFOLD_INLINE state_array array() const { return {const_cast<std::byte*>(bytes), capacity}; }
  AXFOLD_INLINE Value operator[](index_t slice) const { return load_state<N, Value>(array(), slice); }

  alignas(64) std::byte bytes[static_cast<std::size_t>(std::max<index_t>(capacity * slice_bytes<Value, N>, 1))];
};

template <kernel_set Wanted, class Fold, int N, class Source, class... Argument>
inline constexpr fold_kernels kernels_for = [] {
  using kernel = fold_kernel<Fold, Source, N, Argument...>;
  constexpr index_t bytes = sizeof(folded_t<Fold, N>);
  fold_kernels table{nullptr, nullptr, &kernel::last_runs, nullptr, Fold::traits, bytes, divide_up(bytes, N), {}, 0};
  table.traits.width = N;
  table.traits.memory_bound &= !Source::masked && !composite<decltype(Source::values)>;
  table.can_resume = kernel::can_resume;
  table.gains_from_streams = gains_from_streams<Fold, Source> && sizeof...(Argument) == 0;
  if constexpr (Wanted.columns && Fold::traits.unrolled) table.whole_runs = &kernel::whole_runs;
  if constexpr (N > 1) {
    static_assert(N == order::lanes || Fold::traits.exact);
    ((table.argument_members = formats_of<lane_types<Argument>>, table.argument_bytes = slice_bytes<Argument, N>), ...);
    table.merge = &merge_states<combiner_t<Fold>, N>;
    if constexpr (Wanted.rows) table.along_rows = &kernel::along_rows;
    if constexpr (Wanted.rows && folds_bytes<Fold, Source>) table.byte_rows = &byte_rows<Fold, Source>::of_slices;
  }
  return table;
}();

// It has at most `Slices` slices, which are worked on N at a time.
template <class Source, int N, index_t Slices, kernel_set Wanted>
struct tile_block {
  static constexpr int width = N;
  static constexpr bool masked = Source::masked;

  template <class Value>
  using each = per_slice<Value, N, Slices>;

  const Source& source;
  std::span<const leaf_format> formats;
  const block_box& box;
  index_t length;

  [[nodiscard]] tile_block head() const { return {source, formats, box, std::min(length, order::longest_sequence)}; }

  template <class Fold, class... Argument>
  each<folded_t<Fold, N>> fold(const Fold& f, const each<Argument>&... argument) const {
    return fold_unless_known(nullptr, f, argument...);
  }

  template <class Fold, class... Argument>
  each<folded_t<Fold, N>> fold_unless_known([[maybe_unused]] const state_array* known, const Fold& f,
                                            const each<Argument>&... argument) const {
    each<folded_t<Fold, N>> results;
    if constexpr (slice_bytes<folded_t<Fold, N>, N> > 0 && !std::is_empty_v<folded_t<Fold, N>>) {
      const fold_over<Fold, Source> work{f, source};
      state_array arguments{nullptr, 0};
      ((arguments = argument.array()), ...);
      block_box cut = box;
      cut.length = length;
      if (known != nullptr)
        copy_states(member_sizes<folded_t<Fold, N>, N>, results.array(), *known, box.slices());
      else
        fold_block(cut, {&kernels_for<Wanted, Fold, N, Source, Argument...>, &work,
                         static_cast<const combiner_t<Fold>*>(&work.fold), formats, results.array(), arguments});
      // The lanes of the last pack that are no slice.
      if (box.slices() % N != 0) store_state<N>(results.array(), box.slices(), widen(f, identity_at<N>(f)));
    }
    return results;
  }

  template <class F, class... Value>
  AXFOLD_KERNEL auto map(F f, const each<Value>&... values) const -> each<std::invoke_result_t<F, Value...>> {
    each<std::invoke_result_t<F, Value...>> results;
    for (index_t i = 0, slices = box.slices(); i < slices; i += N) store_state<N>(results.array(), i, f(values[i]...));
    return results;
  }

  template <class Test, class... Value>
  AXFOLD_KERNEL bool any(Test test, const each<Value>&... values) const {
    for (index_t i = 0, slices = box.slices(); i < slices; i += N) {
      if (const std::uint64_t found = lane_bits(test(values[i]...)); found != 0)
        return std::countr_zero(found) < slices - i;
    }
    return false;
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
