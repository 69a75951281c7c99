// Runs one tile of a scatter for a range of its slots, which no other thread touches.
#pragma once

#include <axfold/algo/scatter/slot_map.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Which slots have a state.
enum class with_state : std::uint8_t {
  none,            // they are updated in place
  hopefully_none,  // the same, but the loop counts the rows, and goes on as `crowded` if a slot may be that
  crowded,         // the same, but one that has added a full run of rows empties itself into its state
  hit,             // those that the index names, from their first row to their last, so that few states are in use
  listed,          // none, since a slot takes all its rows at once from a list
  all
};

// How the slots of a tile are held.
struct slot_layout {
  with_state states = with_state::none;
  slot_map map;
  row_rings rings;
  index_t ranges = 1;  // into which threads cut the slots
};

// Work is always `scatter_work`. As a template, this costs nothing in a file that scatters nothing.
template <class Work>
class scatter_tile {
 public:
  // The map and the states go to `scratch`, which is aligned for index_t.
  scatter_tile(const Work& work, const scatter_plan& plan, const slot_layout& layout, index_t number,
               std::byte* scratch)
      : work_(work),
        plan_(plan),
        held_(layout.states),
        tile_(plan.tile(number / layout.ranges)),
        first_(share_start(work.rule.extent, layout.ranges, number % layout.ranges)),
        last_(share_start(work.rule.extent, layout.ranges, number % layout.ranges + 1)),
        map_(layout.map),
        rings_(layout.rings),
        scratch_(scratch) {
    if (work.direct != nullptr) {
      const strided& out = work.outputs[0];
      direct_ = {work.direct, address_at(out, tile_.start, plan.rank) + first_ * out.stride[plan.axis],
                 work.direct->slot_bytes(tile_.lanes.extent), out.stride[plan.axis], out.stride[tile_.rows.axis]};
    }
    if (held_ == with_state::none || held_ == with_state::listed) return;
    if (held_ != with_state::all) map_.place_at(scratch);
    const index_t bytes = work.states->slot_bytes(tile_.lanes.extent);
    states_ = {work.states, scratch + (held_ != with_state::all ? map_.bytes() : 0), bytes, bytes * tile_.rows.extent,
               bytes};
  }

  // Takes the part of the source that the operands hold, and returns whether every index was within the range. The
  // states start with the first part and finish with the last, except that `hit` takes the whole source at once.
  AXFOLD_OUT_OF_LINE bool run(stretch part) {
    part_ = part;
    if (held_ == with_state::none) {
      plan_.in_batches ? take_batches() : void(take_source(direct_));
    } else if (held_ == with_state::listed) {
      take_lists();
    } else if (held_ == with_state::all) {
      const auto each_block = [&](void (scatter_tile::*work)(const row_box&, index_t)) {
        if (slots_join()) return (this->*work)(joined_slots(), 0);
        plan_.for_each_block(tile_, first_, last_, plan_.buffered_rows(), [&](const row_box& box, index_t step) {
          (this->*work)(box, (box.start[plan_.axis] - first_) * states_.along + step * states_.across);
        });
      };
      if (part.first == 0) {
        reset(0, (last_ - first_) * tile_.rows.extent);
        if (work_.old != nullptr) each_block(&scatter_tile::take_old);
      }
      take_source(states_);
      if (part.end() == work_.length()) each_block(&scatter_tile::finish);
    } else if (held_ == with_state::hit) {
      map_.clear();
      plan_.for_each_block(tile_, 0, part.count, tuning::block_rows, [&](const row_box& box, index_t step) {
        for (const pick& each : pick_keys(box, step)) map_.expect(each.offset);
      });
      take_source(states_);
    } else {
      const index_t taken = held_ == with_state::hopefully_none ? take_until_crowded() : 0;
      if (held_ == with_state::hopefully_none) return inside_;
      if (part.first == 0) map_.clear();
      plan_.for_each_block(tile_, 0, taken, tuning::block_rows, [&](const row_box& box, index_t step) {
        count_runs(read_indices(box), box.rows.extent, step);
      });
      take_source(direct_, taken);
      // Each has then taken at least two runs as old values, and so counts as having received something.
      for (index_t state = 0; part.end() == work_.length() && state < map_.size(); ++state) {
        const row_box slot = box_of_slot(map_.key_of(state));
        take_old(slot, state * states_.bytes);
        finish(slot, state * states_.bytes);
      }
    }
    return inside_;
  }

