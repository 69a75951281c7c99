// Ranks that disagree, pass bad arguments, come late or leave.
#include "ranks.hpp"

#include <chrono>
#include <stdexcept>

namespace ranks {
namespace {

constexpr std::chrono::milliseconds patience(100);

std::string last_rank(const member& self) { return "rank " + std::to_string(self.size - 1); }

using float_call = std::function<void(const ax::communicator&, std::vector<float>&)>;

void sum_in_place(const ax::communicator& comm, std::vector<float>& x) { ax::all_reduce<op::sum>(comm, x); }

// The last rank makes the odd call, at both lengths. All must fail, change nothing and carry on.
void expect_failure_on_all(errc code, std::initializer_list<std::string> words, const float_call& odd,
                           const float_call& usual = sum_in_place, place where = place::current()) {
  on_several([&](member& self) {
    for (const index_t count : {small, index_t{20'000}}) {
      auto x = samples(self.rank, count);
      expect_error(code, words, [&] { (self.is_last() ? odd : usual)(self.comm, x); }, where);
      expect(same_bits(x, samples(self.rank, count)), "changed", where);
      expect_usable(self.comm, where);
    }
  });
}

void expect_mismatch(std::initializer_list<std::string> words, const float_call& odd,
                     const float_call& usual = sum_in_place, place where = place::current()) {
  expect_failure_on_all(errc::collective_mismatch, words, odd, usual, where);
}

float_call sum_to(index_t root) {
  return [root](const auto& comm, auto& x) { ax::reduce_to<op::sum>(comm, root, x); };
}

}  // namespace

TEST_CASE("ranks that differ in shape all get a mismatch") {
  on_several([](member& self) {
    std::vector<float> ones(self.is_last() ? 6 : 4, 1);
    expect_error(errc::collective_mismatch, {"rank 0 has shape [4]", last_rank(self) + " has shape [6]"},
                 [&] { sum_in_place(self.comm, ones); });
    ones.resize(self.is_last() ? large : 0);
    expect_error(errc::collective_mismatch, {"shape [0]"}, [&] { sum_in_place(self.comm, ones); });
    expect_usable(self.comm);
  });
  expect_mismatch({"shape [1, "}, [](const auto& comm, auto& x) {
    ax::all_reduce<op::sum>(comm, ax::view<float, 2>(x.data(), {1, x.size()}));
  });
}

TEST_CASE("ranks that differ in op, parameter or policy all get a mismatch") {
  expect_mismatch({"op sum", "op max"}, [](const auto& comm, auto& x) { ax::all_reduce<op::max>(comm, x); });
  expect_mismatch({"nan::omit", "nan::propagate"},
                  [](const auto& comm, auto& x) { ax::all_reduce<op::sum>(comm, x, ax::nan::omit); });
  const auto norm = [](double p) {
    return [p](const auto& comm, auto& x) { ax::all_reduce<op::norm_lp>(comm, x, op::norm_lp{.p = p}); };
  };
  expect_mismatch({"parameter 2.5", "parameter 3"}, norm(2.5), norm(3));
}

TEST_CASE("ranks that differ in type all get a mismatch") {
  expect_mismatch({"type float", "type int32"}, [](const auto& comm, auto& x) {
    std::vector<std::int32_t> integers(x.size());
    ax::all_reduce<op::sum>(comm, integers);
  });
  expect_mismatch({"output type float", "output type double"}, [](const auto& comm, auto& x) {
    std::vector<double> wide(x.size());
    ax::all_reduce<op::sum>(comm, x, ax::into(wide));
  });
}

TEST_CASE("ranks that differ in call or root all get a mismatch") {
  expect_mismatch({"call all_reduce", "call reduce_to"}, sum_to(0));
  expect_mismatch({"root 0", "root 1"}, sum_to(1), sum_to(0));
  expect_mismatch({"call batch"}, [](const auto& comm, auto&) { ax::batch(comm).run(); });
  expect_mismatch({"call reduce across"}, [](const auto& comm, auto& x) { (void)ax::sum(x, ax::across(comm)); });
}

TEST_CASE("a bad argument on one rank fails the call on all") {
  expect_failure_on_all(errc::invalid_argument, {"root 9"}, sum_to(9), sum_to(0));
  expect_failure_on_all(errc::invalid_argument, {"root -1"}, sum_to(-1), sum_to(0));
  expect_failure_on_all(errc::invalid_argument, {"root 4294967296"}, sum_to(index_t{1} << 32), sum_to(0));
  expect_failure_on_all(errc::invalid_argument, {"0.5"},
                        [](const auto& comm, auto& x) { ax::all_reduce<op::norm_lp>(comm, x, op::norm_lp{.p = 0.5}); });
  expect_failure_on_all(errc::shape_mismatch, {"[3]"}, [](const auto& comm, auto& x) {
    std::vector<float> out(3);
    ax::all_reduce<op::sum>(comm, x, ax::into(out));
  });
  expect_failure_on_all(errc::null_pointer, {"null"}, [](const auto& comm, auto& x) {
    ax::all_reduce<op::sum>(comm, std::span<float>(static_cast<float*>(nullptr), x.size()));
  });
  expect_failure_on_all(errc::index_out_of_range, {"-7"}, [](const auto& comm, auto& x) {
    const std::vector<int> index(x.size(), -7);
    ax::all_reduce<op::sum>(comm, ax::gather<0>(x, index), ax::into(x));
  });
  expect_failure_on_all(errc::invalid_argument, {"2^52"}, [](const auto& comm, auto& x) {
    ax::all_reduce<op::sum>(comm, ax::view<float, 1>(x.data(), {index_t{1} << 62}, {0}));
  });
  expect_failure_on_all(errc::invalid_argument, {"overlaps itself"}, [](const auto& comm, auto& x) {
    ax::all_reduce<op::sum>(comm, ax::view<float, 1>(x.data(), {x.size()}, {0}));
  });
}

TEST_CASE("a root outside the group is an error") {
  on_any_size([](member& self) {
    auto x = samples(self.rank, small);
    expect_error(errc::invalid_argument, {"root " + std::to_string(self.size)},
                 [&] { sum_to(self.size)(self.comm, x); });
    expect_usable(self.comm);
  });
}

TEST_CASE("a missing rank is named, and the communicator then fails at once") {
  for (const index_t count : {small, large}) {
    on({2, 3, 5, 64}, [&](member& self) {
      self.barrier();
      if (self.rank != 0) {
        auto x = samples(self.rank, count);
        self.comm.set_timeout(patience);
        expect_error(errc::timeout, {"rank 0", "0.1 s"}, [&] { sum_in_place(self.comm, x); });
        expect(same_bits(x, samples(self.rank, count)));
        self.comm.set_timeout(std::chrono::hours::max());
        expect_error(errc::timeout, {"failed earlier", "rank 0"}, [&] { sum_in_place(self.comm, x); });
        expect_error(errc::timeout, {"failed earlier"}, [&] { (void)self.comm.create_group("alone", {self.rank}); });
      }
      self.barrier();
      expect(self.comm.size() == self.size);
    });
  }
}

TEST_CASE("a rank that comes after the timeout touches nobody's memory and gets no wrong value") {
  for (const index_t count : {small, index_t{2000}, large}) {
    on_several([&](member& self) {
      auto x = samples(self.rank, count);
      if (!self.is_last()) {
        self.comm.set_timeout(patience);
        expect_error(errc::timeout, {last_rank(self)}, [&] { sum_in_place(self.comm, x); });
        std::ranges::fill(x, -1.0F);
      }
      self.barrier();
      if (self.is_last()) {
        // The first call may still find all that the others sent.
        expect_error(errc::timeout, {last_rank(self)}, [&] {
          sum_in_place(self.comm, x);
          expect(same_bits(x, plain_sums(self.size, count)));
          sum_in_place(self.comm, x);
        });
      }
      self.barrier();
      if (!self.is_last()) expect(std::ranges::count(x, -1.0F) == count);
    });
  }
}

TEST_CASE("a rank that is late but in time is waited for") {
  on_several([](member& self) {
    self.comm.set_timeout(std::chrono::hours::max());
    if (self.is_last()) std::this_thread::sleep_for(std::chrono::milliseconds(30));
    expect_usable(self.comm);
  });
}

TEST_CASE("a destroyed communicator gives the others peer_failed") {
  for (const bool while_they_wait : {false, true}) {
    on({2, 3, 5, 64}, [&](member& self) {
      expect_usable(self.comm);
      if (self.is_last()) {
        if (while_they_wait) std::this_thread::sleep_for(std::chrono::milliseconds(20));
        const ax::communicator destroyed = std::move(self.comm);
      }
      if (!while_they_wait) self.barrier();
      auto x = samples(self.rank, 2000);
      if (self.is_last()) {
        expect_error(errc::invalid_argument, {"moved from"}, [&] { sum_in_place(self.comm, x); });
        return;
      }
      expect_error(errc::peer_failed, {last_rank(self), "destroyed"}, [&] { sum_in_place(self.comm, x); });
      expect_error(errc::peer_failed, {"failed earlier"}, [&] { sum_in_place(self.comm, x); });
      expect(same_bits(x, samples(self.rank, 2000)));
    });
  }
}

namespace {

// Sums an operand that calls `trouble` on the last rank when half of it has been read.
void sum_with_trouble(member& self, std::vector<float>& out, const std::function<void()>& trouble) {
  std::vector<float> x(4 * large);
  out.resize(x.size());
  x[x.size() / 2] = self.is_last() ? 1 : 0;
  const auto read = [&](float value) {
    if (value > 0) trouble();
    return value;
  };
  ax::all_reduce<op::sum>(self.comm, ax::elementwise(read, x), ax::into(out));
}

}  // namespace

TEST_CASE("an exception halfway is passed on, and the others get peer_failed") {
  on_any_size([](member& self) {
    std::vector<float> out;
    const auto call = [&] {
      sum_with_trouble(self, out, [] { throw ax::error(errc::null_pointer, "the user's own"); });
    };
    if (self.is_last()) expect_error(errc::null_pointer, {"the user's own"}, call);
    expect_error(errc::peer_failed, {last_rank(self), "exception"}, call);
  });
}

TEST_CASE("a rank that stalls halfway gives a timeout, and then touches nobody's memory") {
  on_several([](member& self) {
    std::vector<float> out;
    self.barrier();
    if (!self.is_last()) self.comm.set_timeout(5 * patience);
    bool stalled = false;
    expect_error(errc::timeout, {"did not arrive"}, [&] {
      sum_with_trouble(self, out, [&] {
        if (!std::exchange(stalled, true)) self.barrier();
      });
    });
    std::ranges::fill(out, -1.0F);
    if (!stalled) self.barrier();
    self.barrier();
    expect(std::ranges::count(out, -1.0F) == std::ssize(out));
  });
}

TEST_CASE("a timeout is five minutes until it is set, and must be positive") {
  ax::communicator comm = ax::rendezvous().join("alone", 1, 0);
  CHECK(comm.timeout() == std::chrono::minutes(5));
  expect_error(errc::invalid_argument, {"-2 s"}, [&] { comm.set_timeout(std::chrono::seconds(-2)); });
  expect_error(errc::invalid_argument, {"0 s"}, [&] { comm.set_timeout({}); });
  report_failures();
}

}  // namespace ranks
