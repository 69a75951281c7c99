#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <complex>

#include "support/values.hpp"

namespace complex_expressions {

namespace ax = axfold;
using complex = std::complex<double>;

bool same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }
bool same(complex a, complex b) { return same(a.real(), b.real()) && same(a.imag(), b.imag()); }

TEST_CASE("complex infinities, zeros and NaNs behave as in std::complex") {
  const auto parts = support::vector_of<double>({0, -2, HUGE_VAL, -HUGE_VAL, std::nan("")});
  ax::tensor<complex, 1> z({25});
  for (int i = 0; i < 25; ++i) z(i) = {parts(i / 5), parts(i % 5)};
  const auto check = [&](const auto& other, const auto& f) {
    const auto got = ax::eval(f(ax::new_axis<1>(z), other));
    for (ax::index_t i = 0; i < z.size(); ++i) {
      for (ax::index_t j = 0; j < other.size(); ++j) {
        CAPTURE(z(i), other(j), got(i, j));
        REQUIRE(same(got(i, j), f(z(i), other(j))));
      }
    }
  };
  check(z, [](const auto& a, const auto& b) { return a * b; });
  check(z, [](const auto& a, const auto& b) { return a / b; });
  check(parts, [](const auto& a, const auto& b) { return b * a; });
  check(parts, [](const auto& a, const auto& b) { return a / b; });
  check(parts, [](const auto& a, const auto& b) { return b / a; });
  check(parts, [](const auto& a, const auto& b) { return pow(b - a, b); });

  const auto sizes = ax::eval(ax::abs(z));
  for (ax::index_t i = 0; i < z.size(); ++i) {
    if (!std::isfinite(std::norm(z(i)))) REQUIRE(same(sizes(i), std::abs(z(i))));
  }
}

TEST_CASE("a complex quotient does not overflow on the way") {
  const auto a = support::vector_of<complex>({{0x1p1023, 0}}), b = support::vector_of<complex>({{0x1p1023, 0x1p1023}});
  CHECK(ax::eval(a / b)(0) == complex(0.5, -0.5));
}

}  // namespace complex_expressions
