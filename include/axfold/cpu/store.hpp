// Writes the results of an array of states.
#pragma once

#include <axfold/cpu/state_array.hpp>
#include <axfold/ops/result_writer.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// For the first `slices` of an array, each of `length` elements before any mask. Results is a `result_writer`.
template <class Results, int N>
AXFOLD_KERNEL void write_array(const void* erased, const state_array& states, index_t slices, index_t length,
                               const lane_target* given) {
  Results results = *static_cast<const Results*>(erased);  // no store can change these copies
  state_array from = states;
  typename Results::targets to;
  for (std::size_t i = 0; i < to.size(); ++i) to[i] = given[i];
  for (index_t i = 0; i < slices; i += N) {
    const auto state = load_state<N, state_t<decltype(results.op), N>>(from, i);
    results.write(state, count_of<N>(state, length), to, i, slices - i < N ? slices - i : N);
  }
}

// The same from the op's first fold of slices that are one block. False if that does not suffice for one of them, and
// then some are not written.
template <class Results, int N>
AXFOLD_KERNEL bool write_folded(const void* erased, const state_array& states, index_t slices, index_t length,
                                const lane_target* given) {
  Results results = *static_cast<const Results*>(erased);
  state_array from = states;
  typename Results::targets to;
  for (std::size_t i = 0; i < to.size(); ++i) to[i] = given[i];
  for (index_t i = 0; i < slices; i += N) {
    const auto folded = load_state<N, folded_t<first_fold_t<decltype(results.op)>, N>>(from, i);
    if (results.doubts(folded, slices - i)) return false;
    results.write_fast(folded, doubles<N>(length), to, i, std::min<index_t>(N, slices - i));
  }
  return true;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
