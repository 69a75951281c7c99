// Tells an object that fork() has copied it into a child, where the parent's other threads do not exist.
#pragma once

#include <pthread.h>

#include <atomic>
#include <mutex>

#include <axfold/core/config.hpp>

namespace axfold::detail {

// Remembers the process that made it. A check is one load, where getpid() would be a system call.
class process_mark {
 public:
  AXFOLD_PER_ISA process_mark() : process_(&watch()), made_in_(generation()) {}

  // 1 at first, and one more in each child.
  [[nodiscard]] AXFOLD_PER_ISA unsigned generation() const {
    return process_->generation.load(std::memory_order_relaxed);
  }

  [[nodiscard]] AXFOLD_PER_ISA bool inherited() const { return generation() != made_in_; }

  // For short and rare steps. fork() waits for it, so a child finds it free and what it guards whole.
  [[nodiscard]] AXFOLD_PER_ISA std::mutex& mutex() const { return process_->mutex; }

 private:
  struct process {
    std::atomic<unsigned> generation = 1;
    std::mutex mutex;
  };

  // Each shared library and instruction set may have its own, so a mark keeps the address.
  AXFOLD_PER_ISA static process& watch() {
    static constinit process self;
    const auto before = [] { self.mutex.lock(); };
    const auto in_parent = [] { self.mutex.unlock(); };
    const auto in_child = [] {
      self.generation.fetch_add(1, std::memory_order_relaxed);
      self.mutex.unlock();
    };
    [[maybe_unused]] static const int registered = pthread_atfork(before, in_parent, in_child);
    return self;
  }

  process* process_;
  unsigned made_in_;
};

}  // namespace axfold::detail
