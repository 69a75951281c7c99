// The constants that cut work into tiles and tasks, beside their reasons. None changes a result.
#pragma once

#include <axfold/core/config.hpp>

namespace axfold::detail::inline AXFOLD_ISA::tuning {

// A tile of fewer slices would spend more on setting up than on them.
inline constexpr index_t few_slices = 16;

// An input up to this size is taken to be in L2, where to ask for it ahead only costs time.
inline constexpr index_t cached_input_bytes = index_t{1} << 21;
// One above this size is taken to be in no cache.
inline constexpr index_t main_memory_bytes = index_t{1} << 25;

// A tile this narrow has enough layers to pay for copying an input that they share.
inline constexpr index_t shared_strip = 64;

// Where memory is not in the order of positions, an innermost loop of this length pays for blocks of its own.
inline constexpr index_t shortest_stretch = 128;

// An exact op takes lines of this length whole, where shorter ones are quicker to copy end to end.
inline constexpr index_t shortest_line = 48;

// Its blocks of those are at most this long, so that threads can share an image.
inline constexpr index_t longest_block = index_t{1} << 17;

// `assign` copies up to this many lanes of a leaf at a time.
inline constexpr index_t map_block_lanes = 2048;

// `assign` takes rows below this width several at a time, as one of about that many lanes.
inline constexpr index_t narrow_map = 64;
inline constexpr index_t joined_map_lanes = 1024;

// Its blocks for all leaves and the output share this much of the stack.
inline constexpr index_t map_stage_bytes = 32768;

// A tile of `defer`: what it touches stays in L2 between its steps, and pays for their plans. Where it cuts across
// memory it takes runs of a page, which the prefetchers need, as long as its scratch stays below the last figure.
inline constexpr index_t deferred_tile_bytes = index_t{1} << 17;
inline constexpr index_t deferred_strip_bytes = 4096;
inline constexpr index_t deferred_scratch_bytes = index_t{1} << 20;

// A call under `defer` whose steps are all this small would be one tile. With few results, those stay on the stack.
inline constexpr index_t small_deferred_elements = deferred_tile_bytes / 8;
inline constexpr std::size_t small_deferred_jobs = 8;
inline constexpr index_t small_deferred_bytes = 2048;
// Up to this many rows, what is hoisted from an `assign` is quicker to compute in scalars than to plan.
inline constexpr index_t small_deferred_rows = 32;

// Whether a simple call whose slices are short is done in scalars. To finish a slice costs as much as 8 elements, and
// packs take longer to set up unless they lie in whole rows.
constexpr bool suits_scalars(index_t slices, index_t length, bool in_columns) {
  return slices <= 128 && slices * (length + 8) <= (in_columns && slices >= 16 ? 256 : in_columns ? 400 : 1200);
}

// The smallest L1 holds this many lines whose addresses lie a multiple of that apart. To read more such rows side by
// side takes two to four times as long.
inline constexpr index_t cache_ways = 8;
inline constexpr index_t cache_way_bytes = 4096;

// Low columns go to the outputs directly, unless more than this many rows collide so. Such a tile needs no states, and
// can be large.
inline constexpr index_t direct_ways = 12;
inline constexpr index_t direct_tile_slices = 16384;
// Nor do they if that reads more than this many rows side by side, of layers that fill much of L1. For an exact op the
// other road is quicker, unless it has narrow lanes to widen.
constexpr index_t direct_streams(bool exact, index_t width) { return exact && width <= 16 ? 56 : 96; }
inline constexpr index_t streamed_layer_bytes = 20 * 1024;

// So do rows up to this length. Longer ones would gain nothing, and be read once more where one is out of range.
inline constexpr index_t direct_row_length = 512;

// The last step of a tile does little but store, and waits less for lines that it asks for this far ahead.
inline constexpr index_t store_ahead_bytes = 2048;

// From this size, an output and its inputs overflow one core's share of L3, and that step writes past the caches.
inline constexpr index_t streamed_output_bytes = index_t{1} << 23;

// Below this many elements, waking a thread costs more than it saves.
inline constexpr index_t parallel_elements = index_t{1} << 16;

// More tasks than threads, so that one slow thread does not hold up the rest.
inline constexpr index_t tasks_per_thread = 4;

// Lines along an axis are evaluated about this many elements at a time, and for `moving` at least this many windows'
// sizes, since each chunk reads one more.
inline constexpr index_t line_chunk_elements = 4096;
inline constexpr index_t windows_in_chunk = 8;

// Columns are walked in strips of up to this many, whose states stay in L1 or, for whole windows, in L2.
inline constexpr index_t line_strip = 2048;
inline constexpr index_t line_state_strip_bytes = 16384;
inline constexpr index_t window_state_bytes = index_t{1} << 18;
inline constexpr index_t line_scratch_stack_bytes = 36864;

// A quantile copies as many slices at a time as stay in L1.
inline constexpr index_t copied_slice_bytes = 16384;

}  // namespace axfold::detail::inline AXFOLD_ISA::tuning
