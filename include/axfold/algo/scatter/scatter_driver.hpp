// Runs a scatter: checks its indices, starts its outputs and shares its sheets among threads. Nothing here throws or
// allocates.
#pragma once

#include <axfold/algo/scatter/output_backup.hpp>
#include <axfold/algo/scatter/scatter_sheet.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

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
    if (job.states != nullptr) choose_states();
    share_among(
        std::clamp<index_t>(product(job.extents) / job.length() * part_length / tuning::parallel_elements, 1, threads));
    if (layout_.states != with_state::none) {
      const index_t states = layout_.states == with_state::all
                                 ? divide_up(job.rule.extent, layout_.ranges) * plan_.chunk
                                 : layout_.map.capacity();
      index_t bytes = layout_.map.bytes() + states * job.states->slot_bytes(plan_.sheet_lanes());
      if (layout_.states == with_state::crowded)
        bytes = std::max(bytes, shared_counters(job.rule.extent * plan_.chunk, job.length() * plan_.chunk));
      sheet_bytes_ = divide_up(bytes, cache_line) * cache_line;
    }
    const index_t index_bytes = product(job.index_extents) * 8;
    const index_t out_bytes = product(job.out_extents) * job.outputs[0].size;
    if (job.rule.checks && !in_parts_ && tasks_ == 1 && job.outputs.size() == 1 && job.chosen == nullptr &&
        index_bytes > tuning::block_bytes && out_bytes <= index_bytes / tuning::backup_ratio)
      backup_bytes_ = out_bytes;
  }

  [[nodiscard]] index_t sheet_bytes() const { return sheet_bytes_; }
  [[nodiscard]] index_t scratch_bytes() const { return state_bytes() + backup_bytes_; }

  // `scratch` is aligned to 64, and the elements of the first output are of type Out.
  template <class Out>
  status run(std::byte* scratch, const executor_ref& executor) const {
    const stretch all{0, job_.length()};
    if (backup_bytes_ > 0) {
      const output_backup<Out> backup(job_.outputs[0], job_.out_extents, scratch + state_bytes());
      if (update(all, scratch, executor, true)) return {};
      backup.restore();
    }
    status checked = check(all.count);
    if (checked.ok()) update(all, scratch, executor);
    return checked;
  }

  // The first `count` positions that the feeds hold.
  [[nodiscard]] status check(index_t count) const {
    const index_span whole = job_.chosen != nullptr ? job_.extents : job_.index_extents;
    per_axis extents;
    std::copy(whole.begin(), whole.end(), extents);
    extents[job_.rule.axis] = count;
    return check_indices(job_.rule, *job_.index, job_.chosen, {extents, whole.size()});
  }

  // Takes the part that the feeds hold. Where there are only states, only the last part writes to the outputs.
  // With one task, returns whether every index was inside. An attempt that `can_undo` may also fail for a crowded slot,
  // since narrow rows are counted sooner while they are added than before.
  bool update(stretch part, std::byte* scratch, const executor_ref& executor, bool can_undo = false) const {
    if (product(job_.out_extents) == 0) return true;
    if (job_.direct != nullptr ? part.first == 0 : part.end() == job_.length()) start_outputs(executor);
    const bool hopes =
        can_undo && plan_.sheet_lanes() <= tuning::narrow_lanes && plan_.chunk == 1 && job_.valid == nullptr;
    bool inside = true;
    executor.parallel_for(tasks_, [&](index_t task) {
      slot_layout layout = layout_;
      const index_t first = share_start(shares(), tasks_, task);
      for (index_t i = first; i < share_start(shares(), tasks_, task + 1); ++i) {
        std::byte* const states = scratch + (in_parts_ ? i : task) * sheet_bytes_;
        if (layout_.states == with_state::crowded && !in_parts_ && (i == first || index_varies_across()))
          layout.states = hopes                   ? with_state::hopefully_none
                          : is_crowded(i, states) ? with_state::crowded
                                                  : with_state::none;
        if (!run_sheet(layout, i, part, states) && tasks_ == 1) inside = false;
      }
    });
    return inside;
  }

 private:
  [[nodiscard]] index_t shares() const { return plan_.sheets() * layout_.ranges; }

  // Out of line, so that its buffers share their stack with those of the checks.
  AXFOLD_OUT_OF_LINE bool run_sheet(const slot_layout& layout, index_t share, stretch part, std::byte* states) const {
    return sheet_scatter<Job>(job_, plan_, layout, share, states).run(part);
  }

  [[nodiscard]] bool index_varies_across() const {
    return std::any_of(plan_.others.loops, plan_.others.loops + plan_.others.count,
                       [&](const loop& each) { return job_.index->varies_along(each.axis); });
  }

  [[nodiscard]] bool is_crowded(index_t share, std::byte* scratch) const {
    row_box sheet = plan_.sheet(share / layout_.ranges);
    scatter_plan walk = plan_;
    if (!index_varies_across()) {
      sheet.rows.extent = 1;
      walk.runs_across = false;
    }
    return may_be_crowded(job_, walk, sheet, scratch);
  }

  void choose_states() {
    const index_t length = job_.length(), slots = job_.rule.extent;
    const index_t keys = slots * plan_.chunk, updates = length * plan_.chunk;
    layout_.states = with_state::all;
    if (job_.direct == nullptr) {
      if (in_parts_ || length >= slots * job_.states->slot_bytes(plan_.sheet_lanes()) / tuning::lone_state_bytes)
        return;
      // A state outlasts a block only if its slot has two rows or more.
      layout_ = {with_state::hit, {keys, updates, std::min(updates, updates / 2 + plan_.buffered_rows()), false}};
    } else if (length <= tuning::run_rows) {
      layout_.states = with_state::none;
    } else if (plan_.sheet_lanes() > tuning::narrow_lanes || length / tuning::crowded_rows < slots) {
      // This choice changes bits, so it must not depend on threads or on parts.
      layout_ = {with_state::crowded, {keys, updates, updates / tuning::run_rows, true}};
    }
  }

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
      const index_t row_bytes = plan_.sheet_lanes() * job_.values->size();
      const index_t most = row_bytes / (tuning::row_bytes_per_thread * (streams ? 2 : 1));
      layout_.ranges = std::max<index_t>(std::min({divide_up(threads, plan_.sheets()), most, job_.rule.extent}), 1);
    }
    tasks_ = std::min(threads, shares());
  }

  void start_outputs(const executor_ref& executor) const {
    bool all_finished = job_.direct == nullptr && layout_.states == with_state::all;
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
  slot_layout layout_;
  index_t tasks_ = 0, sheet_bytes_ = 0, backup_bytes_ = 0;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
