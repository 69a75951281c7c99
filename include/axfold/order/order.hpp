// The order of operations, which follows from a slice's length alone. The manual states it, so a change here breaks
// users' bits. Exact ops may take any other.
//
// A slice is cut into blocks, whose states are combined by a binary tree, neighbours first. A short block is combined
// in sequence. In any other, element i goes to lane i mod 16, and those left over to the highest lanes. A lane combines
// runs in sequence, each from the identity, and its runs by that tree. The lanes then fold by halves.
#pragma once

#include <axfold/core/config.hpp>

#include <bit>

namespace axfold::detail::inline AXFOLD_ISA::order {

inline constexpr index_t block_length = 16384;
inline constexpr index_t longest_sequence = 16;
inline constexpr index_t lanes = 16;
inline constexpr index_t run_length = 8;

// A round is one run of every lane.
inline constexpr index_t round_length = lanes * run_length;
inline constexpr index_t most_runs = block_length / round_length;

// A tree is built on a stack. Leaf i is combined with this many states from the top before it goes there itself, and
// the last leaf with all of them.
constexpr int merges_after(index_t leaf) { return std::countr_one(static_cast<std::uint64_t>(leaf)); }

// How many wait before leaf i. An exact fold needs no tree, and keeps one total.
constexpr int waiting_before(index_t leaf, bool exact) {
  return exact ? leaf > 0 : std::popcount(static_cast<std::uint64_t>(leaf));
}

// The most states that wait on that stack.
constexpr int stack_depth(index_t leaves) {
  return leaves > 1 ? 64 - std::countl_zero(static_cast<std::uint64_t>(leaves - 1)) : 0;
}

// Folding by halves is the same tree over the lanes in bit-reversed order. `count` is a power of two.
constexpr index_t lane_in_turn(index_t turn, index_t count) {
  index_t lane = 0;
  for (; count > 1; count /= 2, turn /= 2) lane = 2 * lane + turn % 2;
  return lane;
}

}  // namespace axfold::detail::inline AXFOLD_ISA::order
