// Finds the first index of a scatter or a gather on a GPU that is outside its bounds.
#pragma once

#include <axfold/algo/gpu/call.hpp>
#include <axfold/algo/scatter/indices.hpp>
#include <axfold/cuda/check_kernels.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

namespace gpu {

// Fails the call at the first bad index that is not masked out. The leaves are admitted.
template <class Source>
void check_indices(session& work, const index_rule& rule, const reading<Source>& index, index_span extents) {
  if (!rule.checks || product(extents) == 0) return;
  const loop_nest loops =
      loops_of_index(rule, extents, [&](int axis) { return pitch_of(index.leaves, axis) != INT64_MAX; });
  const is_bad_index<Source> test{index.source, numbered<Source::leaves::size>::of(loops, index.leaves), rule.lowest(),
                                  rule.extent};
  if (const auto found = find_first(work, loops.steps_from(0), test)) {
    per_axis position{};
    loops.locate(0, found->first, position);
    work.fail(bad_index(rule, {position, extents.size()}, found->second));
  }
}

}  // namespace gpu

template <class Index, int Rank>
status check_indices(const index_rule& rule, const expression<Index, Rank>& given, cuda::stream stream) {
  gpu::call call(stream);
  auto index = gpu::reading_of<index_t>(given, no_operand{}, Rank);
  call.admit(index, given.shape);
  gpu::check_indices(call, rule, index, given.shape);
  return call.finish();
}

}  // namespace axfold::detail::inline AXFOLD_ISA
