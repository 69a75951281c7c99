// Runs a mapping over rows of lanes at any strides. An operand that its kernels cannot take as it lies goes through a
// block on the stack.
#pragma once

#include <axfold/core/aligned_bytes.hpp>
#include <axfold/cpu/copy_box.hpp>
#include <axfold/cpu/map/map_kernel.hpp>
#include <axfold/cpu/state_array.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// As `copy_rows`, into rows that lie end to end. A short one that repeats an element is written in whole packs, which
// run on into the next.
template <index_t Size>
AXFOLD_KERNEL void stage_rows(std::byte* to, const std::byte* from, const copy_loop& given, index_t lanes,
                              index_t stride) {
  copy_loop rows{given.extent, given.from, given.to};
  if constexpr (Size <= 8) {
    constexpr int width = 32 / Size;
    if (stride == 0 && lanes * Size < 2 * 32) {
      const bool twice = lanes > width;
      for (const index_t spare = (width - 1) / lanes; rows.extent > spare;
           --rows.extent, to += rows.to, from += rows.from) {
        const auto copies = spread<width>(load<unsigned_of_size<Size>, 1>(from));
        store(to, copies);
        if (twice) store(to + rows.to - 32, copies);
      }
    }
  }
  copy_rows<Size>(to, from, rows, lanes, stride);
}

// The reverse of `copy_rows`: it is the lanes of the copy that lie `stride` bytes apart.
template <index_t Size>
AXFOLD_SETUP void put_rows(std::byte* to, const std::byte* from, const copy_loop& given, index_t lanes,
                           index_t stride) {
  if (stride == Size && lanes > 1) return copy_dense_rows(to, from, given, lanes * Size);
  const copy_loop rows = given;
  for (index_t r = 0; r < rows.extent; ++r) {
    for (index_t i = 0; i < lanes; ++i)
      std::memcpy(to + r * rows.to + i * stride, from + r * rows.from + i * Size, Size);
  }
}

// How an operand gets to its block, or the output from there.
struct staged_type {
  index_t size;
  row_copier copy;
};

// A `mapping` without its type.
struct map_step {
  const void* mapping;
  void (*run)(const void*, const map_block&);
  bool (*gathers_rows)(const void*, const map_operand*);  // null if it has no gather
  std::span<const staged_type> types;                     // of the leaves, and then the output
  bool defers, streams;

  template <class Formula>
  static map_step of(const detail::mapping<Formula>& typed) {
    using typed_pointer = decltype(&typed);
    map_step step{&typed,
                  [](const void* erased, const map_block& block) { (*static_cast<typed_pointer>(erased))(block); },
                  nullptr,
                  types_of<value_t<Formula>>(typename Formula::leaves{}),
                  detail::defers<Formula>,
                  typed.may_stream && typed.streams};
    if constexpr (has_address_leaf<typename Formula::leaves>) {
      step.gathers_rows = [](const void* erased, const map_operand* leaves) {
        return detail::gathers_rows(static_cast<typed_pointer>(erased)->formula, leaves);
      };
    }
    return step;
  }

 private:
  template <class T>
  static constexpr row_copier copier_of() {
    if constexpr (std::same_as<T, lane_address>)
      return &list_addresses;
    else
      return &stage_rows<sizeof(T)>;
  }

  template <class Out, class... T>
  static std::span<const staged_type> types_of(type_list<T...> /*leaves*/) {
    static constexpr staged_type types[] = {{sizeof(T), copier_of<T>()}..., {sizeof(Out), &put_rows<sizeof(Out)>}};
    return types;
  }
};

// Step is always `map_step`. As a template, this costs nothing in a file that assigns nothing.
template <class Step>
class stager {
 public:
  // The output is the last operand.
  AXFOLD_SETUP static void run(const Step& step, const map_block& whole) {
    stager(step, whole).run();
    if (step.streams) end_streaming();
  }

 private:
  // A block, and the part of an operand that it holds.
  struct stage {
    std::byte* buffer;
    const std::byte* held;
    index_t held_lanes;
  };

  stager(const Step& step, const map_block& whole)
      : step_(step),
        operands_(whole.operands),
        out_(step.types.size() - 1),
        whole_{whole.operands, whole.rows, whole.lanes, whole.later_rows} {
    if (!step.defers) return;
    // The inputs of a tile are in cache by now, so memory is free to fetch the main one of the next.
    for (const map_operand& leaf : std::span(operands_, out_)) {
      if (whole_.next != 0 && absolute(leaf.row_stride) <= absolute(whole_.next_stride)) continue;
      whole_.next = std::bit_cast<index_t>(leaf.data) + whole.rows * leaf.row_stride;
      whole_.next_stride = leaf.row_stride;
    }
  }

