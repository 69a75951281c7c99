// Cuts a call, and the deferred reductions under it, into tiles along kept axes that they share.
#pragma once

#include <axfold/algo/deferred/job.hpp>
#include <axfold/plan/tuning.hpp>
#include <axfold/tensor/overlap.hpp>

#include <vector>

namespace axfold::detail::inline AXFOLD_ISA {

// A position or extents on the axes of one job.
using box_of = std::array<index_t, max_rank>;

// Job is always `job`. As a template, this costs nothing in a file that defers nothing.
template <class Job>
class tiling {
 public:
  // The results of a job that was computed whole.
  struct finished {
    const Job* work;
    std::byte* storage;
  };

  // A job that runs on each tile.
  struct step {
    const Job* work;
    std::array<int, max_rank> follows;  // for each of its axes, the cut axis of the root that it goes with, or -1
    index_t offset;                     // of its results in a tile's scratch
  };

  // `done` may grow while this exists.
  tiling(const Job& root, std::span<const strided> outputs, const std::vector<finished>& done)
      : root_(root), outputs_(outputs), done_(done) {
    std::copy(root.extents.begin(), root.extents.end(), whole_.begin());
    tile_ = whole_;
    if (product(root.extents) > 0) choose_tile();
    if (cut_ != 0 && overwrites_input()) tile_ = whole_;
    if (tile_ == whole_) cut_ = 0;
  }

  // The next job that must be computed whole before the tiles can run, or null.
  const Job* next_whole() {
    trace(cut_, cut_ != 0);
    const auto shallower = [](const Job* a, const Job* b) { return a->depth < b->depth; };
    return apart_.empty() ? nullptr : *std::min_element(apart_.begin(), apart_.end(), shallower);
  }

  // Each comes after those that it waits for, and the root last.
  [[nodiscard]] std::span<const step> steps() const { return steps_; }
  [[nodiscard]] index_t scratch_bytes() const { return scratch_bytes_; }
  [[nodiscard]] const box_of& tile_extents() const { return tile_; }

  [[nodiscard]] index_t tiles() const {
    index_t count = 1;
    for (int axis = 0; axis < root_.rank(); ++axis) count *= pieces_along(axis).count();
    return count;
  }

  // Tiles are numbered in the order of memory.
  void locate(index_t tile, box_of& start, box_of& extents) const {
    start = {};
    extents = whole_;
    for (std::size_t i = cut_order_.size(); i-- > 0;) {
      const pieces along = pieces_along(cut_order_[i]);
      const auto axis = static_cast<std::size_t>(cut_order_[i]);
      start[axis] = tile % along.count() * along.size;
      extents[axis] = along.extent_at(start[axis]);
      tile /= along.count();
    }
  }

  static box_of part_of(const step& at, const box_of& root_extents) {
    box_of box{};
    for (std::size_t axis = 0; axis < at.work->extents.size(); ++axis) {
      box[axis] =
          at.follows[axis] < 0 ? at.work->extents[axis] : root_extents[static_cast<std::size_t>(at.follows[axis])];
    }
    return box;
  }

  // Sets the operands of a step for one tile, and returns its extents there.
  box_of bind(const step& at, const box_of& start, const box_of& extents, std::byte* scratch,
              std::vector<strided>& operands) const {
    const Job& work = *at.work;
    const box_of box = part_of(at, extents);
    const auto moved = [&](strided x) {
      for (std::size_t axis = 0; axis < work.extents.size(); ++axis) {
        if (at.follows[axis] < 0) continue;
        if (x.data != nullptr) x.data += x.stride[axis] * start[static_cast<std::size_t>(at.follows[axis])];
        if (box[axis] == 1) x.stride[axis] = 0;
      }
      return x;
    };
    const auto scratch_of = [&](const step& maker) { return scratch == nullptr ? nullptr : scratch + maker.offset; };
    operands.resize(work.inputs.size() + 1 + (&work == &root_ ? outputs_.size() : work.results.size()));
    strided* next = operands.data();
    for (const strided& leaf : work.inputs) {
      const step* const maker = leaf.is_pending ? step_of(awaited(leaf).maker) : nullptr;
      *next++ = maker != nullptr ? settled(leaf, work.rank(), part_of(*maker, extents).data(), scratch_of(*maker))
                                 : moved(as_whole(leaf, work.rank()));
    }
    if (&work == &root_)
      std::transform(outputs_.begin(), outputs_.end(), next + 1, moved);
    else
      work.put_results(operands.data(), box.data(), scratch_of(at));
    return box;
  }

