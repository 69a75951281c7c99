// Finishes the states of slots or segments into their outputs.
#pragma once

#include <axfold/kernel/writers.hpp>
#include <axfold/tensor/strided.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Where the next lanes of one output are.
struct lane_target {
  std::byte* data;
  index_t stride;
};

// With `Keeps`, a value stays as it is in the lanes whose count is below 1.
template <class Reducer, bool Keeps, class... Writers>
struct result_writer {
  using targets = std::array<lane_target, sizeof...(Writers)>;

  Reducer reducer;
  std::tuple<Writers...> writers;

  // The targets from a position on, along an axis.
  static targets locate(const strided* outputs, const index_t* start, int rank, int axis) {
    targets found;
    for (lane_target& each : found) {
      each = {address_at(*outputs, start, rank), outputs->stride[axis]};
      ++outputs;
    }
    return found;
  }

  // Writes the first `lanes` of the state, from lane `first` of the targets on.
  template <class State, int N>
  void write(const State& state, const doubles<N>& count, const targets& to, index_t first, index_t lanes = N) const {
    const doubles<N> whole = Keeps ? round(count + 0.25) : count;
    auto results = finish_all(reducer, state, whole);
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (write_one<(Keeps && I == 0)>(std::get<I>(writers), std::get<I>(results), count,
                                    {to[I].data + first * to[I].stride, to[I].stride}, lanes),
       ...);
    }(std::index_sequence_for<Writers...>{});
  }

  // For slices that are all in this block: writes their results without a state, or returns false if it cannot.
  template <class Block>
  [[nodiscard]] bool write_whole([[maybe_unused]] const Block& block, [[maybe_unused]] const targets& to,
                                 [[maybe_unused]] index_t first, [[maybe_unused]] index_t lanes) const {
    using Out = typename std::tuple_element_t<0, decltype(writers)>::type;
    if constexpr (finishes_alone<Reducer, Block, Out> &&
                  requires { reducer.stands_alone(block.fold(reducer.scan()), block); }) {
      const auto scanned = block.fold(reducer.scan());
      if (!reducer.stands_alone(scanned, block)) return false;
      write_one<false>(std::get<0>(writers), reducer.alone(scanned, block), block.count,
                       {to[0].data + first * to[0].stride, to[0].stride}, lanes);
      return true;
    } else {
      return false;
    }
  }

 private:
  template <bool KeepsOld, class Writer, int N>
  static void write_one(const Writer& writer, const auto& result, const doubles<N>& count, lane_target to,
                        index_t lanes) {
    using Out = typename Writer::type;
    constexpr index_t size = sizeof(Out);
    auto value = writer(result, count, lanes_t<Out, N>{});
    if (N == 1 || (to.stride == size && lanes == N)) {
      if constexpr (KeepsOld)
        store(to.data, select(count >= 1, value, load<Out, N>(to.data)));
      else
        store(to.data, value);
    } else {
      const auto values = to_array(value);
      const auto counts = to_array(count);
      for (index_t i = 0; i < lanes; ++i) {
        if (!KeepsOld || counts.data()[i] >= 1) std::memcpy(to.data + i * to.stride, values.data() + i, size);
      }
    }
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
