#include "ranks.hpp"

#include <numeric>

namespace ranks {
namespace {

std::vector<int> all_of(const member& self) {
  std::vector<int> members(static_cast<std::size_t>(self.size));
  std::iota(members.begin(), members.end(), 0);
  return members;
}

float total(const ax::communicator& comm, int own) {
  std::vector<float> x(5000, static_cast<float>(own));
  ax::all_reduce<op::sum>(comm, x);
  return x.back();
}

}  // namespace

TEST_CASE("a group is made by its members alone, and its ranks follow the list") {
  on({3, 5}, [](member& self) {
    if (self.rank == 0 || self.rank == 2) {
      const ax::communicator evens = self.comm.create_group("evens", {2, 0});
      expect(evens.size() == 2 && evens.rank() == (self.rank == 2 ? 0 : 1) && evens.name() == "evens");
      std::vector<float> x = {static_cast<float>(self.rank + 1)};
      ax::reduce_to<op::sum>(evens, 0, x);
      expect(x[0] == (self.rank == 2 ? 4.0F : 1.0F));
      expect(evens.group("world").size() == self.size);
    } else {
      expect_error(errc::invalid_argument, {"no group named \"evens\""}, [&] { (void)self.comm.group("evens"); });
    }
    expect_usable(self.comm.group("world"));
    if (self.rank == 0 || self.rank == 2) expect(total(self.comm.group("evens"), self.rank) == 2);
  });
}

TEST_CASE("groups overlap, nest and outlive their parent") {
  on({5}, [](member& self) {
    const bool low = self.rank < 3;
    if (self.rank >= 2) (void)self.comm.create_group("high", {2, 3, 4});
    const ax::communicator half = low ? self.comm.create_group("low", {0, 1, 2}) : self.comm.group("high");
    if (self.rank >= 2) expect(total(self.comm.group("high"), self.rank) == 9);
    if (self.rank > 2) expect(total(half.create_group("top", {1, 2}), self.rank) == 7);
    {
      const ax::communicator destroyed = std::move(self.comm);
    }
    if (low) expect(total(half, self.rank) == 3);
    self.barrier();
  });
}

TEST_CASE("a group's name has 1 to 127 bytes, and is new") {
  on_any_size([](member& self) {
    const auto create = [&](const std::string& name) { expect_usable(self.comm.create_group(name, all_of(self))); };
    const std::string longest(127, 'n');
    create(longest);
    expect_error(errc::invalid_argument, {"has 0"}, [&] { create(""); });
    expect_error(errc::invalid_argument, {"has 128"}, [&] { create(longest + "n"); });
    expect_error(errc::invalid_argument, {"has 0"}, [&] { create(self.is_last() ? "" : "fine"); });
    expect_error(errc::invalid_argument, {"already", "world"}, [&] { create("world"); });
    expect_error(errc::invalid_argument, {"already"}, [&] { create(longest); });
    create("fine");
  });
}

TEST_CASE("a bad list of members is an error") {
  on_any_size([](member& self) {
    const auto create_with = [&](int extra) {
      std::vector<int> members = all_of(self);
      if (self.is_last()) members.push_back(extra);
      (void)self.comm.create_group("group", members);
    };
    expect_error(errc::invalid_argument, {"rank 0 is repeated"}, [&] { create_with(0); });
    expect_error(errc::invalid_argument, {"member 7"}, [&] { create_with(7); });
    expect_error(errc::invalid_argument, {"member -1"}, [&] { create_with(-1); });
    expect_error(errc::invalid_argument, {"not one of the members []"},
                 [&] { (void)self.comm.create_group("group", {}); });
    if (self.rank > 0) {
      expect_error(errc::invalid_argument, {"not one of the members [0]"},
                   [&] { (void)self.comm.create_group("group", {0}); });
    }
    expect_usable(self.comm);
  });
}

TEST_CASE("members that disagree on a group all get a mismatch") {
  on_several([](member& self) {
    std::vector<int> members = all_of(self);
    expect_error(errc::collective_mismatch, {"name a", "name b"},
                 [&] { (void)self.comm.create_group(self.is_last() ? "b" : "a", members); });
    if (self.is_last()) std::swap(members[0], members[1]);
    expect_error(errc::collective_mismatch, {"members [0, 1", "members [1, 0"},
                 [&] { (void)self.comm.create_group("a", members); });
    expect_usable(self.comm);
  });
  on({3, 5}, [](member& self) {
    const std::vector<int> members = self.rank == 0 ? std::vector{0, 1} : all_of(self);
    expect_error(errc::collective_mismatch, {"members"}, [&] { (void)self.comm.create_group("a", members); });
  });
}

TEST_CASE("a member that does not come gives a timeout") {
  on_several([](member& self) {
    self.comm.set_timeout(std::chrono::milliseconds(100));
    if (self.rank > 0)
      expect_error(errc::timeout, {"rank 0"}, [&] { (void)self.comm.create_group("all", all_of(self)); });
    self.barrier();
    expect(self.comm.name() == "world");
  });
}

TEST_CASE("a group's timeout names a rank of the group, and leaves its parent usable") {
  on({3, 5}, [](member& self) {
    if (self.rank == 1 || self.rank == 2) {
      ax::communicator pair = self.comm.create_group("pair", {1, 2});
      expect(pair.timeout() == self.comm.timeout());
      pair.set_timeout(std::chrono::milliseconds(100));
      if (self.rank == 2) expect_error(errc::timeout, {"rank 0"}, [&] { total(pair, 1); });
    }
    expect_usable(self.comm);
  });
}

}  // namespace ranks
