// All that the driver knows of a reduction's types.
#pragma once

#include <axfold/cpu/reduce/store_kernels.hpp>
#include <axfold/plan/schedule.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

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
            store->folded_slices,
            store->fold == nullptr ? INT64_MAX : tuning::direct_streams(kernels->traits.exact, kernels->traits.width)};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
