// Runs a scatter: checks its indices, starts its outputs and shares its sheets among threads. Nothing here throws or
// allocates.
#pragma once

#include <axfold/algo/scatter/scatter_sheet.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// A copy of the first output, whose elements are of type Out, to go back to after a bad index.
template <class Out>
class output_backup {
 public:
  static index_t bytes(const scatter_job& job) { return product(job.out_extents) * index_t{sizeof(Out)}; }

  output_backup(const scatter_job& job, std::byte* storage)
      : job_(job), copy_(row_major(storage, sizeof(Out), job.out_extents)) {
    copy(copy_, job.outputs[0]);
  }

  void restore() const { copy(job_.outputs[0], copy_); }

 private:
  void copy(const strided& to, const strided& from) const {
    leaf_feed<input<Out>>(from, static_cast<int>(job_.out_extents.size())).write(to, job_.out_extents, {});
  }

  const scatter_job& job_;
  strided copy_;
};

// Job is always `scatter_job`.
template <class Job>
class scatter_driver {
 public:
  scatter_driver(const Job& job, index_t threads) : scatter_driver(job, threads, job.length()) {}

  // For a source that comes in parts of this length, and is then longer than the destination.
  scatter_driver(const Job& job, index_t threads, index_t part_length)
      : job_(job), in_parts_(part_length < job.length()) {
    if (product(job.extents) == 0 || product(job.out_extents) == 0) return;
    make_plan();
    share_among(
        std::clamp<index_t>(product(job.extents) / job.length() * part_length / tuning::parallel_elements, 1, threads));
    const index_t updates = job.length() * plan_.chunk;
    const index_t slot_bytes = job.kernels->slot_bytes(std::min(plan_.strip, plan_.lanes.extent));
    const bool in_place = job.keeps && job.starts == decltype(job.starts){};
    if (!job.kernels->is_direct()) {
      index_t bytes = divide_up(job.rule.extent, layout_.ranges) * plan_.chunk * slot_bytes;
      if (in_place && job.length() < job.rule.extent / tuning::sparse_ratio) {
        layout_.table_size = static_cast<index_t>(std::bit_ceil(static_cast<std::uint64_t>(2 * updates)));
        bytes = layout_.table_size * (slot_bytes + 8);
      }
      sheet_bytes_ = divide_up(bytes, cache_line) * cache_line;
    }
    const index_t index_bytes = product(job.index_extents) * 8;
    const index_t out_bytes = product(job.out_extents) * job.outputs[0].size;
    if (job.rule.checks && !in_parts_ && tasks_ == 1 && job.outputs.size() == 1 && job.chosen == nullptr &&
        index_bytes > tuning::block_bytes && out_bytes <= index_bytes / tuning::backup_ratio)
      backup_bytes_ = out_bytes;
  }

  [[nodiscard]] index_t scratch_bytes() const { return state_bytes() + backup_bytes_; }

  // `scratch` is aligned to 64, and the elements of the first output are of type Out.
  template <class Out>
  status run(std::byte* scratch, const executor_ref& executor) const {
    const stretch all{0, job_.length()};
    if (backup_bytes_ == 0) {
      status checked = check(all.count);
      if (checked.ok()) update(all, scratch, executor);
      return checked;
    }
    const output_backup<Out> backup(job_, scratch + state_bytes());
    if (update(all, scratch, executor)) return {};
    backup.restore();
    return check(all.count);
  }

  // The first `count` positions that the feeds hold.
  [[nodiscard]] status check(index_t count) const {
    const index_span whole = job_.chosen != nullptr ? job_.extents : job_.index_extents;
    per_axis extents;
    std::copy(whole.begin(), whole.end(), extents);
    extents[job_.rule.axis] = count;
    return check_indices(job_.rule, *job_.index, job_.chosen, {extents, whole.size()});
  }

  // Takes the part that the feeds hold. Where there are states, only the last part writes to the outputs.
  // With one task, returns whether every index was inside.
  bool update(stretch part, std::byte* scratch, const executor_ref& executor) const {
    if (product(job_.out_extents) == 0) return true;
    if (job_.kernels->is_direct() ? part.first == 0 : part.end() == job_.length()) start_outputs(executor);
    bool inside = true;
    executor.parallel_for(tasks_, [&](index_t task) {
      for (index_t i = share_start(shares(), tasks_, task); i < share_start(shares(), tasks_, task + 1); ++i) {
        std::byte* const states = scratch + (in_parts_ ? i : task) * sheet_bytes_;
        if (!sheet_scatter<Job>(job_, plan_, layout_, i, states).run(part) && tasks_ == 1) inside = false;
      }
    });
    return inside;
  }

 private:
  [[nodiscard]] index_t shares() const { return plan_.sheets() * layout_.ranges; }

  // The states of every sheet last from one part to the next. Otherwise a task uses its own again for each sheet.
  [[nodiscard]] index_t state_bytes() const { return (in_parts_ ? shares() : tasks_) * sheet_bytes_; }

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
    if (job_.valid == nullptr && job_.values->in_place(plan_.axis, plan_.lanes, false)) {
      const bool streams = product(job_.extents) > tuning::cached_source_bytes / job_.values->size();
      const index_t row_bytes = std::min(plan_.strip, plan_.lanes.extent) * job_.values->size();
      const index_t most = row_bytes / (tuning::row_bytes_per_thread * (streams ? 2 : 1));
      layout_.ranges = std::max<index_t>(std::min({divide_up(threads, plan_.sheets()), most, job_.rule.extent}), 1);
    }
    tasks_ = std::min(threads, shares());
  }

  void start_outputs(const executor_ref& executor) const {
    bool all_finished = tasks_ > 0 && !job_.kernels->is_direct();
    for (std::size_t axis = 0; axis < job_.extents.size(); ++axis)
      all_finished &= std::cmp_equal(axis, job_.rule.axis) || job_.extents[axis] == job_.out_extents[axis];
    for (std::size_t i = 0; i < job_.outputs.size(); ++i) {
      if (job_.starts[i] != nullptr && (!all_finished || (job_.keeps && i == 0)))
        job_.starts[i]->write(job_.outputs[i], job_.out_extents, executor);
    }
  }

  const Job& job_;
  bool in_parts_;
  scatter_plan plan_{};
  slot_layout layout_{0, 1};
  index_t tasks_ = 0, sheet_bytes_ = 0, backup_bytes_ = 0;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
