// weights, zip, dot and rms_norm.
#include "lines.hpp"

namespace family {
namespace {

TEST_CASE("weights go with their elements") {
  for_each_tensor(6, [](const auto& x, auto& random, auto on) {
    ax::tensor<float, 2> w({x.shape.extents[2], 1});
    for (float& each : w) each = static_cast<float>(random.between(0, 8)) / 16;
    const auto means = ax::mean<2>(x.input(), ax::weights(w), ax::nan::omit, ax::keepdims, on);
    const auto variances = ax::var<2>(x.input(), ax::weights(w), op::var{.ddof = 0.5}, ax::keepdims, on);
    require_of_every_line(x, [&](const index4& i, const std::vector<double>& line) {
      double sum = 0, total = 0, all_weights = 0, squares = 0;
      for (const float* weight = w.begin(); const double value : line) {
        if (!std::isnan(value)) sum += value * *weight, total += *weight;
        all_weights += *weight++;
      }
      for (const float* weight = w.begin(); const double value : line)
        squares += std::pow(value - sum / total, 2) * *weight++;
      const double variance = all_weights > 0.5 ? squares / (all_weights - 0.5) : nan;
      return close(at(means, i, 0), sum / total) && close(at(variances, i, 0), variance);
    });
  });
}

TEST_CASE("weights keep range and digits") {
  CHECK(close(ax::mean(std::vector{1e30F, 3e30F}, ax::weights(std::vector{1e20F, 1e20F})), 2e30));
  CHECK(close(ax::mean(std::vector{1e-30F, 3e-30F}, ax::weights(std::vector{1e-20F, 1e-20F})), 2e-30));
  CHECK(ax::sum(std::vector{2'000'000'000, 1}, ax::weights(std::vector{4, 3})) == 8'000'000'003);
  std::vector<double> steps(40'000, 1e12), w(40'000, 0.1);
  CHECK(ax::stddev(steps, ax::weights(w)) == 0);
  std::fill_n(steps.begin(), 20'000, 1e12 + 2);
  CHECK(close(ax::stddev(steps, ax::weights(w)), 1, 1e-12));
  CHECK(fails_with(ax::errc::shape_mismatch, [&] { ax::stddev(std::vector{1., 2.}, ax::weights(w)); },
                   {"weights", "40000"}));
}

TEST_CASE("weighted doubles are right at any scale") {
  // The second block is all zeros, and the last element has no weight.
  std::vector<double> x(20'000), w(20'000);
  for (const double size : {1e-300, 1e-170, 1., 1e170, 4e307}) {
    for (const double weight : {1e-300, 1e-170, 1., 1e170, 4e307}) {
      CAPTURE(size, weight);
      x[0] = size, x[1] = 4 * size, x[2] = 1e300;
      w[0] = 3 * weight, w[1] = weight, w[17'000] = 3 * weight;
      CHECK(close(ax::mean(x, ax::weights(w)) / size, 1, 1e-14));
      CHECK(close(ax::stddev(x, ax::weights(w)) / size, std::sqrt(12. / 7), 1e-14));
      if (std::isnormal(7 * (size * weight))) CHECK(close(ax::sum(x, ax::weights(w)) / (size * weight), 7, 1e-14));
    }
  }
  const std::vector<std::complex<double>> z{{1e300, -2e300}, {3e300, 0}};
  CHECK(close(ax::mean(z, ax::weights(1e100)).imag(), -1e300, 1e-14));
  CHECK(close(ax::stddev(z, ax::weights(1e100)), std::sqrt(2.) * 1e300, 1e-14));
}

TEST_CASE("zip gives each operand the bits that it has alone") {
  for_each_tensor(7, [](const auto& x, auto& /*random*/, auto on) {
    const auto thirds = ax::eval(ax::sqrt(x.input()) / 3);
    const auto [first, second] = ax::mean<2>(ax::zip(x.input(), thirds), ax::nan::omit, ax::keepdims, on);
    const auto alone = [](ax::view<const float, 4> each) { return ax::mean<2>(each, ax::nan::omit, ax::keepdims); };
    REQUIRE(std::ranges::equal(first, alone(x.input()), same));
    REQUIRE(std::ranges::equal(second, alone(thirds), same));
  });
}

TEST_CASE("zip takes operands of several types, and indices") {
  const std::vector<std::uint8_t> bytes{3, 200, 7};
  const auto [a, b, c] = ax::max(ax::zip(bytes, std::vector{0.5, -1., 2.}, 300 - ax::as_view(bytes)), ax::with_index);
  CHECK((a.value == 200 && a.index == 1 && b.value == 2 && b.index == 2 && c.value == 297 && c.index == 0));
  int small = 0;
  double large = 0;
  ax::sum(ax::zip(bytes, std::vector{0.5, -1., 2.}), ax::into(small, large));
  CHECK((small == 210 && large == 1.5));
}

TEST_CASE("dot conjugates its first operand, and is exact on integers") {
  using z = std::complex<double>;
  CHECK(ax::dot(std::vector{z(1, 2)}, std::vector{z(3, 4)}) == z(11, -2));
  CHECK(ax::dot(std::vector{100'000, 2}, std::vector{100'000, 3}) == 10'000'000'006);
}

TEST_CASE("rms_norm is right at any scale") {
  const std::vector gamma{1.F, 2.F};
  for (const float scale : {1e-42F, 1e-20F, 1.F, 8e37F}) {
    const std::vector x{3 * scale, -4 * scale};
    const double size = std::sqrt((double{x[0]} * x[0] + double{x[1]} * x[1]) / 2);
    const auto y = ax::rms_norm<0>(x, gamma, 0);
    CAPTURE(scale);
    CHECK((close(y[0], x[0] / size) && close(y[1], 2 * (x[1] / size))));
  }
  CHECK(close(ax::rms_norm<0>(std::vector{3.F, 3.F}, gamma, 7)[1], 1.5));
  CHECK(ax::rms_norm<0>(std::vector{0.F, 0.F}, gamma, 1e-100)[0] == 0);
  CHECK(close(ax::rms_norm<0>(std::vector{1e300, 1e300}, 2, 1e-6)[0], 2, 1e-15));
  CHECK(fails_with(ax::errc::invalid_argument, [&] { ax::rms_norm<0>(std::vector{1.F}, gamma, -1); },
                   {"rms_norm", "eps is -1"}));
}

}  // namespace
}  // namespace family
