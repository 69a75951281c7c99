// Kernels read lanes that are contiguous or constant. Any other leaf is first copied to a block on the stack.
#pragma once

#include <axfold/cpu/copy_box.hpp>
#include <axfold/plan/loops.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// What the lanes of a pack go along, innermost first, and what the rows of a block go along.
struct lane_loops {
  int axis;  // its extent is given with each block
  loop copies;
  int row_axis;
};

// Lane i of row r is element (i & lane_mask) from data + r * row_stride.
struct staged {
  const std::byte* data;
  index_t row_stride;
  index_t lane_mask;
};

// With `Addresses`, a copy holds the address of each element instead of its value.
template <index_t Size, bool Addresses = false>
class stager {
 public:
  // A leaf that is constant along the lanes gets `constant_lanes` copies for each row, or with 0 as many as any other.
  stager(const strided& leaf, const lane_loops& along, index_t width, index_t constant_lanes)
      : copies_(along.copies.extent),
        copy_stride_(leaf.stride[along.copies.axis]),
        stride_(leaf.stride[along.axis]),
        row_stride_(leaf.stride[along.row_axis] * copies_),
        constant_lanes_(stride_ == 0 && copy_stride_ == 0 ? constant_lanes : 0),
        direct_((width == 1 || stride_ == Size) && (copies_ == 1 || copy_stride_ == width * Size)) {}

  [[nodiscard]] bool is_direct() const { return direct_; }

  // Whether a block takes room in proportion to its width.
  [[nodiscard]] bool copies_lanes() const { return !direct_ && constant_lanes_ == 0; }

  AXFOLD_INLINE staged block(std::byte* buffer, const std::byte* from, index_t rows, index_t width) {
    if (direct_) [[likely]]
      return {from, row_stride_, -1};
    // A leaf that is broadcast along the outer loops asks for the same block again and again.
    if (from != last_from_ || rows != last_rows_ || width != last_width_) copy(buffer, from, rows, width);
    return {buffer, buffer_stride_, constant_lanes_ > 0 ? 0 : -1};
  }

 private:
  AXFOLD_OUT_OF_LINE void copy(std::byte* to, const std::byte* from, index_t rows, index_t width) {
    last_from_ = from;
    last_rows_ = rows;
    last_width_ = width;
    const index_t columns = constant_lanes_ > 0 ? constant_lanes_ : width;
    const index_t copies = constant_lanes_ > 0 ? 1 : copies_;
    buffer_stride_ = row_stride_ == 0 ? 0 : columns * copies * Size;
    const copy_loop loops[] = {{columns, stride_, Size},
                               {copies, copy_stride_, columns * Size},
                               {row_stride_ == 0 ? 1 : rows, row_stride_, buffer_stride_}};
    copy_box(Addresses ? &list_addresses : &copy_rows<Size>, Size, to, from, loops);
  }

  index_t copies_, copy_stride_, stride_, row_stride_, constant_lanes_;
  bool direct_;
  const std::byte* last_from_ = nullptr;
  index_t last_rows_ = 0, last_width_ = 0, buffer_stride_ = 0;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
