// Kernels read lanes that are contiguous or constant. Any other leaf is first copied to a block on the stack.
#pragma once

#include <axfold/plan/loops.hpp>
#include <axfold/simd/gather.hpp>
#include <axfold/simd/transpose.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// What the lanes of a pack go along, innermost first, and what the rows of a block go along.
struct lane_loops {
  loop inner;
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
      : inner_{along.inner.extent, leaf.stride[along.inner.axis]},
        copies_{along.copies.extent, leaf.stride[along.copies.axis]},
        stride_(leaf.stride[along.axis]),
        row_stride_(leaf.stride[along.row_axis] * along.copies.extent),
        constant_lanes_(inner_.stride == 0 && stride_ == 0 && copies_.stride == 0 ? constant_lanes : 0),
        direct_(inner_.extent * width * copies_.extent == 1 || even_step(width) == Size) {}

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
    const index_t lanes = constant_lanes_ > 0 ? constant_lanes_ : inner_.extent * width * copies_.extent;
    buffer_stride_ = row_stride_ == 0 ? 0 : lanes * Size;
    if (row_stride_ == 0) rows = 1;
    if constexpr (Addresses) {
      for (index_t r = 0; r < rows; ++r) list_addresses(to + r * buffer_stride_, from + r * row_stride_, width);
    } else if (constant_lanes_ > 0 && lanes % 16 == 0 && Size <= 8) {
      for (index_t r = 0; r < rows; ++r)
        fill_run<std::min<index_t>(Size, 8)>(to + r * buffer_stride_, from + r * row_stride_, lanes);
    } else if (const index_t step = even_step(width); step != 0 && (rows == 1 || row_stride_ == step * lanes)) {
      gather_run<Size>(to, from, step, rows * lanes);
    } else if (constant_lanes_ == 0 && inner_.extent * copies_.extent > 1) {
      for (index_t r = 0; r < rows; ++r) copy_folded(to + r * buffer_stride_, from + r * row_stride_, width);
    } else if (row_stride_ == Size && stride_ != 0) {
      gather_transposed<Size>(to, from, stride_, width, rows);
    } else {
      for (index_t r = 0; r < rows; ++r)
        gather_run<Size>(to + r * buffer_stride_, from + r * row_stride_, stride_, lanes);
    }
  }

  // The distance between any two neighbouring lanes, or 0 if there is no one such.
  [[nodiscard]] index_t even_step(index_t width) const {
    const index_t step = inner_.extent > 1                  ? inner_.stride
                         : width > 1 || copies_.extent == 1 ? stride_
                                                            : copies_.stride;
    const bool even = (width == 1 || stride_ == step * inner_.extent) &&
                      (copies_.extent == 1 || copies_.stride == step * inner_.extent * width);
    return even ? step : 0;
  }

  // The loop over the copies is the long one, so it goes inside.
  void copy_folded(std::byte* to, const std::byte* from, index_t width) const {
    const index_t copy_bytes = inner_.extent * width * Size;
    const auto [copies, copy_stride] = copies_;
    for (index_t column = 0; column < width; ++column) {
      for (index_t i = 0; i < inner_.extent; ++i, to += Size) {
        const std::byte* first = from + column * stride_ + i * inner_.stride;
        for (index_t c = 0; c < copies; ++c) std::memcpy(to + c * copy_bytes, first + c * copy_stride, Size);
      }
    }
  }

  void list_addresses(std::byte* to, const std::byte* from, index_t width) const {
    const auto put = [&](const std::byte* address) {
      std::memcpy(std::exchange(to, to + Size), bytes_of(&address), Size);
    };
    for (index_t i = 0; i < constant_lanes_; ++i) put(from);
    for (index_t c = 0; c < copies_.extent && constant_lanes_ == 0; ++c) {
      for (index_t column = 0; column < width; ++column) {
        for (index_t i = 0; i < inner_.extent; ++i)
          put(from + c * copies_.stride + column * stride_ + i * inner_.stride);
      }
    }
  }

  struct walk {
    index_t extent, stride;
  };
  walk inner_, copies_;
  index_t stride_, row_stride_, constant_lanes_;
  bool direct_;
  const std::byte* last_from_ = nullptr;
  index_t last_rows_ = 0, last_width_ = 0, buffer_stride_ = 0;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
