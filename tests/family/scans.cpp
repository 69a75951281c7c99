// scan, moving and windows.
#include "lines.hpp"

namespace family {
namespace {

// Not commutative, so any other order shows.
struct digits {
  struct number {
    unsigned value, scale;
  };
  static number identity() { return {0, 1}; }
  static number lift(int x) { return {static_cast<unsigned>(x), 10}; }
  static number combine(number a, number b) { return {a.value * b.scale + b.value, a.scale * b.scale}; }
  static unsigned finish(number all) { return all.value; }
};

TEST_CASE("a scan gives the reduction of each prefix") {
  for_each_tensor(1, [](const auto& x, auto& /*random*/, auto on) {
    const auto sums = ax::cumsum<2>(x.input(), on);
    const auto means = ax::scan<op::mean, 2>(x.input(), ax::nan::omit, ax::exclusive, on);
    require_of_every_line(x, [&](const index4& i, const std::vector<double>& line) {
      double sum = 0, numbers = 0, count = 0;
      bool all = true;
      for (index_t k = 0; const double value : line) {
        all &= same(at(sums, i, k), sum += value) && same(at(means, i, k), static_cast<float>(numbers / count));
        if (!std::isnan(value)) numbers += value, ++count;
        ++k;
      }
      return all;
    });
  });
}

TEST_CASE("a moving reduction gives that of each window") {
  for_each_tensor(2, [](const auto& x, auto& random, auto on) {
    const index_t n = x.shape.extents[2];
    if (n == 0) return;
    const index_t size = random.between(1, std::min<index_t>(n, random.one_in(6) ? 700 : 20));
    const auto means = ax::moving<op::mean, 2>(x.input(), size, ax::nan::omit, on);
    const auto [tops, places] = ax::moving<op::max, 2>(x.input(), size, ax::with_index, on);
    CAPTURE(size);
    REQUIRE(means.extent(2) == n - size + 1);
    require_of_every_line(x, [&, &tops = tops, &places = places](const index4& i, const std::vector<double>& line) {
      bool all = true;
      for (index_t k = 0; k + size <= n; k += size > 100 && k + size + 7 < n ? 7 : 1) {
        const double* const window = line.data() + k;
        double sum = 0, count = 0;
        index_t best = 0;
        for (index_t j = 0; j < size; ++j) {
          if (!std::isnan(window[j])) sum += window[j], ++count;
          if (!std::isnan(window[best]) && !(window[j] <= window[best])) best = j;
        }
        all &= same(at(means, i, k), static_cast<float>(sum / count)) && at(places, i, k) == best &&
               same(at(tops, i, k), window[best]);
      }
      return all;
    });
  });
}

TEST_CASE("scan and moving keep the order of a user's op") {
  const std::vector<int> x{1, 2, 3, 4, 5, 6, 7};
  CHECK(std::ranges::equal(ax::scan<digits, 0>(x), std::vector{1U, 12U, 123U, 1234U, 12'345U, 123'456U, 1'234'567U}));
  CHECK(std::ranges::equal(ax::moving<digits, 0>(x, 3), std::vector{123U, 234U, 345U, 456U, 567U}));
}

TEST_CASE("a scan is accurate, and may be its own output") {
  std::vector<float> x(100'000, 0.1F);
  ax::cumsum<0>(x, ax::into(x));
  CHECK(x.back() == static_cast<float>(100'000 * double{0.1F}));
}

TEST_CASE("a scan of doubles loses nothing to a large or a huge element that cancels") {
  // Each line counts its elements, but for those in the places 70 to 73.
  const auto element = [](index_t i, index_t line) {
    const double large = line == 1 ? 0x1p1023 : 0x1p60;
    return i < 70 || i > 73 ? 1 : i < 72 ? large : -large;
  };
  for (const index_t lines : {1, 2, 35}) {
    ax::tensor<double, 2> x({300, lines});
    for (index_t i = 0; i < x.size(); ++i) x.data()[i] = element(i / lines, i % lines);
    const auto sums = ax::cumsum<0>(x), before = ax::cumsum<0>(x, ax::exclusive);
    bool all = true;
    for (index_t line = 0; line < lines; ++line) {
      for (index_t i = 0; i < 299; ++i) {
        all &= before(i + 1, line) == sums(i, line);
        if (i < 70 || i > 72) all &= sums(i, line) == static_cast<double>(i < 70 ? i + 1 : i - 3);
      }
    }
    CHECK(all);
    CHECK(sums(71, 0) == 0x1p61);
    CHECK((lines == 1 || sums(71, 1) == inf));
  }
}

TEST_CASE("a huge value leaves no trace once the window has passed it") {
  const auto means = ax::moving<op::mean, 0>(std::vector{1e30F, 1.F, 2.F, nan, 3.F, 5.F}, 2, ax::nan::omit);
  CHECK(std::ranges::equal(means, std::vector{5e29F, 1.5F, 2.F, 3.F, 4.F}));
}

TEST_CASE("windows are views of an operand or an expression") {
  const auto square = ax::new_axis<1>(ax::iota(5)) * 5 + ax::iota(5);
  const auto image = ax::eval(square);
  const auto pools = ax::windows<1>(ax::windows<0>(image, 3, 2), 3, 2);
  CHECK(pools.extents() == ax::dims<4>{2, 2, 3, 3});
  CHECK(&pools(1, 0, 2, 1) == &image(4, 1));
  CHECK(std::ranges::equal(ax::eval(ax::windows<0>(ax::chip<0>(square, 1), 2, 3)), std::vector{5, 6, 8, 9}));
}

TEST_CASE("a bad window is refused before anything is written") {
  const std::vector<float> x(4, 1);
  std::vector<float> out(2, 7);
  const auto moving = [&](index_t size) {
    return [&, size] { ax::moving<op::mean, 0>(x, size, ax::nan::omit, ax::into(out)); };
  };
  CHECK(fails_with(ax::errc::invalid_argument, moving(0), {"moving", "size is 0"}));
  CHECK(fails_with(ax::errc::invalid_argument, moving(5), {"size is 5", "1 to 4"}));
  CHECK(fails_with(ax::errc::shape_mismatch, moving(2), {"[2]", "[3]"}));
  CHECK(fails_with(ax::errc::invalid_argument, [&] { ax::windows<0>(x, 2, 0); }, {"step is 0"}));
  CHECK(out == std::vector<float>(2, 7));
}

}  // namespace
}  // namespace family
