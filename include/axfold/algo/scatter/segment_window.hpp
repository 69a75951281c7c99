// The part of a source that segments are being read from: all of it if it can be read in place, else a stretch of
// rows that is evaluated into a buffer, and serves many short segments.
#pragma once

#include <axfold/algo/scatter/feed.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The source has elements of `Size` bytes.
template <index_t Size, index_t Capacity>
class segment_window {
 public:
  // The rows of `whole` are all that the feed holds, and the first of them is this position of the axis.
  void open(const feed& source, const row_box& whole, index_t origin) {
    source_ = &source;
    whole_ = whole;
    held_ = {origin, whole.rows.extent};
    in_place_ = whole.rows.extent > 0 && source.in_place(whole.rows.axis, whole.lanes, whole.lanes.extent == 1);
    first_ = origin;
    last_ = in_place_ ? held_.end() : origin;
    rows_ = in_place_ ? source.read(whole, nullptr, whole.lanes.extent == 1) : rows_at{buffer_.data(), 0};
  }

  // Whether `from(first, count)` can be asked for.
  [[nodiscard]] bool reaches(index_t first, index_t count) const {
    return first + count <= held_.end() && (in_place_ || count * whole_.lanes.extent <= Capacity);
  }

  AXFOLD_INLINE rows_at from(index_t first, index_t count) {
    if (first < first_ || first + count > last_) [[unlikely]]
      move_to(first, count);
    return {rows_.data + (first - first_) * rows_.stride, rows_.stride};
  }

 private:
  [[gnu::noinline]] void move_to(index_t first, index_t count) {
    const index_t usual = std::min(Capacity, tuning::block_bytes / Size) / whole_.lanes.extent;
    row_box box = whole_;
    box.start[box.rows.axis] = first - held_.first;
    box.rows.extent = std::min(std::max(count, usual), held_.end() - first);
    if (box.rows.extent > 0) rows_ = source_->read(box, buffer_.data(), true);
    first_ = first;
    last_ = first + box.rows.extent;
  }

  const feed* source_ = nullptr;
  row_box whole_{};
  stretch held_{};
  bool in_place_ = false;
  index_t first_ = 0, last_ = 0;
  rows_at rows_{};
  alignas(64) std::array<std::byte, std::size_t{Capacity * Size}> buffer_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
