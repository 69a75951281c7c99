// The kernels of one op on one source, and the step that stores their results, as the driver calls them: without types.
#pragma once

#include <axfold/cpu/reduce/direct_kernel.hpp>
#include <axfold/cpu/reduce/tile_block.hpp>
#include <axfold/plan/schedule.hpp>
#include <axfold/plan/simple_call.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// A call that takes states, which live no longer than it.
class state_sink {
 public:
  template <std::invocable<const state_array&> F>
    requires(!std::same_as<F, state_sink>)
  state_sink(const F& f)
      : function_(&f),
        call_([](const void* function, const state_array& states) { (*static_cast<const F*>(function))(states); }) {}

  void operator()(const state_array& states) const { call_(function_, states); }

 private:
  const void* function_;
  void (*call_)(const void*, const state_array&);
};

struct op_kernels {
  // `folded` is null, or else has the result of the op's first fold.
  void (*reduce)(const void* fold_over, const block_box&, std::span<const leaf_format>, const state_array* folded,
                 state_sink take);
  void (*merge)(const void* op, const state_merge&);
  // Only for an op with an index.
  void (*renumber)(const state_array&, index_t slices, index_t first, index_t step);
  // Only for one that `may_settle`.
  bool (*all_settled)(const state_array&, index_t slices);
  op_traits traits;
  std::span<const index_t> member_sizes;
  index_t state_bytes, tile_slices;
};

template <class Op, int N>
inline constexpr index_t tile_slices_for = [] {
  const index_t bytes = std::max<index_t>(slice_bytes<state_t<Op, N>, N>, 1);
  const index_t room = tuning::tile_state_bytes / (bytes > tuning::large_state_bytes ? 2 : 1);
  return std::clamp<index_t>(room / bytes / N * N, N, tuning::tile_slices * std::max(N / 16, 1));
}();

template <class Op, class Source, int N, kernel_set Wanted>
void reduce_tile_block(const void* erased, const block_box& box, std::span<const leaf_format> formats,
                       const state_array* folded, state_sink take) {
  const auto& [op, source] = *static_cast<const fold_over<Op, Source>*>(erased);
  const tile_block<Source, N, tile_slices_for<Op, N>, Wanted> block{source, formats, box, box.length};
  take(reduce_block(op, block, block.fold_unless_known(folded, first_fold(op))).array());
}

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

template <class Op, int N>
AXFOLD_KERNEL void renumber_states(const state_array& states, index_t slices, index_t first, index_t step) {
  for (index_t i = 0; i < slices; i += N) {
    const auto old = load_state<N, state_t<Op, N>>(states, i);
    if constexpr (N == 1)
      store_state<N>(states, i, renumbered(old, first, step));
    else
      store_state<N>(states, i, choose(first_lanes<8, N>(slices - i), renumbered(old, first, step), old));
  }
}

template <class Op, class Source, int N = Op::traits.width, kernel_set Wanted = kernel_set{}>
inline constexpr op_kernels kernels_of = [] {
  using state = state_t<Op, N>;
  op_kernels table{&reduce_tile_block<Op, Source, N, Wanted>,
                   &merge_states<Op, N>,
                   nullptr,
                   nullptr,
                   Op::traits,
                   member_sizes<state, N>,
                   slice_bytes<state, N>,
                   tile_slices_for<Op, N>};
  table.traits.width = N;
  if constexpr (Op::traits.position_bytes > 0) table.renumber = &renumber_states<Op, N>;
  if constexpr (may_settle<Op>) {
    table.all_settled = [](const state_array& states, index_t slices) {
      while (slices > 0 && is_settled(Op{}, load_state<N, state_t<Op, 1>>(states, slices - 1))) --slices;
      return slices == 0;
    };
  }
  return table;
}();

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
};

// Without a source, they only write.
template <class Results, class Source, kernel_set Wanted>
inline constexpr store_kernels store_kernels_of = [] {
  using op = decltype(Results::op);
  constexpr int width = op::traits.width;
  store_kernels table{&write_array<Results, width>};
  if constexpr (!std::is_void_v<Source> && width > 1) {
    constexpr bool has_fast_finish = Results::template has_fast_finish<Source::masked>;
    if constexpr (Wanted.direct && Results::overwrites) {
      table.reduce_short = &reduce_directly<Results, Source, width, order::longest_sequence>;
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

  template <class Source = void, kernel_set Wanted = kernel_set{}, class Results>
  static result_store of(const Results& results) {
    return {&results, &store_kernels_of<Results, Source, Wanted>};
  }

  const store_kernels* operator->() const { return kernels; }
};

// The objects must outlive it.
struct reduction_steps {
  const op_kernels* kernels;
  const void* op;
  const void* fold_over;
  std::span<const leaf_format> formats;
  result_store store;

  template <kernel_set Wanted = kernel_set{}, class Op, class Source>
  static reduction_steps of(const detail::fold_over<Op, Source>& work, const result_store& store) {
    return {&kernels_of<Op, Source, Op::traits.width, Wanted>, &work.fold, &work, formats_of<typename Source::leaves>,
            store};
  }

  [[nodiscard]] tile_limits limits() const {
    index_t element_bytes = 0;
    for (const leaf_format& each : formats) element_bytes += each.size;
    const index_t bytes = kernels->traits.rereads ? tuning::reread_tile_bytes : tuning::tile_bytes;
    return {kernels->traits.width,
            kernels->tile_slices,
            bytes,
            std::max<index_t>(element_bytes, 1),
            kernels->state_bytes,
            tuning::block_stack_bytes,
            store->longest_direct,
            store->reduce_rows != nullptr,
            store->shortest_row,
            formats.size(),
            store->folded_slices};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
