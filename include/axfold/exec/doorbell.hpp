// How a thread waits for the others in a parallel loop.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include <axfold/core/config.hpp>

namespace axfold::detail {

// Waits for a condition on atomics: spins first, then sleeps. Ringing is one load while nobody sleeps.
// The condition must be written and read in sequentially consistent order, or a ring could be missed.
class doorbell {
 public:
  template <class Ready>
  AXFOLD_PER_ISA void wait(Ready ready) {
    if (ready()) return;
    const auto start = std::chrono::steady_clock::now();
    for (auto now = start; now - start < spin_time; now = std::chrono::steady_clock::now()) {
      // The thread that it waits for may need this core.
      if (now - start > spin_time / 16) std::this_thread::yield();
      for (int poll = 0; poll < polls_per_clock_read; ++poll) {
        if (ready()) return;
        relax();
      }
    }

    sleep_until(ready);
  }

  template <class Ready>
  AXFOLD_PER_ISA void sleep_until(Ready ready) {
    std::unique_lock lock(mutex_);
    ++sleepers_;
    rung_.wait(lock, ready);
    --sleepers_;
  }

  AXFOLD_PER_ISA void ring() {
    if (sleepers_ == 0) return;
    // Whoever counted itself a sleeper holds the mutex until it really sleeps.
    mutex_.lock();
    mutex_.unlock();
    rung_.notify_all();
  }

 private:
  // A few times the cost of waking a thread, so that calls in a loop never pay for that.
  static constexpr std::chrono::microseconds spin_time{200};
  static constexpr int polls_per_clock_read = 64;

  AXFOLD_PER_ISA static void relax() {
#if defined(__x86_64__) || defined(__i386__)
    asm volatile("pause");
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
  }

  std::atomic<int> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable rung_;
};

}  // namespace axfold::detail
