// Puts back the outputs of a scatter if an exception passes it, at a cost in proportion to the scatter's own.
#pragma once

#include <axfold/algo/scatter/scatter_driver.hpp>

#include <vector>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Work, class Out, class... Others>
class scatter_guard {
 public:
  scatter_guard(const Work& work, bool wanted)
      : whole_(wanted && !hits_few(work) ? work.outputs : std::span<const strided>{}, work.out_extents) {
    if (wanted && hits_few(work)) save_hit_slots(work);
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
  static bool hits_few(const Work& work) {
    return work.start == nullptr && work.other_starts.empty() &&
           product(work.extents) < product(work.out_extents) / tuning::backup_ratio;
  }

  // A scatter with the same index, whose update only reads each slot.
  void save_hit_slots(Work work) {
    if (product(work.extents) == 0) return;
    scatter_guard* const self = this;
    const slot_kernels saving{&self, sizeof(Out), 0, [](const void* cell, const picked_rows& rows) {
                                (*static_cast<scatter_guard* const*>(cell))->save(rows);
                              }};
    const Out unused{};
    const auto values = erased_leaf<input<Out>>(row_major(bytes_of(&unused), sizeof(Out), {}), 0);
    work.direct = &saving;
    work.states = nullptr;
    work.add_listed = nullptr;
    work.values = &values;
    work.valid = work.old = work.old_valid = nullptr;
    scatter_driver<Work>(work, 1).update({0, work.length()}, nullptr, {});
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
