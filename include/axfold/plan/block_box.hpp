// One block of each slice of a tile, without types.
#pragma once

#include <axfold/plan/loops.hpp>
#include <axfold/plan/tuning.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The slices are numbered along `columns`, then along `layers`.
struct block_box {
  const strided* leaves;
  const index_t* start;  // of the tile, on each axis
  int rank;
  loop columns, layers;
  index_t layer_step;  // along its axis. The whole blocks of one long slice can be layers too.

  // The elements of a slice are numbered along these loops.
  const loop_nest* elements;
  index_t first, length;

  index_t input_bytes = 0;     // of the whole call, or 0 if that is small
  bool is_first_fold = false;  // by itself, so that one array of states is all that its op has on the stack
  index_t stack_taken = 0;     // by the tree over blocks

  [[nodiscard]] index_t slices() const { return columns.extent * layers.extent; }
  [[nodiscard]] bool is_cached() const { return input_bytes <= tuning::cached_input_bytes; }
  [[nodiscard]] bool is_in_main_memory() const { return input_bytes > tuning::main_memory_bytes; }
};

// How many of some rows share a set of the cache with the first, that one included. None if all lie close together.
inline index_t colliding_rows(index_t stride, index_t rows) {
  if (absolute(stride) * rows <= tuning::cache_way_bytes) return 0;
  index_t count = 0;
  for (index_t row = 0; row < rows; ++row) count += ((row * stride + 32) & (tuning::cache_way_bytes - 1)) < 64 ? 1 : 0;
  return count;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
