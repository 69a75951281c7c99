// Lets an exception out of a parallel loop.
#pragma once

#include <atomic>
#include <exception>

#include <axfold/core/config.hpp>

namespace axfold::detail {

// Carries the first exception of a parallel loop to its caller. Tasks that start after it are skipped.
class first_exception {
 public:
  template <class F>
  AXFOLD_PER_ISA void run(F& task, index_t i) noexcept {
#ifdef __cpp_exceptions
    if (caught_.load(std::memory_order_relaxed)) return;
    try {
      task(i);
    } catch (...) {
      if (!caught_.exchange(true, std::memory_order_relaxed)) exception_ = std::current_exception();
    }
#else
    task(i);
#endif
  }

  // Only once every task has ended.
  AXFOLD_PER_ISA void rethrow() const {
    if (caught_.load(std::memory_order_relaxed)) std::rethrow_exception(exception_);
  }

 private:
  std::atomic<bool> caught_ = false;
  std::exception_ptr exception_;
};

}  // namespace axfold::detail
