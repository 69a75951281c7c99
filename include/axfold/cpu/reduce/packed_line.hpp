// The road of one small slice that is not a line, such as a block of a matrix: a copy of it is one.
#pragma once

#include <axfold/cpu/reduce/line_kernel.hpp>
#include <axfold/plan/reduction_plan.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Copies each input to `room`, in the order of the slice's elements, and sets where it starts. False if they are more
// than `copy_box` takes. With an index the order is row-major.
AXFOLD_SETUP inline bool pack_inputs(std::span<const strided> inputs, std::span<const leaf_format> formats,
                                     index_span extents, bool with_index, std::byte* room, const std::byte** starts) {
  const int rank = static_cast<int>(extents.size());
  loop_nest nest;
  make_loops(nest, inputs, with_index ? inputs.first(0) : leading_input(inputs, rank, ~0U), extents, ~0U);
  constexpr int most = 4;
  if (nest.count > most) return false;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    copy_loop loops[most];
    index_t bytes = formats[i].size;
    for (int k = 0; k < nest.count; bytes *= nest[k++].extent)
      loops[k] = {nest[k].extent, inputs[i].stride[nest[k].axis], bytes};
    if (nest.count == 2)
      formats[i].copy(room, inputs[i].data, loops[1], loops[0].extent, loops[0].from);
    else
      copy_box(formats[i].copy, formats[i].size, room, inputs[i].data, {loops, static_cast<std::size_t>(nest.count)});
    starts[i] = std::exchange(room, room + round_up(bytes, cache_line));
  }
  return true;
}

// False, and nothing is written, unless it is that small. It has elements.
template <class Source, class Results, int Rank, std::size_t Count>
AXFOLD_SETUP bool reduce_packed_line(const Source& source, const Results& results,
                                     const std::array<leaf<Rank>, Count>& inputs, const dims<Rank>& extents,
                                     const typename Results::targets& to) {
  using cursor = leaf_cursor<typename Source::leaves>;
  const index_t length = product(extents);
  index_t element_bytes = 0;
  for (const leaf_format& each : formats_of<typename Source::leaves>) element_bytes += each.size;
  if (length > tuning::packed_line_bytes / element_bytes) return false;
  alignas(64) std::byte room[tuning::packed_line_bytes + Count * cache_line];
  cursor first;
  if (!pack_inputs(erase(inputs), formats_of<typename Source::leaves>, extents,
                   decltype(results.op)::traits.position_bytes > 0, room, first.at))
    return false;
  reduced_line(source, results, first, cursor::lanes(1), length, to).copy_to(to);
  return true;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
