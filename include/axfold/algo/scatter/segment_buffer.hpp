// The part of a source that segments are being read from: all of it if it can be read in place, else a stretch of
// rows that is evaluated into a buffer, and serves many short segments.
#pragma once

#include <axfold/algo/scatter/erased_operand.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The source has elements of `Size` bytes, and the buffer holds `Capacity` of them. A longer stretch goes to the heap.
template <index_t Size, index_t Capacity>
class segment_buffer {
 public:
  // The rows of `whole` are all that the operand holds, and the first of them is this position of the axis. With
  // `dense`, each row that is read starts where the one before ends.
  void open(const erased_operand& source, const row_box& whole, index_t origin, bool dense) {
    source_ = &source;
    whole_ = whole;
    held_ = {origin, whole.rows.extent};
    in_place_ = whole.rows.extent > 0 && source.in_place(whole.rows.axis, whole.lanes, dense);
    first_ = origin;
    last_ = in_place_ ? held_.end() : origin;
    rows_ = in_place_ ? source.read(whole, nullptr, dense) : rows_at{buffer_.data(), 0};
  }

  // Whether the operand holds these rows.
  [[nodiscard]] bool reaches(index_t first, index_t count) const { return first + count <= held_.end(); }

  AXFOLD_INLINE rows_at from(index_t first, index_t count) {
    if (first < first_ || first + count > last_) [[unlikely]]
      move_to(first, count);
    return {rows_.data + (first - first_) * rows_.stride, rows_.stride};
  }

  [[nodiscard]] bool is_in_place() const { return in_place_; }

  // Only some lanes of some rows.
  rows_at part(stretch rows, stretch lanes) {
    if (in_place_) return {from(rows.first, rows.count).data + lanes.first * Size, rows_.stride};
    row_box box = whole_;
    box.start[box.lanes.axis] += lanes.first;
    box.lanes.extent = lanes.count;
    last_ = first_;
    return evaluate(box, rows);
  }

 private:
  [[gnu::noinline]] void move_to(index_t first, index_t count) {
    first_ = first;
    last_ = std::min(first + std::max(count, Capacity / whole_.lanes.extent), held_.end());
    if (last_ > first_) rows_ = evaluate(whole_, {first_, last_ - first_});
  }

  rows_at evaluate(row_box box, stretch rows) {
    box.start[box.rows.axis] = rows.first - held_.first;
    box.rows.extent = rows.count;
    const index_t elements = rows.count * box.lanes.extent;
    if (elements > std::max(Capacity, heap_capacity_)) {
      heap_.reset();
      heap_ = allocate_aligned(elements * Size);
      heap_capacity_ = elements;
    }
    return source_->read(box, elements > Capacity ? heap_.get() : buffer_.data(), true, held_.end() - rows.end());
  }

  const erased_operand* source_ = nullptr;
  bool in_place_ = false;
  row_box whole_{};
  stretch held_{};
  index_t first_ = 0, last_ = 0;
  rows_at rows_{};
  aligned_bytes heap_;
  index_t heap_capacity_ = 0;
  alignas(64) std::array<std::byte, std::size_t{Capacity * Size}> buffer_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