  // The lanes that the buffers hold.
  static index_t widest(const Work& work) {
    const index_t size = std::max(work.values->size(), work.old != nullptr ? work.old->size() : 1);
    return std::min(tuning::block_elements, tuning::block_bytes / size);
  }

 private:
  // The destination's own elements, or states.
  struct slot_array {
    const slot_kernels* kernels;
    std::byte* data;
    index_t bytes;          // of a slot
    index_t along, across;  // from one slot to the next, in bytes

    [[nodiscard]] index_t rows_ahead() const {
      return divide_up(tuning::lines_ahead * cache_line, std::max(bytes, cache_line));
    }
  };

  [[nodiscard]] int row_axis() const { return plan_.runs_across ? tile_.rows.axis : plan_.axis; }
  [[nodiscard]] index_t state_step() const { return plan_.runs_across ? states_.across : states_.along; }
  [[nodiscard]] index_t position_of(const row_box& box) const { return part_.first + box.start[plan_.axis]; }

  // Whether both the states and the destination's slots lie end to end, as if they were one wide slot.
  [[nodiscard]] bool slots_join() const {
    return work_.states->joins && tile_.rows.extent == 1 && direct_.along == direct_.bytes;
  }

  [[nodiscard]] row_box joined_slots() const {
    row_box box = box_of_slot(0);
    box.lanes = {(last_ - first_) * box.lanes.extent, box.lanes.extent > 1 ? box.lanes.axis : plan_.axis};
    return box;
  }

  [[nodiscard]] index_t rows_after(const row_box& box) const {
    return plan_.runs_across ? 0 : part_.count - box.start[plan_.axis] - box.rows.extent;
  }

  static row_box line_of(row_box box) {
    box.lanes = no_loop;
    return box;
  }

  const std::byte* read_indices(const row_box& box) {
    return read_wide_indices(work_.rule, *work_.index, line_of(box), indices_.data());
  }

  // The loop that reads the index itself, if these rows have one.
  [[nodiscard]] unpicked_loop loop_for(const slot_kernels& kernels, bool narrow) const {
    const bool plain =
        !plan_.runs_across && !work_.rule.wraps && last_ - first_ == work_.rule.extent && held_ != with_state::hit;
    // The wide loop prefetches slots only within a block, so those that are not in cache need long ones.
    const bool fits = narrow || work_.values->in_place(row_axis(), tile_.lanes, false) ||
                      work_.rule.extent * kernels.slot_bytes(tile_.lanes.extent) <= tuning::cached_bytes;
    return plain && fits ? kernels.unpicked[narrow ? static_cast<std::size_t>(tile_.lanes.extent) : 0] : nullptr;
  }

  // Takes the rows from `first` on, and returns where it stopped. Only `hopefully_none` may stop before the end.
  index_t take_source(const slot_array& to, index_t first = 0) {
    const bool narrow = tile_.lanes.extent <= tuning::narrow_lanes && to.along == to.bytes;
    const unpicked_loop unpicked = loop_for(*to.kernels, narrow);
    const bool dense = narrow && unpicked != nullptr;
    if (held_ == with_state::crowded) {
      counters_ = dense && tile_.rows.extent == 1 ? map_.runs().by_key() : nullptr;
      counter_mask_ = UINT64_MAX;
    }
    const bool counts_first = held_ == with_state::crowded && counters_ == nullptr;

    index_t rows = plan_.buffered_rows();
    const bool is_stored = work_.values->in_place(row_axis(), tile_.lanes, dense) || (dense && repeats());
    // The states that a block starts should stay in cache until it has finished them.
    if (is_stored && work_.valid == nullptr && held_ != with_state::hit) {
      // Steps across take turns after each block, since they share cache lines.
      const bool unbuffered = unpicked != nullptr && tile_.rows.extent == 1 && !counts_first &&
                              work_.index->in_place(row_axis(), no_loop, true);
      rows = unbuffered ? part_.count : tuning::block_rows;
    }
    index_t end = part_.count;
    const auto take = [&](const row_box& box, index_t step) {
      if (unpicked == nullptr) return take_picked(to, box, step);
      if (end < part_.count) return;
      const index_t taken = take_unpicked(unpicked, dense, to, box, step);
      if (taken < box.rows.extent) end = box.start[plan_.axis] + taken;
    };
    plan_.for_each_block(tile_, first, part_.count, rows, [&](row_box box, index_t step) {
      while (counts_first) {
        const auto [count, full] = count_runs(read_indices(box), box.rows.extent, step);
        if (count == box.rows.extent) break;
        const index_t rest = std::exchange(box.rows.extent, count) - count;
        if (count > 0) take(box, step);
        empty_into_state(full);
        box.start[box.rows.axis] += count;
        box.rows.extent = rest;
        step += plan_.runs_across ? count : 0;
      }
      take(box, step);
    });
    return end;
  }

