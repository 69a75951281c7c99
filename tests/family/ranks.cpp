// topk, median and quantile.
#include <numeric>

#include "lines.hpp"

namespace family {
namespace {

// The positions from the best to the worst.
std::vector<index_t> ranking(const std::vector<double>& line, double sign, bool omits) {
  std::vector<index_t> order(line.size());
  std::iota(order.begin(), order.end(), 0);
  const auto is_nan = [&](index_t i) { return std::isnan(line.data()[i]); };
  if (omits) std::erase_if(order, is_nan);
  std::ranges::stable_sort(order, [&](index_t a, index_t b) {
    return !is_nan(b) && (is_nan(a) || sign * line.data()[a] > sign * line.data()[b]);
  });
  return order;
}

double naive_quantile(std::vector<double> line, double q, bool omits) {
  const auto nans = std::erase_if(line, [](double x) { return std::isnan(x); });
  if (line.empty() || (nans > 0 && !omits)) return nan;
  std::ranges::sort(line);
  const double place = q * static_cast<double>(line.size() - 1), share = place - std::floor(place);
  const double* const low = line.data() + static_cast<index_t>(place);
  return share == 0 ? low[0] : low[0] * (1 - share) + low[1] * share;
}

TEST_CASE("topk gives the best first, and equal elements in their order") {
  for_each_tensor(3, [](const auto& x, auto& random, auto on) {
    const index_t k = random.between(0, std::min<index_t>(x.shape.extents[2], random.one_in(4) ? 9000 : 40));
    const auto greatest = ax::topk<2>(x.input(), k, on);
    const auto least = ax::topk<2>(x.input(), k, ax::smallest, ax::nan::omit, on);
    CAPTURE(k);
    require_of_every_line(x, [&](const index4& i, const std::vector<double>& line) {
      const auto agrees = [&](const auto& got, std::vector<index_t> wanted) {
        wanted.resize(line.size(), -1);
        bool all = true;
        for (index_t j = 0; j < k; ++j) {
          const index_t place = wanted.data()[j];
          all &= at(got.index, i, j) == place && same(at(got.value, i, j), place < 0 ? nan : line.data()[place]);
        }
        return all;
      };
      return agrees(greatest, ranking(line, 1, false)) && agrees(least, ranking(line, -1, true));
    });
  });
}

TEST_CASE("topk ranks zeros as equal, and unsigned numbers by value") {
  const auto zeros = ax::topk<0>(std::vector{-0.F, 0.F, -1.F}, 2);
  CHECK((std::signbit(zeros.value[0]) && zeros.index[1] == 1));
  CHECK(std::ranges::equal(ax::topk<0>(std::vector<std::uint64_t>{1, UINT64_MAX, 0, 5}, 2).index, std::vector{1, 3}));
}

TEST_CASE("quantiles interpolate as a sorted copy would") {
  for_each_tensor(4, [](const auto& x, auto& random, auto on) {
    const std::vector<double> levels{0, 1, static_cast<double>(random.between(0, 64)) / 64};
    const auto medians = ax::median<2>(x.input(), ax::keepdims, on);
    const auto others = ax::quantile<2>(x.input(), levels, ax::nan::omit, on);
    CAPTURE(levels);
    require_of_every_line(x, [&](const index4& i, const std::vector<double>& line) {
      bool all = same(at(medians, i, 0), naive_quantile(line, 0.5, false));
      for (std::size_t k = 0; k < levels.size(); ++k)
        all &= same(others(k, i[0], i[1], i[3]), naive_quantile(line, levels[k], true));
      return all;
    });
  });
}

TEST_CASE("a median of every length, over several axes, is that of distinct values") {
  support::generator random(5);
  for (index_t n = 0; n < 140; ++n) {
    ax::tensor<float, 3> x({n % 2 == 0 ? 2 : 1, 19, n % 2 == 0 ? n / 2 : n});
    for (float& each : x) each = static_cast<float>(random.between(0, 100'000));
    const auto medians = ax::median<0, 2>(x);
    for (index_t i = 0; i < 19; ++i) {
      std::vector<double> line(static_cast<std::size_t>(n));
      for (index_t k = 0; k < n; ++k) line.data()[k] = x(k / x.extent(2), i, k % x.extent(2));
      CAPTURE(n, i);
      REQUIRE(same(medians[i], naive_quantile(line, 0.5, false)));
    }
  }
}

TEST_CASE("a median keeps the digits of large integers, and the range of large numbers") {
  const std::int64_t t = 1'800'000'000'000'000'000;
  CHECK(ax::median(std::vector{t + 5, t + 1}, ax::result_as<std::int64_t>) == t + 3);
  CHECK(ax::median(std::vector{-1e308, 1.5e308}) == 1.5e308 / 2 - 1e308 / 2);
}

TEST_CASE("a bad k or q is refused") {
  const std::vector<float> x(3);
  CHECK(fails_with(ax::errc::invalid_argument, [&] { ax::topk<0>(x, 4); }, {"k is 4", "0 to 3"}));
  CHECK(fails_with(ax::errc::invalid_argument, [&] { ax::topk<0>(x, -1); }, {"k is -1"}));
  CHECK(fails_with(ax::errc::invalid_argument, [&] { ax::quantile(x, 1.5); }, {"q is 1.5"}));
  CHECK(fails_with(ax::errc::invalid_argument, [&] { ax::quantile(x, {0.5, nan}); }, {"q is nan"}));
}

}  // namespace
}  // namespace family
