// Gives a kernel the rows of one leaf: where they lie if its packs are contiguous there, and else in a copy.
#pragma once

#include <axfold/cpu/copy_box.hpp>
#include <axfold/cpu/leaf_cursor.hpp>
#include <axfold/cpu/tuning.hpp>
#include <axfold/expr/formula.hpp>
#include <axfold/order/order.hpp>
#include <axfold/plan/block_box.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Works on whole packs of 16, and in place if both types have one size.
using conversion = void (*)(std::byte* to, const std::byte* from, index_t count);

struct leaf_format {
  index_t size;  // of an element, as it is copied
  row_copier copy;

  // A run-time plan may convert the copy, in up to two steps, to elements of another size.
  index_t converted_size = size;
  conversion steps[2] = {};

  [[nodiscard]] bool is_converted() const { return steps[0] != nullptr; }
};

template <class T>
inline constexpr leaf_format format_of{sizeof(T), &copy_rows<sizeof(T)>};

template <>
inline constexpr leaf_format format_of<lane_address>{sizeof(lane_address), &list_addresses};

template <class Leaves>
inline constexpr std::array<leaf_format, 0> formats_of{};

template <class... T>
inline constexpr std::array<leaf_format, sizeof...(T)> formats_of<type_list<T...>>{format_of<T>...};

// How the elements of a block become rows of lanes. A slice has `lanes` of the order's lanes, of which a row holds a
// `group` of neighbours: those of the first column, or else all columns for each lane of the group in turn.
struct row_shape {
  index_t width;  // of a pack
  index_t lanes, group, run_length;
  bool joins_layers;      // a row holds the columns of all its layers, since one layer's fill no pack
  bool has_gaps = false;  // the columns of each lane of the group are read where they lie
  index_t rows_at_once = order::block_length;  // of a run
};

// A part of a block that the kernel takes at once.
struct block_piece {
  index_t first_layer, layers, first_column, columns;
  index_t first_element, rows;  // the tail included
  index_t tail_element;         // or -1

  void select_rows(index_t first, index_t count, index_t tail) {
    first_element = count == 1 && tail >= 0 ? tail : first;
    rows = count;
    tail_element = tail;
  }

  void cut_to(index_t fewer) { select_rows(first_element, fewer, -1); }

  [[nodiscard]] bool has_tail() const { return tail_element >= 0; }
  [[nodiscard]] index_t row_lanes(const row_shape& shape) const {
    return columns * (shape.joins_layers ? layers : shape.group);
  }
  [[nodiscard]] index_t row_packs(const row_shape& shape) const {
    return shape.has_gaps ? over_up(columns, shape.width) * shape.group : over_up(row_lanes(shape), shape.width);
  }
};

class leaf_reader {
 public:
  AXFOLD_SETUP leaf_reader(const block_box& box, const strided& leaf, const leaf_format& format)
      : format_(&format),
        elements_(box.elements),
        strides_(leaf.stride),
        origin_(leaf.data + offset_at(leaf.stride, box.start, box.rank)),
        column_(box.columns.extent > 1 ? leaf.stride[box.columns.axis] : 0),
        layer_(box.layers.extent > 1 ? leaf.stride[box.layers.axis] * box.layer_step : 0),
        element_(leaf.stride[(*elements_)[0].axis]),
        varies_(element_ != 0) {
    for (int i = 1; i < elements_->count; ++i) varies_ |= leaf.stride[elements_->loops[i].axis] != 0;
  }

  // Whether the columns of an element are contiguous, and those of the next element follow them.
  [[nodiscard]] bool is_dense(index_t columns) const {
    return !format_->is_converted() && (columns == 1 || column_ == format_->size) &&
           element_ == columns * format_->size;
  }

  [[nodiscard]] bool layers_touch(index_t length) const { return layer_ == length * element_; }

  [[nodiscard]] const std::byte* origin() const { return origin_; }
  [[nodiscard]] index_t colliding(const row_shape& shape) const {
    return colliding_rows(element_ * shape.lanes, shape.run_length);
  }

  // Whether packs can be read in place, as long as the elements are in one step of the innermost loop.
  [[nodiscard]] bool is_contiguous(const row_shape& shape, const block_piece& part) const {
    if (format_->is_converted()) return false;
    if (shape.width == 1) return true;
    if (shape.group > 1 && !shape.has_gaps) return is_dense(part.columns);
    if (!shape.joins_layers) return column_ == format_->size;
    return (part.columns == 1 || column_ == format_->size) && layer_ == part.columns * format_->size &&
           part.row_lanes(shape) >= shape.width;
  }

  // An upper bound on the room that `copied` takes.
  [[nodiscard]] index_t copy_bytes(const row_shape& shape, const block_piece& part) const {
    const index_t bytes = format_->size + (format_->is_converted() ? format_->converted_size : 0);
    return (copied_repeats(shape, part) * copied_rows(part) * copied_lanes(shape, part) + 128) * bytes & -cache_line;
  }

  [[nodiscard]] leaf_rows in_place(const row_shape& shape, const block_piece& part) const {
    const index_t step = shape.width == 1 ? column_ : format_->size;
    return {address(part, part.first_element),
            shape.lanes * element_,
            shape.width * step,
            layer_,
            (part.tail_element - part.first_element) * element_,
            element_};
  }

