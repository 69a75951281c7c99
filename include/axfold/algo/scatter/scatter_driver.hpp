// Runs a scatter: checks its indices, starts its outputs and shares its tiles among threads. Nothing here throws or
// allocates.
#pragma once

#include <axfold/algo/scatter/output_backup.hpp>
#include <axfold/algo/scatter/scatter_tile.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Work is always `scatter_work`.
template <class Work>
class scatter_driver {
 public:
  scatter_driver(const Work& work, index_t threads) : scatter_driver(work, threads, work.length()) {}

  // For a source that comes in parts of this length, and is then longer than the destination.
  scatter_driver(const Work& work, index_t threads, index_t part_length)
      : work_(work), in_parts_(part_length < work.length()) {
    if (product(work.extents) == 0 || product(work.out_extents) == 0) return;
    make_plan();
    choose_states();
    const bool counts_once = layout_.states == with_state::crowded && shares_index();
    if ((layout_.states == with_state::none || counts_once) && suits_batches()) {
      make_batches();
      choose_states();
    }
    share_among(std::clamp<index_t>(product(work.extents) / work.length() * part_length / tuning::parallel_elements, 1,
                                    threads));
    if (layout_.states == with_state::listed) {
      tile_bytes_ = round_up(layout_.rings.bytes(), cache_line);
    } else if (layout_.states != with_state::none) {
      const index_t states = layout_.states == with_state::all
                                 ? divide_up(work.rule.extent, layout_.ranges) * plan_.chunk
                                 : layout_.map.capacity();
      index_t bytes = layout_.map.bytes() + states * work.states->slot_bytes(plan_.tile_lanes());
      if (layout_.states == with_state::crowded)
        bytes = std::max(bytes, shared_counters(work.rule.extent * plan_.chunk, work.length() * plan_.chunk));
      tile_bytes_ = round_up(bytes, cache_line);
    }
    const index_t index_bytes = product(work.index_extents) * work.index->size();
    const index_t out_bytes = product(work.out_extents) * work.outputs[0].size;
    if (work.rule.checks && !in_parts_ && tasks_ == 1 && work.outputs.size() == 1 && work.chosen == nullptr &&
        index_bytes > tuning::block_bytes && out_bytes <= index_bytes / tuning::backup_ratio)
      backup_bytes_ = out_bytes;
  }

  [[nodiscard]] index_t tile_bytes() const { return tile_bytes_; }
  [[nodiscard]] index_t scratch_bytes() const { return state_bytes() + backup_bytes_; }

  // `scratch` is aligned to 64, and the elements of the first output are of type Out.
  template <class Out>
  status run(std::byte* scratch, const executor_ref& executor) const {
    const stretch all{0, work_.length()};
    if (update_if_spread(executor)) return {};
    if (backup_bytes_ > 0) {
      const output_backup<Out> backup(work_.outputs[0], work_.out_extents, scratch + state_bytes());
      if (update(all, scratch, executor)) return {};
      backup.restore();
    }
    status checked = check(all.count);
    if (checked.ok()) update(all, scratch, executor);
    return checked;
  }

  // The first `count` positions that the operands hold.
  [[nodiscard]] status check(index_t count) const {
    const index_span whole = work_.chosen != nullptr ? work_.extents : work_.index_extents;
    per_axis extents;
    std::copy(whole.begin(), whole.end(), extents);
    extents[work_.rule.axis] = count;
    return check_indices(work_.rule, *work_.index, work_.chosen, {extents, whole.size()});
  }

  // Takes the part that the operands hold. Where there are only states, only the last part writes to the outputs.
  // With one task, returns whether every index was inside.
  bool update(stretch part, std::byte* scratch, const executor_ref& executor) const {
    if (product(work_.out_extents) == 0) return true;
    if (work_.direct != nullptr ? part.first == 0 : part.end() == work_.length()) start_outputs(executor);
    // Narrow rows are counted sooner while they are added than before, unless one count serves many lines.
    const bool hopes = layout_.states == with_state::crowded && has_narrow_loop() && !plan_.runs_across &&
                       plan_.chunk == 1 && !shares_index();
    const bool shares_counters = shared_counters(work_.rule.extent, work_.length()) < work_.rule.extent;
    bool inside = true;
    executor.parallel_for(tasks_, [&](index_t task) {
      slot_layout layout = layout_;
      const index_t first = share_start(shares(), tasks_, task);
      for (index_t i = first; i < share_start(shares(), tasks_, task + 1); ++i) {
        std::byte* const states = scratch + (in_parts_ ? i : task) * tile_bytes_;
        if (layout_.states == with_state::crowded && !in_parts_ && (i == first || index_varies_across()))
          layout.states = hopes && shares_counters         ? with_state::hopefully_none
                          : hopes || is_crowded(i, states) ? with_state::crowded
                                                           : with_state::none;
        if (!run_tile(layout, i, part, states) && tasks_ == 1) inside = false;
      }
    });
    return inside;
  }

