#pragma once

#include <atomic>

#include <axfold/exec/thread_pool.hpp>

namespace support {

// A pool that tells whether a call gave it work. Small calls stay on the caller, and so test nothing about threads.
class counted_pool {
 public:
  explicit counted_pool(axfold::index_t threads) : pool_(threads) {}

  [[nodiscard]] axfold::index_t concurrency() const { return pool_.concurrency(); }

  template <class F>
  void parallel_for(axfold::index_t count, const F& task) const {
    if (count > 1) shared_ = true;
    pool_.parallel_for(count, task);
  }

  // Whether it has had a loop of several tasks since it was last asked.
  [[nodiscard]] bool was_used() const { return shared_.exchange(false); }

 private:
  axfold::thread_pool pool_;
  mutable std::atomic<bool> shared_ = false;
};

}  // namespace support
