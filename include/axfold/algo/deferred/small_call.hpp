// Runs a call that waits for deferred reductions and is too small to cut into tiles. It needs no heap.
#pragma once

#include <axfold/algo/deferred/job.hpp>
#include <axfold/cpu/state_array.hpp>
#include <axfold/plan/tuning.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Job is always `job`. As a template, this costs nothing in a file that defers nothing.
template <class Job>
class small_call {
 public:
  // Lists the jobs under the root. False if they are too many or too large.
  bool admits(const Job& work) {
    if (product(work.extents) > tuning::small_deferred_elements) return false;
    for (const strided& leaf : work.inputs) {
      if (leaf.is_pending && !add(*awaited(leaf).maker)) return false;
    }
    return true;
  }

  void run_listed(const executor_ref& executor) const {
    for (const auto& [work, storage] : std::span(jobs_, count_)) {
      if (work->check != nullptr) require(work->check(work->self, executor));
      run_job(*work, storage, {}, executor);
    }
  }

  // Only the root writes to the outputs, and so every check comes before that.
  void run(const Job& root, std::span<const strided> outputs, const executor_ref& executor) const {
    run_listed(executor);
    run_job(root, nullptr, outputs, executor);
  }

  // Adds the job of a leaf, and points that at the place of its result. False if it is not pending, or is not admitted.
  template <int Rank>
  bool settle(leaf<Rank>& x) {
    if (!x.is_pending) return false;
    const job_result& result = awaited(x);
    const Job& maker = *result.maker;
    if (!add(maker)) return false;
    const strided dense = maker.layout(maker.number_of(result), maker.extents.data(), storage_of(&maker));
    x.data = dense.data;
    for (index_t& stride : x.stride) stride = stride > 0 ? dense.stride[stride - 1] : 0;
    return true;
  }

 private:
  // Lists the jobs under one, and then itself.
  bool add(const Job& maker) {
    if (storage_of(&maker) != nullptr) return true;
    if (product(maker.extents) == 0 || !admits(maker)) return false;
    const index_t bytes = maker.bytes(maker.extents.data());
    if (count_ == tuning::small_deferred_jobs || used_ + bytes > tuning::small_deferred_bytes) return false;
    jobs_[count_++] = {&maker, room_ + std::exchange(used_, used_ + bytes)};
    return true;
  }

  [[nodiscard]] std::byte* storage_of(const Job* work) const {
    for (const auto& [listed, storage] : std::span(jobs_, count_)) {
      if (listed == work) return storage;
    }
    return nullptr;
  }

  AXFOLD_OUT_OF_LINE void run_job(const Job& work, std::byte* storage, std::span<const strided> outputs,
                                  const executor_ref& executor) const {
    const std::size_t count = work.inputs.size() + 1 + work.results.size() + outputs.size();
    auto* const operands = AXFOLD_STACK_ARRAY(strided, count);
    strided* next = operands;
    for (const strided& leaf : work.inputs) {
      if (const Job* const maker = leaf.is_pending ? awaited(leaf).maker : nullptr)
        new (next++) strided(settled(leaf, work.rank(), maker->extents.data(), storage_of(maker)));
      else
        *next++ = leaf;
    }
    *next++ = {};
    std::copy(outputs.begin(), outputs.end(), next);
    work.put_results(operands, work.extents.data(), storage);
    work.run(work.self, {operands, count}, work.extents, executor);
  }

  struct listed_job {
    const Job* work;
    std::byte* storage;
  };

  alignas(64) std::byte room_[tuning::small_deferred_bytes];
  listed_job jobs_[tuning::small_deferred_jobs];  // each after those that it waits for
  std::size_t count_ = 0;
  index_t used_ = 0;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
