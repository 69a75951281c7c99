// The loops that write a formula's values to a block of an output, for `assign`.
#pragma once

#include <axfold/cpu/map/gathered_rows.hpp>
#include <axfold/cpu/simd/stream.hpp>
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
      if (block.gathers_rows) return block.lanes < width ? in_gathered_rows<1>(block) : in_gathered_rows<width>(block);
    }
    block.lanes < width ? in_scalars(block) : in_packs(block);
  }

 private:
  using cursor = map_cursor<leaves>;
  static constexpr int width = map_width;
  static constexpr index_t size = sizeof(value_type);

  AXFOLD_KERNEL void in_packs(const map_block& given) const {
    Formula local = formula;  // no store can change these copies
    map_block block = given;
    auto strides = cursor::along(block.operands, &map_operand::stride);
    auto row_strides = cursor::along(block.operands, &map_operand::row_stride);
    map_operand out = block.operands[leaves::size];
    cursor row = cursor::first(block.operands);
    alignas(64) typename cursor::room copies;
    for (index_t r = 0; r < block.rows; ++r, row = row.moved(row_strides)) {
      const cursor first = row.filled(strides, copies);
      write_row<width>(out.data + r * out.row_stride, block, r,
                       [&](index_t lane) { return local.template at<0, width>(first.moved(strides, lane)); });
    }
  }

  template <int N>
  AXFOLD_KERNEL void in_gathered_rows(const map_block& given) const {
    Formula local = formula;
    map_block block = given;
    auto strides = cursor::along(block.operands, &map_operand::stride);
    auto row_strides = cursor::along(block.operands, &map_operand::row_stride);
    map_operand out = block.operands[leaves::size];
    cursor row = cursor::first(block.operands);
    const index_t ahead = tuning::gathered_rows_ahead(block.lanes * size);
    cursor later = row.moved(row_strides, std::min(ahead, block.rows - 1));
    alignas(64) typename cursor::room copies;
    for (index_t r = 0; r < block.rows; ++r, row = row.moved(row_strides)) {
      write_row<N>(out.data + r * out.row_stride, block, r, [&](index_t lane) {
        return local.template at<0, N>(row_place<leaves, N>{row, later, lane, strides, copies});
      });
      if (r + ahead + 1 < block.rows) later = later.moved(row_strides);
    }
  }

  // The last pack may overlap the one before, so it is read before that is written.
  template <int N>
  AXFOLD_INLINE static void write_row(std::byte* to, const map_block& block, [[maybe_unused]] index_t row,
                                      const auto& values_at) {
    const index_t lanes = block.lanes;
    const bool ragged = (lanes & (N - 1)) != 0;
    decltype(values_at(0)) last{};
    if constexpr (N > 1) {
      if (ragged) last = values_at(lanes - N);
    }
    [[maybe_unused]] const bool streaming = may_stream && block.streams && !ragged && can_stream_to(to);
    index_t i = 0;
    do {
      auto result = values_at(i);
      if constexpr (defers<Formula>) prefetch(block.next, block.next_offset + row * block.next_stride + i * size);
      if constexpr (may_stream && N > 1) {
        if (streaming) {
          stream(to + i * size, result);
          continue;
        }
        prefetch(to, i * size + tuning::store_ahead_bytes);
      }
      store(to + i * size, result);
    } while ((i += N) <= lanes - N);
    if (ragged) store(to + (lanes - N) * size, last);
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
