// The loop for slices that are one block each, such as points or pixels. Their results go from the fold to the outputs
// with no state in between, and have the same bits as through one.
#pragma once

#include <axfold/kernel/accumulate.hpp>
#include <axfold/kernel/store.hpp>
#include <axfold/ops/tally.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Accumulation, class Storing>
inline constexpr bool takes_short_slices = false;

template <class Reducer, class Source, class First, class... Rest>
inline constexpr bool takes_short_slices<accumulation<tallying<Reducer, false>, Source>,
                                         storing<tallying<Reducer, false>, First, Rest...>> =
    Reducer::width > 1 && !First::may_read &&
    finishes_alone<Reducer, column_block<Source, Reducer::width>, typename First::type>;

// The plan must have short slices and the tile at least a pack of them. No output may overlap an input.
template <class Tallying, class Source, class... Writers>
AXFOLD_KERNEL void reduce_short_slices(const reduction_plan& plan, const slab& tile,
                                       accumulation<Tallying, Source> work, std::tuple<Writers...> writers) {
  constexpr int width = Tallying::width;
  const auto& reducer = work.op.reducer;
  using target = place<type_list<typename Writers::type...>>;
  const target origin = target::at(plan.outputs().data(), tile, plan.rank);
  const auto layers = target::along(plan.outputs().data(), tile.layers.axis);
  work.template for_each_column_block<true>(
      plan, tile, [&](index_t layer, index_t /*pack*/, index_t lane, const auto& block) {
        const target to = origin.moved(layers, layer).next_lanes(lane);
        const auto write = [&]<std::size_t... I>(const auto& results, std::index_sequence<I...> /*outputs*/) {
          (store(const_cast<std::byte*>(to[I]),
                 std::get<I>(writers)(std::get<I>(results), block.count, lanes_t<typename Writers::type, width>{})),
           ...);
        };
        const auto scanned = block.fold(first_fold(reducer));
        if constexpr (requires { reducer.stands_alone(scanned, block); }) {
          if (!reducer.stands_alone(scanned, block)) [[unlikely]] {
            auto state = reducer.template identity<width>();
            reducer.absorb(state, scanned, block);
            return write(finish_all(reducer, state, block.count), std::index_sequence_for<Writers...>{});
          }
        }
        write(as_results<decltype(Tallying::reducer)>(reducer.alone(scanned, block)),
              std::index_sequence_for<Writers...>{});
      });
}

}  // namespace axfold::detail::inline AXFOLD_ISA
