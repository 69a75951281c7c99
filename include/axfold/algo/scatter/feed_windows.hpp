// Computes the deferred reductions that some feeds wait for, one stretch of an axis at a time.
#pragma once

#include <axfold/algo/deferred/evaluation.hpp>
#include <axfold/algo/scatter/feed.hpp>

#include <optional>

namespace axfold::detail::inline AXFOLD_ISA {

// Job is always `job`. As a template, this costs nothing in a file that defers nothing.
template <class Job>
class feed_windows {
 public:
  // The feeds, of which some may be null, broadcast to these extents. Until `show`, they have the strides that whole
  // results would have, so that a plan made for them is the eager one. It suits every window too.
  feed_windows(std::span<feed* const> feeds, index_span extents, int axis, const executor_ref& executor)
      : feeds_(feeds), axis_(static_cast<std::size_t>(axis)), executor_(executor), results_(executor) {
    for (const feed* each : feeds) {
      if (each != nullptr) leaves_.insert(leaves_.end(), each->leaves().begin(), each->leaves().end());
    }
    root_.inputs = leaves_;
    root_.extents = extents;
    root_.reduced = ~axis_bit(axis);
    results_.check_under(root_);
    for (const strided& leaf : leaves_) {
      operands_.push_back(is_pending(leaf) ? settled(leaf, root_.rank(), awaited(leaf).maker->extents.data(), nullptr)
                                           : leaf);
    }
    point_feeds(0);
  }

  feed_windows(const feed_windows&) = delete;
  feed_windows& operator=(const feed_windows&) = delete;

  // Returns whether there are several windows, between which these outputs may be written.
  bool cut_clear_of(std::span<const strided> outputs, index_span out_extents) {
    if (product(out_extents) == 0 || results_.reads(root_, outputs, out_extents)) return false;
    cut(1);
    return length_ < total();
  }

  // Of the stretches that are best asked for.
  [[nodiscard]] index_t length() const { return length_; }

  // The feeds now start at the stretch, and hold no more than it.
  void show(stretch wanted) {
    if (wanted.count == 0) return;
    if (wanted.count > length_) cut(wanted.count);
    box_of start{}, box{};
    std::copy(root_.extents.begin(), root_.extents.end(), box.begin());
    box[axis_] = wanted.count;
    // The length of a tile is known to give the eager bits.
    if (wanted.count != length_ && (length_ == total() || !cut_->keeps_order_in(box, operands_))) box[axis_] = length_;
    start[axis_] = std::min(wanted.first, total() - box[axis_]);
    for (const auto& step : cut_->steps().first(cut_->steps().size() - 1))
      cut_->run(step, start, box, scratch_.get(), operands_, executor_);
    cut_->bind(cut_->steps().back(), start, box, scratch_.get(), operands_);
    point_feeds(wanted.first - start[axis_]);
  }

  void show_all() { show({0, total()}); }

 private:
  [[nodiscard]] index_t total() const { return root_.extents[axis_]; }

  // Windows come one after the other, so threads share each, and it must be large enough for them all.
  void cut(index_t least_length) {
    const index_t threads = executor_.concurrency();
    cut_.emplace(results_.cut_into_tiles(
        root_, {}, {threads * tuning::window_bytes, std::min(least_length, INT64_MAX / threads) * threads}));
    length_ = cut_->tile_extents()[axis_];
    scratch_ = allocate_aligned(cut_->scratch_bytes());
  }

  void point_feeds(index_t skipped) {
    strided* next = operands_.data();
    for (strided& leaf : std::span(next, leaves_.size())) {
      if (skipped > 0) leaf.data += skipped * leaf.stride[axis_];
    }
    for (feed* each : feeds_) {
      if (each != nullptr) each->point_at(std::exchange(next, next + each->leaves().size()));
    }
  }

  std::span<feed* const> feeds_;
  std::size_t axis_;
  executor_ref executor_;
  std::vector<strided> leaves_, operands_;
  Job root_;
  evaluation<Job> results_;
  std::optional<tiling<Job>> cut_;
  index_t length_ = 0;
  aligned_bytes scratch_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
