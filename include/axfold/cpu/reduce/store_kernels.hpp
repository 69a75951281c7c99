// The kernels that write the outputs, from states or all the way from the elements, as the driver calls them.
#pragma once

#include <axfold/cpu/reduce/direct_kernel.hpp>
#include <axfold/cpu/reduce/op_kernels.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The first fold alone leaves less for each slice, so its tiles are wider. It has more of the stack for its tree or, if
// it is exact and needs none, for wider tiles still.
template <class Op, int N>
inline constexpr index_t folded_slices_for = std::max(
    tuning::tile_state_bytes * (Op::traits.exact ? 3 : 1) / slice_bytes<folded_t<first_fold_t<Op>, N>, N> / N * N,
    tile_slices_for<Op, N>);

template <class Op, class Source, int N, kernel_set Wanted>
void fold_tile_block(const void* erased, const block_box& box, std::span<const leaf_format> formats, state_sink take) {
  const auto& [op, source] = *static_cast<const fold_over<Op, Source>*>(erased);
  block_box roomy = box;
  roomy.is_first_fold = !Op::traits.exact;
  const tile_block<Source, N, folded_slices_for<Op, N>, Wanted> block{source, formats, roomy, box.length};
  take(block.fold(first_fold(op)).array());
}

struct store_kernels {
  // `slices` states, each of `length` elements before any mask.
  void (*write)(const void* writer, const state_array&, index_t slices, index_t length, const lane_target*);
  // Where there are any, the kernels that take short slices, low columns of up to that length, and rows from their
  // elements to the outputs.
  direct_kernel reduce_short = nullptr, reduce_low = nullptr, reduce_rows = nullptr;
  index_t longest_direct = 0, shortest_row = INT64_MAX;
  // And those that take a tile of up to that many slices, of one block each, there by way of the op's first fold.
  void (*fold)(const void* fold_over, const block_box&, std::span<const leaf_format>, state_sink take) = nullptr;
  bool (*write_folded)(const void* writer, const state_array&, index_t slices, index_t length,
                       const lane_target*) = nullptr;
  index_t folded_slices = 0;
  bool takes_windows = false;  // in `reduce_short`: slices whose elements are two loops
};

// Without a source, they only write.
template <class Results, class Source, kernel_set Wanted, bool Windows>
inline constexpr store_kernels store_kernels_of = [] {
  using op = decltype(Results::op);
  constexpr int width = op::traits.width;
  store_kernels table{&write_array<Results, width>};
  if constexpr (!std::is_void_v<Source> && width > 1) {
    constexpr bool has_fast_finish = Results::template has_fast_finish<Source::masked>;
    if constexpr (Wanted.direct && Results::overwrites) {
      table.reduce_short = &reduce_directly<Results, Source, width, order::longest_sequence, Windows>;
      table.takes_windows = Windows;
      table.longest_direct = order::longest_sequence;
      if constexpr (Wanted.columns && !Source::is_slow && (has_fast_finish || op::traits.rereads)) {
        table.reduce_low = &reduce_directly<Results, Source, width, order::round_length>;
        table.longest_direct = order::round_length;
      }
    }
    if constexpr (has_fast_finish && !std::is_empty_v<folded_t<first_fold_t<op>, 1>> &&
                  sizeof(state_t<op, 1>) <= tuning::large_state_bytes) {
      table.fold = &fold_tile_block<op, Source, width, Wanted>;
      table.write_folded = &write_folded<Results, width>;
      table.folded_slices = folded_slices_for<op, width>;
      if constexpr (Wanted.rows) {
        table.reduce_rows = &reduce_rows_directly<Results, Source, width>;
        table.shortest_row = folds_bytes<first_fold_t<op>, Source> ? shortest_byte_row : width;
      }
    }
  }
  return table;
}();

struct result_store {
  const void* writer;
  const store_kernels* kernels;

  template <class Source = void, kernel_set Wanted = kernel_set{}, bool Windows = false, class Results>
  static result_store of(const Results& results) {
    return {&results, &store_kernels_of<Results, Source, Wanted, Windows>};
  }

  const store_kernels* operator->() const { return kernels; }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