  void run() {
    const index_t lanes = whole_.lanes;
    whole_.gathers_rows = step_.gathers_rows != nullptr && lanes > 1 && !needs_block(out_, false) &&
                          !reads_output_twice() && step_.gathers_rows(step_.mapping, operands_);
    bool in_rows = lanes >= map_width, copies_each_row = false;
    for (std::size_t i = 0; i <= out_; ++i) {
      in_rows &= !needs_block(i, false);
      copies_each_row |= needs_block(i, true) && operands_[i].row_stride != 0;
    }
    // Narrow rows are joined into long ones, unless that is the only reason to copy them.
    const bool joins = lanes < tuning::narrow_map && whole_.rows > 1 && (!in_rows || !copies_each_row);
    if (!whole_.gathers_rows && whole_.rows * lanes >= map_width && (joins || !in_rows)) return in_blocks(joins);
    whole_.streams = step_.streams;
    step_.run(step_.mapping, whole_);
  }

  // Whether packs that overlap would read what has been written.
  [[nodiscard]] bool reads_output_twice() const {
    return whole_.lanes % map_width != 0 && std::any_of(operands_, operands_ + out_, [&](const map_operand& x) {
             return x.data == operands_[out_].data;
           });
  }

  [[nodiscard]] bool needs_block(std::size_t i, bool joins) const {
    const map_operand& x = operands_[i];
    const index_t size = step_.types[i].size;
    if (i < out_ && x.stride == 0) return joins && x.row_stride != 0;
    return x.stride != size || (joins && x.row_stride != whole_.lanes * size);
  }

  AXFOLD_SETUP void in_blocks(bool joins) {
    index_t lane_bytes = 0;
    bool transposes = false;
    for (std::size_t i = 0; i <= out_; ++i) {
      if (!needs_block(i, joins)) continue;
      lane_bytes += step_.types[i].size;
      transposes |= operands_[i].row_stride == step_.types[i].size;
    }
    // Blocks have fewer lanes for a large formula, so that the stack does not grow with it.
    index_t capacity = joins ? tuning::joined_map_lanes : tuning::map_block_lanes;
    while (capacity > tuning::narrow_map && capacity * lane_bytes > tuning::map_stage_bytes) capacity /= 2;
    const bool on_stack = capacity * lane_bytes <= tuning::map_stage_bytes;
    const aligned_bytes heap = allocate_aligned(on_stack ? 0 : capacity * lane_bytes);
    std::byte* room = on_stack ? AXFOLD_STACK_BYTES(capacity * lane_bytes) : heap.get();
    stage* const stages = AXFOLD_STACK_ARRAY(stage, out_ + 1);
    for (std::size_t i = 0; i <= out_; ++i) {
      stages[i] = {needs_block(i, joins) ? std::exchange(room, room + capacity * step_.types[i].size) : nullptr,
                   nullptr, 0};
    }

    map_operand* const parts = AXFOLD_STACK_ARRAY(map_operand, out_ + 1);
    const index_t beside = std::max(tuning::narrow_map, capacity / whole_.rows & -map_width);
    const index_t strip = std::min(whole_.lanes, transposes ? beside : capacity);
    const index_t height = capacity / strip;
    for (index_t top = 0; top < whole_.rows; top += height) {
      for (index_t left = 0, lanes = 0; left < whole_.lanes; left += lanes) {
        // The last strip must fill a pack.
        const index_t rest = whole_.lanes - left;
        lanes = rest <= strip ? rest : rest < strip + map_width ? strip - map_width : strip;
        for (std::size_t i = 0; i <= out_; ++i) parts[i] = operands_[i].from(top, left);
        map_block block = whole_;
        block.operands = parts;
        block.rows = std::min(height, whole_.rows - top);
        block.lanes = lanes;
        block.next += top * whole_.next_stride + left * step_.types[out_].size;
        if (block.rows * lanes < map_width)
          step_.run(step_.mapping, block);
        else
          run_block(block, parts, stages, joins);
      }
    }
  }

  void run_block(map_block block, map_operand* parts, stage* stages, bool joins) const {
    const map_operand out = parts[out_];
    const index_t rows = block.rows, lanes = block.lanes;
    for (std::size_t i = 0; i <= out_; ++i) {
      const auto [size, copy] = step_.types[i];
      const map_operand from = parts[i];
      stage& to = stages[i];
      if (to.buffer == nullptr) continue;
      const bool one_row = !joins && from.row_stride == 0;
      parts[i] = {to.buffer, one_row ? 0 : lanes * size, size};
      // A leaf that is broadcast along the rows asks for the same block again and again.
      if (i == out_ || (from.row_stride == 0 && from.data == to.held && lanes == to.held_lanes)) continue;
      to = {to.buffer, from.data, lanes};
      copy(to.buffer, from.data, {one_row ? 1 : rows, from.row_stride, lanes * size}, lanes, from.stride);
    }
    if (joins) block.lanes *= std::exchange(block.rows, 1);
    block.streams = step_.streams && stages[out_].buffer == nullptr;
    step_.run(step_.mapping, block);
    if (const auto [size, copy] = step_.types[out_]; stages[out_].buffer != nullptr)
      copy(out.data, stages[out_].buffer, {rows, lanes * size, out.row_stride}, lanes, out.stride);
  }

  const Step& step_;
  const map_operand* operands_;
  std::size_t out_;
  map_block whole_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
