// Folds a block: lays its elements out as rows of lanes, and gives those to a kernel in pieces that fit the stack. It
// knows no type, and so is compiled once.
#pragma once

#include <axfold/cpu/reduce/column_walk.hpp>
#include <axfold/cpu/reduce/row_walk.hpp>
#include <axfold/plan/reduction_plan.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// For slices that are contiguous bytes, or some `lines` of those. False if the block is another.
inline bool walk_bytes(const block_box& box, const block_fold& folding, const block_reader& reader, loop lines) {
  if (folding.kernels->byte_rows == nullptr || box.columns.extent > 1 || box.elements->count > 1 ||
      box.length < shortest_byte_row || !reader.is_dense())
    return false;
  leaf_rows* const leaves = reader.in_place({1, 1, 1, 1, false}, {0, 1, 0, 1, box.first, 1, -1});
  for (std::size_t i = 0; i < folding.formats.size(); ++i) leaves[i].row = box.leaves[i].stride[lines.axis];
  // The hardware does not follow short lines across their gaps, even in a cache.
  const bool skips_gaps = lines.extent > 1 && box.length < tuning::rows_ahead_bytes;
  const index_t ahead = skips_gaps        ? leaves[0].row * divide_up(tuning::rows_ahead_bytes, box.length)
                        : box.is_cached() ? 0
                                          : tuning::rows_ahead_bytes;
  folding.kernels->byte_rows(folding.fold_over,
                             {leaves, box.layers.extent, lines.extent, box.length, folding.results, ahead});
  return true;
}

// An exact fold takes a block of whole dense lines, such as those of an image with a pitch, one line after the other.
// False if it is not such a block.
AXFOLD_SETUP inline bool walk_lines(const block_box& box, const block_fold& folding, std::byte* memory) {
  const loop_nest line{1, {(*box.elements)[0]}};
  const loop outer = (*box.elements)[1];
  const index_t length = line[0].extent;
  const index_t lines = box.length / length;
  if (!takes_whole_lines(folding.kernels->traits, length) || box.columns.extent > tuning::widest_line ||
      folding.kernels->state_bytes > tuning::large_state_bytes || box.first % length != 0 ||
      lines * length != box.length || lines < 2 || box.first / length % outer.extent + lines > outer.extent)
    return false;
  per_axis start;
  std::copy_n(box.start, box.rank, start);
  box.elements->locate(0, box.first, start);
  block_box first = box;
  first.start = start, first.elements = &line, first.first = 0, first.length = length;
  block_reader reader(first, folding.formats, memory);
  if (!reader.is_dense()) return false;
  if (!walk_bytes(first, folding, reader, {lines, outer.axis}))
    column_walk::run(first, folding, reader, {lines, outer.axis});
  return true;
}

// The block has elements.
AXFOLD_SETUP inline void fold_block(const block_box& box, const block_fold& folding) {
  std::byte* const memory = AXFOLD_STACK_BYTES(block_reader::bytes(folding.formats.size()));
  if (box.elements->count > 1 && walk_lines(box, folding, memory)) return;
  block_reader reader(box, folding.formats, memory);
  if (walk_bytes(box, folding, reader, no_loop)) return;
  const index_t width = folding.kernels->traits.width;
  if (box.columns.extent == 1 && folding.kernels->along_rows != nullptr && box.length >= width &&
      box.length > order::longest_sequence)
    walk_rows(box, folding, reader);
  else
    column_walk::run(box, folding, reader);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