  // For a prefetch, since it may lie outside the destination. Null for no distance.
  static const std::byte* beyond(const std::byte* address, index_t distance) {
    return std::bit_cast<const std::byte*>(distance == 0 ? 0 : std::bit_cast<index_t>(address) + distance);
  }

  // Whether all rows of the source are the same.
  [[nodiscard]] bool repeats() const { return !work_.values->varies_along(plan_.axis); }

  // Returns how many rows it took.
  index_t take_unpicked(unpicked_loop unpicked, bool dense, const slot_array& to, const row_box& box, index_t step) {
    row_box read = box;
    const bool same_rows = dense && repeats();
    if (same_rows) read.rows.extent = indexed_rows::repeated_rows;
    const rows_at values = work_.values->read(read, values_.data(), dense, rows_after(box));
    indexed_rows in{to.data + step * to.across,
                    work_.rule.extent,
                    to.along,
                    read_stored_indices(*work_.index, line_of(box), indices_.data()),
                    {values.data, same_rows ? 0 : values.stride},
                    work_.valid != nullptr ? work_.valid->read(box, flags_.data(), false) : rows_at{},
                    box.rows.extent,
                    to.rows_ahead(),
                    tile_.lanes.extent,
                    position_of(box),
                    counters_,
                    counter_mask_,
                    beyond(direct_.data, tile_.rows.extent == 1 ? direct_.across : 0)};
    for (;;) {
      const rows_taken taken = unpicked(to.kernels->cell, in);
      inside_ &= taken.inside;
      in.count -= taken.count;
      if (in.count == 0 || held_ == with_state::hopefully_none) return box.rows.extent - in.count;
      empty_into_state(taken.full_slot);
      in.index += taken.count * work_.index->size();
      in.values.data += taken.count * in.values.stride;
    }
  }

  // Slots share counters, which then stay in cache. Returns how many rows it took before one wrapped.
  index_t take_until_crowded() {
    const index_t counters = shared_counters(work_.rule.extent, work_.length());
    counters_ = reinterpret_cast<std::uint8_t*>(scratch_);
    counter_mask_ = static_cast<std::uint64_t>(counters - 1);
    std::fill_n(counters_, counters, 0);
    const index_t taken = take_source(direct_);
    if (taken < part_.count) held_ = with_state::crowded;
    return taken;
  }

  void take_batches() {
    const loop line{part_.count, plan_.axis};
    const index_t most = plan_.buffered_rows() / line.extent;
    const bool stored =
        work_.index->in_place(tile_.rows.axis, line, false) && work_.values->in_place(tile_.rows.axis, line, false);
    row_box box = tile_;
    box.lanes = line;
    for (index_t step = 0; step < tile_.rows.extent; step += box.rows.extent) {
      box.start[box.rows.axis] = tile_.start[box.rows.axis] + step;
      box.rows.extent = stored ? tile_.rows.extent : std::min(most, tile_.rows.extent - step);
      const rows_at index = work_.index->read(box, indices_.data(), false);
      const rows_at values = work_.values->read(box, values_.data(), false);
      std::byte* const slots = direct_.data + step * direct_.across;
      if (line.extent < tuning::short_run) {
        inside_ &= work_.direct->update_lines(
            {slots, work_.rule.extent, direct_.across, index, values, box.rows.extent, line.extent});
        continue;
      }
      indexed_rows in{
          slots, work_.rule.extent, direct_.along, nullptr, {nullptr, work_.values->size()}, {}, line.extent, 0, 1, 0};
      for (index_t i = 0; i < box.rows.extent; ++i) {
        in.slots = slots + i * direct_.across;
        in.next_line = beyond(in.slots, direct_.across);
        in.index = index.data + i * index.stride;
        in.values.data = values.data + i * values.stride;
        inside_ &= work_.direct->unpicked[1](work_.direct->cell, in).inside;
      }
    }
  }

