// Reads all leaves of a block, a piece at a time. It knows no type, and so is compiled once.
#pragma once

#include <axfold/cpu/reduce/leaf_reader.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// What a fold of the block may take of the stack.
inline index_t fold_stack_bytes(const block_box& box) {
  constexpr index_t half = tuning::block_stack_bytes / 2;
  if (box.is_first_fold) return tuning::first_fold_stack_bytes - box.stack_taken;
  return tuning::lane_stack_bytes - std::clamp<index_t>(box.stack_taken - half, 0, half);
}

class block_reader {
 public:
  static index_t bytes(std::size_t leaves) {
    return static_cast<index_t>(leaves * (sizeof(leaf_reader) + sizeof(leaf_rows)));
  }

  // `memory` has that many bytes.
  AXFOLD_SETUP block_reader(const block_box& box, std::span<const leaf_format> formats, std::byte* memory)
      : box_(box),
        leaves_(reinterpret_cast<leaf_reader*>(memory), formats.size()),
        rows_(reinterpret_cast<leaf_rows*>(memory + leaves_.size_bytes())) {
    for (std::size_t i = 0; i < formats.size(); ++i) new (&leaves_[i]) leaf_reader(box, box.leaves[i], formats[i]);
  }

  [[nodiscard]] bool is_dense() const {
    bool all = true;
    for (const leaf_reader& each : leaves_) all &= each.is_dense(box_.columns.extent);
    return all;
  }

  [[nodiscard]] bool layers_touch() const {
    bool all = box_.elements->count == 1 && is_dense();
    for (const leaf_reader& each : leaves_) all &= each.layers_touch(box_.length);
    return all;
  }

  [[nodiscard]] bool is_contiguous(const row_shape& shape, const block_piece& part) const {
    bool all = true;
    for (const leaf_reader& each : leaves_) all &= each.is_contiguous(shape, part);
    return all;
  }

  // How many rows of a run the cache holds side by side.
  [[nodiscard]] index_t rows_that_fit(const row_shape& shape) const {
    index_t colliding = 0;
    for (std::size_t i = 0; i < leaves_.size(); ++i) {
      bool is_repeat = false;
      for (const leaf_reader& earlier : leaves_.first(i)) is_repeat |= earlier.origin() == leaves_[i].origin();
      colliding += is_repeat ? 0 : leaves_[i].colliding(shape);
    }
    if (colliding <= tuning::cache_ways) return shape.run_length;
    return std::max<index_t>(shape.run_length * tuning::cache_ways / colliding, 2);
  }

  [[nodiscard]] leaf_rows* in_place(const row_shape& shape, const block_piece& part) const {
    for (std::size_t i = 0; i < leaves_.size(); ++i) rows_[i] = leaves_[i].in_place(shape, part);
    return rows_;
  }

  // Sets the largest piece. Copies are cut first, since they should stay in L1, and then the lanes, until they fit the
  // stack with `lane_bytes` for each.
  AXFOLD_SETUP void cut(const row_shape& shape, index_t lane_bytes) {
    shape_ = shape;
    block_piece& part = largest_;
    part = {0, box_.layers.extent, 0, box_.columns.extent, 0, over_up(box_.length, shape.lanes), -1};
    const bool may_straddle = box_.elements->count > 1;
    // Long lines are read in place, and only the runs between two of them copied.
    const index_t line = (*box_.elements)[0].extent;
    splits_lines_ = may_straddle && line >= 4 * shape.run_length * shape.lanes &&
                    line * box_.slices() >= tuning::shortest_split_line && is_contiguous(shape, part);
    if (splits_lines_) part.rows = std::min(part.rows, shape.run_length);
    // Long rows are best copied a layer at a time, unless the layers lie between their elements.
    const bool keeps_layers = shape.joins_layers || may_straddle;
    const bool is_transposing = part.rows <= shape.run_length && shape.lanes == 1 && !may_straddle;
    for (;;) {
      room_bytes_ = 0;
      for (const leaf_reader& each : leaves_)
        room_bytes_ += may_straddle || !each.is_contiguous(shape, part) ? each.copy_bytes(shape, part) : 0;
      const bool crowded = room_bytes_ > (is_transposing && part.columns >= 2 * shape.width && part.layers == 1
                                              ? tuning::transposed_bytes
                                              : tuning::copied_bytes);
      if (!crowded && packs() * shape.width * lane_bytes + room_bytes_ <= fold_stack_bytes(box_)) return;
      const bool has_long_rows = crowded && part.rows > shape.run_length;
      if (part.layers > 1 &&
          (!has_long_rows || !keeps_layers ||
           part.row_lanes(shape) * (shape.joins_layers ? 1 : part.layers) > tuning::least_copied_lanes))
        part.layers = shape.joins_layers && crowded && !has_long_rows
                          ? fitting(part.layers)
                          : halved(part.layers, part.layers > 2 * shape.width ? shape.width : 1);
      else if (has_long_rows)
        part.rows = halved(part.rows, shape.run_length);
      else if (shape.group == 1 && !shape.joins_layers && part.columns > shape.width)
        part.columns = crowded ? std::max(fitting(part.columns), shape.width) : halved(part.columns, shape.width);
      else
        return;
    }
  }

