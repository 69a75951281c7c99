#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "data.hpp"
#include "support/allocations.hpp"
#include "support/errors.hpp"
#include "support/values.hpp"

namespace compose {
namespace {

using support::elements_of;
using support::fails_with;
using support::list;
using support::matrix_of;
namespace op = ax::op;
using column_variance = ax::accumulator<op::var, ax::axes<0>, float, 2>;

TEST_CASE("an accumulator gives the variance of all its chunks, merged or not, at a large mean") {
  auto x = random_tensor(1, 1e6, 1, 3000, 37);
  x(17, 5) = x(2500, 5) = support::quiet_nan;
  column_variance early(ax::nan::omit, op::var{.ddof = 1}), late(ax::nan::omit);
  for (index_t row = 0, rows = 0; row < 3000; row += rows++) {
    (row < 1000 ? early : late).update(ax::slice<0>(x, row, row + rows));
  }
  early.merge(late);
  early.merge(column_variance(ax::nan::omit));
  const auto got = early.result();
  for (index_t column = 0; column < 37; ++column) {
    long double count = 0, sum = 0, squares = 0;
    for (index_t row = 0; row < 3000; ++row) {
      const long double offset = x(row, column) - 1e6L;
      if (!std::isnan(offset)) ++count, sum += offset, squares += offset * offset;
    }
    CHECK(std::abs(got(column) / ((squares - sum * sum / count) / (count - 1)) - 1) < 3e-7);
  }
}

TEST_CASE("an accumulator's indices count through the joined tensor, and the first winner stays") {
  ax::accumulator<op::max, ax::axes<0, 1>, float, 2, ax::with_index_t> first, second;
  first.update(matrix_of({{1, 2, 3}}));
  second.update(matrix_of({{0, 1, 0}, {0, 9, 0}}));
  second.update(matrix_of({{9, 0, 0}}));
  first.merge(second);
  first.merge(first);
  const auto [value, index] = first.result();
  CHECK(value == 9);
  CHECK(index == 7);
  CHECK(fails_with(ax::errc::shape_mismatch, [&] { first.update(matrix_of({{10, 10}})); }, {"[1, 2]", "axis 1"}));
  CHECK(first.result().value == 9);
}

TEST_CASE("a bad chunk or merge leaves an accumulator as it was") {
  column_variance acc, wider;
  CHECK(fails_with(ax::errc::invalid_argument, [&] { acc.result(); }, {"no chunk"}));
  acc.update(matrix_of({{1, 10}, {3, 10}}));
  wider.update(matrix_of({{1, 2, 3}}));
  CHECK(fails_with(ax::errc::shape_mismatch, [&] { acc.update(matrix_of({{1, 2, 3}})); }, {"[1, 3]", "extent 2"}));
  CHECK(fails_with(ax::errc::shape_mismatch, [&] { acc.merge(wider); }));
  CHECK(fails_with(ax::errc::invalid_argument, [&] { acc.merge(column_variance(ax::nan::omit)); }, {"nan::omit"}));
  CHECK(elements_of(acc.result()) == list{1, 0});

  acc.reset();
  acc.merge(wider);
  CHECK(elements_of(acc.result()) == list{0, 0, 0});

  using norm = ax::accumulator<op::norm_lp, ax::all_axes, float, 1>;
  CHECK(fails_with(ax::errc::invalid_argument, [] { norm(op::norm_lp{.p = 3}).merge(norm()); }, {"p"}));
  CHECK(fails_with(ax::errc::invalid_argument, [] { norm(op::norm_lp{.p = 0.5}); }));
}

TEST_CASE("chunks may be masked, empty, and of any extent along the reduced axes") {
  ax::accumulator<op::min, ax::axes<0, 2>, int, 3> least;
  const auto values = support::counting(ax::tensor<int, 3>({2, 2, 3}));
  least.update(values, ax::where(values > 8));
  least.update(ax::slice<2>(values, 0, 0), ax::where(ax::slice<2>(values, 0, 0) > 8));
  CHECK(fails_with(ax::errc::invalid_argument, [&] { least.result(); }, {"if_empty"}));
  CHECK(elements_of(least.result(ax::if_empty(-1))) == list{-1, 9});
}

TEST_CASE("an accumulator stays accurate, and of one size, over a million chunks", "[huge]") {
  constexpr index_t chunks = 1'000'000;
  ax::accumulator<op::many<op::sum, op::var, op::logsumexp>, ax::all_axes, double, 1> acc;
  std::array<double, 1> chunk{};
  long double sum = 0, squares = 0, exponentials = 0;
  const auto feed = [&](index_t first, index_t last) {
    for (index_t i = first; i < last; ++i) {
      chunk[0] = 100 + 1e-6 * static_cast<double>(i);
      acc.update(chunk);
      const long double offset = chunk[0] - 100.5L;
      sum += offset, squares += offset * offset, exponentials += std::exp(offset);
    }
  };
  feed(0, 2);
  CHECK(support::allocations_of([&] { feed(2, chunks); }).count == 0);
  const auto [total, variance, log_sum] = acc.result();
  CHECK(std::abs(total / (sum + 100.5L * chunks) - 1) < 3e-16);
  CHECK(std::abs(variance / (squares / chunks - sum * sum / chunks / chunks) - 1) < 2e-15);
  CHECK(std::abs(log_sum / (100.5L + std::log(exponentials)) - 1) < 3e-16);
}

}  // namespace
}  // namespace compose
