// The constants of the GPU's kernels. None changes a result. They come from an H100's data sheet and from counts of
// instructions, not from timings.
#pragma once

#include <axfold/core/config.hpp>

namespace axfold::detail::inline AXFOLD_ISA::gpu {

// The threads that share a barrier and its memory: CUDA's "block", a word that is taken here.
inline constexpr int group_threads = 256;
inline constexpr int warp_threads = 32;

// About twice the threads that are resident at once. With fewer, a slice is shared among more of them.
inline constexpr index_t filling_threads = 1 << 19;

// What a thread takes where that leaves enough of them, so that finding its addresses costs little beside its loads.
inline constexpr index_t runs_of_thread = 16, quads_of_thread = 4;

// A thread takes a row of this length by itself. The rows of a warp then still fit L1, from which they come.
inline constexpr index_t longest_row_alone = 64;

// Floats of this many neighbouring slices fill a sector of a cache line.
inline constexpr int fewest_beside = 8;

// A thread combines up to 2^5 states of blocks, so that 2^29 elements need three more launches.
inline constexpr int tree_bits = 5;

}  // namespace axfold::detail::inline AXFOLD_ISA::gpu
