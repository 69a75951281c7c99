// The kernels of one op on one source, as the driver calls them: without types.
#pragma once

#include <axfold/cpu/reduce/tile_block.hpp>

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

}  // namespace axfold::detail::inline AXFOLD_ISA
