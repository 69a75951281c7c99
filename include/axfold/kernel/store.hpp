// The last step of a reduction, and the only one that knows output types, `scaled` and `if_empty`.
#pragma once

#include <axfold/kernel/accumulate.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// alpha * result + beta * old, converted once. With whole factors, integers stay exact past 2^53.
template <class Out, class Lanes, class Old>
auto scale_into(const scaling& by, const Lanes& result, const Old& old) {
  if constexpr (integer<Out> && integer<value_t<Lanes>> && std::max(sizeof(Out), sizeof(value_t<Lanes>)) == 8) {
    const auto is_whole = [](double factor) { return factor == std::floor(factor) && std::abs(factor) < 0x1p62; };
    if (is_whole(by.alpha) && is_whole(by.beta)) {
      __extension__ using wide = __int128;
      return each_lane<Out>(
          [&](wide value, wide before) {
            const wide exact = static_cast<index_t>(by.alpha) * value + static_cast<index_t>(by.beta) * before;
            return static_cast<Out>(
                std::clamp<wide>(exact, std::numeric_limits<Out>::min(), std::numeric_limits<Out>::max()));
          },
          result, old);
    }
  }
  using wide = complex_like_t<double, Out>;
  const auto value = convert<wide>(result) * by.alpha;
  return convert_result<Out>(by.beta == 0 ? value : value + convert<wide>(old) * by.beta);
}

struct absent {};

// Turns finished lanes into an output's elements. Scaling is `scaling` and Empty an element, unless they are absent.
template <class Out, class Scaling = absent, class Empty = absent>
struct value_writer {
  using type = Out;
  static constexpr bool may_read = !std::same_as<Scaling, absent>;

  Scaling by;
  Empty if_empty;

  [[nodiscard]] bool reads() const {
    if constexpr (may_read)
      return by.beta != 0;
    else
      return false;
  }

  template <int N>
  auto operator()(const auto& result, const doubles<N>& count, const lanes_t<Out, N>& old) const {
    const auto output = [&](const auto& value) {
      if constexpr (may_read)
        return scale_into<Out>(by, value, old);
      else
        return convert_result<Out>(value);
    };
    if constexpr (std::same_as<Empty, absent>)
      return output(result);
    else
      return select(count == 0, output(splat<N>(if_empty)), output(result));
  }
};

// The checks have made sure that every index fits, and -1 wraps.
template <class Out>
struct index_writer {
  using type = Out;
  static constexpr bool may_read = false;

  [[nodiscard]] static bool reads() { return false; }
  auto operator()(const auto& index, const auto& /*count*/, const auto& /*old*/) const { return resize<Out>(index); }
};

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
