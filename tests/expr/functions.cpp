// The functions that are made of others, the remainder, and iota.
#include <axfold/axfold.hpp>

#include "support/errors.hpp"

namespace functions {

namespace ax = axfold;
using ax::index_t;

template <class T>
void check_accuracy() {
  using limits = std::numeric_limits<T>;
  std::vector<T> x{0, -T{0}, -1, limits::infinity(), -limits::infinity(), limits::quiet_NaN(), limits::max()};
  for (int i = -2400; i < 400; ++i) {
    x.push_back(static_cast<T>(std::exp2(i / 37.)));
    x.push_back(-x.back());
  }
  const auto tangents = ax::eval(ax::tanh(x)), logarithms = ax::eval(ax::log1p(x));
  const auto near = [](T got, long double wanted) {
    if (std::isnan(wanted)) return std::isnan(got);
    return std::signbit(got) == std::signbit(wanted) &&
           (got == wanted || std::abs(got - wanted) <= 2 * limits::epsilon() * std::abs(wanted));
  };
  for (index_t i = 0; const long double each : x) {
    CAPTURE(each);
    REQUIRE(near(tangents[i], std::tanh(each)));
    REQUIRE(near(logarithms[i++], std::log1p(each)));
  }
}

TEST_CASE("tanh and log1p are within two epsilons") {
  check_accuracy<float>();
  check_accuracy<double>();
}

TEST_CASE("the parts and the classes of numbers") {
  using z = std::complex<float>;
  const float inf = std::numeric_limits<float>::infinity();
  const std::vector<z> x{{1, 2}, {inf, std::nanf("")}};
  CHECK(std::ranges::equal(ax::eval(ax::isinf(x) && !ax::isfinite(x)), std::vector{false, true}));
  CHECK(ax::eval(ax::imag(ax::conj(x)) + ax::rsqrt(4 * ax::real(x)))[0] == -1.5F);
}

TEST_CASE("a remainder has the sign of its first operand, and is 0 for no divisor") {
  const std::vector<int> a{7, -7, 7, 5, INT32_MIN, INT32_MAX}, b{3, 3, -3, 0, -1, INT32_MAX - 1};
  const std::vector wanted{1, -1, 1, 0, 0, 1};
  CHECK(std::ranges::equal(ax::eval(ax::as_view(a) % b), wanted));
  CHECK(std::ranges::equal(ax::eval(ax::cast<std::int64_t>(a) % b), wanted));
  CHECK(ax::eval(ax::as_view(a) % 3U)[1] == -1);
  CHECK(ax::eval(ax::as_view(a) * a % 1000)[5] == std::int64_t{INT32_MAX} * INT32_MAX % 1000);
}

TEST_CASE("iota counts in any kernel") {
  const index_t n = 50'000;
  CHECK(ax::sum(ax::iota(n)) == n * (n - 1) / 2);
  CHECK(ax::sum(ax::slice<0>(ax::iota(n), -1, 0, -2)) == n * n / 4);
  const auto table = ax::new_axis<1>(ax::iota(40)) * ax::iota(30);
  CHECK(ax::sum<0>(table)[29] == 29 * 780);
  CHECK(ax::sum<1>(table)[39] == 39 * 435);
  CHECK(ax::eval(ax::gather<0>(ax::iota(n), 2 * ax::iota(40)))[39] == 78);
  CHECK(support::fails_with(ax::errc::invalid_argument, [] { ax::iota(-2); }, {"count is -2"}));
}

}  // namespace functions
