#include <catch2/catch_test_macros.hpp>

#include "data.hpp"
#include "support/allocations.hpp"
#include "support/errors.hpp"
#include "support/values.hpp"

namespace compose {
namespace {

using support::list;

support::strided<float> random_input(support::generator& random, const support::index4& extents) {
  return {support::random_layout(random, extents), 1e30F,
          [&](const auto&) { return static_cast<float>(random.signed_unit()); }};
}

// The identity, which counts its calls.
auto counted(auto&& x, index_t& calls) {
  return ax::elementwise([&calls](float value) { return ++calls, value; }, x);
}

TEST_CASE("deferred results have the eager bits in assign, for any layout and axes") {
  for (std::uint64_t seed = 0; seed < support::trials(300); ++seed) {
    support::generator random(seed);
    const auto data = random_input(random, support::random_extents(random, 400'000));
    const auto first = support::random_axes(random);
    const auto second = random.one_in(2) ? first : support::random_axes(random);
    const auto x = data.input();
    const auto standardised = [&](auto... defer) {
      const auto mu = ax::mean(x, ax::along(first), defer...);
      const auto energy = ax::sum(ax::square(x - mu), ax::along(second), defer...);
      return ax::eval((x - mu) * (1.F / ax::sqrt(energy + 1e-5F)));
    };
    CAPTURE(seed, data.shape, first, second);
    REQUIRE(same_bits(standardised(ax::defer), standardised()));
  }
}

TEST_CASE("a line is normalised in place by single deferred values, at any alignment") {
  for (const index_t n : {1, 7, 100, 1000, 1024}) {
    for (index_t start = 0; start < 16; start += 3) {
      ax::tensor<float, 1> all({n + 32});
      ax::assign(all, 5);
      const auto x = ax::slice<0>(all, start, start + n);
      for (index_t i = 0; i < n; ++i) x(i) = static_cast<float>(i);
      const auto [low, high] = ax::reduce<ax::op::many<ax::op::min, ax::op::max>>(x, ax::defer);
      ax::assign(x, (x + high) / (high - low + 1.F));
      bool same = true;
      for (index_t i = -start; i < n + 32 - start; ++i)
        same &= all(start + i) == (i < 0 || i >= n ? 5 : static_cast<float>(i + n - 1) / static_cast<float>(n));
      CAPTURE(n, start);
      REQUIRE(same);
    }
  }
}

TEST_CASE("a few rows are normalised in place, or onto their neighbours") {
  for (const index_t shift : {0, 1}) {
    ax::tensor<float, 2> all({6, 45});
    for (index_t i = 0; i < all.size(); ++i) all.data()[i] = static_cast<float>(i);
    const auto rows = [&](index_t first) { return ax::slice<1>(ax::slice<0>(all, first, first + 5), 0, 40); };
    ax::assign(rows(shift), rows(0) - ax::max<1>(rows(0), ax::keepdims, ax::defer) * 2.F);
    bool same = true;
    for (index_t row = 0; row < 5; ++row) {
      for (index_t i = 0; i < 40; ++i) same &= all(row + shift, i) == static_cast<float>(i - 45 * row - 78);
    }
    CAPTURE(shift);
    REQUIRE(same);
    CHECK(all(3, 40) == 175);
  }
}

TEST_CASE("deferred results have the eager bits in another reduction") {
  for (std::uint64_t seed = 0; seed < support::trials(300); ++seed) {
    support::generator random(seed);
    const auto data = random_input(random, support::random_extents(random, 400'000));
    const auto inner = support::random_axes(random);
    const auto outer = support::random_axes(random);
    const auto x = data.input();
    CAPTURE(seed, data.shape, inner, outer);
    REQUIRE(same_bits(ax::sum(ax::square(x - ax::mean(x, ax::along(inner), ax::defer)), ax::along(outer)),
                      ax::sum(ax::square(x - ax::mean(x, ax::along(inner))), ax::along(outer))));
  }
}

TEST_CASE("the nearest centre needs no table of distances", "[huge]") {
  const auto points = random_tensor(1, 0, 1, 5000, 1, 8);
  const auto centres = random_tensor(2, 0, 1, 512, 8);
  const auto distances = ax::sum<2>(ax::square(points - centres), ax::defer);
  const auto table = ax::sum<2>(ax::square(points - centres));
  ax::tensor<index_t, 1> nearest({5000}), nearest_point({512});

  CHECK(support::allocations_of([&] { ax::argmin<1>(distances, ax::into(nearest)); }).bytes < 500'000);
  CHECK(same_bits(nearest, ax::argmin<1>(table)));
  CHECK(support::allocations_of([&] { ax::argmin<0>(distances, ax::into(nearest_point)); }).bytes < 2'000'000);
  CHECK(same_bits(nearest_point, ax::argmin<0>(table)));

  // The table stays in tiles under a reduction that is itself computed whole.
  float total = 0;
  const auto used = support::allocations_of([&] { total = ax::sum(ax::min<1>(distances, ax::defer)); });
  CHECK(used.bytes < 600'000);
  CHECK(total == ax::sum(ax::min<1>(table)));
}

TEST_CASE("a deferred reduction reads each element once, however it is used") {
  const auto x = random_tensor(3, 0, 1, 640, 640);
  index_t row_calls = 0, column_calls = 0, row_function_calls = 0;
  const auto rows = ax::max<1>(counted(x, row_calls), ax::keepdims, ax::defer);
  const auto columns = ax::max<0>(counted(x, column_calls), ax::keepdims, ax::defer);
  const auto eager_rows = ax::max<1>(x, ax::keepdims);

  SECTION("shared, with a function of it evaluated once for each row") {
    const auto y = ax::eval((x - rows) * counted(rows, row_function_calls));
    CHECK(same_bits(y, ax::eval((x - eager_rows) * eager_rows)));
    CHECK(row_function_calls < 2 * 640);
  }
  SECTION("along crossing axes") {
    CHECK(same_bits(ax::eval(x - rows - columns), ax::eval(x - eager_rows - ax::max<0>(x, ax::keepdims))));
    CHECK(column_calls == x.size());
  }
  SECTION("beside its own transpose") {
    const auto y = ax::eval(x - rows - ax::permute<1, 0>(rows));
    CHECK(same_bits(y, ax::eval(x - eager_rows - ax::permute<1, 0>(eager_rows))));
  }
  CHECK(row_calls == x.size());
}

TEST_CASE("an output may overlap what a deferred reduction reads") {
  auto storage = random_tensor(4, 0, 1, 1200, 300);
  const auto x = ax::slice<0>(storage, 0, 1000);
  const auto expected = ax::eval(x - ax::sum<1>(x, ax::keepdims));
  for (const index_t shift : {0, 200}) {
    storage = random_tensor(4, 0, 1, 1200, 300);
    const auto in = ax::slice<0>(storage, 0, 1000);
    const auto out = ax::slice<0>(storage, shift, shift + 1000);
    ax::assign(out, in - ax::sum<1>(in, ax::keepdims, ax::defer));
    CHECK(same_bits(ax::eval(out), expected));
  }

  // Only the inner reduction reads the rows that are written.
  const auto other = random_tensor(5, 0, 1, 1000, 300);
  const auto upside_down = ax::slice<0>(storage, 999, -2000, -1);
  const auto wanted = ax::eval(other - ax::sum<1>(upside_down, ax::keepdims));
  ax::assign(ax::slice<0>(storage, 0, 1000), other - ax::sum<1>(upside_down, ax::keepdims, ax::defer));
  CHECK(same_bits(ax::eval(ax::slice<0>(storage, 0, 1000)), wanted));
}

TEST_CASE("a deferred reduction owns its temporaries, and reads named tensors at each evaluation") {
  const auto owning = ax::sum<1>(support::matrix_of({{1, 2}, {3, 4}}), ax::defer);
  CHECK(support::elements_of(ax::eval(owning)) == list{3, 7});

  auto x = support::matrix_of({{1, 2}, {3, 4}});
  const auto total = ax::sum(x, ax::defer);
  x(0, 0) = 11;
  CHECK(ax::eval(total)() == 20);
}

TEST_CASE("defer takes the other options, and gives an expression for each result") {
  const auto x = support::matrix_of({{1, support::quiet_nan, 9}, {7, 4, 5}});
  const auto [value, index] = ax::max<1>(x, ax::with_index, ax::nan::omit, ax::defer);
  CHECK(support::elements_of(ax::eval(value * 10 + index)) == list{92, 70});

  const auto large = x > ax::reduce<ax::op::mean, ax::axes<1>>(x, ax::nan::omit, ax::keepdims, ax::defer);
  CHECK(support::elements_of(ax::sum<1>(x, ax::where(large))) == list{9, 7});
}

TEST_CASE("a deferred reduction is a scatter's source or index") {
  const auto x = support::matrix_of({{1, 2}, {4, 3}, {5, 6}});
  const auto sums =
      ax::scatter_reduce<ax::op::sum, 0>(ax::sum<1>(x, ax::defer), ax::argmax<1>(x, ax::defer), ax::num_slots(2));
  CHECK(support::elements_of(sums) == list{7, 14});
}

TEST_CASE("a gather under a deferred reduction is checked at each evaluation, before any write") {
  const auto table = support::matrix_of({{1, 2}, {3, 4}});
  auto rows = support::vector_of<int>({1, 0});
  const auto sums = ax::sum<1>(ax::gather<0>(table, rows), ax::defer);
  auto out = ax::eval(sums);
  rows(1) = 2;
  CHECK(support::fails_with(ax::errc::index_out_of_range, [&] { ax::assign(out, sums); }));
  CHECK(support::elements_of(out) == list{7, 3});
}

TEST_CASE("an output too large for the caches has the same values, at any alignment") {
  const auto x = random_tensor(6, 0, 1, 2100, 1024);
  const auto wanted = ax::eval(x - ax::sum<1>(x, ax::keepdims));
  ax::tensor<float, 1> room({x.size() + 4});
  for (const index_t offset : {0, 1, 4}) {
    ax::assign(ax::view<float, 2>(room.data() + offset, x.extents()), x - ax::sum<1>(x, ax::keepdims, ax::defer));
    CHECK(std::equal(wanted.data(), wanted.data() + wanted.size(), room.data() + offset));
  }
}

TEST_CASE("deferred reductions of nothing") {
  const ax::tensor<float, 2> none({3, 0});
  CHECK(support::elements_of(ax::eval(ax::sum<1>(none, ax::defer))) == list{0, 0, 0});
  CHECK(ax::eval(none - ax::sum<1>(none, ax::keepdims, ax::defer)).size() == 0);
  CHECK(ax::sum(ax::min<0>(none, ax::defer)) == 0);
  CHECK(support::fails_with(ax::errc::invalid_argument, [&] { (void)ax::min<1>(none, ax::defer); }, {"extent 0"}));
}

}  // namespace
}  // namespace compose
