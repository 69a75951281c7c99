#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <map>

#include "data.hpp"
#include "support/errors.hpp"
#include "support/values.hpp"

namespace compose {
namespace {

using support::elements_of;
using support::index4;
using support::list;
constexpr float inf = support::infinity;
constexpr double minus_inf = -std::numeric_limits<double>::infinity();

struct slice_statistics {
  long double peak = minus_inf, exponentials = 0, mean = 0, variance = 0;
};

// Of each slice along axis 2, over the elements that are not -infinity.
template <class T>
std::map<index4, slice_statistics> statistics_of(const support::strided<T>& x) {
  std::map<index4, slice_statistics> all;
  const index4& e = x.shape.extents;
  support::for_each_position({e[0], e[1], 1, e[3]}, [&](const index4& first) {
    std::vector<long double> present;
    for (index4 i = first; i[2] < e[2]; ++i[2]) {
      if (x[i] != minus_inf) present.push_back(x[i]);
    }
    slice_statistics& s = all[first];
    for (const long double value : present) s.peak = std::max(s.peak, value);
    for (const long double value : present) s.exponentials += std::exp(value - s.peak);
    for (const long double value : present) s.mean += (value - s.peak) / present.size();
    s.mean += s.peak;
    for (const long double value : present) s.variance += (value - s.mean) * (value - s.mean) / present.size();
  });
  return all;
}

// Calls check(x, out, error), where error(f) is the largest of f(element, its slice's statistics, result, position).
template <class T, class Check>
void for_random_layouts(double centre, double spread, bool with_holes, const Check& check) {
  for (std::uint64_t seed = 0; seed < support::trials(150); ++seed) {
    support::generator random(seed);
    const index4 extents = support::random_extents(random, 40'000);
    const support::strided<T> x(support::random_layout(random, extents), T(1e30), [&](const auto&) {
      return static_cast<T>(with_holes && random.one_in(4) ? minus_inf : centre + spread * random.signed_unit());
    });
    const support::strided<T> out(support::random_layout(random, extents, false), 7, [](const auto&) { return T(9); });
    const auto statistics = statistics_of(x);
    CAPTURE(seed, x.shape, out.shape);
    check(x.input(), out.output(), [&](const auto& error) {
      long double worst = 0;
      support::for_each_position(extents, [&](const index4& i) {
        const long double e = error(x[i], statistics.at({i[0], i[1], 0, i[3]}), out[i], i[2]);
        worst = std::isnan(e) ? inf : std::max(worst, e);
      });
      return worst / std::numeric_limits<T>::epsilon();
    });
    CHECK(std::count(out.storage(), out.storage() + out.shape.storage, 7) >= out.shape.storage - out.output().size());
  }
}

template <class T>
void check_softmax(double centre) {
  for_random_layouts<T>(centre, 4, true, [](const auto& x, const auto& out, const auto& epsilons) {
    ax::softmax<2>(x, ax::into(out));
    REQUIRE(epsilons([](long double value, const slice_statistics& s, long double got, index_t) {
              if (value == minus_inf) return got == 0 ? 0.L : inf;
              return std::abs(got / (std::exp(value - s.peak) / s.exponentials) - 1);
            }) < 10);
    ax::log_softmax<2>(x, ax::into(out));
    REQUIRE(epsilons([](long double value, const slice_statistics& s, long double got, index_t) {
              if (value == minus_inf) return got == minus_inf ? 0.L : inf;
              const long double wanted = value - s.peak - std::log(s.exponentials);
              return std::abs(got - wanted) / (1 - wanted);
            }) < 5);
  });
}

TEST_CASE("softmax and log_softmax match long double in any layout") {
  check_softmax<float>(0);
  check_softmax<float>(1e4);
  check_softmax<double>(-1e6);
}

template <class T>
void check_layer_norm(double centre, double spread) {
  for_random_layouts<T>(centre, spread, false, [](const auto& x, const auto& out, const auto& epsilons) {
    const auto gamma = random_tensor<T>(1, 0, 1, x.extent(2));
    const auto beta = random_tensor<T>(2, 0, 1, x.extent(2));
    ax::layer_norm<2>(x, gamma, beta, 0.125, ax::into(out));
    REQUIRE(epsilons([&](long double value, const slice_statistics& s, long double got, index_t at) {
              return std::abs(got - ((value - s.mean) / std::sqrt(s.variance + 0.125L) * gamma(at) + beta(at)));
            }) < 10);
  });
}

TEST_CASE("layer_norm matches long double in any layout, with large means and large values") {
  check_layer_norm<float>(0, 1);
  check_layer_norm<float>(1e6, 1);
  check_layer_norm<float>(0, 1e30);
  check_layer_norm<double>(1e3, 1);
}

// Three values, each many times, along rows and down columns. `wanted` gives the results from that number.
template <class T>
void check_three(const std::array<T, 3>& values, const auto& normalise, const auto& wanted, long double fraction) {
  for (const index_t each : {1, 400}) {
    for (const bool by_rows : {true, false}) {
      ax::tensor<T, 1> storage({3 * each * 17});
      const ax::view<T, 2> x(storage.data(), {17, 3 * each}, {by_rows ? 3 * each : 1, by_rows ? 1 : 17});
      for (index_t i = 0; i < x.size(); ++i) x(i % 17, i / 17) = values.at(static_cast<std::size_t>(i / 17 / each));
      const auto y = normalise(x);
      for (index_t i = 0; const long double right : wanted(static_cast<long double>(each))) {
        const long double got = y(16, i++ * each);
        CAPTURE(values, each, by_rows, got, right);
        CHECK(std::abs(got - right) <= fraction * std::abs(right));
      }
    }
  }
}

using three = std::array<long double, 3>;

template <class T>
void check_standardised(const std::array<T, 3>& values, double eps, three wanted) {
  check_three(
      values, [eps](const auto& x) { return ax::layer_norm<1>(x, 1, 0, eps); }, [&](long double) { return wanted; },
      std::is_same_v<T, float> ? 1e-6L : 1e-14L);
}

TEST_CASE("layer_norm is right at the ends of the range, and on 64-bit integers") {
  const three one_apart{std::sqrt(2.L), -std::sqrt(0.5L), -std::sqrt(0.5L)};
  for (const double size : {1e200, 1.7e308, 1e-200, 0x1p-1070})
    check_standardised<double>({size, -size, -size}, 0, one_apart);
  for (const float size : {3e38F, 1e-30F, 0x1p-145F}) check_standardised<float>({size, -size, -size}, 0, one_apart);
  check_standardised<double>({1e200, -1e200, -1e200}, 1e-5, one_apart);
  check_standardised<double>({2e-200, -1e-200, -1e-200}, 0.25, {4e-200L, -2e-200L, -2e-200L});
  check_standardised<double>({1e300, 1e300, 1e300}, 1e-300, {});
  check_standardised<float>({3e38F, 3e38F, 3e38F}, 1e-80, {});
  for (const std::int64_t base : {INT64_MIN, INT64_MAX - 3})
    check_standardised<std::int64_t>({base + 3, base + 1, base + 1}, 0, one_apart);
}

TEST_CASE("softmax of 64-bit integers keeps their differences") {
  const auto shares = [](long double n) {
    const long double first = 1 / (n + n * std::exp(-1.L));
    return three{first, first * std::exp(-1.L), 0};
  };
  const auto softmax = [](const auto& x) { return ax::softmax<1>(x); };
  check_three<std::int64_t>({INT64_MAX, INT64_MAX - 1, INT64_MIN}, softmax, shares, 1e-14L);
  const auto masked = [](const auto& x) { return ax::softmax<1>(x, ax::where(x != UINT64_MAX)); };
  check_three<std::uint64_t>({(1ULL << 60U) + 1, 1ULL << 60U, UINT64_MAX}, masked, shares, 1e-14L);
}

TEST_CASE("small terms count beside a dominant one in log_softmax") {
  const auto check = []<class T>(T, long double fraction) {
    for (const index_t length : {2, 50, 1100}) {
      ax::tensor<T, 2> x({length, index_t{17}});
      ax::assign(x, -43);
      for (index_t column = 0; column < 17; ++column) x(length / 2, column) = 7;
      const long double wanted = -std::exp(-50.L) * static_cast<long double>(length - 1);
      CAPTURE(length);
      CHECK(std::abs(ax::log_softmax<0>(x)(length / 2, 16) / wanted - 1) < fraction);
      CHECK(std::abs(ax::log_softmax<0>(ax::slice<1>(x, 0, 1))(length / 2, 0) / wanted - 1) < fraction);
    }
  };
  check(0.F, 2e-6L);
  check(0., 4e-15L);
}

TEST_CASE("an absent element has no share, even beside nothing, a NaN or infinity") {
  for (const index_t length : {4, 40}) {
    for (const float other : {-inf, inf, support::quiet_nan}) {
      ax::tensor<float, 2> x({2, length});
      ax::assign(x, -inf);
      x(0, 2) = other;
      x(0, 3) = other == -inf ? -inf : 1;
      x(1, 1) = 3e38F;
      x(1, 2) = -3e38F;
      const auto shares = ax::softmax<1>(x);
      const auto logs = ax::log_softmax<1>(x);
      CAPTURE(length, other);
      for (index_t i = 0; i < length; ++i) {
        CHECK((x(0, i) == -inf ? shares(0, i) == 0 : std::isnan(shares(0, i))));
        CHECK((x(0, i) == -inf ? logs(0, i) == -inf : std::isnan(logs(0, i))));
        CHECK(shares(1, i) == (i == 1 ? 1 : 0));
        CHECK(logs(1, i) == (i == 1 ? 0 : -inf));
      }
    }
  }
}

TEST_CASE("masks in softmax and layer_norm") {
  const auto x = support::matrix_of({{1, support::quiet_nan, 1, 3}, {5, 6, 7, 8}});
  const auto first = support::matrix_of<bool>({{true, false, true, false}, {false, false, false, false}});
  CHECK(elements_of(ax::softmax<1>(x, ax::where(first))) == list{0.5, 0, 0.5, 0, 0, 0, 0, 0});
  const auto last = support::matrix_of<bool>({{false, false, true, true}, {false, false, false, false}});
  CHECK(elements_of(ax::layer_norm<-1>(x, 2, 10, 0, ax::where(last))) == list{0, 0, 8, 12, 0, 0, 0, 0});
}

TEST_CASE("softmax has the type of a mean, unless another is asked for") {
  const auto counts = support::vector_of<std::int8_t>({-128, 127, 127});
  const ax::tensor<double, 1> shares = ax::softmax<0>(counts);
  CHECK(shares(1) == 0.5);
  const ax::tensor<ax::bfloat16, 1> narrow =
      ax::softmax<0>(support::vector_of({2, 2, 2, 2}), ax::result_as<ax::bfloat16>);
  CHECK(float{narrow(3)} == 0.25F);
}

TEST_CASE("softmax works in place and onto an overlap, and a row does not depend on the others") {
  for (index_t length = 1; length <= 70; ++length) {
    const auto x = random_tensor(6, 0, 3, 35, length);
    const auto wanted = ax::softmax<1>(x);
    auto room = random_tensor(6, 0, 3, 36, length);
    ax::softmax<1>(ax::slice<0>(room, 0, 35), ax::into(ax::slice<0>(room, 1, 36)));
    CHECK(same_bits(ax::eval(ax::slice<0>(room, 1, 36)), wanted));
    for (const bool by_rows : {true, false}) {
      auto y = x;
      by_rows ? ax::softmax<1>(y, ax::into(y)) : ax::softmax<0>(y, ax::into(y));
      CHECK(same_bits(y, by_rows ? wanted : ax::softmax<0>(x)));
    }
    CHECK(same_bits(ax::softmax<1>(ax::slice<0>(x, 3, 4)), ax::eval(ax::slice<0>(wanted, 3, 4))));
  }
}

TEST_CASE("the output's layout changes no bit of softmax and layer_norm, even where it is the operand's transpose") {
  for (const index_t n : {7, 33, 64}) {
    const auto x = random_tensor(8, 0, 3, n, n);
    const auto check = [&](const auto& normalise) {
      auto wanted = x, apart = x, same = x;
      normalise(x, ax::as_view(wanted));
      normalise(x, ax::permute<1, 0>(apart));
      normalise(same, ax::permute<1, 0>(same));
      CAPTURE(n);
      CHECK(same_bits(ax::eval(ax::permute<1, 0>(apart)), wanted));
      CHECK(same_bits(ax::eval(ax::permute<1, 0>(same)), wanted));
    };
    using in = const ax::tensor<float, 2>&;
    using out = ax::view<float, 2>;
    check([](in from, out to) { ax::softmax<1>(from, ax::into(to)); });
    check([](in from, out to) { ax::softmax<0>(from, ax::into(to)); });
    check([](in from, out to) { ax::log_softmax<1>(from, ax::into(to)); });
    check([](in from, out to) { ax::layer_norm<1>(from, 2, 10, 0, ax::into(to)); });
  }
}

TEST_CASE("softmax of a deferred reduction has the eager bits") {
  const auto x = random_tensor(7, 0, 1, 700, 90, 4);
  CHECK(same_bits(ax::softmax<1>(ax::sum<2>(x, ax::defer)), ax::softmax<1>(ax::sum<2>(x))));
  CHECK(same_bits(ax::softmax<0>(ax::sum<2>(x, ax::defer)), ax::softmax<0>(ax::sum<2>(x))));
}

TEST_CASE("a deferred result is not taken for memory, whatever its axis") {
  // Its leaf holds axis numbers in the place of strides, and the fourth equals the size of a float.
  axfold::tensor<float, 5> x({1, 1, 1, 4, 2});
  std::fill_n(x.data(), x.size(), 1.F);
  CHECK(elements_of(axfold::softmax<3>(axfold::sum<4>(x, axfold::defer))) == list{0.25, 0.25, 0.25, 0.25});
}

TEST_CASE("softmax and layer_norm refuse wrong shapes and a wrong eps before they write") {
  const auto x = support::matrix_of({{1, 2, 3}, {4, 5, 6}});
  auto out = support::matrix_of({{9, 9, 9}, {9, 9, 9}});
  const auto two = support::vector_of({1, 1});
  using ax::errc;
  using support::fails_with;
  CHECK(fails_with(errc::shape_mismatch, [&] { ax::softmax<1>(x, ax::into(ax::slice<0>(out, 0, 1))); }, {"[1, 3]"}));
  CHECK(fails_with(errc::shape_mismatch, [&] { ax::layer_norm<1>(x, two, two, 0, ax::into(out)); }, {"length 2"}));
  CHECK(fails_with(errc::invalid_argument, [&] { ax::layer_norm<0>(x, two, two, -1, ax::into(out)); }, {"eps is -1"}));
  CHECK(elements_of(out) == list(6, 9));
}

}  // namespace
}  // namespace compose
