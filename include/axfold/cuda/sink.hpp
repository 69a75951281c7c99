// Where the state of a block goes: to the outputs if its segment has no other, or else to scratch and through the tree.
#pragma once

#include <axfold/cuda/cuts.hpp>
#include <axfold/cuda/session.hpp>
#include <axfold/ops/result_writer.hpp>

namespace axfold::detail::inline AXFOLD_ISA::gpu {

// Results is a `result_writer`, or has its `op`, `targets` and `write`.
template <class Results>
struct sink {
  using state = state_t<decltype(Results::op), 1>;
  static constexpr std::size_t count = std::tuple_size_v<typename Results::targets>;

  Results results;
  cuts cut;
  divisor slices;
  slotted<count> outputs;
  state* states;

  static sink make(session& call, const Results& results, const cuts& cut, const loop_nest& slices,
                   const loop_nest& segments, const std::array<strided, count>& outputs) {
    const index_t all = slices.steps_from(0);
    return {results, cut, divisor(all), slotted<count>::of(slices, segments, outputs),
            call.allocate<state>(cut.long_parts(cut.block_bits, cut.block_bits) * all)};
  }

  // The state of a part of 2^bits elements.
  __device__ void take(const part& some, int bits, index_t slice, const state& found) const {
    if (cut.is_long(some.length, bits)) return void(state_at(some, some.start(bits), slice) = found);
    write(outputs.at(slice, some.segment), found, some.length);
  }

  __device__ void write(const place<count>& own, const state& found, index_t length) const {
    typename Results::targets to;
    for (std::size_t i = 0; i < count; ++i) to[i] = {own[i], 0};
    results.write(found, count_of<1>(found, length), to, 0);
  }

  // That of the part which starts there within the segment.
  [[nodiscard]] __device__ state& state_at(const part& some, index_t start, index_t slice) const {
    return states[(cuts::first_number(some, cut.block_bits) + (start >> cut.block_bits)) * slices.value() + slice];
  }
};

// A thread combines the states of neighbouring parts of 2^bits elements, by the order's tree.
template <class Results>
struct tree_kernel {
  sink<Results> to;
  int bits;
  index_t threads;

  __device__ void operator()(index_t thread) const {
    if (thread >= threads) return;
    const auto [number, slice] = to.slices.divide(thread);
    const int next_bits = bits + tree_bits;
    const part some = to.cut.long_part(number, bits, next_bits);
    if (!some.exists) return;
    const index_t count = ((some.size(next_bits) - 1) >> bits) + 1;
    typename sink<Results>::state held[1 << tree_bits];
    for (index_t i = 0; i < count; ++i) held[i] = to.state_at(some, some.start(next_bits) + (i << bits), slice);
#pragma unroll 1
    for (index_t gap = 1; gap < count; gap *= 2) {
#pragma unroll 1
      for (index_t i = 0; i + gap < count; i += 2 * gap) held[i] = to.results.op.combine(held[i], held[i + gap]);
    }
    to.take(some, next_bits, slice, held[0]);
  }
};

// Once the blocks are enqueued.
template <class Results>
void combine_blocks(session& call, const sink<Results>& to) {
  for (int bits = to.cut.block_bits; to.cut.is_long(to.cut.length, bits); bits += tree_bits) {
    const index_t threads = to.cut.long_parts(bits, bits + tree_bits) * to.slices.value();
    call.launch(threads, tree_kernel<Results>{to, bits, threads});
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA::gpu
