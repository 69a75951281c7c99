#include "support/errors.hpp"

#include "support/values.hpp"

namespace scatter_errors {

using namespace axfold;
using support::elements_of;
using support::fails_with;
using support::list;
using support::matrix_of;
using support::vector_of;
using indices = std::vector<index_t>;

constexpr errc outside = errc::index_out_of_range;

TEST_CASE("a bad index is named, and nothing is written") {
  tensor<float, 1> self({3});
  const auto add = [&](const auto& index, const auto&... options) {
    return [=, &self] { scatter_reduce<op::sum, 0>(vector_of({1, 1, 1}), index, onto(self), options...); };
  };
  CHECK(fails_with(outside, add(indices{0, 1, 9}), {"index[2] is 9", "extent 3"}));
  CHECK(fails_with(outside, add(indices{0, -1, 9}), {"index[1] is -1"}));
  CHECK(fails_with(outside, add(indices{0, -3, -4}, bounds::wrap), {"index[2] is -4", "at least -3"}));
  CHECK(fails_with(outside, add(indices{0, INT64_MAX, INT64_MIN}, bounds::wrap), {"is 9223372036854775807"}));
  CHECK(fails_with(outside, add(std::vector<std::uint64_t>{0, UINT64_MAX, 0}, bounds::wrap),
                   {"is 18446744073709551615"}));
  CHECK(elements_of(self) == list{0, 0, 0});

  tensor<float, 2> out({2, 2});
  const auto by_columns = matrix_of<index_t>({{0, 7}, {5, 0}});
  CHECK(fails_with(outside, [&] { scatter_reduce<op::sum, 1>(1.0F, permute<1, 0>(by_columns), onto(out)); },
                   {"index[0, 1] is 5", "axis 1"}));
}

TEST_CASE("a bad index at any place of a long one leaves the destination as it was") {
  const tensor<float, 1> ones = eval(tensor<float, 1>({9000}) + 1);
  for (const index_t slots : {5, 20'000}) {
    for (const std::size_t place : {0U, 15U, 16U, 2047U, 2048U, 8991U, 8999U}) {
      indices index(9000, 1);
      index[place] = slots;
      auto self = support::counting(tensor<float, 1>({slots}));
      const list before = elements_of(self);
      const std::string words = "index[" + std::to_string(place) + "]";
      CHECK(fails_with(outside, [&] { scatter_reduce<op::sum, 0>(ones, index, onto(self)); }, {words}));
      CHECK(fails_with(outside, [&] { scatter_reduce<op::max, 0>(ones, index, into(self)); }, {words}));
      CHECK(elements_of(self) == before);
    }
  }
}

TEST_CASE("an index is checked unless where masks out all of its slice") {
  const auto x = matrix_of({{1, 2}, {support::quiet_nan, support::quiet_nan}});
  const auto sums = [&](const tensor<bool, 2>& mask) {
    return scatter_reduce<op::sum, 0>(x, indices{0, -100}, num_slots(1), where(mask), nan::omit);
  };
  CHECK(elements_of(sums(matrix_of<bool>({{true}, {false}}))) == list{1, 2});
  CHECK(fails_with(outside, [&] { sums(matrix_of<bool>({{true, true}, {false, true}})); }, {"index[1] is -100"}));
}

TEST_CASE("shapes that do not match are named") {
  const tensor<float, 2> x({3, 2});
  tensor<float, 2> self({4, 2}), narrow({4, 1});
  const auto add = [&](const auto& index, tensor<float, 2>& target) {
    return [&] { scatter_reduce<op::sum, 0>(x, index, onto(target)); };
  };
  CHECK(fails_with(errc::shape_mismatch, add(tensor<index_t, 2>({3, 1}), self), {"[3, 1]", "[3, 2]", "rank-1 index"}));
  CHECK(fails_with(errc::shape_mismatch, add(tensor<index_t, 2>({3, 2}), narrow), {"larger on axis 1"}));
  CHECK(fails_with(errc::shape_mismatch, add(indices(2), self), {"length 2", "has 3"}));
  CHECK(fails_with(errc::shape_mismatch, add(indices(3), narrow), {"[3, 2]", "[4, 1]"}));
  CHECK(fails_with(errc::shape_mismatch,
                   [&] { scatter_reduce<op::sum, 0>(x, indices(3), initial(self), into(narrow)); },
                   {"[4, 1]", "[4, 2]"}));
  CHECK(
      fails_with(errc::invalid_argument, [&] { scatter_reduce<op::sum, 0>(x, indices(3), num_slots(-1)); }, {"is -1"}));
  const view<float, 2> one_row(self.data(), {4, 2}, {0, 1});
  CHECK(fails_with(errc::invalid_argument, [&] { scatter_reduce<op::sum, 0>(x, indices(3), onto(one_row)); },
                   {"overlaps itself"}));
}

TEST_CASE("a scalar is truncated, and must fit") {
  auto self = vector_of<std::int8_t>({1});
  const auto add = [&](auto value) {
    return [=, &self] { scatter_reduce<op::sum, 0>(value, indices{0}, onto(self)); };
  };
  add(-128.9)();
  CHECK(self(0) == -127);
  CHECK(fails_with(errc::invalid_argument, add(128), {"128", "8 bits"}));
  CHECK(fails_with(errc::invalid_argument, add(-129.0), {"-129"}));
  CHECK(fails_with(errc::invalid_argument, add(double{support::quiet_nan}), {"nan"}));
  CHECK(self(0) == -127);
  float one = 0;
  CHECK(fails_with(errc::invalid_argument, [&] { scatter_reduce<op::sum, 0>(1e39, 0, onto(one)); }, {"32 bits"}));
}

// Adds, and throws at a negative element or total.
struct fussy_sum {
  static float checked(float x) { return x < 0 ? throw std::domain_error("negative") : x; }

  [[nodiscard]] float identity() const { return 0; }
  [[nodiscard]] float lift(float x) const { return x; }
  [[nodiscard]] float combine(float a, float b) const { return a + b; }
  [[nodiscard]] float finish(float total) const { return checked(total); }
};

TEST_CASE("a user's function or op that throws leaves the outputs as they were") {
  const index_t length = 20'000;
  auto x = eval(tensor<float, 2>({length, 2}) + 1);
  x(length - 1, 1) = -1e9F;
  const auto checked = elementwise(&fussy_sum::checked, x);
  for (const index_t slots : {50, 20'000, 200'000}) {
    indices to;
    for (index_t i = 0; i < length; ++i) to.push_back(i % slots);
    auto self = support::counting(tensor<float, 2>({slots, 2}));
    const list before = elements_of(self);
    CHECK_THROWS_AS((scatter_reduce<op::sum, 0>(checked, to, onto(self))), std::domain_error);
    CHECK_THROWS_AS((scatter_reduce<op::sum, 0>(checked, to, into(self))), std::domain_error);
    CHECK_THROWS_AS((scatter_reduce<fussy_sum, 0>(x, to, onto(self))), std::domain_error);
    CHECK_THROWS_AS((scatter_reduce<op::sum, 0>(sum<1>(checked, defer), to, onto(chip<1>(self, 0)))),
                    std::domain_error);
    indices offsets;
    for (index_t i = 0; i <= slots; ++i) offsets.push_back(i * length / slots);
    CHECK_THROWS_AS((segment_reduce<op::sum, 0>(checked, offsets, into(self))), std::domain_error);
    const bool same = elements_of(self) == before;
    CHECK(same);
  }
}

TEST_CASE("a bad offset is named, and nothing is written") {
  const tensor<float, 1> x({4});
  auto out = vector_of({7, 7});
  const auto sums = [&](const indices& offsets) {
    return [=, &out] { segment_reduce<op::sum, 0>(x, offsets, into(out)); };
  };
  CHECK(fails_with(outside, sums({-1, 2, 4}), {"offsets[0] is -1"}));
  CHECK(fails_with(errc::invalid_argument, sums({0, 3, 2}), {"offsets[2] is 2", "from 3"}));
  CHECK(fails_with(outside, sums({0, 2, 5}), {"offsets[2] is 5", "to 4"}));
  CHECK(fails_with(errc::shape_mismatch, sums({}), {"empty"}));
  CHECK(fails_with(errc::shape_mismatch, sums({0, 4}), {"[2]", "[1]"}));
  for (const std::size_t place : {1U, 16U, 17U, 1023U, 1024U, 1025U, 2099U}) {
    indices offsets(2100, 2);
    offsets[place] = 1;
    const std::string words = "offsets[" + std::to_string(place) + "]";
    CHECK(fails_with(errc::invalid_argument, sums(offsets), {words}));
  }
  CHECK(elements_of(out) == list{7, 7});
}

TEST_CASE("gather checks every index at each evaluation, before any write") {
  const auto x = vector_of({1, 2, 3});
  indices from{0, 1, 2};
  const auto picked = gather<0>(x, from);
  auto out = eval(picked);
  const auto centred = x - sum(picked, defer);
  CHECK(elements_of(eval(centred)) == list{-5, -4, -3});
  from = {2, 2, 3};
  const auto mask = vector_of<bool>({true, true, false});
  CHECK(fails_with(outside, [&] { assign(out, picked, where(mask)); }, {"gather: index[2] is 3"}));
  CHECK(fails_with(outside, [&] { sum(picked); }));
  CHECK(fails_with(outside, [&] { assign(out, centred); }));
  CHECK(fails_with(outside, [&] { scatter_reduce<op::sum, 0>(picked, indices(3), onto(out)); }));
  CHECK(fails_with(outside, [&] { segment_reduce<op::sum, 0>(picked, indices(4), into(out)); }));
  CHECK(elements_of(out) == list{1, 2, 3});
  CHECK(fails_with(errc::shape_mismatch, [] { gather<1>(tensor<float, 2>({2, 2}), tensor<int, 2>({3, 1})); },
                   {"[3, 1]", "[2, 2]"}));
}

}  // namespace scatter_errors
