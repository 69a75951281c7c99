// Supplies threads as ranks, and tests what only threads have.
#include "ranks.hpp"
#include "support/child.hpp"

#include <latch>

namespace ranks {

void on(std::initializer_list<int> sizes, const body& test) {
  for (const int size : sizes) on_threads(size, test);
}

TEST_CASE("threads meet by name") {
  ax::rendezvous hub;
  on_threads(5, [&](member& self) {
    const bool even = self.rank % 2 == 0;
    expect_usable(hub.join(even ? "even" : "odd", even ? 3 : 2, self.rank / 2));
  });
}

TEST_CASE("a name can be used again while others still hold the last communicator") {
  ax::rendezvous hub;
  on_threads(3, [&](member& self) {
    for (int step = 0; step < 200; ++step) expect_usable(hub.join("step", self.size, self.rank));
  });
}

TEST_CASE("a bad join is an error that leaves the group as it was") {
  ax::rendezvous hub;
  expect_error(errc::invalid_argument, {"has 0"}, [&] { (void)hub.join("", 1, 0); });
  expect_error(errc::invalid_argument, {"has 128"}, [&] { (void)hub.join(std::string(128, 'n'), 1, 0); });
  expect_error(errc::invalid_argument, {"rank 2", "2 ranks"}, [&] { (void)hub.join("pair", 2, 2); });
  expect_error(errc::invalid_argument, {"rank -1"}, [&] { (void)hub.join("pair", 2, -1); });
  expect_error(errc::invalid_argument, {"0 ranks"}, [&] { (void)hub.join("pair", 0, 0); });
  const ax::communicator first = hub.join("pair", 2, 0);
  expect_error(errc::invalid_argument, {"rank 0 has already joined"}, [&] { (void)hub.join("pair", 2, 0); });
  expect_error(errc::collective_mismatch, {"size 3", "size 2"}, [&] { (void)hub.join("pair", 3, 1); });
  on_threads(2, [&](member& self) { expect_usable(self.rank == 0 ? first : hub.join("pair", 2, 1)); });
}

TEST_CASE("a rank that never joins is named, and the name can then be used again") {
  ax::rendezvous hub;
  {
    ax::communicator alone = hub.join("pair", 2, 0);
    alone.set_timeout(std::chrono::milliseconds(10));
    expect_error(errc::timeout, {"rank 1"}, [&] { expect_usable(alone); });
  }
  on_threads(2, [&](member& self) { expect_usable(hub.join("pair", 2, self.rank)); });
}

TEST_CASE("a rank that joins after another has left gets peer_failed") {
  ax::rendezvous hub;
  (void)hub.join("pair", 2, 0);
  expect_error(errc::peer_failed, {"rank 0"}, [&] { expect_usable(hub.join("pair", 2, 1)); });
  report_failures();
}

TEST_CASE("a count of more ranks than the element type holds saturates in place") {
  on_threads(130, [](member& self) {
    std::int8_t x = 0;
    ax::all_reduce<op::count>(self.comm, x);
    expect(x == 127);
  });
}

TEST_CASE("a forked child may destroy the ranks of threads, and hears of those that were in a call") {
  auto hub = std::make_unique<ax::rendezvous>();
  std::vector<ax::communicator> pair{hub->join("pair", 2, 0), hub->join("pair", 2, 1)};
  std::latch reading(1), forked(1);
  const auto sum_of_ones = [&](std::size_t rank) {
    const auto read = [&, rank](float value) {
      if (value == 0 && rank == 0 && !reading.try_wait()) {
        reading.count_down();
        forked.wait();
      }
      return 1.0F;
    };
    std::vector<float> x(large), out(large);
    ax::all_reduce<op::sum>(pair[rank], ax::elementwise(read, x), ax::into(out));
    expect(std::ranges::count(out, 2.0F) == large);
  };
  {
    const std::jthread stalling(sum_of_ones, 0), waiting(sum_of_ones, 1);
    reading.wait();
    const auto refuses = [&] {
      try {
        expect_usable(pair[0]);
      } catch (const ax::error& caught) {
        const bool right = caught.code() == errc::peer_failed && hub->join("alone", 1, 0).size() == 1;
        pair.clear();
        hub.reset();
        return right;
      }
      return false;
    };
    // The second rank is soon asleep in the call, but nothing tells when.
    bool refused = false;
    for (int attempt = 0; attempt < 100 && !refused; ++attempt) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      refused = support::holds_in_child(refuses);
    }
    expect(refused);
    forked.count_down();
  }
#ifndef AXFOLD_SANITIZED  // ThreadSanitizer lets no such child start a thread.
  expect(support::holds_in_child([&] {
    float x[2] = {1, 2};
    const auto add = [&](std::size_t rank) {
      std::vector<float> own = {x[rank]};
      ax::all_reduce<op::sum>(pair[rank], own);
      x[rank] = own[0];
    };
    std::thread other(add, 1);
    add(0);
    other.join();
    return x[0] == 3 && x[1] == 3;
  }));
#endif
  report_failures();
}

TEST_CASE("a second call on a communicator that is in one is refused") {
  on_threads(1, [](member& self) {
    const auto nested = [&](float value) {
      expect_error(errc::invalid_argument, {"already in a call"}, [&] { expect_usable(self.comm); });
      return value;
    };
    std::vector<float> x = {1}, out = {0};
    ax::all_reduce<op::sum>(self.comm, ax::elementwise(nested, x), ax::into(out));
    expect(out[0] == 1);
  });
}

}  // namespace ranks
