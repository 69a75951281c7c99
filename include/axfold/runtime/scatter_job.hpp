// Hands a scatter whose rank is known only at run time to the driver, as `scatter_into` does a typed one.
#pragma once

#include <axfold/algo/scatter/scatter_driver.hpp>
#include <axfold/runtime/scatter_spec.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

// The threads that may run it, each with states of its own, within that much scratch.
template <class Work>
index_t threads_within(index_t scratch, const Work& work, index_t threads) {
  if (threads == 1 || work.states == nullptr) return threads;
  const index_t each = scatter_driver<Work>(work, 1).tile_bytes();
  if (each > 0) threads = std::clamp<index_t>(tuning::shared_state_bytes / each, 1, threads);
  // Fewer threads may need more, where they cut the slots into fewer ranges.
  while (threads > 1 && scatter_driver<Work>(work, threads).scratch_bytes() > scratch) threads -= divide_up(threads, 4);
  return threads;
}

// All ops share this. The tensors hold T, and the kernels take Taken.
template <class T, class Taken>
[[gnu::noinline]] status drive_scatter(const scatter_job& job, const slot_kernels* direct, const slot_kernels* states,
                                       const void* results) {
  using taken = decltype(converted<Taken, converting>(input<T>{}));
  const int rank = static_cast<int>(job.extents.size());
  const auto wide_index = erased_leaf<input<index_t>>(job.index, rank);
  const auto narrow_index = erased_leaf<input<std::int32_t>>(job.index, rank);
  const auto values = erased_leaf<taken>(job.updates, rank);
  const auto self = erased_leaf<input<T>>(job.self, rank);
  const auto old = erased_leaf<taken>(direct != nullptr ? job.out : job.self, rank);
  const scatter_work work{
      .rule = job.index.size == 8 ? reader_of<input<index_t>>(job.rule) : reader_of<input<std::int32_t>>(job.rule),
      .extents = job.extents,
      .index_extents = job.index_extents,
      .out_extents = job.out_extents,
      .outputs = {&job.out, 1},
      .direct = direct,
      .states = states,
      .results = results,
      .index = job.index.size == 8 ? static_cast<const erased_operand*>(&wide_index) : &narrow_index,
      .values = &values,
      .start = self.is(job.out, job.extents.size()) ? nullptr : &self,
      .keeps = true,
      .old = states != nullptr ? &old : nullptr};
  using lazy_work = std::enable_if_t<element<T>, scatter_work>;
  using driver = scatter_driver<lazy_work>;
  if (job.needed != nullptr) {
    const driver widest(work, threads_within<lazy_work>(INT64_MAX, work, INT32_MAX));
    *job.needed = std::max(driver(work, 1).scratch_bytes(), widest.scratch_bytes());
    return {};
  }
  const index_t threads = threads_within<lazy_work>(std::ssize(job.scratch), work, job.executor.concurrency());
  return driver(work, threads).template run<T>(job.scratch.data(), job.executor);
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
