// Combines the states of a tile's blocks by the order's tree.
#pragma once

#include <axfold/core/aligned_bytes.hpp>
#include <axfold/cpu/reduce/reduction_steps.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

class block_tree {
 public:
  // None for a tree that goes to the heap.
  static index_t stack_bytes(const op_kernels& kernels, index_t slices, index_t blocks) {
    const index_t wanted = bytes(kernels, slices, blocks);
    return kernels.state_bytes > tuning::large_state_bytes || wanted > tuning::block_stack_bytes * 3 / 2 ? 0 : wanted;
  }

  // `stack` has that many bytes.
  block_tree(const reduction_steps& steps, index_t slices, index_t blocks, std::byte* stack)
      : steps_(steps),
        kernels_(*steps.kernels),
        slices_(slices),
        blocks_(blocks),
        heap_(allocate_aligned(bytes(kernels_, slices, blocks) - stack_bytes(kernels_, slices, blocks))),
        stack_(heap_ ? heap_.get() : stack) {}

  // Reduces and takes the next blocks: the box's, or one in each of its layers. Element i has position first + i *
  // step.
  AXFOLD_SETUP void reduce(block_box box, index_t blocks, index_t first, index_t step) {
    const auto take = [&](const state_array& states) {
      for (index_t i = 0; i < blocks && kernels_.renumber != nullptr; ++i)
        kernels_.renumber(states.from(i * slices_), slices_, first + i * order::block_length, step);
      push(states, blocks);
    };
    box.stack_taken = heap_ ? 0 : bytes(kernels_, slices_, blocks_);
    // Columns gain from the stack that the first fold has by itself.
    if (steps_.store->fold == nullptr || kernels_.traits.exact || box.columns.extent == 1)
      return kernels_.reduce(steps_.fold_over, box, steps_.formats, nullptr, take);
    steps_.store->fold(steps_.fold_over, box, steps_.formats, [&](const state_array& folded) {
      kernels_.reduce(steps_.fold_over, box, steps_.formats, &folded, take);
    });
  }

  // Takes the states of the next blocks, one after the other. Their number is a power of two that divides the number
  // of those before. The states are overwritten.
  AXFOLD_SETUP void push(state_array states, index_t blocks = 1) {
    const index_t capacity = blocks / 2 * slices_ + 2 * kernels_.traits.width;
    state_array spare{AXFOLD_STACK_BYTES(blocks > 1 ? capacity * kernels_.state_bytes : 0), capacity};
    for (index_t pairs = blocks / 2; pairs > 0; pairs /= 2) {
      kernels_.merge(steps_.op, {spare, states, states.from(slices_), slices_, pairs, 2 * slices_});
      std::swap(states, spare);
    }
    int merges = done_ + blocks == blocks_ ? depth_ : order::merges_after(done_ / blocks);
    done_ += blocks;
    if (merges == 0) return copy_to(level(depth_++), states);
    for (; merges > 0; --merges, --depth_) {
      kernels_.merge(steps_.op, {level(depth_ - 1), level(depth_ - 1), states, slices_});
      states = level(depth_ - 1);
    }
    ++depth_;
  }

  // Whether the last blocks have settled every slice. They are then the total, and no more may come.
  bool settle() {
    if (kernels_.all_settled == nullptr || !kernels_.all_settled(level(depth_ - 1), slices_)) return false;
    if (depth_ > 1) copy_to(level(0), level(depth_ - 1));
    return true;
  }

  // Once all blocks are in.
  [[nodiscard]] state_array total() const {
    for (index_t i = 0; blocks_ == 0 && i < slices_; i += kernels_.traits.width)
      kernels_.merge(steps_.op, {level(0).from(i), level(0), level(0), 0});
    return level(0);
  }

  // In whole packs.
  void copy_to(const state_array& to, const state_array& from) const {
    copy_states(kernels_.member_sizes, to, from, round_up(slices_, kernels_.traits.width));
  }

 private:
  static index_t bytes(const op_kernels& kernels, index_t slices, index_t blocks) {
    return std::max(order::stack_depth(blocks), 1) * (slices + kernels.traits.width) * kernels.state_bytes;
  }

  [[nodiscard]] state_array level(int depth) const {
    const index_t capacity = slices_ + kernels_.traits.width;
    return {stack_ + depth * capacity * kernels_.state_bytes, capacity};
  }

  const reduction_steps& steps_;
  const op_kernels& kernels_;
  index_t slices_, blocks_;
  aligned_bytes heap_;
  std::byte* stack_;
  index_t done_ = 0;
  int depth_ = 0;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
