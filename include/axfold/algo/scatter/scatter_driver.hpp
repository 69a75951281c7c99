// Runs a scatter: checks its indices, starts its outputs and shares its sheets among threads. Nothing here throws or
// allocates.
#pragma once

#include <axfold/algo/scatter/scatter_sheet.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Job is always `scatter_job`.
template <class Job>
class scatter_driver {
 public:
  scatter_driver(const Job& job, index_t threads) : job_(job) {
    if (product(job.extents) == 0 || product(job.out_extents) == 0) return;
    make_plan();
    share_among(threads);
    const index_t updates = job.length() * plan_.chunk;
    const index_t slot_bytes = job.kernels->slot_bytes(std::min(plan_.strip, plan_.lanes.extent));
    const bool in_place = job.keeps && job.starts == decltype(job.starts){};
    if (!job.kernels->is_direct()) {
      index_t bytes = divide_up(job.rule.extent, layout_.ranges) * plan_.chunk * slot_bytes;
      if (in_place && job.length() < job.rule.extent / tuning::sparse_ratio) {
        layout_.table_size = static_cast<index_t>(std::bit_ceil(static_cast<std::uint64_t>(2 * updates)));
        bytes = layout_.table_size * (slot_bytes + 8);
      }
      task_bytes_ = divide_up(bytes, cache_line) * cache_line;
    }
    const index_t index_bytes = product(job.index_extents) * 8;
    const index_t out_bytes = product(job.out_extents) * job.outputs[0].size;
    if (job.rule.checks && tasks_ == 1 && job.outputs.size() == 1 && job.chosen == nullptr &&
        index_bytes > tuning::block_bytes && out_bytes <= index_bytes / tuning::backup_ratio)
      backup_bytes_ = out_bytes;
  }

  [[nodiscard]] index_t scratch_bytes() const { return tasks_ * task_bytes_ + backup_bytes_; }

  // `scratch` is aligned to 64, and the elements of the first output are of type Out.
  template <class Out>
  status run(std::byte* scratch, const executor_ref& executor) const {
    if (backup_bytes_ == 0) {
      status checked = check();
      if (checked.ok()) update(scratch, executor);
      return checked;
    }
    const strided& out = job_.outputs[0];
    strided backup{scratch + tasks_ * task_bytes_, out.size, {}};
    for (index_t axis = plan_.rank - 1, stride = out.size; axis >= 0; stride *= job_.out_extents.data()[axis--])
      backup.stride[axis] = out.stride[axis] == 0 ? 0 : stride;
    const auto copy = [&](const strided& to, const strided& from) {
      leaf_feed<input<Out>>(from, plan_.rank).write(to, job_.out_extents, {});
    };
    copy(backup, out);
    if (update(scratch, executor)) return {};
    copy(out, backup);
    return check();
  }

 private:
  void make_plan() {
    const std::array<const feed*, 5> feeds{job_.index, job_.values, job_.valid, job_.old, job_.old_valid};
    std::size_t count = job_.outputs.size();
    for (const feed* each : feeds) count += each != nullptr ? each->leaves().size() : 0;
    auto* const operands = static_cast<strided*>(__builtin_alloca(count * sizeof(strided)));
    strided* const inputs = std::copy(job_.outputs.begin(), job_.outputs.end(), operands);
    strided* end = inputs;
    for (const feed* each : feeds) {
      if (each != nullptr) end = std::copy(each->leaves().begin(), each->leaves().end(), end);
    }
    plan_ = plan_scatter({operands, count}, job_.index->leaves(),
                         {inputs, job_.index->leaves().size() + job_.values->leaves().size()}, job_.extents,
                         job_.rule.axis, sheet_scatter<Job>::widest(job_));
  }

  // Threads take whole sheets. Where those are few they share the slots of wide rows, unless each would then have to
  // evaluate the whole source. Sharing the lanes of a row was slower than one thread.
  void share_among(index_t threads) {
    threads = std::clamp<index_t>(product(job_.extents) / tuning::parallel_elements, 1, threads);
    if (job_.valid == nullptr && job_.values->in_place(plan_.axis, plan_.lanes, false)) {
      const bool streams = product(job_.extents) > tuning::cached_source_bytes / job_.values->size();
      const index_t row_bytes = std::min(plan_.strip, plan_.lanes.extent) * job_.values->size();
      const index_t most = row_bytes / (tuning::row_bytes_per_thread * (streams ? 2 : 1));
      layout_.ranges = std::max<index_t>(std::min({divide_up(threads, plan_.sheets()), most, job_.rule.extent}), 1);
    }
    tasks_ = std::min(threads, plan_.sheets() * layout_.ranges);
  }

  [[nodiscard]] status check() const {
    return check_indices(job_.rule, *job_.index, job_.chosen,
                         job_.chosen != nullptr ? job_.extents : job_.index_extents);
  }

  // With one task, returns whether every index was inside.
  bool update(std::byte* scratch, const executor_ref& executor) const {
    if (product(job_.out_extents) == 0) return true;
    bool all_finished = tasks_ > 0 && !job_.kernels->is_direct();
    for (std::size_t axis = 0; axis < job_.extents.size(); ++axis)
      all_finished &= std::cmp_equal(axis, job_.rule.axis) || job_.extents[axis] == job_.out_extents[axis];
    for (std::size_t i = 0; i < job_.outputs.size(); ++i) {
      if (job_.starts[i] != nullptr && (!all_finished || (job_.keeps && i == 0)))
        job_.starts[i]->write(job_.outputs[i], job_.out_extents, executor);
    }
    bool inside = true;
    executor.parallel_for(tasks_, [&](index_t task) {
      const index_t pieces = plan_.sheets() * layout_.ranges;
      for (index_t i = share_start(pieces, tasks_, task); i < share_start(pieces, tasks_, task + 1); ++i) {
        if (!sheet_scatter<Job>(job_, plan_, layout_, i, scratch + task * task_bytes_).run() && tasks_ == 1)
          inside = false;
      }
    });
    return inside;
  }

  const Job& job_;
  scatter_plan plan_{};
  slot_layout layout_{0, 1};
  index_t tasks_ = 0, task_bytes_ = 0, backup_bytes_ = 0;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
