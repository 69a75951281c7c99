#include "ranks.hpp"

namespace ranks {

TEST_CASE("fused calls give the bits of separate ones, and a batch runs again") {
  on({1, 2, 3, 5, 9}, [](member& self) {
    for (const auto& counts : {std::vector<index_t>{3, 0, 1, 17}, std::vector<index_t>{1000, 1, large, 0, 5, 77'777}}) {
      std::vector<std::vector<float>> tensors(counts.size());
      ax::batch calls(self.comm);
      for (std::size_t i = 0; i < counts.size(); ++i) {
        tensors[i].resize(static_cast<std::size_t>(counts[i]));
        calls.all_reduce<op::sum>(tensors[i], ax::fusion_id(i == 4 ? 2 : 1));
      }
      for (int run = 0; run < 2; ++run) {
        for (auto& x : tensors) std::ranges::copy(samples(self.rank, std::ssize(x)), x.begin());
        calls.run();
        for (const auto& x : tensors) expect(same_bits(x, plain_sums(self.size, std::ssize(x))));
      }
    }
  });
}

TEST_CASE("calls with one id may differ in op, type and root") {
  on({1, 2, 3, 5, 9}, [](member& self) {
    for (const index_t count : {index_t{3}, index_t{50'001}}) {
      const auto own = samples(self.rank, count), sums = plain_sums(self.size, count);
      auto to_first = own, to_last = own;
      std::vector<std::int8_t> bytes(own.size(), 100);
      std::vector<std::int64_t> wide(own.size());
      float highest = static_cast<float>(self.rank);
      ax::batch calls(self.comm);
      calls.all_reduce<op::sum>(bytes, ax::into(wide), ax::fusion_id(7));
      calls.reduce_to<op::sum>(0, to_first, ax::fusion_id(7));
      calls.all_reduce<op::max>(highest, ax::fusion_id(7));
      calls.reduce_to<op::sum>(self.size - 1, to_last, ax::fusion_id(7));
      calls.run();
      expect(std::ranges::count(wide, 100 * self.size) == count && highest == static_cast<float>(self.size - 1));
      expect(same_bits(to_first, self.rank == 0 ? sums : own) && same_bits(to_last, self.is_last() ? sums : own));
    }
  });
}

TEST_CASE("collectives of a batch run in the order of their first calls") {
  on_any_size([](member& self) {
    float x = 1, y = 0;
    ax::batch calls(self.comm);
    calls.all_reduce<op::sum>(x, ax::fusion_id(9));
    calls.all_reduce<op::sum>(x);
    calls.all_reduce<op::sum>(x, ax::into(y), ax::fusion_id(1));
    calls.run();
    expect(y == static_cast<float>(self.size * self.size * self.size));
  });
}

TEST_CASE("fused calls read their inputs as they were before any of them") {
  on_any_size([](member& self) {
    auto x = samples(self.rank, large), before = x, after = x;
    ax::batch calls(self.comm);
    calls.all_reduce<op::sum>(x, ax::into(before), ax::fusion_id(1));
    calls.all_reduce<op::sum>(x, ax::fusion_id(1));
    calls.all_reduce<op::sum>(x, ax::into(after), ax::fusion_id(1));
    calls.run();
    expect(same_bits(x, plain_sums(self.size, large)) && same_bits(before, x) && same_bits(after, x));
  });
}

TEST_CASE("a fault anywhere in a batch fails it on all ranks before any write") {
  on_several([](member& self) {
    std::vector<float> first(4, 1), second(4, 1), third(4, 1);
    const auto expect_failure = [&](errc code, std::initializer_list<std::string> words,
                                    const std::function<void(ax::batch&)>& odd, place where = place::current()) {
      ax::batch calls(self.comm);
      calls.all_reduce<op::sum>(first, ax::fusion_id(1));
      calls.all_reduce<op::sum>(second, ax::fusion_id(2));
      if (self.is_last()) {
        odd(calls);
      } else {
        calls.all_reduce<op::sum>(third, ax::fusion_id(2));
      }
      expect_error(code, words, [&] { calls.run(); }, where);
      expect(first[0] == 1 && second[0] == 1 && third[0] == 1, "changed", where);
      expect_usable(self.comm, where);
    };
    expect_failure(errc::collective_mismatch, {"number of calls 3", "number of calls 2"}, [](ax::batch&) {});
    expect_failure(errc::collective_mismatch, {"op max in call 2"},
                   [&](ax::batch& calls) { calls.all_reduce<op::max>(third, ax::fusion_id(2)); });
    expect_failure(errc::collective_mismatch, {"fusion_id 3"},
                   [&](ax::batch& calls) { calls.all_reduce<op::sum>(third, ax::fusion_id(3)); });
    expect_failure(errc::invalid_argument, {"call 2", "root 8"},
                   [&](ax::batch& calls) { calls.reduce_to<op::sum>(8, third, ax::fusion_id(2)); });
    expect_failure(errc::invalid_argument, {"calls 1 and 2", "overlap"},
                   [&](ax::batch& calls) { calls.all_reduce<op::sum>(second, ax::fusion_id(2)); });
  });
}

}  // namespace ranks
