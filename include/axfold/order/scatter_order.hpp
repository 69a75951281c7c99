// The order of a scatter's floating sums. A slot takes its elements in the source's order; these fix where it rounds.
#pragma once

#include <axfold/core/config.hpp>

namespace axfold::detail::inline AXFOLD_ISA::order {

// A slot adds runs of this many rows in place, and adds up the runs in twice the precision. With the last rounding that
// makes 256 for each element: 2^-16 of the magnitudes in float.
inline constexpr index_t slot_run = 255;

// On a GPU a slot takes stretches of 2^6 rows in sequence, each from the identity, and combines them by a binary tree.
inline constexpr int gpu_stretch_bits = 6;

// Narrow rows of floats are all added as doubles where that is quicker than to count them: if each slot takes many, or
// if a long line gives some to each of slots that lie end to end and fit the cache. To count costs little where many
// lines share an index.
constexpr bool adds_all_widely(index_t lanes, index_t rows, index_t slots, bool shared_index, bool dense) {
  if (lanes > 4) return false;
  if (shared_index) return rows / 128 >= slots;
  return rows / 32 >= slots || (dense && rows > 4096 && rows / 2 >= slots && slots <= 32768 / lanes);
}

}  // namespace axfold::detail::inline AXFOLD_ISA::order