 private:
  [[nodiscard]] index_t shares() const { return plan_.tiles() * layout_.ranges; }

  // Out of line, so that its buffers share their stack with those of the checks.
  AXFOLD_OUT_OF_LINE bool run_tile(const slot_layout& layout, index_t share, stretch part, std::byte* states) const {
    return scatter_tile<Work>(work_, plan_, layout, share, states).run(part);
  }

  [[nodiscard]] bool index_varies_across() const {
    return std::any_of(plan_.others.loops, plan_.others.loops + plan_.others.count,
                       [&](const loop& each) { return work_.index->varies_along(each.axis); });
  }

  [[nodiscard]] bool is_crowded(index_t share, std::byte* scratch) const {
    row_box tile = plan_.tile(share / layout_.ranges);
    scatter_plan walk = plan_;
    if (!index_varies_across()) {
      tile.rows.extent = 1;
      walk.runs_across = false;
    }
    return may_be_crowded(work_, walk, tile, scratch);
  }

  [[nodiscard]] bool shares_index() const { return plan_.others.count > 0 && !index_varies_across(); }
  [[nodiscard]] bool slots_are_dense() const {
    return work_.outputs[0].stride[plan_.axis] == plan_.lanes.extent * work_.outputs[0].size;
  }

  // Whether the slots in the destination can be left to a narrow loop.
  [[nodiscard]] bool has_narrow_loop() const {
    const index_t lanes = plan_.lanes.extent;
    return work_.direct != nullptr && !work_.rule.wraps && lanes <= tuning::narrow_lanes &&
           work_.direct->unpicked[static_cast<std::size_t>(lanes)] != nullptr && slots_are_dense();
  }

  // For short lines that lie along the axis.
  [[nodiscard]] bool suits_batches() const {
    const auto lies_along = [&](const erased_operand* x) {
      return !x->varies_along(plan_.axis) ||
             pitch_of(x->leaves(), plan_.axis) <= pitch_of(x->leaves(), plan_.others[0].axis);
    };
    const index_t longest = has_stored_lines(work_.index) && has_stored_lines(work_.values) ? tuning::screened_length
                                                                                            : plan_.buffered_rows();
    return !in_parts_ && plan_.lanes.extent == 1 && plan_.others.count > 0 && work_.length() <= longest &&
           has_narrow_loop() && work_.direct->update_lines != nullptr && lies_along(work_.index) &&
           lies_along(work_.values);
  }

  [[nodiscard]] bool has_stored_lines(const erased_operand* x) const {
    return x->in_place(plan_.axis, {work_.length(), plan_.axis}, false);
  }

  void make_batches() {
    plan_.in_batches = true;
    plan_.runs_across = false;
    plan_.chunk = std::min(tuning::batched_elements / work_.length(), plan_.others[0].extent);
  }

  // Lines with indices of their own need no count if the pass that checks those shows that none is crowded. Returns
  // false, and writes nothing, if it cannot.
  [[nodiscard]] bool update_if_spread(const executor_ref& executor) const {
    if (layout_.states != with_state::crowded || !index_varies_across() || !has_stored_lines(work_.index) ||
        !suits_batches())
      return false;
    scatter_driver plain = *this;
    plain.layout_ = {};
    plain.tile_bytes_ = 0;
    plain.make_batches();
    plain.tasks_ = std::min(tasks_, plain.shares());
    const strided& index = work_.index->leaves()[0];
    for (index_t i = 0; i < plain.shares(); ++i) {
      const row_box lines = plain.plan_.tile(i);
      for (index_t step = 0; step < lines.rows.extent; ++step) {
        const std::byte* const line = address_at(index, lines.start, lines.rank) + step * index.stride[lines.rows.axis];
        if (!work_.direct->is_spread(line, work_.length(), work_.rule.extent)) return false;
      }
    }
    plain.update({0, work_.length()}, nullptr, executor);
    return true;
  }

