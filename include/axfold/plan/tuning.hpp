// Every constant that was chosen for speed, beside its reason.
#pragma once

#include <axfold/core/config.hpp>

namespace axfold::detail::inline AXFOLD_ISA::tuning {

// These fix the order of additions, so a change to one changes bits. None may depend on the instruction set.

// Packs in a leaf of a row. In steps of four, a lane adds 16 times, as the error bound allows, and a leaf of floats
// is 4 KiB, so a second pass finds it in L1.
inline constexpr index_t leaf_packs = 64;

// Rows up to this length, and any that do not fill a pack, are transposed and reduced as columns.
inline constexpr index_t short_row = 18;
// The search for an index is much the faster down columns, and has no rounding that a long block could spoil.
inline constexpr index_t searched_row = 96;

// Rows in a block of columns, which share a merge into the state. Those that are close together are one stream, and can
// be many.
inline constexpr index_t near_block = 32;
inline constexpr index_t near_bytes = 512;
// Far-apart rows are separate streams, and 8 run the fastest. Twice as many halve the merges, which pays for narrow
// elements and for `var`, unless the rows lie about a multiple of 4 KiB apart and so share one set of the cache.
inline constexpr index_t far_block = 8;
constexpr index_t far_rows(index_t pitch, bool merges_dearly) {
  const index_t drift = pitch % 4096;
  return merges_dearly && drift >= 64 && drift <= 4096 - 64 ? 2 * far_block : far_block;
}

// Narrow columns are read several rows at a time, as if they were up to this many lanes wide: two blocks then fit L1
// with room to spare. Each lane is merged on its own at the end, so it should have taken this many rows.
inline constexpr index_t folded_lanes = 128;
inline constexpr index_t rows_per_folded_lane = 256;
inline constexpr index_t least_folded_rows = 8;
// Rows in a folded block. Those of narrow elements are exact in any order, and so are cut where a copy has no room.
constexpr index_t folded_block(index_t lanes) { return lanes > 16 ? 64 : lanes; }
// Below this many elements in a layer, those merges cost more than taking the lanes across layers, at a stride.
inline constexpr index_t least_folded_elements = 200;

// Where layers touch, a pack may instead read on past a layer's slices. That beats lanes across layers from 3 slices
// and 12 elements on, and beats folding up to 40 rows for each slice.
constexpr bool reading_on_pays(index_t slices, index_t rows) {
  return slices >= 3 && slices * rows >= 12 && rows < 40 * slices;
}

// The reduced range is cut into parts, which threads may take. A part pays for a merge of all its states.
inline constexpr index_t max_parts = 64;
inline constexpr index_t row_part_elements = index_t{1} << 16;  // at most
inline constexpr index_t column_part_rows = 2048;               // at least

// These change no result.

// The states of one tile: half of the smallest L1, and strips of 2048 floats under `sum`.
inline constexpr index_t tile_bytes = 16384;

// While a row is folded across its lanes it loads nothing, so rows fetch this far ahead.
inline constexpr index_t rows_ahead_bytes = 2048;
// Long rows do so only on Zen 5, which these two features name. It gains 10 to 70%, where Zen 3, Zen 4 and Ice Lake
// lose up to a third.
inline constexpr bool long_rows_fetch_ahead = AXFOLD_HAS(__SSE4A__) + AXFOLD_HAS(__AVX512VP2INTERSECT__) == 2;

// A block of columns goes through memory at a stride. If its rows touch and are no longer than this, it gains 15 to 45%
// by fetching the next block in order. Longer rows gain from it only if they come from main memory.
inline constexpr index_t touching_row_bytes = 1024;
inline constexpr index_t uncached_bytes = index_t{1} << 25;

// Up to this length, as many rows as a pack has lanes are folded together. Floats then fill L1, which matters
// only to an op that reads them again.
constexpr index_t batched_row(bool read_once) { return read_once ? 1023 : 512; }

// The block that a leaf is copied to must hold a leaf of a row, or a folded block of floats.
inline constexpr index_t stage_packs = folded_lanes + 2;
// The blocks of more leaves than fit this come from the heap, so that a call runs on a stack of 128 KiB.
inline constexpr index_t stage_stack_bytes = 36864;

// `assign` takes rows below this width several at a time, as one of about that many lanes.
inline constexpr index_t narrow_map = 64;
inline constexpr index_t folded_map_lanes = 1024;

// Its blocks for all leaves and the output share this much of the stack.
inline constexpr index_t map_stage_bytes = 32768;

// A tile of `defer`: what it touches stays in L2 between its steps, and pays for their plans. Where it cuts across
// memory it takes runs of a page, which the prefetchers need, as long as its scratch stays below the last figure.
inline constexpr index_t deferred_tile_bytes = index_t{1} << 17;
inline constexpr index_t deferred_strip_bytes = 4096;
inline constexpr index_t deferred_scratch_bytes = index_t{1} << 20;

// Up to this many elements, a call makes no plan. It is below the size at which narrow columns are first folded.
inline constexpr index_t tiny_elements = 63;

// How far ahead a second pass over a row fetches: a whole tile, so that it serves every step of the next.
inline constexpr index_t read_ahead_bytes = deferred_tile_bytes;

// The last step of a tile does little but store, and waits less for lines that it asks for this far ahead.
inline constexpr index_t store_ahead_bytes = 2048;

// From this size, an output and its inputs overflow one core's share of L3, and that step writes past the caches.
inline constexpr index_t streamed_output_bytes = index_t{1} << 23;

// softmax copies what it cannot read in place to a block that fits L1, and takes columns in strips of this many.
inline constexpr index_t softmax_block_bytes = 16384;
inline constexpr index_t softmax_strip = 512;

// Below this many elements, waking a thread costs more than it saves.
inline constexpr index_t parallel_elements = index_t{1} << 16;

// More tasks than threads, so that one slow thread does not hold up the rest.
inline constexpr index_t tasks_per_thread = 4;

}  // namespace axfold::detail::inline AXFOLD_ISA::tuning