  // Links the rows of each slot into a ring, and then takes each ring when it meets the last row.
  void take_lists() {
    rings_.start_at(scratch_);
    const auto each_block = [&](const auto& visit) {
      plan_.for_each_block(tile_, 0, part_.count, tuning::block_rows, [&](const row_box& box, index_t step) {
        const std::span<pick> picks = pick_keys(box, step);
        inside_ &= std::ssize(picks) == box.rows.extent;
        for (pick& each : picks) each.row += box.start[plan_.axis];
        visit(picks);
      });
    };
    each_block([&](std::span<pick> picks) {
      for (const auto [row, key] : picks) rings_.append(key, row);
    });

    const strided& out = work_.outputs[0];
    const index_t stride = out.stride[plan_.axis], lanes = tile_.lanes.extent;
    const slot_array to{nullptr, address_at(out, tile_.start, plan_.rank) + first_ * stride, lanes * out.size, stride,
                        0};
    row_box source = tile_;
    source.rows = {part_.count, plan_.axis};
    const rows_at values = work_.values->read(source, nullptr, false);
    each_block([&](std::span<pick> picks) {
      index_t count = 0;
      for (const auto [row, key] : picks) {
        picks.data()[count] = {row, key * stride};
        count += rings_.ends_with(key, row) ? 1 : 0;
      }
      if (count == 0) return;
      std::fill_n(picks.data() + count, to.rows_ahead(), picks.data()[count - 1]);
      work_.add_listed({to.data, picks.data(), count, to.rows_ahead(), lanes, values, {}, 0, 0, 1}, rings_.next());
    });
  }

  void take_picked(const slot_array& to, const row_box& box, index_t step) {
    const bool by_key = held_ == with_state::hit;
    const index_t count = by_key ? std::ssize(find_states(pick_keys(box, step)))
                                 : pick_rows(read_indices(box), box.rows.extent, step, to.along, to.across);
    inside_ &= count == box.rows.extent;
    if (count == 0) return;
    pick* const picks = picks_.data();
    const index_t ahead = to.rows_ahead();
    std::fill_n(picks + count, ahead, picks[count - 1]);
    // The kernel prefetches all but these.
    for (index_t i = 0; i < std::min(ahead, count); ++i)
      prefetch_lines(to.data + picks[i].offset, std::min(to.bytes, tuning::lines_ahead * cache_line));
    update(*to.kernels, *work_.values, work_.valid, box,
           {to.data, picks, count, ahead, box.lanes.extent, {}, {}, position_of(box), !plan_.runs_across, 1});
    for (index_t i = 0; by_key && i < count; ++i) {
      const index_t state = picks[i].offset / states_.bytes;
      if (!map_.took_last(state)) continue;
      finish(box_of_slot(map_.key_of(state)), picks[i].offset);
      map_.release(state);
    }
  }

  // Lists the rows whose slot is in the range, with no branch that depends on an index.
  AXFOLD_KERNEL index_t pick_rows(const std::byte* index, index_t rows, index_t first_step, index_t along,
                                  index_t across) {
    const auto as_bits = [](index_t value) { return static_cast<std::uint64_t>(value); };
    const std::uint64_t first = as_bits(first_), span = as_bits(last_ - first_);
    const index_t offset = first_step * across;
    pick* to = picks_.data();
    const auto pick_each = [&](index_t wrap, index_t step) {
#pragma GCC unroll 4
      for (index_t row = 0; row < rows; ++row) {
        const index_t given = load<index_t, 1>(index + row * 8).v;
        const std::uint64_t slot = as_bits(given + ((given >> 63) & wrap)) - first;
        *to = {row, static_cast<index_t>(slot * as_bits(along) + as_bits(offset + row * step))};
        to += slot < span ? 1 : 0;
      }
    };
    if (work_.rule.wraps || plan_.runs_across)
      pick_each(-work_.rule.lowest(), plan_.runs_across ? across : 0);
    else
      pick_each(0, 0);
    return to - picks_.data();
  }

