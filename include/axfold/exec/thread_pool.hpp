// The library's own executor.
#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <memory>
#include <mutex>
#include <new>
#include <thread>

#include <axfold/core/config.hpp>
#include <axfold/core/error.hpp>
#include <axfold/exec/doorbell.hpp>
#include <axfold/exec/first_exception.hpp>
#include <axfold/exec/process_mark.hpp>

namespace axfold {

// A fixed set of threads for `on(pool)`. The calling thread is one of them.
//
// The workers serve one loop at a time. A call that finds them taken, from another thread or from one of the pool's own
// tasks, runs its loop itself, so no call ever waits for another. So does every call in a forked child.
//
// Threads beyond the cores that the pool may run on are spare: they would only take turns with the others. They join a
// loop one at a time, as long as it lasts, so that tasks which wait for each other still get a thread each.
class thread_pool {
 public:
  // One thread for each that the hardware runs at once.
  AXFOLD_PER_ISA thread_pool() : thread_pool(std::max(1U, std::thread::hardware_concurrency())) {}

  // Starts `threads - 1` workers.
  template <std::integral N>
  AXFOLD_PER_ISA explicit thread_pool(N threads) : thread_pool(unstarted{}, static_cast<index_t>(threads)) {
    const index_t cores = usable_cores();
    // After delegating, the destructor joins the earlier workers should one fail to start.
    for (index_t t = 1; t < size_; ++t)
      seat_of(t).worker = std::thread([this, t, is_spare = t >= cores] { serve(t, is_spare); });
  }

  thread_pool(const thread_pool&) = delete;
  thread_pool& operator=(const thread_pool&) = delete;

  AXFOLD_PER_ISA ~thread_pool() {
    if (mark_.inherited()) forget_workers();
    gate_ |= stopping;
    work_bell_.ring();
    for (index_t t = 1; t < size_; ++t)
      if (seat_of(t).worker.joinable()) seat_of(t).worker.join();
  }

  AXFOLD_PER_ISA index_t concurrency() const { return mark_.inherited() ? 1 : size_; }

  // Calls `task(i)` once for each i in [0, count). If a task throws, the rest may be skipped, and the exception leaves
  // this call once no task is running.
  template <std::invocable<index_t> F>
  AXFOLD_PER_ISA void parallel_for(index_t count, F&& task) const {
    if (count <= 1 || concurrency() == 1 || taken_.exchange(true, std::memory_order_acquire)) {
      for (index_t i = 0; i < count; ++i) task(i);
      return;
    }
    detail::first_exception failure;
    const auto guarded = [&](index_t i) { failure.run(task, i); };
    context_ = &guarded;
    call_ = [](const void* context, index_t i) { (*static_cast<decltype(&guarded)>(context))(i); };
    run_loop(count);
    taken_.store(false, std::memory_order_release);
    failure.rethrow();
  }

 private:
  static constexpr std::size_t cache_line = 128;  // Covers pairs of 64-byte lines, which are prefetched together.

  // One thread and its run of the current loop. The same thread gets the same run in each call, so its data may still
  // be in its cache.
  struct alignas(cache_line) seat {
    std::atomic<index_t> next;
    index_t end;
    std::thread worker;
  };

  // The fields of gate_. Workers enter only while it is open, so a caller never waits for one that is still asleep.
  static constexpr std::uint64_t workers_inside = (1U << 30) - 1;
  static constexpr std::uint64_t open = 1U << 30;
  static constexpr std::uint64_t stopping = 1U << 31;
  static constexpr std::uint64_t one_loop = std::uint64_t{1} << 32;

  // Long beside the time to wake a thread and to switch to it.
  static constexpr std::chrono::milliseconds spare_delay{1};

  struct unstarted {};

