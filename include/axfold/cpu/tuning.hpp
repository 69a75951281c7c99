// The constants that the CPU's kernels chose for speed, beside their reasons. None changes a result.
#pragma once

#include <axfold/ops/op.hpp>
#include <axfold/order/order.hpp>

namespace axfold::detail::inline AXFOLD_ISA::tuning {

// The stack that one fold of a block takes. It holds the whole tree over a strip of 1,024 floats, which is a page of
// each row, as the prefetchers want.
inline constexpr index_t lane_stack_bytes = 42 * 1024;
// Where nothing else needs it, the fold takes more. Each stream of a tall column is then longer, and the hardware
// wastes less on the lines that it fetches past the end: on a Zen 3, streams of 2, 6 and 14 KiB run at about 70, 80 and
// 90% of a read.
inline constexpr index_t first_fold_stack_bytes = 76 * 1024;
// What the spare packs after a strip may add to that.
inline constexpr index_t spare_pack_bytes = 8 * 1024;
// States above this size get smaller tiles, and their trees go to the heap.
inline constexpr index_t large_state_bytes = 64;
// Of the fold's stack, the copies of leaves that are not contiguous: half of the smallest L1.
inline constexpr index_t copied_bytes = 17 * 1024;
// Those of short slices are smaller still, since the next are fetched meanwhile.
inline constexpr index_t transposed_bytes = 16 * 1024;
// Copies that join layers keep at least this many lanes, or their calls would cost more than their elements.
inline constexpr index_t least_copied_lanes = 128;

// Each line that is read in place costs two more pieces, which take as long to set up as this many elements to copy.
inline constexpr index_t shortest_split_line = 3000;

// Neighbouring rows of columns are read as one, of up to this many lanes.
inline constexpr index_t widest_group = 8192;

// Short rows have a loop of their own for states up to this size. It takes four at a time, or two if their states would
// need more than that many registers.
inline constexpr std::size_t short_rows_state_bytes = 192;
inline constexpr std::size_t state_registers = 12;
// Rows of bytes go four at a time up to this length. Longer ones are better read as one stream.
inline constexpr index_t four_byte_rows_length = 512;
// An exact fold needs no lanes but to fill packs, and pays to fold each at the end. So each should take this many rows.
inline constexpr index_t rows_per_exact_lane = 64;
inline constexpr index_t widest_exact_group = 1024;

// Wider columns have enough to do in each line of an image to be set up anew for it.
inline constexpr index_t widest_line = 64;
// Rows in a run of narrow integers, which are widened once for each. 16 bits hold the sum of twice as many bytes.
inline constexpr index_t long_run = 64;
// Down columns each of those rows is a stream, and the next run must fit L1 beside this one.
inline constexpr index_t long_column_run = 16;

// Rows that are not in L2 are fetched this far ahead, which also covers the time in which a pack of them is folded
// across its lanes. The rows of columns are many streams, and each is fetched less far.
inline constexpr index_t rows_ahead_bytes = 2048;
inline constexpr index_t columns_ahead_bytes = 512;
// Main memory gives a third more to a few streams that lie far apart than to one, as long as they take turns
// often and nothing asks ahead for them.
inline constexpr index_t memory_streams = 4;
inline constexpr index_t shortest_stream_bytes = 24 * 1024;
// One masked load takes several short rows. Two plain moves for each are quicker for wider ones, or for fewer.
inline constexpr index_t widest_compacted_pitch = 16;
inline constexpr index_t fewest_compacted_rows = 48;

// Short rows with gaps are closed up in pieces of this size before they are transposed.
inline constexpr index_t closed_up_bytes = 4096;

// What is transposed is fetched this far ahead.
inline constexpr index_t transposed_ahead_bytes = 4096;

// A layer of low columns up to this size is fetched while the one before is read. Both must fit L1.
inline constexpr index_t direct_layer_bytes = 16384;

// Dense layers that fill no pack are quicker to read in whole packs than to copy, unless most lanes would be spare.
// Those cost more where a pack is several registers, except to a plain sum of few rows, and most to an op that rereads.
constexpr bool overreading_pays(index_t columns, index_t rows, const op_traits& traits, bool is_split) {
  const index_t cost = !is_split ? 1 : traits.rereads ? 3 : traits.exact || rows > order::longest_sequence ? 2 : 1;
  return columns >= (traits.exact ? 3 : 3 * cost) && columns * rows >= 12 * cost && rows * cost < 40 * columns;
}

// Where the fast fold of short slices does not suffice, it is not tried on the next either: such data comes in runs.
inline constexpr index_t doubtful_packs = 16;

// Rows that go to the outputs directly are folded this many at a time.
inline constexpr index_t direct_row_slices = 128;

// As `long_run`, for a single line. A leaf that is not contiguous needs room for a whole run.
inline constexpr index_t long_line_run = 16;
// A single slice of up to this size is quicker to copy into one line than to plan.
inline constexpr index_t packed_line_bytes = 16384;
// With larger states or more leaves, a line would take too much of the stack.
inline constexpr std::size_t line_state_bytes = 256;
inline constexpr std::size_t line_leaves = 8;

// The hardware does not follow columns whose rows are this short, since a lane takes only every 16th. So the next run
// is fetched instead.
inline constexpr index_t fetched_row_bytes = 1024;

// The states of one tile, and the most slices that it has.
inline constexpr index_t tile_state_bytes = 12 * 1024;
inline constexpr index_t tile_slices = 1536;
// The states that wait in the tree over a tile's blocks. More than half of that comes out of the fold's stack.
inline constexpr index_t block_stack_bytes = 28 * 1024;
// The elements of a tile's block. They pay for setting it up, and stay in L2 for an op that reads them again.
inline constexpr index_t tile_bytes = index_t{1} << 19;
inline constexpr index_t reread_tile_bytes = index_t{1} << 17;

// `assign` computes two more packs for a row of this length, so as to align its stores.
inline constexpr index_t aligned_map_lanes = 512;

// softmax copies what it cannot read in place to a block that fits L1, and takes columns in strips this wide.
inline constexpr index_t softmax_block_bytes = 16384;
inline constexpr index_t softmax_strip_bytes = 2048;
// Up to this many short rows are quicker one by one than as a pack of columns.
inline constexpr index_t few_softmax_rows = 6;

// The elements of a row that a scan takes through each of its steps together.
inline constexpr index_t scan_batch = 64;

// The windows of a moving reduction that are finished together.
inline constexpr index_t moving_batch_bytes = 4096;

// topk thins its candidates when there are this many too many, or k.
inline constexpr index_t fewest_spare_candidates = 16;

// A sorting network on packs is quicker than a selection in each slice up to this length.
inline constexpr index_t longest_network = 64;

// A selection leaves ranges of this length to the standard library, and any once it has made this many whole passes.
inline constexpr index_t shortest_selection = 12;
inline constexpr index_t selection_passes = 6;

}  // namespace axfold::detail::inline AXFOLD_ISA::tuning
