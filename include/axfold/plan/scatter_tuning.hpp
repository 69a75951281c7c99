// The constants that scatter, gather and segments chose for speed, beside their reasons. None changes a result.
#pragma once

#include <axfold/plan/tuning.hpp>

namespace axfold::detail::inline AXFOLD_ISA::tuning {

// A block of the source is evaluated into half of the smallest L1, and its indices into a quarter.
inline constexpr index_t block_bytes = 16384;
inline constexpr index_t block_elements = 4096;
inline constexpr index_t block_rows = 1024;

// A loop shorter than this does not pay for a block of its own.
inline constexpr index_t short_run = 32;

// Lines that share an index are transposed, this many at a time, and their states updated as one pack.
inline constexpr index_t transposed_lanes = 16;

// A tile of short lines has about this many elements, to pay for its setting up.
inline constexpr index_t batched_elements = 16384;

// Lines up to this length are shown to have no crowded slot by counting their indices in a few classes, each of about
// that many. Longer ones would need so many classes that it is quicker to count each slot.
inline constexpr index_t screened_length = 4096;
inline constexpr index_t screened_class = 160;

// Rows up to this width have a loop that knows it.
inline constexpr int narrow_lanes = 4;

// Slots are prefetched this many cache lines ahead. Narrow ones gain from it only beyond L2, which nearly all
// processors with AVX-512 have 1 MiB of.
inline constexpr index_t lines_ahead = 64;
inline constexpr index_t narrow_rows_ahead = 96;
inline constexpr index_t cached_bytes = index_t{1} << (19 + AXFOLD_HAS(__AVX512F__));

// A gather asks for the row that it will read this many rows later: enough lines to keep memory busy.
constexpr index_t gathered_rows_ahead(index_t row_bytes) { return row_bytes <= 64 ? 64 : row_bytes <= 256 ? 16 : 8; }

// Indices and narrow rows are prefetched this far ahead. Wide rows are left to the hardware, which did 15% better.
inline constexpr index_t stream_bytes_ahead = 4096;

// Where the index is this many times the destination's size, a copy to go back to is cheaper than checking it first.
inline constexpr index_t backup_ratio = 4;

// The counters that show that no slot is crowded. Few stay in cache, and enough of them seldom raise a false alarm.
inline constexpr index_t updates_per_counter = 128;
inline constexpr index_t fewest_counters = 4096;

// To start and finish a state by itself takes as long as this many bytes of states take in bulk.
inline constexpr index_t lone_state_bytes = 256;

// A table with an entry for each slot may take this much for each one that is used. Beyond that it is a hash table.
inline constexpr index_t table_bytes_per_key = 64;

// Scratch up to this size is on the stack.
inline constexpr index_t stack_scratch_bytes = 12288;

// A plan's workspace has room for the states of as many threads as fit in this.
inline constexpr index_t shared_state_bytes = index_t{1} << 20;

// Threads that share the slots each read the whole index, and the hardware fetches the rows beside those that they
// pick. So a row needs this many bytes for each thread, and twice as many in a source that comes from memory.
inline constexpr index_t row_bytes_per_thread = 128;
inline constexpr index_t cached_source_bytes = index_t{1} << 24;

// The tiles of a deferred source that each thread adds to a window. They stay in cache until the window is read.
inline constexpr index_t window_tiles = 4;

// The columns of a segment of up to this size are reduced a pack at a time, which is quicker to set up than a tile.
// Their rows are prefetched as far ahead.
inline constexpr index_t segment_register_bytes = 16384;

// A strip of the columns of segments is a page wide, so that each row of it is one stream.
inline constexpr index_t segment_strip_bytes = 4096;
// One of an expression is narrower, so that a short segment fits the buffer. A long one is evaluated a block at a time,
// in as many packs of columns as stay in L2.
inline constexpr index_t evaluated_strip_bytes = 1024;
inline constexpr index_t evaluated_block_bytes = index_t{1} << 17;

}  // namespace axfold::detail::inline AXFOLD_ISA::tuning