  void run(const step& at, const box_of& start, const box_of& extents, std::byte* scratch,
           std::vector<strided>& operands, const executor_ref& executor) const {
    const box_of box = bind(at, start, extents, scratch, operands);
    at.work->run(at.work->self, operands, {box.data(), at.work->extents.size()}, executor);
  }

 private:
  // Outermost axes first, each while a tile is still too large and if cutting it makes that less.
  void choose_tile() {
    trace(0, true);
    index_t bytes = touched_bytes();
    for (const int axis : kept_axes_by_pitch()) {
      if (bytes <= tuning::deferred_tile_bytes) break;
      index_t& extent = tile_[static_cast<std::size_t>(axis)];
      const index_t all = std::exchange(extent, 1);
      trace(cut_ | axis_bit(axis), true);
      const index_t least = touched_bytes();
      index_t with_rest = least;
      for (const Job* other : apart_) with_rest += other->bytes(other->extents.data());
      if (steps_.size() == 1 || with_rest >= bytes) {
        extent = all;
        continue;
      }
      extent = std::min(all, std::max(tuning::deferred_tile_bytes / least, shortest_strip(axis)));
      if (extent == all) break;
      if (extent > 16) extent -= extent % 16;  // whole packs
      cut_ |= axis_bit(axis);
      cut_order_.push_back(axis);
      if (extent > 1) break;
      bytes = least;
    }
    trace(cut_, true);
  }

  [[nodiscard]] auto kept_axes_by_pitch() const {
    std::vector<strided> all(outputs_.begin(), outputs_.end());
    for (const strided& leaf : root_.inputs) all.push_back(as_whole(leaf, root_.rank()));
    std::vector<int> order;
    for (int axis = 0; axis < root_.rank(); ++axis) {
      if (contains(root_.reduced, axis) || whole_[static_cast<std::size_t>(axis)] == 1) continue;
      const auto nearer = [&](int other) { return pitch_of(all, other) < pitch_of(all, axis); };
      order.insert(std::find_if(order.begin(), order.end(), nearer), axis);
    }
    return order;
  }

  // Sorts the jobs under the root into steps, which walk all of these axes in one way, and those that are apart.
  void trace(axis_bits axes, bool descend) {
    apart_.clear();
    step top{&root_, {}, 0};
    for (int axis = 0; axis < max_rank; ++axis)
      top.follows[static_cast<std::size_t>(axis)] = contains(axes, axis) ? axis : -1;
    std::size_t known = 0;
    do {
      known = apart_.size();
      steps_.clear();
      trace_from(top, axes, descend);
    } while (apart_.size() > known);

    box_of largest = tile_;
    for (const int axis : cut_order_) {
      index_t& extent = largest[static_cast<std::size_t>(axis)];
      extent = std::max(extent, last_extent(axis));
    }
    scratch_bytes_ = 0;
    for (step& each : steps_) {
      each.offset = scratch_bytes_;
      if (each.work != &root_) scratch_bytes_ += each.work->bytes(part_of(each, largest).data());
    }
  }

  void trace_from(const step& from, axis_bits axes, bool descend) {
    for (const strided& leaf : from.work->inputs) {
      if (!leaf.is_pending) continue;
      step next{awaited(leaf).maker, {}, 0};
      if (finished_of(next.work) != nullptr || std::count(apart_.begin(), apart_.end(), next.work) > 0) continue;
      next.follows.fill(-1);
      axis_bits walked = 0;
      for (std::size_t axis = 0; axis < from.work->extents.size(); ++axis) {
        if (leaf.stride[axis] == 0 || from.follows[axis] < 0) continue;
        next.follows[static_cast<std::size_t>(leaf.stride[axis] - 1)] = from.follows[axis];
        walked |= axis_bit(from.follows[axis]);
      }
      const step* const met = step_of(next.work);
      if (!descend || walked != axes || (met != nullptr && met->follows != next.follows))
        apart_.push_back(next.work);
      else if (met == nullptr)
        trace_from(next, axes, descend);
    }
    steps_.push_back(from);
  }

