// Runs one sheet of a scatter for a range of its slots, which no other thread touches.
#pragma once

#include <axfold/algo/scatter/scatter_job.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// How the slots of every sheet are held.
struct slot_layout {
  index_t table_size;  // of the hash table of states, a power of two; or 0 for one state in each slot
  index_t ranges;      // into which threads cut the slots
};

// Job is always `scatter_job`. As a template, this costs nothing in a file that scatters nothing.
template <class Job>
class sheet_scatter {
 public:
  // The states go to `scratch`, which is aligned for index_t.
  sheet_scatter(const Job& job, const scatter_plan& plan, const slot_layout& layout, index_t number, std::byte* scratch)
      : job_(job),
        kernels_(*job.kernels),
        plan_(plan),
        sheet_(plan.sheet(number / layout.ranges)),
        first_(share_start(job.rule.extent, layout.ranges, number % layout.ranges)),
        last_(share_start(job.rule.extent, layout.ranges, number % layout.ranges + 1)),
        slot_bytes_(kernels_.slot_bytes(sheet_.lanes.extent)),
        keys_(reinterpret_cast<index_t*>(scratch), static_cast<std::size_t>(layout.table_size)) {
    if (kernels_.is_direct()) {
      const strided& out = job.outputs[0];
      along_ = out.stride[plan.axis];
      across_ = out.stride[sheet_.rows.axis];
      slots_ = address_at(out, sheet_.start, plan.rank) + first_ * along_;
    } else {
      along_ = slot_bytes_ * sheet_.rows.extent;
      across_ = slot_bytes_;
      slots_ = scratch + keys_.size_bytes();
    }
    ahead_ = divide_up(tuning::lines_ahead * cache_line, std::max(slot_bytes_, cache_line));
  }

  // Takes the part of the source that the feeds hold, and returns whether every index was within the range. The states
  // start with the first part and finish with the last. A hash table of them takes the whole source at once.
  bool run(stretch part) {
    part_ = part;
    if (kernels_.is_direct()) {
      take_source();
    } else if (keys_.empty()) {
      const auto each_block = [&](void (sheet_scatter::*work)(const row_box&, index_t)) {
        plan_.for_each_block(sheet_, first_, last_, buffered_rows(), [&](const row_box& box, index_t step) {
          (this->*work)(box, (box.start[plan_.axis] - first_) * along_ + step * across_);
        });
      };
      if (part.first == 0) {
        kernels_.reset(job_.cell, slots_, (last_ - first_) * sheet_.rows.extent, sheet_.lanes.extent);
        if (job_.old != nullptr) each_block(&sheet_scatter::take_old);
      }
      take_source();
      if (part.end() == job_.length()) each_block(&sheet_scatter::finish);
    } else {
      std::fill(keys_.begin(), keys_.end(), vacant);
      take_source();
      for (std::size_t i = 0; i < keys_.size(); ++i) {
        if (keys_[i] != vacant) finish(box_of_slot(keys_[i]), static_cast<index_t>(i) * slot_bytes_);
      }
    }
    return inside_;
  }

  static index_t widest(const Job& job) {
    return std::min(tuning::block_elements, tuning::block_bytes / job.values->size());
  }

 private:
  static constexpr index_t vacant = -1;

  [[nodiscard]] index_t buffered_rows() const {
    return std::min(tuning::block_rows, widest(job_) / sheet_.lanes.extent);
  }

  [[nodiscard]] index_t row_step() const { return plan_.runs_across ? across_ : along_; }

  [[nodiscard]] index_t position_of(const row_box& box) const { return part_.first + box.start[plan_.axis]; }

  rows_at read_indices(const row_box& box) {
    row_box line = box;
    line.lanes = no_loop;
    return job_.index->read(line, indices_.data(), true);
  }

  // The loop that reads the index itself, if these rows have one.
  [[nodiscard]] auto unpicked_loop(bool narrow) const {
    const bool plain = !plan_.runs_across && !job_.rule.wraps && last_ - first_ == job_.rule.extent && keys_.empty();
    // The wide loop prefetches only within a block, so it needs long ones.
    const bool fits = narrow || job_.values->in_place(plan_.axis, sheet_.lanes, false);
    return plain && fits ? kernels_.unpicked[narrow ? static_cast<std::size_t>(sheet_.lanes.extent) : 0] : nullptr;
  }

  void take_source() {
    const index_t lanes = sheet_.lanes.extent;
    const bool narrow = lanes <= tuning::narrow_lanes && along_ == slot_bytes_;
    const auto unpicked = unpicked_loop(narrow);
    const bool dense = narrow && unpicked != nullptr;
    const int row_axis = plan_.runs_across ? sheet_.rows.axis : plan_.axis;
    index_t rows = buffered_rows();
    if (job_.valid == nullptr && job_.values->in_place(row_axis, sheet_.lanes, dense)) {
      // Steps across take turns after each block, since they share cache lines.
      const bool unbuffered =
          unpicked != nullptr && sheet_.rows.extent == 1 && job_.index->in_place(row_axis, no_loop, true);
      rows = unbuffered ? part_.count : tuning::block_rows;
    }
    plan_.for_each_block(sheet_, 0, part_.count, rows, [&](const row_box& box, index_t step) {
      if (unpicked == nullptr) return take_picked(box, step);
      inside_ &= unpicked(
          job_.cell, {slots_ + step * across_, job_.rule.extent, along_, read_indices(box).data,
                      job_.values->read(box, values_.data(), dense), box.rows.extent, ahead_, lanes, position_of(box)});
    });
  }

