// A reduction in two halves, for data that comes in chunks or shards: first to one state for each slice, which can be
// shifted and combined with others, and later from those states to the outputs.
#pragma once

#include <axfold/algo/reduce/reduction.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Its identity<1>(), combine and shifted work on partials.
template <class Reducer>
using counting = tallying<Reducer, true>;

template <class Reducer>
using partial = typename counting<Reducer>::template state<1>;

// Partials lie densely, in the row-major order of their slices.
template <class Partial>
strided layout_of_partials(const Partial* partials, const reduction_shape& shape) {
  per_axis kept;
  return row_major(bytes_of(partials), sizeof(Partial), shape.result_extents(kept, true));
}

// Calls visit(the pack that holds a slice, its lane, its partial).
template <int Width, class Partial, class States, class Visit>
void for_each_partial(const strided& partials, const reduction_plan& plan, const slab& tile, States* states,
                      const Visit& visit) {
  const packing<Width> slices{tile.width.extent};
  std::byte* const origin = address_at(partials, tile.start, plan.rank);
  for (index_t layer = 0; layer < tile.layers.extent; ++layer, states += slices.packs()) {
    for (index_t slice = 0; slice < slices.width; ++slice) {
      std::byte* const at =
          origin + layer * partials.stride[tile.layers.axis] + slice * partials.stride[tile.width.axis];
      visit(states[slices.pack_of(slice)], slices.lane_of(slice), *reinterpret_cast<Partial*>(at));
    }
  }
}

// Writes shape().slices() partials.
template <class Reducer, class Source, int Rank, indexing Indices, bool Counted>
void reduce_to_partials(const reduction<Reducer, Source, Rank, Indices, Counted>& work, partial<Reducer>* partials,
                        const executor_ref& executor) {
  const auto store_tile = [](const reduction_plan& plan, const slab& tile, const auto* finished) {
    for_each_partial<Reducer::width, partial<Reducer>>(plan.outputs()[0], plan, tile, finished,
                                                       [&](const auto& pack, index_t lane, partial<Reducer>& to) {
                                                         get_lane(to.state, pack.state, lane);
                                                         if constexpr (Counted)
                                                           get_lane(to.count, pack.count, lane);
                                                         else
                                                           to.count = plan.count;
                                                       });
  };
  work.run_aligned(executor, store_tile, std::array{layout_of_partials(partials, work.shape())});
}

// Stands in for the accumulation of a reduction over no axes, whose one input is the partials.
template <class Reducer>
struct loading_partials {
  static constexpr int width = Reducer::width;
  using states = typename counting<Reducer>::template state<width>;

  counting<Reducer> op;

  void reset(states* tile, index_t packs) const { std::fill_n(tile, packs, op.template identity<width>()); }

  static void load(const void* /*self*/, const reduction_plan& plan, const slab& tile, std::byte* to) {
    for_each_partial<width, partial<Reducer>>(
        plan.operands[0], plan, tile, reinterpret_cast<states*>(to),
        [](states& pack, index_t lane, const partial<Reducer>& from) { set_lane(pack, lane, from); });
  }

  static constexpr kernel_table kernels{sizeof(states),
                                        nullptr,
                                        &load,
                                        &load,
                                        nullptr,
                                        [](const void* self, std::byte* to, index_t packs) {
                                          static_cast<const loading_partials*>(self)->reset(
                                              reinterpret_cast<states*>(to), packs);
                                        },
                                        nullptr};
};

// `shape` is that of all the data that went into the partials. Returns what `reduce` would with these options, for an
// operand of the family of X. Binding::make_writers takes exactly the options that Binding was made with.
template <class Binding, class X, int ResultRank, class Reducer, class... Options>
auto finish_partials(const Reducer& reducer, const partial<Reducer>* partials, const reduction_shape& shape,
                     const Options&... options) {
  const auto fill = [&]<class... Views>(const Views&... views) {
    require(Binding::template check_slices<typename Views::value_type...>(shape));
    const loading_partials<Reducer> loading{{reducer}};
    const auto storing = make_storing<Binding, typename Views::value_type...>(loading.op, options...);
    std::array<strided, 2 + sizeof...(Views)> operands{layout_of_partials(partials, shape)};
    [[maybe_unused]] strided* out = operands.data() + 2;
    (require(align_output(*out++, erase(views), views.extents(), shape)), ...);
    per_axis kept;
    reduce_into(operands, 1, {shape.result_extents(kept, true), 0}, Reducer::width, indexing::none,
                reduction_steps::of(loading, storing, loading.kernels), {});
  };
  return deliver_reduced<Binding, X, ResultRank>(shape, fill, options...);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