  [[nodiscard]] const block_piece& largest() const { return largest_; }
  [[nodiscard]] index_t packs() const {
    return largest_.row_packs(shape_) * (shape_.joins_layers ? 1 : largest_.layers);
  }
  [[nodiscard]] index_t room_bytes() const { return room_bytes_; }

  // Moves a piece, which starts as the largest, on to the next slices. A few last ones are taken together with some
  // that are done, so that they fill a pack.
  AXFOLD_SETUP bool advance(block_piece& part) const {
    const index_t width = shape_.width;
    const index_t column = part.first_column + part.columns;
    if (column < box_.columns.extent) {
      part.columns = std::clamp(box_.columns.extent - column, width, largest_.columns);
      part.first_column = std::min(column, box_.columns.extent - part.columns);
      return true;
    }
    const index_t layer = part.first_layer + part.layers;
    if (layer == box_.layers.extent) return false;
    part = largest_;
    part.layers = std::min(part.layers, box_.layers.extent - layer);
    while (shape_.joins_layers && part.row_lanes(shape_) < width && part.layers < largest_.layers) ++part.layers;
    part.first_layer = std::min(layer, box_.layers.extent - part.layers);
    return true;
  }

  // As many of the piece's rows as can be had at once, to which it is cut down. Copies go to `room`.
  AXFOLD_SETUP leaf_rows* read(block_piece& part, std::byte* room) const {
    const bool straddles = box_.elements->count > 1 && !cut_to_one_loop(part);
    if (part.rows > largest_.rows && (straddles || !is_contiguous(shape_, part))) part.cut_to(largest_.rows);
    for (std::size_t i = 0; i < leaves_.size(); ++i) {
      const leaf_reader& leaf = leaves_[i];
      if (!straddles && leaf.is_contiguous(shape_, part)) {
        rows_[i] = leaf.in_place(shape_, part);
      } else {
        rows_[i] = leaf.copied(shape_, part, room);
        room += leaf.copy_bytes(shape_, part);
      }
    }
    return rows_;
  }

  // Whether `read_next` may follow a `read` of a piece with all its rows.
  [[nodiscard]] bool is_one_strip() const {
    bool all = box_.layers.extent == 1 && box_.elements->count == 1 && !shape_.joins_layers;
    for (const leaf_reader& each : leaves_) all &= !each.is_converted();
    return all;
  }

  // A quicker `read`, for a piece of the same size as the last.
  leaf_rows* read_next(const block_piece& part) const {
    for (std::size_t i = 0; i < leaves_.size(); ++i) leaves_[i].move(rows_[i], part);
    return rows_;
  }

 private:
  // To whole runs within one step of the outer loops over the elements. False if there is no such run.
  AXFOLD_SETUP [[gnu::cold]] bool cut_to_one_loop(block_piece& part) const {
    const index_t inner = (*box_.elements)[0].extent;
    const index_t begin = part.first_element - part.first_element % inner;
    const index_t last = part.has_tail() ? part.tail_element : part.first_element + (part.rows - 1) * shape_.lanes;
    if (last >= begin && last + shape_.group <= begin + inner) return true;
    const index_t inside = over(begin + inner - part.first_element + shape_.lanes - shape_.group, shape_.lanes);
    const index_t rows = std::min(inside, part.rows - 1) & -shape_.run_length;
    if (rows <= 0 || !splits_lines_) return false;
    part.cut_to(rows);
    return true;
  }

  // For copies that transpose. Halving would leave their rows a power of two apart, where they collide in the cache.
  [[nodiscard]] index_t fitting(index_t extent) const {
    const index_t fewer = extent * tuning::transposed_bytes / room_bytes_;
    return fewer > shape_.width ? fewer & -shape_.width : std::max<index_t>(fewer, 1);
  }

  static index_t halved(index_t extent, index_t unit) { return over_up(extent, 2 * unit) * unit; }

  const block_box& box_;
  std::span<leaf_reader> leaves_;
  leaf_rows* rows_;
  row_shape shape_{};
  block_piece largest_{};
  index_t room_bytes_ = 0;
  bool splits_lines_ = false;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
