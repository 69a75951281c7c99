// The order of a scatter's floating sums. A slot takes its elements in the source's order; these fix where it rounds.
#pragma once

#include <axfold/core/config.hpp>

namespace axfold::detail::inline AXFOLD_ISA::order {

// A slot adds runs of this many rows in place, and adds up the runs in twice the precision. With the last rounding that
// makes 256 for each element: 2^-16 of the magnitudes in float.
inline constexpr index_t slot_run = 255;

// Many narrow rows for each slot are all added in twice the precision, which is quicker than to count them.
constexpr bool adds_all_widely(index_t lanes, index_t rows, index_t slots) { return lanes <= 4 && rows / 32 >= slots; }

}  // namespace axfold::detail::inline AXFOLD_ISA::order
