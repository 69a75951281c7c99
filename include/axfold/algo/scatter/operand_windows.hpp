// Computes the deferred reductions that some operands wait for, one stretch of an axis at a time. Threads take its
// tiles, as under any other call, and the results that the operands read are joined into one window.
#pragma once

#include <axfold/algo/deferred/evaluation.hpp>
#include <axfold/algo/scatter/erased_operand.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Job is always `job`. As a template, this costs nothing in a file that defers nothing.
template <class Job>
class operand_windows {
 public:
  // The operands, of which some may be null, broadcast to these extents. Until `show`, they have the strides that whole
  // results would have, so that a plan made for them is the eager one. It suits every window too.
  operand_windows(std::span<erased_operand* const> sources, index_span extents, int axis, const executor_ref& executor)
      : sources_(sources),
        axis_(static_cast<std::size_t>(axis)),
        executor_(executor),
        leaves_(leaves_of(sources)),
        root_{leaves_, extents, ~axis_bit(axis)},
        results_(executor),
        cut_(results_.cut_into_tiles(root_, {})) {
    box_of whole{};
    std::copy(extents.begin(), extents.end(), whole.begin());
    cut_.bind(cut_.steps().back(), {}, whole, nullptr, whole_leaves_);
    point_operands(whole_leaves_.data());
    for (const auto& step : inner_steps()) {
      const auto waits = [&](const strided& leaf) { return leaf.is_pending && awaited(leaf).maker == step.work; };
      if (std::none_of(leaves_.begin(), leaves_.end(), waits)) continue;
      const auto along = std::find(step.follows.begin(), step.follows.end(), axis) - step.follows.begin();
      joined_.push_back({&step, static_cast<std::size_t>(along), tiling<Job>::part_of(step, whole), {}, 0});
    }
    operands_.resize(static_cast<std::size_t>(executor.concurrency() > 1 ? tiles_in_window() : 1));
    scratch_ = allocate_aligned(std::ssize(operands_) * cut_.scratch_bytes());
  }

  operand_windows(const operand_windows&) = delete;
  operand_windows& operator=(const operand_windows&) = delete;

  // Of the stretches that are best asked for.
  [[nodiscard]] index_t length() const { return tile_length() * tiles_in_window(); }

  // Whether there are several windows, between which these outputs may be written.
  [[nodiscard]] bool suit(std::span<const strided> outputs, index_span out_extents) const {
    return length() < total() && product(out_extents) > 0 && !results_.reads(root_, outputs, out_extents);
  }

  // The operands now start at the stretch, and hold no more than it.
  void show(stretch window) {
    if (window.count == 0) return;
    for (joined& each : joined_) each.resize(window.count);
    const index_t tiles = joined_.empty() ? 0 : divide_up(window.count, tile_length());
    const index_t tasks = tiles < executor_.concurrency() ? 1 : std::min(tiles, std::ssize(operands_));
    executor_.parallel_for(tasks, [&](index_t task) {
      for (index_t tile = share_start(tiles, tasks, task); tile < share_start(tiles, tasks, task + 1); ++tile)
        run_tile(window, window.first + tile * tile_length(), task, tasks == 1 ? executor_ : executor_ref{});
    });

    std::vector<strided>& shown = operands_[0];
    shown = whole_leaves_;
    for (std::size_t i = 0; i < leaves_.size(); ++i) {
      const auto makes = [&](const joined& each) { return each.step->work == awaited(leaves_[i]).maker; };
      const auto found = leaves_[i].is_pending ? std::find_if(joined_.begin(), joined_.end(), makes) : joined_.end();
      if (found != joined_.end())
        shown[i] = settled(leaves_[i], root_.rank(), found->box.data(), found->storage.get());
      else if (window.first > 0)
        shown[i].data += window.first * shown[i].stride[axis_];
    }
    point_operands(shown.data());
  }

  void show_all() { show({0, total()}); }

 private:
  // A window of the results of a step that the operands read.
  struct joined {
    const typename tiling<Job>::step* step;
    std::size_t axis;  // of the step's job
    box_of box;
    aligned_bytes storage;
    index_t capacity;

    void resize(index_t length) {
      box[axis] = length;
      if (length <= capacity) return;
      storage = allocate_aligned(step->work->bytes(box.data()));
      capacity = length;
    }

    // Takes a part of a tile's results to a position of the window. Both are dense, with their axes in one order.
    void take(std::byte* tile, index_t tile_length, stretch part, index_t position) const {
      const Job& work = *step->work;
      box_of tile_box = box;
      tile_box[axis] = tile_length;
      index_t inside = 1, outside = 1;
      for (std::size_t other = 0; other < work.extents.size(); ++other) {
        if (other == axis || contains(work.reduced, static_cast<int>(other))) continue;
        ((other > axis) != work.column_major ? inside : outside) *= box[other];
      }
      for (std::size_t result = 0; result < work.results.size(); ++result) {
        const index_t step_bytes = inside * work.results[result].size;
        const std::byte* const from = tile + work.bytes_before(result, tile_box.data()) + part.first * step_bytes;
        std::byte* const to = storage.get() + work.bytes_before(result, box.data()) + position * step_bytes;
        for (index_t i = 0; i < outside; ++i)
          std::copy_n(from + i * tile_length * step_bytes, part.count * step_bytes, to + i * box[axis] * step_bytes);
      }
    }
  };

  static std::vector<strided> leaves_of(std::span<erased_operand* const> sources) {
    std::vector<strided> leaves;
    for (const erased_operand* each : sources) {
      if (each != nullptr) leaves.insert(leaves.end(), each->leaves().begin(), each->leaves().end());
    }
    return leaves;
  }

  [[nodiscard]] index_t total() const { return root_.extents[axis_]; }
  [[nodiscard]] index_t tile_length() const { return cut_.tile_extents()[axis_]; }
  [[nodiscard]] auto inner_steps() const { return cut_.steps().first(cut_.steps().size() - 1); }

  [[nodiscard]] index_t tiles_in_window() const {
    return std::min(executor_.concurrency() * tuning::window_tiles, cut_.tiles());
  }

  // Tiles have one length, so the last one of the axis starts early.
  void run_tile(stretch window, index_t first, index_t task, const executor_ref& executor) {
    box_of start{};
    start[axis_] = std::min(first, total() - tile_length());
    std::byte* const scratch = scratch_.get() + task * cut_.scratch_bytes();
    for (const auto& step : inner_steps())
      cut_.run(step, start, cut_.tile_extents(), scratch, operands_[static_cast<std::size_t>(task)], executor);
    const stretch part{first - start[axis_], std::min(tile_length(), window.end() - first)};
    for (const joined& each : joined_)
      each.take(scratch + each.step->offset, tile_length(), part, first - window.first);
  }

  void point_operands(const strided* leaves) {
    for (erased_operand* each : sources_) {
      if (each != nullptr) each->point_at(std::exchange(leaves, leaves + each->leaves().size()));
    }
  }

  std::span<erased_operand* const> sources_;
  std::size_t axis_;
  executor_ref executor_;
  std::vector<strided> leaves_, whole_leaves_;
  Job root_;
  evaluation<Job> results_;
  tiling<Job> cut_;
  std::vector<joined> joined_;
  std::vector<std::vector<strided>> operands_;  // for each task
  aligned_bytes scratch_;
};

template <class... Expressions>
inline constexpr bool any_defers = (defers<decltype(Expressions::formula)> || ...);

template <class... Expressions>
using windows_for = operand_windows<std::enable_if_t<any_defers<Expressions...>, job>>;

}  // namespace axfold::detail::inline AXFOLD_ISA
