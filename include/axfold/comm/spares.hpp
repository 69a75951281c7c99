// Scratch that a communicator and its groups share, so that memory follows the calls in progress and not the groups.
#pragma once

#include <axfold/core/config.hpp>

#include <array>
#include <atomic>
#include <memory>

namespace axfold::detail::comm {

// Any thread may take and give. It has no lock, which a forked child could find held.
template <class Scratch>
class spares {
 public:
  spares() = default;
  spares(const spares&) = delete;
  spares& operator=(const spares&) = delete;

  AXFOLD_PER_ISA ~spares() {
    for (std::atomic<Scratch*>& slot : slots_) delete slot.load();
  }

  AXFOLD_PER_ISA std::unique_ptr<Scratch> take() {
    for (std::atomic<Scratch*>& slot : slots_) {
      if (Scratch* spare = slot.exchange(nullptr)) return std::unique_ptr<Scratch>(spare);
    }
    return std::make_unique<Scratch>();
  }

  // Frees it if every slot is full.
  AXFOLD_PER_ISA void give(std::unique_ptr<Scratch> used) {
    for (std::atomic<Scratch*>& slot : slots_) {
      if (used) used.reset(slot.exchange(used.release()));
    }
  }

 private:
  std::array<std::atomic<Scratch*>, 8> slots_{};
};

}  // namespace axfold::detail::comm
