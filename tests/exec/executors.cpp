#include <algorithm>
#include <atomic>
#include <axfold/parallel.hpp>
#include <catch2/catch_test_macros.hpp>
#include <chrono>
#include <latch>
#include <memory>
#include <stdexcept>
#include <thread>
#include <vector>

#include "support/allocations.hpp"
#include "support/child.hpp"
#include "support/errors.hpp"

namespace {

namespace ax = axfold;
using ax::index_t;

// The counters are plain, so ThreadSanitizer also checks that a loop's writes are visible when it returns.
template <class Executor>
bool visits_each_once(const Executor& executor, index_t count) {
  std::vector<int> visits(static_cast<std::size_t>(count));
  executor.parallel_for(count, [&](index_t i) { ++visits.at(static_cast<std::size_t>(i)); });
  return std::ranges::count(visits, 1) == count;
}

template <class Executor>
void check_exceptions(const Executor& executor) {
  for (const index_t thrower : {0, 31, 63}) {
    std::atomic<int> running = 0;
    const auto task = [&](index_t i) {
      if (i == thrower) throw std::out_of_range("task");
      ++running;
      std::this_thread::yield();
      --running;
    };
    CHECK_THROWS_AS(executor.parallel_for(64, task), std::out_of_range);
    CHECK(running == 0);
    CHECK(visits_each_once(executor, 64));
  }
  CHECK_THROWS_AS(executor.parallel_for(64, [](index_t) { throw 7; }), int);
}

template <class Executor>
void check_nesting(const Executor& executor) {
  std::atomic<int> right = 0;
  executor.parallel_for(
      6, [&](index_t) { executor.parallel_for(5, [&](index_t) { right += visits_each_once(executor, 9) ? 1 : 0; }); });
  CHECK(right == 30);
}

TEST_CASE("a pool calls each index once") {
  for (int threads = 1; threads <= 7; ++threads) {
    const ax::thread_pool pool(threads);
    CHECK(pool.concurrency() == threads);
    for (const index_t count : {0, 1, 2, 3, 6, 7, 8, 100, 10007}) CHECK(visits_each_once(pool, count));
  }
  CHECK(ax::thread_pool().concurrency() >= 1);
}

TEST_CASE("a pool needs a sensible number of threads") {
  CHECK(support::fails_with(ax::errc::invalid_argument, [] { ax::thread_pool{0}; }, {"0 threads"}));
  CHECK(support::fails_with(ax::errc::invalid_argument, [] { ax::thread_pool{-3}; }, {"-3"}));
  CHECK(support::fails_with(ax::errc::invalid_argument, [] { ax::thread_pool{~0U}; }));
}

TEST_CASE("all of a pool's threads take part, also after they have gone to sleep") {
  const ax::thread_pool pool(4);
  std::vector<std::thread::id> before;
  for (int round = 0; round < 3; ++round) {
    std::latch all_running(4);
    std::vector<std::thread::id> ids(4);
    pool.parallel_for(4, [&](index_t i) {
      ids[static_cast<std::size_t>(i)] = std::this_thread::get_id();
      all_running.arrive_and_wait();
      if (i == 3) std::this_thread::sleep_for(std::chrono::milliseconds(2));  // The caller has to sleep too.
    });
    CHECK(ids[0] == std::this_thread::get_id());
    if (round > 0) CHECK(ids == before);
    before = ids;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

TEST_CASE("threads beyond the cores join a loop whose tasks wait for each other") {
  const index_t threads = std::thread::hardware_concurrency() + 3;
  const ax::thread_pool pool(threads);
  for (int round = 0; round < 3; ++round) {
    std::atomic<index_t> calls = 0;
    for (int loop = 0; loop < 100; ++loop) pool.parallel_for(5, [&](index_t) { ++calls; });
    std::latch all_running(threads);
    pool.parallel_for(threads, [&](index_t) { all_running.arrive_and_wait(); });
    CHECK(calls == 500);
  }
}

TEST_CASE("a pool serves several callers at once") {
  const ax::thread_pool pool(3);
  std::atomic<int> right = 0;
  {
    std::vector<std::jthread> callers(4);
    for (auto& caller : callers)
      caller = std::jthread([&] {
        for (int call = 0; call < 2000; ++call) right += visits_each_once(pool, call % 17) ? 1 : 0;
      });
  }
  CHECK(right == 8000);
}

TEST_CASE("a pool's tasks may use the pool") { check_nesting(ax::thread_pool(3)); }

TEST_CASE("an exception reaches the pool's caller, and the pool stays usable") {
  check_exceptions(ax::thread_pool(1));
  check_exceptions(ax::thread_pool(4));
}

TEST_CASE("a pool's loop allocates nothing") {
  const ax::thread_pool pool(3);
  std::atomic<index_t> total = 0;
  CHECK(support::allocations_of([&] { pool.parallel_for(100, [&](index_t i) { total += i; }); }).count == 0);
  CHECK(total == 4950);
  CHECK(support::allocations_of([] { ax::thread_pool{2}; }).count > 0);
}

TEST_CASE("a forked child may use and destroy a pool, which the parent keeps") {
  for (const int threads : {1, 2, 4}) {
    auto pool = std::make_unique<ax::thread_pool>(threads);
    const auto use_and_destroy = [&] {
      const bool right = pool->concurrency() == 1 && visits_each_once(*pool, 100);
      pool.reset();
      return right;
    };
    CHECK(visits_each_once(*pool, 100));
    CHECK(support::holds_in_child(use_and_destroy));
    std::this_thread::sleep_for(std::chrono::milliseconds(20));  // The workers go to sleep.
    CHECK(support::holds_in_child([&] { return support::holds_in_child(use_and_destroy) && use_and_destroy(); }));

    // In the middle of another thread's loop.
    std::latch all_running(threads + 1), forked(1);
    const std::jthread caller([&] {
      pool->parallel_for(threads, [&](index_t) {
        all_running.count_down();
        forked.wait();
      });
    });
    all_running.arrive_and_wait();
    CHECK(support::holds_in_child(use_and_destroy));
    forked.count_down();
    CHECK(pool->concurrency() == threads);
  }
}

TEST_CASE("a forked child may use openmp", "[openmp]") {
  CHECK(visits_each_once(ax::openmp, 100));
  CHECK(support::holds_in_child([] { return visits_each_once(ax::openmp, 100); }));
}

TEST_CASE("openmp is an executor", "[openmp]") {
  CHECK(ax::openmp.concurrency() >= 1);
  for (const index_t count : {0, 1, 2, 1001}) CHECK(visits_each_once(ax::openmp, count));
  check_nesting(ax::openmp);
  check_exceptions(ax::openmp);
}

}  // namespace
