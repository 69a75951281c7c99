// The loops that write a formula's values to a block of an output, for `assign`.
#pragma once

#include <axfold/cpu/map/gathered_rows.hpp>
#include <axfold/cpu/simd/stream.hpp>
#include <axfold/cpu/tuning.hpp>
#include <axfold/expr/pending.hpp>
#include <axfold/plan/scatter_tuning.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Formula>
struct mapping {
  using leaves = typename Formula::leaves;
  using value_type = value_t<Formula>;

  // A slow formula hides the wait for its output's lines, and loses a tenth by streaming.
  static constexpr bool may_stream = defers<Formula> && !is_slow<Formula> && std::floating_point<value_type>;

  Formula formula;
  bool streams = false;  // the output is too large to stay in cache

  AXFOLD_INLINE void operator()(const map_block& block) const {
    if constexpr (has_address_leaf<leaves>) {
      if (block.gathers_rows && block.lanes >= width) return in_gathered_rows<width>(block);
      if constexpr (is_all_floating<value_type, Formula>) {
        if (block.gathers_rows && block.lanes >= 4) return in_gathered_rows<4>(block);
      }
      if (block.gathers_rows) return in_gathered_rows<1>(block);
    }
    block.lanes < width ? in_scalars(block) : in_packs(block);
  }

 private:
  using cursor = map_cursor<leaves>;
  static constexpr int width = map_width;
  static constexpr index_t size = sizeof(value_type);

  AXFOLD_KERNEL void in_packs(const map_block& block) const {
    Formula local = formula;  // no store can change these copies
    auto strides = cursor::along(block.operands, &map_operand::stride);
    auto row_strides = cursor::along(block.operands, &map_operand::row_stride);
    map_operand out = block.operands[leaves::size];
    const index_t last_lane = block.lanes - width;
    const bool ragged = (last_lane & (width - 1)) != 0;
    cursor row = cursor::first(block.operands);
    alignas(64) typename cursor::room copies;
    const bool is_long = size >= 4 && !is_slow<Formula> && block.lanes >= tuning::aligned_map_lanes && !block.streams;
    alignas(64) std::byte ends[2][width * size];
    for (index_t r = 0; r < block.rows; ++r, row = row.moved(row_strides)) {
      const cursor first = row.filled(strides, copies);
      std::byte* const to = out.data + r * out.row_stride;
      // The last pack may overlap the one before, so it is read before that is written. So may the first of a long row,
      // after which no store crosses a cache line.
      const index_t head = is_long ? (-std::bit_cast<index_t>(to) & (cache_line - 1)) / size : 0;
      const int apart = head > 0 ? 2 : ragged;
#pragma GCC unroll 1
      for (int end = 0; end < apart; ++end)
        store(ends[end], local.template at<0, width>(first.moved(strides, end == 0 ? last_lane : 0)));
      [[maybe_unused]] const bool streaming = may_stream && block.streams && !ragged && can_stream_to(to);
      const index_t next = defers<Formula> ? block.next + r * block.next_stride : 0;
      index_t i = head;
      do {
        const auto result = local.template at<0, width>(first.moved(strides, i));
        if (next != 0) {
          prefetch(nullptr, next + i * size);
          if constexpr (may_stream) {
            if (streaming) {
              stream(to + i * size, result);
              continue;
            }
            prefetch(to, i * size + tuning::store_ahead_bytes);
          }
        }
        store(to + i * size, result);
      } while ((i += width) <= last_lane);
      if (apart > 0) std::memcpy(to + last_lane * size, ends[0], sizeof(ends[0]));
      if (apart > 1) std::memcpy(to, ends[1], sizeof(ends[1]));
    }
  }

  // The last pack of a row may overlap the one before.
  template <int N>
  AXFOLD_KERNEL void in_gathered_rows(const map_block& block) const {
    Formula local = formula;
    auto strides = cursor::along(block.operands, &map_operand::stride);
    auto row_strides = cursor::along(block.operands, &map_operand::row_stride);
    const map_operand out = block.operands[leaves::size];
    const index_t last_lane = block.lanes - N, ahead = tuning::gathered_rows_ahead(block.lanes * size);
    const index_t prefetching = std::clamp<index_t>(block.rows + block.later_rows - ahead, 0, block.rows);
    alignas(64) typename cursor::room copies;
#pragma GCC unroll 1
    for (const bool prefetches : {true, false}) {
      const index_t top = prefetches ? 0 : prefetching, later = prefetches ? ahead : 0;
      cursor row = cursor::first(block.operands).moved(row_strides, top);
      index_t to = top * out.row_stride;
      for (index_t rows = prefetches ? prefetching : block.rows - top; rows > 0; --rows) {
        for (index_t lane = 0;; lane = std::min(lane + N, last_lane)) {
          store(out.data + to + lane * size, local.template at<0, N>(row_place<leaves, N>{
                                                 row, row.moved(row_strides, later), lane, strides, copies}));
          if (lane == last_lane) break;
        }
        row = row.moved(row_strides);
        to += out.row_stride;
      }
    }
  }

  // At any strides. The mask on the lanes tells the compiler that they are too few to vectorise.
  AXFOLD_KERNEL void in_scalars(const map_block& block) const {
    const auto strides = cursor::along(block.operands, &map_operand::stride);
    const map_operand out = block.operands[leaves::size];
    for (index_t r = 0; r < block.rows; ++r) {
      const cursor row =
          cursor::first(block.operands).moved(cursor::along(block.operands, &map_operand::row_stride), r);
      for (index_t i = 0, lanes = block.lanes & (width - 1); i < lanes; ++i)
        store(out.from(r, i).data, formula.template at<0, 1>(row.moved(strides, i)));
    }
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
