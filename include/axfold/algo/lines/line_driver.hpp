// Cuts the lines along an axis into strips, which threads share, and gives each to a kernel chunk by chunk.
#pragma once

#include <axfold/algo/scatter/erased_operand.hpp>
#include <axfold/cpu/lines/line_chunk.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The operand and the outputs have elements, and differ at most in their extent along the axis.
struct line_work {
  const erased_operand* values;
  const erased_operand* valid;
  std::span<const strided> outputs;
  index_span extents;
  int axis;
};

// Work is always `line_work`. As a template, this costs nothing in a file that does not use it.
template <class Work>
class line_driver {
 public:
  line_driver(const Work& work, const line_kernels& kernels, const executor_ref& executor)
      : work_(work), kernels_(kernels), executor_(executor), length_(work.extents[static_cast<std::size_t>(work.axis)]) {
    const auto sources = work.values->leaves();
    make_kept_loops(kept_, *work.values, work.valid, work.outputs, work.extents, axis_bit(work.axis));
    const loop across = kept_[0];
    const index_t threads = std::clamp<index_t>(product(work.extents) / tuning::parallel_elements, 1, executor.concurrency());
    const index_t share = divide_up(across.extent, divide_up(threads, kept_.steps_from(1)));
    by_columns_ = kernels.in_columns != nullptr && across.extent >= kernels.width &&
                  pitch_of(sources, across.axis) < pitch_of(sources, work.axis);
    const index_t budget = kernels.overlap > 0 ? tuning::window_state_bytes : tuning::line_state_strip_bytes;
    const index_t strip =
        by_columns_ ? std::max(std::min({share, budget / kernels.scratch_bytes, tuning::line_strip}) & -kernels.width, kernels.width)
                    : std::clamp<index_t>(tuning::line_chunk_elements / length_, 1, share);
    strips_ = {across.extent, strip, by_columns_ ? kernels.width : 1};
    const index_t lines = std::min(across.extent, strip + strips_.least - 1);
    chunk_ = kernels.unit * std::max(tuning::line_chunk_elements / (by_columns_ ? lines : 1) / kernels.unit,
                                     kernels.overlap > 0 ? tuning::windows_in_chunk : 1);
    if (!by_columns_ && lines > 1) chunk_ = length_;
    const auto buffer_bytes = [&](const erased_operand* x) {
      const bool is_read = x != nullptr && !x->in_place(0, by_columns_ ? across : loop{length_, work.axis}, false);
      return is_read ? whole_lines(lines * std::min(length_, chunk_ + kernels.overlap) * x->size()) : 0;
    };
    value_bytes_ = buffer_bytes(work.values);
    valid_bytes_ = buffer_bytes(work.valid);
    if (value_bytes_ + valid_bytes_ == 0) chunk_ = length_;
    task_bytes_ = value_bytes_ + valid_bytes_ +
                  whole_lines(kernels.scratch_bytes * (by_columns_ ? over_up(lines, kernels.width) * kernels.width : 1));
    tasks_ = std::min(threads, strips_.count() * kept_.steps_from(1));
  }

  void run() const {
    const index_t bytes = tasks_ * task_bytes_;
    const aligned_bytes heap = allocate_aligned(bytes > tuning::line_scratch_stack_bytes ? bytes : 0);
    std::byte* const scratch = heap ? heap.get() : AXFOLD_STACK_BYTES(bytes);
    const index_t total = strips_.count() * kept_.steps_from(1);
    executor_.parallel_for(tasks_, [&](index_t task) {
      for (index_t i = share_start(total, tasks_, task); i < share_start(total, tasks_, task + 1); ++i)
        run_strip(i, scratch + task * task_bytes_);
    });
  }

 private:
  static index_t whole_lines(index_t bytes) { return over_up(bytes, cache_line) * cache_line; }

  AXFOLD_OUT_OF_LINE void run_strip(index_t number, std::byte* scratch) const {
    const index_t left = number % strips_.count() * strips_.size;
    const loop across{strips_.extent_at(left), kept_[0].axis};
    row_box box{{}, static_cast<int>(work_.extents.size()), across, across};
    kept_.locate(1, number / strips_.count(), box.start);
    box.start[across.axis] = left;
    auto* const outputs = AXFOLD_STACK_ARRAY(line_places, work_.outputs.size());
    for (std::size_t i = 0; i < work_.outputs.size(); ++i) {
      const strided& out = work_.outputs[i];
      outputs[i] = {address_at(out, box.start, box.rank), out.stride[work_.axis], out.stride[across.axis]};
    }
    const auto read = [&](const erased_operand* x, std::byte* buffer) -> line_places {
      if (x == nullptr) return {};
      const rows_at rows = x->read(box, buffer, false);
      auto* const data = const_cast<std::byte*>(rows.data);
      return by_columns_ ? line_places{data, rows.stride, x->size()} : line_places{data, x->size(), rows.stride};
    };
    for (index_t first = 0, positions = length_ - kernels_.overlap; first < positions; first += chunk_) {
      const index_t count = std::min(chunk_, positions - first);
      box.start[work_.axis] = first;
      (by_columns_ ? box.rows : box.lanes) = {count + kernels_.overlap, work_.axis};
      (by_columns_ ? kernels_.in_columns : kernels_.in_rows)(
          kernels_.self, {read(work_.values, scratch), read(work_.valid, scratch + value_bytes_), outputs, across.extent,
                          first, count, length_, scratch + value_bytes_ + valid_bytes_});
    }
  }

  const Work& work_;
  line_kernels kernels_;
  executor_ref executor_;
  index_t length_;
  loop_nest kept_;
  bool by_columns_;
  pieces strips_{};
  index_t chunk_, value_bytes_, valid_bytes_, task_bytes_, tasks_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