  // Picks that hold keys instead of offsets.
  std::span<pick> pick_keys(const row_box& box, index_t step) {
    const index_t count = pick_rows(read_indices(box), box.rows.extent, step, tile_.rows.extent, 1);
    return {picks_.data(), static_cast<std::size_t>(count)};
  }

  // Turns those keys into the offsets of states, and starts the new ones.
  std::span<pick> find_states(std::span<pick> picks) {
    const strided& out = work_.outputs[0];
    for (const pick& each : picks)
      prefetch_lines(address_at(out, box_of_slot(each.offset).start, plan_.rank), tile_.lanes.extent * out.size);
    for (pick& each : picks) {
      const auto [state, is_new] = map_.state_of(each.offset);
      if (is_new) reset(state, 1);
      if (is_new && work_.old != nullptr) take_old(box_of_slot(each.offset), state * states_.bytes);
      each.offset = state * states_.bytes;
    }
    return picks;
  }

  // Counts rows until one finds its slot's run full. Returns how many came before it, and that slot's key.
  AXFOLD_KERNEL std::array<index_t, 2> count_runs(const std::byte* index, index_t rows, index_t step) const {
    const key_table<std::uint8_t> runs = map_.runs();
    const index_t wrap = -work_.rule.lowest(), first = first_, last = last_, steps = tile_.rows.extent;
    const index_t row_step = plan_.runs_across ? 1 : 0;
    for (index_t row = 0; row < rows; ++row, step += row_step) {
      const index_t given = load<index_t, 1>(index + row * 8).v;
      const index_t slot = given + ((given >> 63) & wrap);
      if (slot < first || slot >= last) continue;
      const index_t key = (slot - first) * steps + step;
      if (runs[key]++ == order::slot_run) return {row, key};
    }
    return {rows, 0};
  }

  void empty_into_state(index_t key) {
    const auto [state, is_new] = map_.state_of(key);
    if (is_new) reset(state, 1);
    const row_box slot = box_of_slot(key);
    take_old(slot, state * states_.bytes);
    std::fill_n(address_at(work_.outputs[0], slot.start, slot.rank), direct_.bytes, std::byte{});
  }

  void update(const slot_kernels& kernels, const erased_operand& values, const erased_operand* valid,
              const row_box& box, picked_rows rows) {
    rows.values = values.read(box, values_.data(), false, &values == work_.values ? rows_after(box) : 0);
    if (valid != nullptr) rows.valid = valid->read(box, flags_.data(), false);
    kernels.update(kernels.cell, rows);
  }

  void reset(index_t first, index_t count) {
    work_.states->reset(work_.states->cell, states_.data + first * states_.bytes, count, tile_.lanes.extent);
  }

  // One slot at a time leaves the picks of a block alone.
  void take_old(const row_box& box, index_t offset) {
    pick* const picks = held_ == with_state::all ? picks_.data() : &picks_.back();
    for (index_t row = 0; row < box.rows.extent; ++row) picks[row] = {row, offset + row * state_step()};
    update(*work_.states, *work_.old, work_.old_valid, box,
           {states_.data, picks, box.rows.extent, 0, box.lanes.extent, {}, {}, -1, 0, old_value_weight});
  }

  void finish(const row_box& box, index_t offset) {
    work_.states->finish(work_.results, states_.data + offset, state_step(), work_.outputs.data(), box);
  }

  [[nodiscard]] row_box box_of_slot(index_t key) const {
    row_box box = tile_;
    box.start[plan_.axis] = first_ + key / box.rows.extent;
    box.start[box.rows.axis] += key % box.rows.extent;
    box.rows = no_loop;
    return box;
  }

  const Work& work_;
  const scatter_plan& plan_;
  with_state held_;
  row_box tile_;
  stretch part_{};
  index_t first_, last_;
  slot_map map_;
  row_rings rings_;
  std::byte* scratch_;
  slot_array direct_{}, states_{};
  std::uint8_t* counters_ = nullptr;
  std::uint64_t counter_mask_ = 0;
  bool inside_ = true;
  std::array<pick, tuning::block_rows + tuning::lines_ahead + 1> picks_;
  alignas(64) std::array<std::byte, tuning::block_rows * 8> indices_;
  alignas(64) std::array<std::byte, tuning::block_bytes> values_;
  alignas(64) std::array<std::byte, tuning::block_elements> flags_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
