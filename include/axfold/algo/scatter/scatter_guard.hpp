// Puts back the outputs of a scatter if an exception passes it, at a cost in proportion to the scatter's own.
#pragma once

#include <axfold/algo/scatter/scatter_driver.hpp>

#include <vector>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Job, class Out, class... Others>
class scatter_guard {
 public:
  scatter_guard(const Job& job, bool wanted)
      : whole_(wanted && !hits_few(job) ? job.outputs : std::span<const strided>{}, job.out_extents) {
    if (wanted && hits_few(job)) save_hit_slots(job);
  }

  scatter_guard(const scatter_guard&) = delete;
  scatter_guard& operator=(const scatter_guard&) = delete;

  ~scatter_guard() {
    if (std::uncaught_exceptions() == exceptions_) return;
    const std::byte* from = bytes_.data();
    for (const std::span<std::byte> slot : slots_)
      std::memcpy(slot.data(), std::exchange(from, from + slot.size()), slot.size());
  }

 private:
  static bool hits_few(const Job& job) {
    return job.starts == decltype(job.starts){} &&
           product(job.extents) < product(job.out_extents) / tuning::backup_ratio;
  }

  // A scatter with the same index, whose update only reads each slot.
  void save_hit_slots(Job job) {
    if (product(job.extents) == 0) return;
    scatter_guard* const self = this;
    const slot_kernels saving{&self, sizeof(Out), 0, [](const void* cell, const picked_rows& rows) {
                                (*static_cast<scatter_guard* const*>(cell))->save(rows);
                              }};
    const Out unused{};
    const auto values = leaf_feed<input<Out>>(row_major(bytes_of(&unused), sizeof(Out), {}), 0);
    job.direct = &saving;
    job.states = nullptr;
    job.values = &values;
    job.valid = job.old = job.old_valid = nullptr;
    scatter_driver<Job>(job, 1).update({0, job.length()}, nullptr, {});
  }

  void save(const picked_rows& rows) {
    for (index_t i = 0; i < rows.count; ++i) {
      const std::span slot(rows.slots + rows.picks[i].offset, static_cast<std::size_t>(rows.lanes) * sizeof(Out));
      bytes_.insert(bytes_.end(), slot.begin(), slot.end());
      slots_.push_back(slot);
    }
  }

  int exceptions_ = std::uncaught_exceptions();
  output_guard<Out, Others...> whole_;
  std::vector<std::span<std::byte>> slots_;
  std::vector<std::byte> bytes_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