  // Calls visit(step, operand) for the inputs in memory, and for the outputs if asked.
  template <class Visit>
  void for_each_stored(bool with_outputs, const Visit& visit) const {
    for (const step& each : steps_) {
      for (const strided& leaf : each.work->inputs) {
        if (!leaf.is_pending) visit(each, leaf);
      }
    }
    for (const strided& out : outputs_.first(with_outputs ? outputs_.size() : 0)) visit(steps_.back(), out);
  }

  // A tile's scratch, and its part of the largest operand that moves with it.
  [[nodiscard]] index_t touched_bytes() const {
    index_t largest = 1;
    const bool uncut = tile_ == whole_;
    for_each_stored(true, [&](const step& at, const strided& x) {
      const box_of box = part_of(at, tile_);
      index_t elements = 1;
      bool moves = uncut;
      for (std::size_t axis = 0; axis < at.work->extents.size(); ++axis) {
        if (x.stride[axis] == 0) continue;
        elements *= box[axis];
        moves = moves || at.follows[axis] >= 0;
      }
      // The size of a gather's table spans a whole axis, of which one element is read.
      if (moves) largest = std::max(largest, std::min(elements, index_t{1} << 50) * (x.size <= 16 ? x.size : 4));
    });
    return largest + scratch_bytes_;
  }

  // The steps along an axis that keep runs of memory long, where the axis is not an operand's outermost.
  [[nodiscard]] index_t shortest_strip(int root_axis) const {
    index_t steps = 1;
    for_each_stored(true, [&](const step& at, const strided& x) {
      const box_of box = part_of(at, tile_);
      index_t pitch = 0;
      index_t farthest = 0;
      for (std::size_t axis = 0; axis < at.work->extents.size(); ++axis) {
        if (at.follows[axis] == root_axis) pitch = absolute(x.stride[axis]);
        if (box[axis] > 1) farthest = std::max(farthest, absolute(x.stride[axis]));
      }
      if (pitch > 0 && pitch < farthest) steps = std::max(steps, tuning::deferred_strip_bytes / pitch);
    });
    return std::clamp<index_t>(tuning::deferred_scratch_bytes / std::max<index_t>(scratch_bytes_, 1), 1, steps);
  }

  // Whether one tile could write what another reads.
  [[nodiscard]] bool overwrites_input() const {
    bool found = false;
    for_each_stored(false, [&](const step& at, const strided& in) {
      const index_span extents = at.work->extents;
      for (const strided& out : outputs_) {
        const bool in_place = at.follows == steps_.back().follows &&
                              std::equal(extents.begin(), extents.end(), root_.extents.begin(), root_.extents.end()) &&
                              is_same_place(in, out, extents.size());
        found = found ||
                (!in_place && product(extents) > 0 && overlap_of(in, extents, out, root_.extents) != overlap::none);
      }
    });
    return found;
  }

  [[nodiscard]] pieces pieces_along(int axis) const {
    const index_t size = tile_[static_cast<std::size_t>(axis)];
    return {whole_[static_cast<std::size_t>(axis)], size, size / 2 + 1};
  }

  [[nodiscard]] index_t last_extent(int axis) const {
    const pieces along = pieces_along(axis);
    return along.length - (along.count() - 1) * along.size;
  }

  // A pending leaf has no address until its job is finished.
  [[nodiscard]] strided as_whole(const strided& leaf, int rank) const {
    if (!leaf.is_pending) return leaf;
    const Job* const maker = awaited(leaf).maker;
    const finished* const found = finished_of(maker);
    return settled(leaf, rank, maker->extents.data(), found == nullptr ? nullptr : found->storage);
  }

  template <class Entry>
  static const Entry* entry_of(const std::vector<Entry>& entries, const Job* work) {
    const auto found = std::find_if(entries.begin(), entries.end(), [&](const Entry& e) { return e.work == work; });
    return found == entries.end() ? nullptr : &*found;
  }

  const step* step_of(const Job* work) const { return entry_of(steps_, work); }
  const finished* finished_of(const Job* work) const { return entry_of(done_, work); }

  const Job& root_;
  std::span<const strided> outputs_;
  const std::vector<finished>& done_;
  box_of whole_{}, tile_{};
  axis_bits cut_ = 0;
  std::vector<int> cut_order_;  // outermost first; all but the last are cut into single steps
  std::vector<step> steps_;
  std::vector<const Job*> apart_;
  index_t scratch_bytes_ = 0;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