  AXFOLD_SETUP leaf_rows copied(const row_shape& shape, const block_piece& part, std::byte* room) const {
    const index_t size = format_->size;
    const index_t lanes = copied_lanes(shape, part);
    const index_t rows = copied_rows(part);
    const index_t repeats = copied_repeats(shape, part);
    const bool is_constant = is_constant_in_row(shape, part);
    const index_t row = lanes * size;
    const index_t count = repeats * rows * lanes;

    // Lanes that no element fills get one that is as good as any.
    if (!is_constant && part.row_lanes(shape) < lanes)
      format_->copy(room, address(part, part.first_element), {1, 0, 0}, count, 0);
    const copy_loop columns = is_constant ? copy_loop{lanes, 0, size} : copy_loop{part.columns, column_, size};
    const copy_loop layers = !shape.joins_layers
                                 ? copy_loop{repeats, layer_, rows * row}
                                 : copy_loop{is_constant ? 1 : part.layers, layer_, part.columns * size};
    const index_t group = is_constant ? 1 : shape.group;
    const index_t whole = rows - (varies_ && part.has_tail() ? 1 : 0);
    const auto copy = [&](index_t to_row, index_t element, index_t number) {
      copy_elements(room + to_row * row, shape, part,
                    {element, number * group, group > 1 ? 1 : shape.lanes, over(row, group)}, columns, layers);
    };
    copy(0, part.first_element, whole);
    if (whole < rows) copy(whole, part.tail_element, 1);

    const std::byte* first = room;
    if (format_->is_converted()) {
      const index_t padded = round_up(count, 16);
      std::memset(room + count * size, 0, static_cast<std::size_t>((padded - count) * size));
      std::byte* const converted = room + padded * size;
      format_->steps[0](converted, room, padded);
      if (format_->steps[1] != nullptr) format_->steps[1](converted, converted, padded);
      first = converted;
    }
    const index_t bytes = lanes * format_->converted_size;
    return {first, rows > 1 ? bytes : 0, is_constant ? 0 : shape.width * format_->converted_size,
            repeats > 1 ? rows * bytes : 0, (rows - 1) * bytes};
  }

  // Moves rows of one layer and one loop, which were `in_place` or `copied`, on to the same number of other columns.
  void move(leaf_rows& rows, const block_piece& part) const {
    const std::byte* const from = origin_ + part.first_column * column_ + part.first_element * element_;
    if (column_ == format_->size)
      rows.first = from;
    else if (column_ != 0)
      format_->copy(const_cast<std::byte*>(rows.first), from,
                    {copied_rows(part), element_, part.columns * format_->size}, part.columns, column_);
  }

  [[nodiscard]] bool is_converted() const { return format_->is_converted(); }

 private:
  // `count` elements that are `step` apart in their slice, and `to` bytes apart in the copy.
  struct element_range {
    index_t first, count, step, to;
  };

  AXFOLD_SETUP void copy_elements(std::byte* to, const row_shape& shape, const block_piece& part, element_range range,
                                  copy_loop columns, copy_loop layers) const {
    const loop inner = (*elements_)[0];
    const loop outer = (*elements_)[1];
    while (range.count > 0) {
      // As many as are in this step of the outer loop, and then as many whole steps as there are.
      copy_loop run{range.count, element_ * range.step, range.to};
      copy_loop steps{1, strides_[outer.axis], 0};
      if (elements_->count > 1 && varies_) {
        run.extent = std::min(run.extent, divide_up(inner.extent - range.first % inner.extent, range.step));
        if (run.extent == inner.extent && range.step == 1)
          steps.extent = std::min(range.count / run.extent, outer.extent - range.first / run.extent % outer.extent);
        steps.to = run.extent * range.to;
      }
      const copy_loop in_rows[] = {columns, run, steps, layers};
      const copy_loop joined[] = {columns, layers, run, steps};
      copy_box(format_->copy, format_->size, to, address(part, range.first), shape.joins_layers ? joined : in_rows);
      const index_t done = run.extent * steps.extent;
      to += done * range.to;
      range.first += done * range.step;
      range.count -= done;
    }
  }

  [[nodiscard]] const std::byte* address(const block_piece& part, index_t element) const {
    const std::byte* at = origin_ + part.first_layer * layer_ + part.first_column * column_;
    if (elements_->count <= 1) return at + element * element_;
    for (int i = 0; i < elements_->count; element /= elements_->loops[i++].extent)
      at += element % elements_->loops[i].extent * strides_[elements_->loops[i].axis];
    return at;
  }

  // What does not vary is copied once: one pack for a row, one row for a piece, or one layer for all.
  [[nodiscard]] bool is_constant_in_row(const row_shape& shape, const block_piece& part) const {
    return (part.columns == 1 || column_ == 0) && (shape.joins_layers ? layer_ == 0 : shape.group == 1 || !varies_);
  }
  [[nodiscard]] index_t copied_lanes(const row_shape& shape, const block_piece& part) const {
    return is_constant_in_row(shape, part) ? shape.width : std::max(part.row_lanes(shape), shape.width);
  }
  [[nodiscard]] index_t copied_rows(const block_piece& part) const { return varies_ ? part.rows : 1; }
  [[nodiscard]] index_t copied_repeats(const row_shape& shape, const block_piece& part) const {
    return shape.joins_layers || layer_ == 0 ? 1 : part.layers;
  }

  const leaf_format* format_;
  const loop_nest* elements_;
  const index_t* strides_;
  const std::byte* origin_;
  index_t column_, layer_, element_;  // strides
  bool varies_;                       // from element to element
};

}  // namespace axfold::detail::inline AXFOLD_ISA
