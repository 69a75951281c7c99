// The roads that types and simple layouts pick give the bits of a planned call, which one_order.cpp holds to the model.

#include <axfold/eigen.hpp>
#include <cstring>

#include "support/order_model.hpp"
#include "support/property.hpp"

namespace roads {

namespace ax = axfold;
namespace op = ax::op;
using ax::index_t;

template <class T>
std::vector<T> values(index_t count, T rare) {
  support::generator random(static_cast<std::uint64_t>(count));
  std::vector<T> all(static_cast<std::size_t>(count));
  for (T& value : all) value = random.one_in(300) ? rare : static_cast<T>(random.signed_unit() * 100);
  return all;
}

// `along` rules out all that the types could pick.
template <class Op, class T, class... Options>
auto planned(ax::view<const T, 2> x, int axis, const Options&... options) {
  return ax::reduce<Op>(x, ax::along({axis}), options...);
}

template <class T>
bool same(T a, T b) {
  return a == b || (a != a && b != b);
}

template <class Op, class T, class... Options>
void check_lines(T rare, const Options&... options) {
  for (const index_t n : {1, 6, 7, 16, 17, 31, 32, 33, 128, 129, 143, 257, 513, 1000, 16'384, 16'390, 16'401, 50'000}) {
    const std::vector<T> data = values(3 * n, rare);
    for (const index_t step : {1, 3, -1, 0}) {
      const T* const first = data.data() + (step < 0 ? n - 1 : 0);
      CAPTURE(__PRETTY_FUNCTION__, n, step, +rare);
      REQUIRE(same(ax::reduce<Op>(ax::view<const T, 1>(first, {n}, {step}), options...),
                   *planned<Op>(ax::view<const T, 2>(first, {1, n}, {0, step}), 1, options...).data()));
    }
  }
}

TEST_CASE("a vector gets the bits of a row") {
  for (const float rare : {1.0F, 3e38F, std::numeric_limits<float>::quiet_NaN()}) {
    check_lines<op::sum>(rare);
    check_lines<op::var>(rare, ax::nan::omit);
    check_lines<op::max>(rare, ax::index_only);
  }
  check_lines<op::norm2>(1e300);
  check_lines<op::sum>(std::int8_t{-128});
}

TEST_CASE("an input in main memory is read in several streams, in the stated order") {
  const index_t n = 525 * 16'384 + 77;
  const std::vector<float> data = values(n, 1e4F);
  const auto in_order = [&](index_t first, index_t count) {
    return static_cast<float>(
        support::add_in_order<double>(std::vector(data.begin() + first, data.begin() + first + count)));
  };
  const float whole = in_order(0, n);
  CHECK(ax::reduce<op::sum>(ax::view<const float, 1>(data.data(), {n})) == whole);
  CHECK(*planned<op::sum>(ax::view<const float, 2>(data.data(), {1, n}), 1).data() == whole);
  for (const index_t length : {6400, 7001, 40'000}) {
    const auto sums = planned<op::sum>(ax::view<const float, 2>(data.data(), {n / length, length}), 1);
    for (index_t row = 0; row < sums.size(); row += 13) REQUIRE(sums(row, 0) == in_order(row * length, length));
  }

  std::vector<std::int8_t> bytes(static_cast<std::size_t>(4 * n), -128);
  for (index_t i = 0; i < 4 * n; i += 1000) bytes.data()[i] = 127;
  CHECK(ax::reduce<op::sum>(ax::view<const std::int8_t, 1>(bytes.data(), {4 * n})) ==
        -128 * 4 * n + 255 * ((4 * n + 999) / 1000));
}

TEST_CASE("a long row gives the first of its winners, wherever they are") {
  support::generator random(8);
  constexpr float lowest = -std::numeric_limits<float>::infinity();
  for (int trial = 0; trial < 300; ++trial) {
    const index_t n = random.between(2000, trial % 4 == 0 ? 40'000 : 3000);
    std::vector<float> data = trial % 5 == 0 ? std::vector(static_cast<std::size_t>(n), lowest) : values(n, 100.F);
    const float winner = trial % 3 == 0 ? std::numeric_limits<float>::quiet_NaN() : 101;
    index_t first = trial % 7 == 0 ? std::ranges::max_element(data) - data.begin() : n;
    // Ties in one run, in one lane, and far apart.
    for (index_t left = trial % 7, at = random.between(0, n - 1); left > 0; --left) {
      data.data()[at] = winner;
      first = std::min(first, at);
      at = (at + std::array<index_t, 4>{1, 16, 127, 1500}[static_cast<std::size_t>(random.between(0, 3))]) % n;
    }
    CAPTURE(trial, n);
    REQUIRE(ax::reduce<op::max>(ax::view<const float, 1>(data.data(), {n}), ax::index_only) == first);
    REQUIRE(planned<op::max>(ax::view<const float, 2>(data.data(), {2, n}, {0, 1}), 1, ax::index_only)(1, 0) == first);
  }
}

TEST_CASE("a few columns of a wide tile may need a second fold") {
  for (const auto& [rows, columns] : {std::pair<index_t, index_t>{130, 3100}, {16'500, 20}}) {
    // Each column holds one value, whose square may be out of range.
    const auto value = [](index_t column) {
      return column % 701 == 5 ? 0 : std::ldexp(1.0 + static_cast<double>(column), column % 911 == 9 ? 600 : 0);
    };
    ax::tensor<double, 2> x({rows, columns});
    for (index_t i = 0; i < x.size(); ++i) x.data()[i] = value(i % columns);
    const auto norms = planned<op::norm2, double>(ax::as_view(x), 0);
    for (index_t column = 0; column < columns; ++column) {
      const double wanted = value(column) * std::sqrt(static_cast<double>(rows));
      REQUIRE(std::abs(norms(0, column) - wanted) <= wanted * 1e-15);
    }
  }
}

TEST_CASE("a vector of a fixed size is added in sequence") {
  const Eigen::Vector<float, 7> a{0x1p24F, 1, 1, -0x1p24F, 1, 0x1p-24F, 0x1p-24F};
  CHECK(ax::sum(ax::as_view(a) * 2.F) == 2);
  const Eigen::Vector3d huge{1e308, 1e308, -1e308};
  CHECK(ax::sum(huge) == 1e308);
}

template <class Op, int Axis, class X>
void check_axis(const X& x) {
  const auto got = ax::reduce<Op, ax::axes<Axis>>(x);
  const auto wanted = planned<Op, float>(ax::as_view(x), Axis);
  CAPTURE(__PRETTY_FUNCTION__, ax::as_view(x).extents(), ax::as_view(x).strides());
  REQUIRE(std::equal(got.data(), got.data() + got.size(), wanted.data(), same<float>));
}

// A view keeps what the matrix's type knew, and may then be pointed at any other layout.
template <class Matrix>
void check_any_layout_as() {
  const Matrix fixed = Matrix::Constant(3, 3, 0.1F);
  auto x = ax::as_view(fixed);
  const std::vector<float> data = values(140 * 301, 3e38F);
  check_axis<op::mean, 0>(x);
  for (const auto& [rows, columns] : {std::pair<index_t, index_t>{3, 5}, {3, 300}, {20, 33}, {140, 300}, {1, 40'000}}) {
    for (const ax::view<const float, 2>& other :
         {ax::view<const float, 2>(data.data(), {rows, columns}, {columns + 1, 1}),
          ax::view<const float, 2>(data.data(), {columns, rows}, {1, columns})}) {
      x = other;
      check_axis<op::mean, 0>(x);
      check_axis<op::mean, 1>(x);
    }
  }
}

TEST_CASE("the kernels that a type picks are right for any layout") {
  check_any_layout_as<Eigen::MatrixXf>();
  check_any_layout_as<Eigen::Matrix3Xf>();
  check_any_layout_as<Eigen::Matrix3f>();
}

TEST_CASE("a small matrix of a fixed size gives a vector of one") {
  const Eigen::Matrix<float, 2, 3> m{{1, 2, 3}, {4, 5, 6}};
  static_assert(std::same_as<decltype(ax::sum<0>(m)), Eigen::Vector3f>);
  CHECK(ax::sum<0>(m) == Eigen::Vector3f(5, 7, 9));
  CHECK(ax::sum<1>(m) == Eigen::Vector2f(6, 15));
}

TEST_CASE("a whole matrix is one line in the order of its memory") {
  const std::vector<float> data = values(60 * 50, 1.0F);
  const ax::view<const float, 2> dense(data.data(), {60, 50});
  ax::tensor<float, 2> padded({60, 53});
  ax::assign(ax::slice<1>(padded, 0, 50), dense);
  const float wanted = *planned<op::sum>(ax::view<const float, 2>(data.data(), {1, 3000}), 1).data();
  CHECK(ax::sum(dense) == wanted);
  CHECK(ax::sum(ax::permute<1, 0>(dense)) == wanted);
  CHECK(ax::sum(ax::view<const float, 2>(ax::slice<1>(padded, 0, 50))) == wanted);
}

TEST_CASE("a small block is one line in the order of its memory, and numbered by rows") {
  const std::vector<float> data = values(6000, 100.F);
  for (const auto& [rows, columns] : {std::pair<index_t, index_t>{2, 3}, {8, 8}, {5, 37}, {64, 64}, {65, 64}}) {
    for (const auto& [down, across] : {std::pair<index_t, index_t>{70, 1}, {1, 70}, {-70, 1}, {3, 0}, {2, 71}}) {
      const ax::view<const float, 2> x(data.data() + (down < 0 ? 5000 : 0), {rows, columns}, {down, across});
      CAPTURE(rows, columns, down, across);
      CHECK(ax::sum(x) == *ax::reduce<op::sum>(x, ax::along({0, 1})).data());
      index_t first = 0;
      for (index_t i = 0; i < x.size(); ++i) {
        if (x(i / columns, i % columns) > x(first / columns, first % columns)) first = i;
      }
      CHECK(ax::reduce<op::max>(x, ax::index_only) == first);
    }
  }
}

TEST_CASE("the windows of a pooling are added in the order of their memory") {
  // A rare infinity sends its pack down the slow road.
  const std::vector<float> data = values(40'000, std::numeric_limits<float>::infinity());
  for (const auto& [high, wide] : {std::pair<index_t, index_t>{2, 2}, {3, 5}, {4, 4}, {5, 4}}) {
    for (const index_t channels : {3, 16, 37}) {
      const ax::view<const float, 5> x(data.data(), {3, high, 7, wide, channels});
      const auto pooled = ax::sum<1, 3>(x);
      for (index_t i = 0; i < pooled.size(); ++i) {
        std::vector<float> terms(static_cast<std::size_t>(high * wide));
        for (index_t k = 0; k < high * wide; ++k)
          terms.data()[k] = x(i / channels / 7, k / wide, i / channels % 7, k % wide, i % channels);
        CAPTURE(high, wide, channels, i);
        REQUIRE(pooled.data()[i] == static_cast<float>(support::add_in_order<double>(terms)));
      }
    }
  }
}

TEST_CASE("a last strip narrower than a pack stays in its own columns") {
  for (index_t columns = 190; columns < 212; ++columns) {
    ax::tensor<float, 3> x({16, 2, columns});
    ax::tensor<float, 2> weights({columns, 2}), out({16, columns + 64});
    ax::assign(x, 3);
    ax::assign(weights, 5);
    ax::assign(out, -7);
    ax::sum<1>(x * ax::chip<1>(weights, 0), ax::into(ax::slice<1>(out, 0, columns)));
    CAPTURE(columns);
    for (index_t i = 0; i < out.size(); ++i) REQUIRE(out.data()[i] == (i % (columns + 64) < columns ? 30 : -7));
  }
}

TEST_CASE("the zero part of a complex product has one sign in any layout") {
  for (const index_t n : {2, 17, 40, 128, 130, 1000}) {
    ax::tensor<std::complex<float>, 2> rows({16, n}), columns({n, 16});
    ax::assign(rows, -1);
    ax::assign(columns, -1);
    const std::complex<float> alone = ax::prod(ax::chip<0>(rows, 0));
    CAPTURE(n);
    CHECK(alone.real() == (n % 2 == 0 ? 1 : -1));
    CHECK(std::signbit(ax::prod<1>(rows)(3).imag()) == std::signbit(alone.imag()));
    CHECK(std::signbit(ax::prod<0>(columns)(3).imag()) == std::signbit(alone.imag()));
  }
}

}  // namespace roads