  AXFOLD_PER_ISA static index_t usable_cores() {
#ifdef CPU_COUNT
    if (cpu_set_t allowed; sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
#endif
    const index_t all = std::thread::hardware_concurrency();
    return all > 0 ? all : max_threads;
  }
  AXFOLD_PER_ISA thread_pool(unstarted, index_t threads) : size_(threads) {
    if (threads < 1 || threads > max_threads)
      detail::raise(detail::status::failure(errc::invalid_argument,
                                            "thread_pool: %lld threads; expected 1 to %lld, the caller included",
                                            detail::printed(threads), detail::printed(max_threads)));
    seats_ = std::make_unique<seat[]>(static_cast<std::size_t>(threads));
  }

  AXFOLD_PER_ISA seat& seat_of(index_t thread) const { return seats_.get()[thread]; }

  // A child has no workers to join, and a bell that they slept on would wait for them in its destructor.
  AXFOLD_PER_ISA void forget_workers() {
    for (index_t t = 1; t < size_; ++t) ::new (&seat_of(t).worker) std::thread;
    for (detail::doorbell* bell : {&work_bell_, &done_bell_}) ::new (bell) detail::doorbell;
    ::new (&spare_turn_) std::mutex;
  }

  AXFOLD_PER_ISA void run_loop(index_t count) const {
    const index_t each = count / size_, longer = count % size_;
    seats_in_use_ = std::min(count, size_);
    for (index_t t = 0, begin = 0; t < seats_in_use_; ++t) {
      seat_of(t).next.store(begin, std::memory_order_relaxed);
      seat_of(t).end = begin += each + (t < longer ? 1 : 0);
    }
    gate_ += one_loop | open;
    work_bell_.ring();
    take_tasks(0);
    gate_ -= open;
    done_bell_.wait([this] { return (gate_ & workers_inside) == 0; });
  }

  // This thread's own run first, then what is left of the others'.
  AXFOLD_PER_ISA void take_tasks(index_t thread) const {
    for (index_t k = 0, seats = seats_in_use_, first = thread < seats ? thread : 0; k < seats; ++k) {
      seat& from = seat_of(first + k < seats ? first + k : first + k - seats);
      while (from.next.load(std::memory_order_relaxed) < from.end) {
        const index_t i = from.next.fetch_add(1, std::memory_order_relaxed);
        if (i < from.end) call_(context_, i);
      }
    }
  }

  // Waits for a loop after the last, or for the end, and returns the gate.
  AXFOLD_PER_ISA std::uint64_t next_loop(std::uint64_t last_loop, bool is_spare) const {
    std::uint64_t gate = 0;
    const auto is_new = [&] {
      gate = gate_;
      return gate / one_loop != last_loop || (gate & stopping) != 0;
    };
    if (!is_spare) {
      work_bell_.wait(is_new);
      return gate;
    }
    // One spare thread looks out for a loop that outlasts the delay. The others are not woken at all.
    const std::scoped_lock turn(spare_turn_);
    do {
      work_bell_.sleep_until(is_new);
      if ((gate & stopping) != 0) break;
      last_loop = gate / one_loop;
      std::this_thread::sleep_for(spare_delay);
    } while (is_new() || (gate & open) == 0);
    return gate;
  }

  AXFOLD_PER_ISA void serve(index_t thread, bool is_spare) const {
    for (std::uint64_t gate = 0;;) {
      gate = next_loop(gate / one_loop, is_spare);
      if ((gate & stopping) != 0) return;
      while ((gate & open) != 0 && !gate_.compare_exchange_weak(gate, gate + 1)) {
      }
      if ((gate & open) == 0) continue;
      take_tasks(thread);
      if ((--gate_ & (open | workers_inside)) == 0) done_bell_.ring();
    }
  }

  static constexpr index_t max_threads = 1 << 16;  // More is a mistake, such as an unsigned -1.

  index_t size_;
  detail::process_mark mark_;
  std::unique_ptr<seat[]> seats_;
  alignas(cache_line) mutable std::atomic<bool> taken_ = false;
  mutable detail::doorbell work_bell_, done_bell_;
  mutable std::mutex spare_turn_;
  alignas(cache_line) mutable std::atomic<std::uint64_t> gate_ = 0;
  mutable void (*call_)(const void*, index_t) = nullptr;
  mutable const void* context_ = nullptr;
  mutable index_t seats_in_use_ = 0;
};

}  // namespace axfold
