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
      : work_(work),
        kernels_(kernels),
        executor_(executor),
        length_(work.extents[static_cast<std::size_t>(work.axis)]) {
    make_kept_loops(kept_, *work.values, work.valid, work.outputs, work.extents, axis_bit(work.axis));
    const index_t threads =
        std::clamp<index_t>(product(work.extents) / tuning::parallel_elements, 1, executor.concurrency());
    choose_direction();
    cut_strips(divide_up(kept_[0].extent, divide_up(threads, kept_.steps_from(1))));
    size_buffers();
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
  void choose_direction() {
    if (kernels_.in_columns == nullptr || kept_[0].extent < kernels_.width) return;
    const auto lies_along = [&](const strided& out) { return out.stride[work_.axis] == out.size; };
    const bool are_columns = lies_closer(work_.values->leaves(), kept_[0].axis, work_.axis);
    transposes_ = !are_columns && !kernels_.transposers.empty() && std::ranges::all_of(work_.outputs, lies_along);
    by_columns_ = are_columns || transposes_;
  }

  // Of at most that many lines, unless a pack has more.
  void cut_strips(index_t most) {
    if (by_columns_) {
      const index_t budget = kernels_.overlap > 0 ? tuning::window_state_bytes : tuning::line_state_strip_bytes;
      most = std::min({most, budget / kernels_.scratch_bytes, tuning::line_strip});
    }
    if (!by_columns_ || transposes_) most = std::min(most, tuning::line_chunk_elements / length_);
    const index_t least = by_columns_ ? kernels_.width : 1;
    strips_ = {kept_[0].extent, std::max(most & -least, least), least};
  }

  // Several rows in a strip come whole, since a kernel keeps the scratch of only one.
  void size_buffers() {
    const index_t lines = std::min(strips_.length, strips_.size + strips_.least - 1);
    const index_t fitting = tuning::line_chunk_elements / (by_columns_ ? strips_.size : 1) / kernels_.unit;
    chunk_ = kernels_.unit * std::max(fitting, kernels_.overlap > 0 ? tuning::windows_in_chunk : 1);
    if (!by_columns_ && lines > 1) chunk_ = length_;
    const auto bytes_for = [&](index_t size) {
      return round_up(lines * std::min(length_, chunk_ + kernels_.overlap) * size, cache_line);
    };
    const auto buffer_for = [&](const erased_operand* x) {
      const bool is_copied = x != nullptr && !x->in_place(0, by_columns_ ? kept_[0] : loop{length_, work_.axis}, false);
      return is_copied ? bytes_for(x->size()) : 0;
    };
    valid_start_ = buffer_for(work_.values);
    results_start_ = scratch_start_ = valid_start_ + buffer_for(work_.valid);
    for (const strided& out : work_.outputs) scratch_start_ += transposes_ ? bytes_for(out.size) : 0;
    if (scratch_start_ == 0) chunk_ = length_;
    task_bytes_ = scratch_start_ +
                  round_up(kernels_.scratch_bytes * (by_columns_ ? round_up(lines, kernels_.width) : 1), cache_line);
  }

  AXFOLD_OUT_OF_LINE void run_strip(index_t number, std::byte* scratch) const {
    const index_t left = number % strips_.count() * strips_.size;
    const loop across{strips_.extent_at(left), kept_[0].axis};
    row_box box{{}, static_cast<int>(work_.extents.size()), across, across};
    kept_.locate(1, number / strips_.count(), box.start);
    box.start[across.axis] = left;
    auto* const outputs = AXFOLD_STACK_ARRAY(line_places, work_.outputs.size());
    const auto read = [&](const erased_operand* x, std::byte* buffer) -> line_places {
      if (x == nullptr) return {};
      const rows_at rows = x->read(box, buffer, false);
      auto* const data = const_cast<std::byte*>(rows.data);
      return by_columns_ ? line_places{data, rows.stride, x->size()} : line_places{data, x->size(), rows.stride};
    };
    for (index_t first = 0, positions = length_ - kernels_.overlap; first < positions; first += chunk_) {
      const index_t count = std::min(chunk_, positions - first);
      box.start[work_.axis] = kernels_.writes_last ? 0 : first;
      std::byte* results = scratch + results_start_;
      for (std::size_t i = 0; i < work_.outputs.size(); ++i) {
        const strided& out = work_.outputs[i];
        outputs[i] = transposes_ ? line_places{results, across.extent * out.size, out.size}
                                 : line_places{address_at(out, box.start, box.rank), out.stride[work_.axis],
                                               out.stride[across.axis]};
        results += transposes_ ? count * outputs[i].along : 0;
      }
      box.start[work_.axis] = first;
      (by_columns_ ? box.rows : box.lanes) = {count + kernels_.overlap, work_.axis};
      (by_columns_ ? kernels_.in_columns : kernels_.in_rows)(
          kernels_.self, {read(work_.values, scratch), read(work_.valid, scratch + valid_start_), outputs,
                          across.extent, first, count, length_, scratch + scratch_start_});
      for (std::size_t i = 0; transposes_ && i < work_.outputs.size(); ++i) {
        const strided& out = work_.outputs[i];
        kernels_.transposers[i](address_at(out, box.start, box.rank), out.stride[across.axis] / out.size,
                                outputs[i].data, outputs[i].along, count, across.extent);
      }
    }
  }

  const Work& work_;
  line_kernels kernels_;
  executor_ref executor_;
  index_t length_;
  loop_nest kept_;
  bool by_columns_ = false, transposes_ = false;
  pieces strips_{};
  index_t chunk_ = 0, tasks_ = 0;
  index_t valid_start_ = 0, results_start_ = 0, scratch_start_ = 0, task_bytes_ = 0;  // after the buffer for the values
};

}  // namespace axfold::detail::inline AXFOLD_ISA
