// The kernel that takes the sorted rows of each slot in sequence, a stretch for each thread.
#pragma once

#include <axfold/cuda/sink.hpp>
#include <axfold/cuda/slot_sort.hpp>
#include <axfold/order/scatter_order.hpp>

namespace axfold::detail::inline AXFOLD_ISA::gpu {

// What has no element must not reach the reducer, where under `replace` the later state always wins.
template <class Reducer>
struct slot_reducer : counted<Reducer> {
  template <class State>
  AXFOLD_INLINE State combine(const State& a, const State& b) const {
    return b.count.v == 0 ? a : counted<Reducer>::combine(a, b);
  }
};

// Old is the source of the slots' first elements, which are masked out where the call has none.
template <class Source, class Old, class Results>
struct scatter_kernel {
  Source source;
  slotted<Source::leaves::size> lines;
  steps<Source::leaves::size> along;
  Old old;
  slotted<Old::leaves::size> old_places;
  sorted_rows rows;
  sink<Results> to;
  index_t threads;

  __device__ void operator()(index_t thread) const {
    if (thread >= threads) return;
    const auto [number, slice] = to.slices.divide(thread);
    const part some = to.cut.block(number);
    const index_t first = some.begin + some.start(to.cut.block_bits), length = some.size(to.cut.block_bits);
    if (length == 0) return;
    const auto& op = to.results.op;
    const auto lifted = [&](const auto& x, index_t position) {
      return lift_sample(op, x, [position]<class P>(P) { return P(position); });
    };
    auto state = identity_at<1>(op);
    if (some.number == 0) {
      state = op.combine(state, lifted(old.template at<1>(old_places.at(slice, some.segment)), -1));
      state.count = state.count * old_value_weight;
    }
    const auto line = lines.at(slice, some.segment);
#pragma unroll 4
    for (index_t entry = first; entry < first + length; ++entry) {
      const index_t position = rows.position(entry);
      state = op.combine(state, lifted(source.template at<1>(line.moved(along, position)), position));
    }
    to.take(some, to.cut.block_bits, slice, state);
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA::gpu
