#include <catch2/catch_test_macros.hpp>

#include "support/allocations.hpp"
#include "support/errors.hpp"
#include "support/property.hpp"
#include "support/values.hpp"

namespace {

namespace ax = axfold;
namespace op = ax::op;
using ax::index_t;
using namespace support;

TEST_CASE("an output may overlap the input") {
  auto small = matrix_of({{1, 2}, {3, 4}});
  ax::sum<0>(small, ax::into(ax::chip<0>(small, 0)));
  CHECK(elements_of(small) == list{4, 6, 3, 4});

  // Each row's sum lands in the last row, which is read last.
  constexpr index_t n = 1500;
  ax::tensor<float, 2> large({n, n});
  std::fill_n(large.data(), large.size(), 1.0F);
  const auto last_row = ax::chip<0>(large, -1);
  ax::sum<1>(large, ax::into(last_row), ax::scaled(1.0, 2.0));
  CHECK(elements_of(last_row) == list(n, n + 2));
}

TEST_CASE("an output may overlap the mask") {
  ax::tensor<bool, 2> mask({300, 300});
  std::fill_n(mask.data(), mask.size(), true);
  const ax::tensor<float, 2> zeros({300, 300});
  ax::reduce<op::all, ax::axes<1>>(zeros, ax::where(mask), ax::into(ax::chip<0>(mask, -1)));
  CHECK(elements_of(ax::chip<0>(mask, -1)) == list(300, 0));
}

TEST_CASE("an output may overlap neither itself nor another output") {
  const auto x = matrix_of({{1, 2}, {3, 4}});
  ax::tensor<float, 2> out({2, 2});
  const ax::view<float, 1> one_place(out.data(), {2}, {0});
  CHECK(fails_with(ax::errc::invalid_argument, [&] { ax::sum<0>(x, ax::into(one_place)); }, {"overlap"}));

  const auto range_into = [&](ax::view<float, 1> low, ax::view<float, 1> high) {
    ax::reduce<op::many<op::min, op::max>, ax::axes<1>>(x, ax::into(low, high));
  };
  const auto left = ax::chip<1>(out, 0), right = ax::chip<1>(out, 1);
  CHECK(fails_with(ax::errc::invalid_argument, [&] { range_into(left, left); }, {"overlap"}));
  CHECK(fails_with(ax::errc::invalid_argument, [&] { range_into(right, ax::chip<0>(out, 0)); }, {"overlap"}));
  CHECK(elements_of(out) == list{0, 0, 0, 0});
  range_into(left, right);
  CHECK(elements_of(out) == list{1, 2, 3, 4});
}

TEST_CASE("into allocates nothing and writes only its elements, in any layout") {
  generator random(3);
  for (int trial = 0; trial < trials(300); ++trial) {
    const index4 extents = random_extents(random, trial % 30 == 0 ? 2'000'000 : 20'000);
    const std::vector<int> axes = random_axes(random);
    const auto draw = [&](const index4&) { return static_cast<float>(random.signed_unit()); };
    const strided<float> a(random_layout(random, extents), quiet_nan, draw);
    const strided<float> b(random_layout(random, extents), quiet_nan, draw);
    const index4 kept = split_extents(extents, axes)[0];
    const strided<float> out(random_layout(random, kept, false), -1, [](const index4&) { return -1.0F; });
    CAPTURE(b.shape, out.shape);

    const auto distance = ax::square(a.input() - b.input());
    REQUIRE(allocations_of([&] { ax::sum(distance, ax::along(axes), ax::into(out.output())); }).count == 0);
    REQUIRE(std::count(out.storage(), out.storage() + out.shape.storage, -1.0F) == out.shape.storage - product(kept));

    answers got;
    for_each_position(kept, [&](const index4& i) { got.values.emplace_back(out[i]); });
    const problem p{a.shape, axes, [&](const index4& i) { return widen(a[i] - b[i]); },
                    [](const index4&) { return true; }};
    check_answers(p, got, [](const slice& s) { return reference(op::sum_squares{}, s, roundoff<float>()); });
  }
}

}  // namespace
