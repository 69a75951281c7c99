// The last step of a reduction: the states of a tile are finished into its outputs.
#pragma once

#include <axfold/kernel/packing.hpp>
#include <axfold/kernel/writers.hpp>
#include <axfold/plan/reduction_plan.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Tallying, class... Writers>
struct storing {
  static constexpr int width = Tallying::width;
  using states = typename Tallying::template state<width>;

  Tallying op;
  std::tuple<Writers...> writers;

  void operator()(const reduction_plan& plan, const slab& tile, const states* finished) const {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (write<I>(plan, tile, finished), ...);
    }(std::index_sequence_for<Writers...>{});
  }

 private:
  template <std::size_t I>
  AXFOLD_KERNEL void write(const reduction_plan& plan, const slab& tile, const states* finished) const {
    const auto writer = std::get<I>(writers);
    const Tallying local = op;
    using Out = typename decltype(writer)::type;
    constexpr index_t size = sizeof(Out);
    const strided& out = plan.outputs()[I];
    const index_t stride = out.stride[tile.width.axis];
    const index_t count = plan.count;
    const packing<width> slices{tile.width.extent};
    const index_t used = std::min<index_t>(width, slices.width);
    const bool dense = stride == size && !writer.reads();
    // A pack may run on into the next layers, which are written later.
    const index_t reach = out.stride[tile.layers.axis] == slices.width * size ? slices.width : 0;
    std::byte* const origin = address_at(out, tile.start, plan.rank);
    for (index_t layer = 0; layer < tile.layers.extent; ++layer, finished += slices.packs()) {
      std::byte* const row = origin + layer * out.stride[tile.layers.axis];
      const bool whole_packs = dense && slices.width + (tile.layers.extent - 1 - layer) * reach >= width;
      // The last pack goes first, since the lanes that it repeats need not hold their results.
      for (index_t pack = slices.packs() - 1, next = 0; next < slices.packs(); pack = next++) {
        const index_t start = next == 0 ? slices.start_of(pack) : pack * width;
        std::byte* const to = row + start * stride;
        std::array<std::byte, width * sizeof(Out)> buffer;
        lanes_t<Out, width> old{};
        if (writer.reads()) {
          buffer = {};
          for (index_t i = pack * width - start; i < used; ++i)
            std::memcpy(buffer.data() + i * size, to + i * stride, size);
          old = load<Out, width>(buffer.data());
        }
        const auto counts = local.count_of(finished[pack], count);
        const auto values = writer(std::get<I>(finish_all(local.reducer, finished[pack].state, counts)), counts, old);
        if (whole_packs) [[likely]] {
          store(to, values);
          continue;
        }
        store(buffer.data(), values);
        for (index_t i = pack * width - start; i < used; ++i)
          std::memcpy(to + i * stride, buffer.data() + i * size, size);
      }
    }
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
