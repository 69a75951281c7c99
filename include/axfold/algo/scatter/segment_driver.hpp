// Plans a reduction of segments, and shares runs of them among threads.
#pragma once

#include <axfold/algo/scatter/segment_loops.hpp>
#include <axfold/algo/scatter/segment_offsets.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The outputs have elements.
struct segment_work {
  const erased_operand* values;
  const erased_operand* valid;
  const erased_operand* offsets;
  std::span<const strided> outputs;
  const void* results;
  index_span extents;  // of the source
  int axis;
  index_t segments;
};

template <class Loops>
class segment_driver {
 public:
  segment_driver(const segment_work& work, const executor_ref& executor) : work_(work), executor_(executor) {
    const auto sources = work.values->leaves();
    make_kept_loops(nest_, *work.values, work.valid, work.outputs, work.extents, axis_bit(work.axis));
    const bool closer = lies_closer(sources, nest_[0].axis, work.axis);
    const bool by_columns = closer && nest_[0].extent > 1;
    const bool in_place = work.values->in_place(work.axis, nest_[0], false);
    const index_t strip =
        (in_place ? tuning::segment_strip_bytes : tuning::evaluated_strip_bytes) / std::max<index_t>(Loops::size, 4);
    strips_ = {nest_[0].extent, by_columns ? strip : 1, by_columns ? Loops::width : 1};
    near_strips_ = closer ? strips_.count() : 1;
  }

  void run() const { run({0, work_.segments}, {0, work_.extents[static_cast<std::size_t>(work_.axis)]}); }

  // Each window holds as many whole segments as fit, and grows for one that does not.
  template <class Windows>
  void run_in(Windows& windows) const {
    for (index_t first = 0, last = 0; first < work_.segments; first = last) {
      const index_t begin = offset_number(*work_.offsets, first);
      last = first + 1;
      for (index_t beyond = work_.segments + 1; last + 1 < beyond;) {
        const index_t middle = last + (beyond - last) / 2;
        (offset_number(*work_.offsets, middle) - begin <= windows.length() ? last : beyond) = middle;
      }
      const stretch rows{begin, offset_number(*work_.offsets, last) - begin};
      windows.show(rows);
      run({first, last - first}, rows);
    }
  }

 private:
  // A piece is a run of segments in one strip. Strips that share cache lines take turns after each run.
  void run(stretch segments, stretch rows) const {
    const index_t lines = strips_.count() * nest_.steps_from(1);
    const index_t threads =
        std::clamp<index_t>(nest_.steps_from(0) * rows.count / tuning::parallel_elements, 1, executor_.concurrency());
    const index_t wanted = threads > 1 ? threads * tuning::tasks_per_thread : 1;
    const index_t run_length = std::min(tuning::block_rows, divide_up(segments.count, divide_up(wanted, lines)));
    const index_t runs = divide_up(segments.count, run_length);
    const index_t tasks = std::min(wanted, lines * runs);
    executor_.parallel_for(tasks, [&](index_t task) {
      for (index_t i = share_start(lines * runs, tasks, task); i < share_start(lines * runs, tasks, task + 1); ++i) {
        const index_t line = i / (near_strips_ * runs) * near_strips_ + i % near_strips_;
        const index_t first = segments.first + i / near_strips_ % runs * run_length;
        run_piece(line, {first, std::min(run_length, segments.end() - first)}, rows);
      }
    });
  }

  void run_piece(index_t line, stretch segments, stretch rows) const {
    std::array<index_t, tuning::block_rows + 1 + Loops::width> offsets;
    std::memmove(offsets.data(), read_offsets(*work_.offsets, segments.first, segments.count + 1, offsets.data()),
                 static_cast<std::size_t>(segments.count + 1) * sizeof(index_t));
    std::fill_n(offsets.data() + segments.count + 1, Loops::width, offsets.data()[segments.count]);
    const index_t left = line % strips_.count() * strips_.size;
    row_box whole{
        {}, static_cast<int>(work_.extents.size()), {rows.count, work_.axis}, {strips_.extent_at(left), nest_[0].axis}};
    nest_.locate(1, line / strips_.count(), whole.start);
    whole.start[nest_[0].axis] = left;
    Loops::run(work_.results, {work_.values, work_.valid, work_.outputs.data(), whole, rows.first, segments.first,
                               segments.count, offsets.data()});
  }

  const segment_work& work_;
  executor_ref executor_;
  loop_nest nest_;
  pieces strips_{};
  index_t near_strips_ = 1;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
