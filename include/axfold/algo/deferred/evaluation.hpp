// Runs a call that waits for deferred reductions: first those that cannot be cut with it, then tile by tile.
#pragma once

#include <axfold/algo/common/checks.hpp>
#include <axfold/algo/deferred/small_call.hpp>
#include <axfold/algo/deferred/tiling.hpp>
#include <axfold/core/aligned_bytes.hpp>
#include <axfold/expr/expression.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Job is always `job`. As a template, this costs nothing in a file that defers nothing.
template <class Job>
class evaluation {
 public:
  explicit evaluation(const executor_ref& executor) : executor_(executor) {}

  // The outputs have the root's axes, and do not overlap each other.
  void run(const Job& root, std::span<const strided> outputs) {
    const tiling<Job> cut = cut_into_tiles(root, outputs);

    // Threads take tiles of their own, unless there are too few: then they share each.
    const index_t tiles = cut.tiles();
    const index_t threads = executor_.concurrency();
    const index_t tasks = threads == 1 || tiles < threads ? 1 : std::min(tiles, threads * tuning::tasks_per_thread);
    const aligned_bytes scratch = allocate_aligned(tasks * cut.scratch_bytes());
    executor_.parallel_for(tasks, [&](index_t task) {
      std::vector<strided> operands;
      for (index_t tile = share_start(tiles, tasks, task); tile < share_start(tiles, tasks, task + 1); ++tile) {
        box_of start, extents;
        cut.locate(tile, start, extents);
        for (const auto& step : cut.steps()) {
          cut.run(step, start, extents, scratch.get() + task * cut.scratch_bytes(), operands,
                  tasks == 1 ? executor_ : executor_ref{});
        }
      }
    });
  }

  // Whether the root, or a job that was checked, reads from these outputs, which have elements.
  [[nodiscard]] bool reads(const Job& root, std::span<const strided> outputs, index_span out_extents) const {
    const auto clobbered = [&](const Job* work) {
      return product(work->extents) > 0 &&
             std::any_of(work->inputs.begin(), work->inputs.end(), [&](const strided& leaf) {
               return !leaf.is_pending && may_clobber({&leaf, 1}, work->extents, outputs, out_extents);
             });
    };
    return clobbered(&root) || std::any_of(checked_.begin(), checked_.end(), clobbered);
  }

  // Also checks the jobs under the root, and computes those that cannot be cut with it.
  tiling<Job> cut_into_tiles(const Job& root, std::span<const strided> outputs) {
    check_under(root);
    tiling<Job> cut(root, outputs, done_);
    while (const Job* const first = cut.next_whole()) finish(*first);
    return cut;
  }

  // The leaf, pointing at its whole result, which lives as long as this object.
  strided settle(const strided& leaf, int rank) {
    check(leaf);
    const Job& maker = *awaited(leaf).maker;
    const auto found = std::find_if(done_.begin(), done_.end(), [&](const auto& each) { return each.work == &maker; });
    return settled(leaf, rank, maker.extents.data(), found != done_.end() ? found->storage : finish(maker));
  }

 private:
  void check_under(const Job& work) {
    for (const strided& leaf : work.inputs) check(leaf);
  }

  // Each job under a leaf, once.
  void check(const strided& leaf) {
    if (!leaf.is_pending) return;
    const Job* const work = awaited(leaf).maker;
    if (std::count(checked_.begin(), checked_.end(), work) > 0) return;
    checked_.push_back(work);
    if (work->check != nullptr) require(work->check(work->self, executor_));
    check_under(*work);
  }

  std::byte* finish(const Job& work) {
    std::byte* const storage = memory_.emplace_back(allocate_aligned(work.bytes(work.extents.data()))).get();
    std::vector<strided> outputs(work.results.size());
    for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i] = work.layout(i, work.extents.data(), storage);
    if (storage != nullptr) run(work, outputs);
    done_.push_back({&work, storage});
    return storage;
  }

  executor_ref executor_;
  std::vector<typename tiling<Job>::finished> done_;
  std::vector<const Job*> checked_;
  std::vector<aligned_bytes> memory_;
};

// Calls run(operands, extents, executor) for each tile of the root, with the pending inputs computed.
template <class Job, class Run>
void run_in_tiles(Job root, std::span<const strided> outputs, const executor_ref& executor, const Run& run) {
  root.runs(run);
  if (small_call<Job> whole; whole.admits(root)) return whole.run(root, outputs, executor);
  evaluation<Job>(executor).run(root, outputs);
}

// For a consumer that cannot be cut: computes the results that an expression waits for, and points it at them.
template <class Formula, int Rank>
void compute_deferred([[maybe_unused]] expression<Formula, Rank>& x, [[maybe_unused]] const executor_ref& executor) {
  if constexpr (defers<Formula>) {
    auto& results = x.owned.template make<evaluation<std::enable_if_t<defers<Formula>, job>>>(executor);
    for (leaf<Rank>& each : x.leaves) {
      if (each.is_pending) each = leaf<Rank>::of(results.settle(each, Rank));
    }
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