  void choose_states() {
    if (work_.states == nullptr) return;
    const index_t length = work_.length(), slots = work_.rule.extent;
    const index_t keys = slots * plan_.chunk, updates = length * plan_.chunk;
    const index_t all_bytes = slots * work_.states->slot_bytes(plan_.tile_lanes());
    layout_.states = with_state::all;
    if (work_.direct == nullptr) {
      if (in_parts_) return;
      const bool hits_few = length < all_bytes / tuning::lone_state_bytes;
      if (can_list() && (hits_few || all_bytes > std::max(tuning::cached_bytes / 2, length * 8))) {
        layout_ = {with_state::listed, {}, {slots, length}};
      } else if (hits_few) {
        // A state outlasts a block only if its slot has two rows or more.
        layout_ = {with_state::hit, {keys, updates, std::min(updates, updates / 2 + plan_.buffered_rows()), false}, {}};
      }
    } else if (length <= order::slot_run) {
      layout_.states = with_state::none;
    } else if (!work_.states->joins || !order::adds_all_widely(plan_.lanes.extent, length, slots, shares_index(),
                                                               plan_.chunk == 1 && slots_are_dense())) {
      layout_ = {with_state::crowded, {keys, updates, updates / order::slot_run, true}, {}};
    }
  }

  [[nodiscard]] bool can_list() const {
    const index_t last_strip = plan_.lanes.extent - (plan_.strips() - 1) * plan_.strip;
    return work_.add_listed != nullptr && last_strip >= half_sum_lanes && plan_.chunk == 1 && !plan_.runs_across &&
           work_.outputs[0].stride[plan_.lanes.axis] == work_.outputs[0].size &&
           work_.values->in_place(plan_.axis, plan_.lanes, false);
  }

  // The states of every tile last from one part to the next. Otherwise a task uses its own again for each tile.
  [[nodiscard]] index_t state_bytes() const { return (in_parts_ ? shares() : tasks_) * tile_bytes_; }

  void make_plan() {
    const std::array<const erased_operand*, 5> sources{work_.index, work_.values, work_.valid, work_.old,
                                                       work_.old_valid};
    std::size_t count = work_.outputs.size();
    for (const erased_operand* each : sources) count += each != nullptr ? each->leaves().size() : 0;
    auto* const operands = static_cast<strided*>(__builtin_alloca(count * sizeof(strided)));
    strided* const inputs = std::copy(work_.outputs.begin(), work_.outputs.end(), operands);
    strided* end = inputs;
    for (const erased_operand* each : sources) {
      if (each != nullptr) end = std::copy(each->leaves().begin(), each->leaves().end(), end);
    }
    const bool any_lanes =
        work_.direct == nullptr &&
        work_.rule.extent <= tuning::cached_bytes / work_.states->slot_bytes(tuning::transposed_lanes);
    plan_ = plan_scatter({operands, count}, work_.index->leaves(),
                         {inputs, work_.index->leaves().size() + work_.values->leaves().size()}, work_.extents,
                         work_.rule.axis, scatter_tile<Work>::widest(work_), any_lanes);
  }

  // Threads take whole tiles. Where those are few they share the slots of wide rows, unless each would then have to
  // evaluate the whole source. Sharing the lanes of a row was slower than one thread.
  void share_among(index_t threads) {
    if (work_.valid == nullptr && work_.values->in_place(plan_.axis, plan_.lanes, false)) {
      const bool streams = product(work_.extents) > tuning::cached_source_bytes / work_.values->size();
      const index_t row_bytes = plan_.tile_lanes() * work_.values->size();
      const index_t most = row_bytes / (tuning::row_bytes_per_thread * (streams ? 2 : 1));
      layout_.ranges = std::max<index_t>(std::min({divide_up(threads, plan_.tiles()), most, work_.rule.extent}), 1);
    }
    tasks_ = std::min(threads, shares());
  }

  void start_outputs(const executor_ref& executor) const {
    bool all_finished = work_.direct == nullptr && layout_.states == with_state::all;
    for (std::size_t axis = 0; axis < work_.extents.size(); ++axis)
      all_finished &= std::cmp_equal(axis, work_.rule.axis) || work_.extents[axis] == work_.out_extents[axis];
    for (std::size_t i = 0; i < work_.outputs.size(); ++i) {
      const erased_operand* const start = i == 0 ? work_.start : work_.other_starts[i - 1];
      if (start != nullptr && (!all_finished || (work_.keeps && i == 0)))
        start->write(work_.outputs[i], work_.out_extents, executor);
    }
  }

  const Work& work_;
  bool in_parts_;
  scatter_plan plan_{};
  slot_layout layout_;
  index_t tasks_ = 0, tile_bytes_ = 0, backup_bytes_ = 0;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