  void take_picked(const row_box& box, index_t step) {
    const index_t count = pick_rows(read_indices(box).data, box.rows.extent, step * across_);
    inside_ &= count == box.rows.extent;
    if (count == 0) return;
    pick* const picks = picks_.data();
    for (index_t i = 0; i < count && !keys_.empty(); ++i) picks[i].offset = find_state(picks[i].offset);
    std::fill_n(picks + count, ahead_, picks[count - 1]);
    // The kernel prefetches all but these.
    for (index_t i = 0; i < std::min(ahead_, count); ++i)
      prefetch_lines(slots_ + picks[i].offset, std::min(slot_bytes_, tuning::lines_ahead * cache_line));
    update(*job_.values, job_.valid, box,
           {slots_, picks, count, ahead_, box.lanes.extent, {}, {}, position_of(box), !plan_.runs_across, 1});
  }

  // Lists the rows whose slot is in the range, with no branch that depends on an index.
  AXFOLD_KERNEL index_t pick_rows(const std::byte* index, index_t rows, index_t offset) {
    const auto as_bits = [](index_t value) { return static_cast<std::uint64_t>(value); };
    const std::uint64_t first = as_bits(first_), span = as_bits(last_ - first_), along = as_bits(along_);
    pick* to = picks_.data();
    const auto pick_each = [&](index_t wrap, index_t step) {
#pragma GCC unroll 4
      for (index_t row = 0; row < rows; ++row) {
        const index_t given = load<index_t, 1>(index + row * 8).v;
        const std::uint64_t slot = as_bits(given + ((given >> 63) & wrap)) - first;
        *to = {row, static_cast<index_t>(slot * along + as_bits(offset + row * step))};
        to += slot < span ? 1 : 0;
      }
    };
    if (job_.rule.wraps || plan_.runs_across)
      pick_each(-job_.rule.lowest(), plan_.runs_across ? across_ : 0);
    else
      pick_each(0, 0);
    return to - picks_.data();
  }

  void update(const feed& values, const feed* valid, const row_box& box, picked_rows rows) {
    rows.values = values.read(box, values_.data(), false);
    if (valid != nullptr) rows.valid = valid->read(box, flags_.data(), false);
    kernels_.update(job_.cell, rows);
  }

  void take_old(const row_box& box, index_t offset) {
    pick* const picks = keys_.empty() ? picks_.data() : &picks_.back();
    for (index_t row = 0; row < box.rows.extent; ++row) picks[row] = {row, offset + row * row_step()};
    update(*job_.old, job_.old_valid, box,
           {slots_, picks, box.rows.extent, 0, box.lanes.extent, {}, {}, -1, 0, old_value_weight});
  }

  void finish(const row_box& box, index_t offset) {
    kernels_.finish(job_.results, slots_ + offset, row_step(), job_.outputs.data(), box);
  }

  // A slot's key is the offset that its state would have if all had one.
  [[nodiscard]] row_box box_of_slot(index_t key) const {
    row_box box = sheet_;
    box.start[plan_.axis] = first_ + key / along_;
    box.start[box.rows.axis] += key % along_ / across_;
    box.rows = no_loop;
    return box;
  }

  // The table is at most half full.
  index_t find_state(index_t key) {
    constexpr std::uint64_t golden = 0x9e37'79b9'7f4a'7c15;
    std::size_t at = static_cast<std::uint64_t>(key) * golden >> (std::countl_zero(keys_.size()) + 1);
    while (keys_[at] != key && keys_[at] != vacant) at = (at + 1) & (keys_.size() - 1);
    const index_t offset = static_cast<index_t>(at) * slot_bytes_;
    if (std::exchange(keys_[at], key) == vacant) {
      kernels_.reset(job_.cell, slots_ + offset, 1, sheet_.lanes.extent);
      if (job_.old != nullptr) take_old(box_of_slot(key), offset);
    }
    return offset;
  }

  const Job& job_;
  const slot_kernels& kernels_;
  const scatter_plan& plan_;
  row_box sheet_;
  stretch part_{};
  index_t first_, last_;
  index_t slot_bytes_;
  std::span<index_t> keys_;
  std::byte* slots_;
  index_t along_, across_;  // from one slot to the next, in bytes
  index_t ahead_;           // rows
  bool inside_ = true;
  std::array<pick, tuning::block_rows + tuning::lines_ahead + 1> picks_;
  alignas(64) std::array<std::byte, tuning::block_rows * 8> indices_;
  alignas(64) std::array<std::byte, tuning::block_bytes> values_;
  alignas(64) std::array<std::byte, tuning::block_elements> flags_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
