#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <complex>
#include <cstdint>

#include "support/allocations.hpp"
#include "support/errors.hpp"
#include "support/guarded_buffer.hpp"
#include "support/random_layout.hpp"
#include "support/values.hpp"

namespace {

namespace ax = axfold;
using ax::index_t;
using namespace support;

template <class T>
const ax::tensor<T, 1>& some();
template <class Expression, class T>
constexpr bool yields = std::is_same_v<decltype(ax::eval(std::declval<Expression>())), ax::tensor<T, 1>>;

static_assert(yields<decltype(some<float>() * 0.5), float>);
static_assert(yields<decltype(some<float>() * std::declval<ax::view<double, 0>>()), float>);
static_assert(yields<decltype(some<float>() + some<double>()), double>);
static_assert(yields<decltype(some<ax::float16>() + some<ax::bfloat16>()), float>);
static_assert(yields<decltype(some<std::uint8_t>() - some<std::uint8_t>()), int>);
static_assert(yields<decltype(some<int>() * 0.5), double>);
static_assert(yields<decltype(some<int>() * some<float>()), float>);
static_assert(yields<decltype(some<int>() / some<int>()), double>);
static_assert(yields<decltype(ax::square(some<int>())), std::int64_t>);
static_assert(yields<decltype(ax::abs(some<std::complex<float>>())), float>);
static_assert(yields<decltype(some<float>() < 1), bool>);

namespace with_directive {
using namespace axfold;
template <class A, class B>
concept addable = requires(A a, B b) { a + b; };
static_assert(addable<ax::tensor<float, 1>, std::vector<float>> && !addable<std::vector<float>, std::vector<float>>);
static_assert(std::is_same_v<decltype(sqrt(2.0) + exp(1.0) + pow(2.0, 3) + floor(0.5) + abs(-1)), double>);
}  // namespace with_directive

TEST_CASE("arithmetic broadcasts by NumPy's rule") {
  const auto column = matrix_of({{10}, {20}});
  const auto row = vector_of({1, 2, 4});
  const auto result = ax::eval(-(column + row) * 2 / row - 1);
  CHECK(extents_of(result) == list{2, 3});
  CHECK(elements_of(result) == list{-23, -13, -8, -43, -23, -13});

  const auto wrong = vector_of({1, 2});
  CHECK(fails_with(ax::errc::shape_mismatch, [&] { (void)ax::eval(row + wrong); }, {"3", "2"}));
  const ax::tensor<float, 1> empty({0}), one({1});
  CHECK(ax::eval(empty + one).size() == 0);
}

TEST_CASE("comparisons and logic treat NaN as C++ does") {
  const auto a = vector_of({1, 2, 3, quiet_nan}), b = vector_of({2, 2, 2, 2});
  const auto digits = (a < b) + (a <= b) * 2 + (a == b) * 4 + (a != b) * 8 + (a >= b) * 16 + (a > b) * 32;
  CHECK(elements_of(ax::eval(digits)) == list{11, 22, 56, 8});
  CHECK(elements_of(ax::eval((a > 1 && !(a > 2)) || ax::isnan(a))) == list{0, 1, 0, 1});
  CHECK(elements_of(ax::eval(ax::select(a > 1, a, -1))) == list{-1, 2, 3, -1});
}

TEST_CASE("floor, round, abs and clamp are exact") {
  const auto x = vector_of({-2.5F, -0.5F, 0.49999997F, 0.5F, 1.5F, 8388609, -3e9F});
  CHECK(elements_of(ax::eval(ax::floor(x))) == list{-3, -1, 0, 0, 1, 8388609, -3e9});
  CHECK(elements_of(ax::eval(ax::round(x))) == list{-2, 0, 0, 0, 2, 8388609, -3e9});
  CHECK(elements_of(ax::eval(ax::clamp(ax::abs(x), 0.5, 2))) == list{2, 0.5, 0.5, 0.5, 1.5, 2, 2});
}

TEST_CASE("minimum and maximum pass on a NaN from either side") {
  const auto a = vector_of({1, quiet_nan, 3}), b = vector_of({2, 2, quiet_nan});
  const auto low = ax::eval(ax::minimum(a, b)), high = ax::eval(ax::maximum(a, b));
  CHECK((low(0) == 1 && std::isnan(low(1)) && std::isnan(low(2))));
  CHECK((high(0) == 2 && std::isnan(high(1)) && std::isnan(high(2))));
}

TEST_CASE("sqrt, exp, log and pow agree with the standard library") {
  ax::tensor<float, 1> x({1000});
  for (index_t i = 0; i < 1000; ++i) x(i) = static_cast<float>(i + 1) / 16;
  const auto check = [&](const ax::tensor<float, 1>& got, double (*f)(double), double tolerance) {
    for (index_t i = 0; i < 1000; ++i) REQUIRE(std::abs(got(i) - f(x(i))) <= tolerance * std::abs(f(x(i))));
  };
  check(ax::eval(ax::sqrt(x)), [](double v) { return std::sqrt(v); }, 0x1p-24);
  check(ax::eval(ax::exp(x)), [](double v) { return std::exp(v); }, 0x1p-22);
  check(ax::eval(ax::log(x)), [](double v) { return std::log(v); }, 0x1p-22);
  check(ax::eval(ax::pow(x, 2.5)), [](double v) { return std::pow(v, 2.5); }, 0x1p-19);

  const auto edges = vector_of({-infinity, 0, infinity, -2});
  CHECK(elements_of(ax::eval(ax::exp(ax::slice<0>(edges, 0, 3)))) == list{0, 1, infinity});
  const auto logs = ax::eval(ax::log(edges));
  CHECK((logs(1) == -infinity && logs(2) == infinity && std::isnan(logs(3))));
  CHECK(std::abs(ax::eval(ax::pow(edges, 3.0))(3) + 8) < 1e-5F);
}

TEST_CASE("integer arithmetic promotes, wraps and divides truly") {
  const auto bytes = vector_of<std::uint8_t>({1, 200}), others = vector_of<std::uint8_t>({255, 100});
  CHECK(elements_of(ax::eval(bytes - others)) == list{-254, 100});
  const auto ints = vector_of<int>({INT32_MAX, INT32_MIN, 7});
  CHECK(elements_of(ax::eval(ints + 1)) == list{INT32_MIN, INT32_MIN + 1, 8});
  CHECK(elements_of(ax::eval(-ints * 2)) == list{2, 0, -14});
  CHECK(elements_of(ax::eval(ints / 2)) == list{1073741823.5, -1073741824, 3.5});
  CHECK(ax::eval(ints / 0)(2) == infinity);
  CHECK(ax::eval(ax::square(ints))(0) == 4611686014132420609);
}

TEST_CASE("cast truncates and saturates, where assign rounds and saturates") {
  const auto x = vector_of({-1e10F, -2.5F, 2.5F, 3.5F, 126.9F, 1e10F, quiet_nan, infinity});
  CHECK(elements_of(ax::eval(ax::cast<std::int8_t>(x))) == list{-128, -2, 2, 3, 126, 127, 0, 127});
  CHECK(elements_of(ax::eval(ax::cast<int>(x))) == list{INT32_MIN, -2, 2, 3, 126, INT32_MAX, 0, INT32_MAX});
  CHECK(ax::eval(ax::cast<std::uint64_t>(x))(7) == UINT64_MAX);
  ax::tensor<std::uint8_t, 1> out({8});
  ax::assign(out, x);
  CHECK(elements_of(out) == list{0, 0, 2, 4, 127, 255, 0, 255});

  const auto ints = vector_of<int>({-5, 300});
  CHECK(elements_of(ax::eval(ax::cast<std::uint8_t>(ints))) == list{0, 255});
}

TEST_CASE("floats are stored as float16 as each alone would be") {
  // Every sign and exponent, and every third leading fraction, with a tie and its neighbours after that.
  std::vector<float> values;
  for (std::uint32_t leading = 0; leading < 1U << 19U; leading += 3) {
    for (const std::uint32_t rest : {0U, 0xfffU, 0x1000U, 0x1001U})
      values.push_back(std::bit_cast<float>(leading << 13U | rest));
  }
  std::vector<ax::float16> halves(values.size());
  ax::assign(halves, values);
  CHECK(std::ranges::equal(values, halves, [](float value, ax::float16 half) {
    return std::bit_cast<std::uint16_t>(half) == std::bit_cast<std::uint16_t>(ax::float16(value));
  }));
}

TEST_CASE("16-bit floats compute as float, and complex numbers as complex") {
  const auto halves = vector_of<ax::float16>({ax::float16(6e4F), ax::float16(1.0F)});
  ax::tensor<ax::float16, 1> out({2});
  ax::assign(out, (halves * 4 + 0.002F) / 4);
  CHECK(elements_of(out) == list{6e4, 1 + 0x1p-10});

  using complex = std::complex<float>;
  const auto z = vector_of<complex>({{3, 4}});
  CHECK(ax::eval(z * z + 1.0F)(0) == complex(-6, 24));
  CHECK(ax::eval(ax::abs(z))(0) == 5);
}

TEST_CASE("elementwise calls a function with scalars, and only on real elements") {
  const auto counts = vector_of<int>({7, 8, 9}), divisors = vector_of<int>({2, 3, 4});
  const auto remainder = [](auto a, auto b) {
    static_assert(std::is_same_v<decltype(a), int>);
    if (b == 0) throw std::domain_error("called on padding");
    return a % b;
  };
  CHECK(elements_of(ax::eval(ax::elementwise(remainder, counts, divisors))) == list{1, 2, 1});
  CHECK(ax::sum(ax::elementwise(remainder, counts, divisors)) == 4);
}

TEST_CASE("an expression owns its temporaries and refers to named tensors") {
  auto named = vector_of({1, 2});
  const auto e = [&] { return vector_of({10, 20}) + named + std::vector<float>{100, 200}; }();
  named(0) = 3;
  CHECK(elements_of(ax::eval(e)) == list{113, 222});
  const auto copy = [&] {
    const auto inner = vector_of({5, 6}) * 2;
    return inner + 1;
  }();
  CHECK(elements_of(ax::eval(copy)) == list{11, 13});
}

TEST_CASE("an expression follows a tensor that is assigned another of its shape") {
  auto t = vector_of({1, 2});
  const auto next = vector_of({3, 4});
  const auto e = t * 2;
  const float* const storage = t.data();
  t = next;
  CHECK(elements_of(ax::eval(e)) == list{6, 8});
  t = ax::eval(e);
  CHECK(elements_of(ax::eval(e)) == list{12, 16});
  CHECK(t.data() == storage);
  t = vector_of({1, 2, 3});
  CHECK(elements_of(t) == list{1, 2, 3});
  t = next;
  CHECK(elements_of(t) == list{3, 4});
}

TEST_CASE("adaptors take expressions") {
  const auto x = counting(ax::tensor<float, 2>({2, 3}));
  const auto row = vector_of({10, 20, 30});
  CHECK(elements_of(ax::eval(ax::slice<1>(x + row, 2, 0, -1))) == list{32, 21, 35, 24});
  CHECK(elements_of(ax::eval(ax::permute<1, 0>(x + row))) == list{10, 13, 21, 24, 32, 35});
  CHECK(elements_of(ax::eval(ax::chip<0>(x + row, 1))) == list{13, 24, 35});
  CHECK(extents_of(ax::eval(ax::new_axis<1>(x + row))) == list{2, 1, 3});
  CHECK(elements_of(ax::eval(ax::broadcast_to(row + row, 2, 3))) == list{20, 40, 60, 20, 40, 60});
}

TEST_CASE("assign broadcasts, takes a mask and refuses a wrong output") {
  ax::tensor<float, 2> out({2, 2});
  ax::assign(out, 7);
  const auto row = vector_of({1, 2}), longer = vector_of({1, 2, 3});
  ax::assign(out, row, ax::where(matrix_of<bool>({{true}, {false}})));
  CHECK(elements_of(out) == list{1, 2, 7, 7});

  CHECK(fails_with(ax::errc::shape_mismatch, [&] { ax::assign(out, longer); }, {"2", "3"}));
  const ax::view<float, 2> one_row_twice(out.data(), {2, 2}, {0, 1});
  CHECK(fails_with(ax::errc::invalid_argument, [&] { ax::assign(one_row_twice, longer(0)); }, {"overlap"}));
  CHECK(elements_of(out) == list{1, 2, 7, 7});
}

TEST_CASE("assign gives the same result when its output overlaps an input") {
  constexpr index_t n = 3000;
  auto x = counting(ax::tensor<float, 1>({n}));
  ax::assign(ax::slice<0>(x, 1, n), ax::slice<0>(x, 0, n - 1) + 1);
  CHECK(elements_of(x) == elements_of(counting(ax::tensor<float, 1>({n}))));
  ax::assign(x, x + ax::slice<0>(x, -1, -n - 1, -1));
  CHECK(elements_of(x) == list(n, n - 1));
  CHECK(allocations_of([&] { ax::assign(x, x + x); }).count == 0);

  auto square = counting(ax::tensor<float, 2>({3, 3}));
  ax::assign(square, ax::permute<1, 0>(square) + ax::chip<0>(square, 0));
  CHECK(elements_of(square) == list{0, 4, 8, 1, 5, 9, 2, 6, 10});
}

TEST_CASE("assign writes its output's elements, and nothing else, in any layout") {
  generator random(2);
  const auto small_integer = [&](const index4&) { return static_cast<float>(random.between(1, 100)); };
  for (int trial = 0; trial < trials(300); ++trial) {
    const index4 extents = random_extents(random, 20'000);
    const strided<float> a(random_layout(random, extents), quiet_nan, small_integer);
    const strided<float> b(random_layout(random, extents), quiet_nan, small_integer);
    const strided<float> out(random_layout(random, extents, false), -1, [](const index4&) { return -1.0F; });
    CAPTURE(a.shape, b.shape, out.shape);
    ax::assign(out.output(), a.input() + b.input(), ax::where(a.input() > b.input()));

    index_t written = 0, wrong = 0;
    for_each_position(extents, [&](const index4& i) {
      written += a[i] > b[i] ? 1 : 0;
      wrong += out[i] != (a[i] > b[i] ? a[i] + b[i] : -1) ? 1 : 0;
    });
    REQUIRE(wrong == 0);
    REQUIRE(std::count(out.storage(), out.storage() + out.shape.storage, -1.0F) == out.shape.storage - written);
  }
}

TEST_CASE("no length of assign passes the end of an operand") {
  const guarded_buffer from(1024), to(1024);
  for (index_t n = 0; n <= 200; ++n) {
    const ax::view<float, 1> x(from.last<float>(n), {n}), y(to.last<float>(n), {n});
    ax::assign(y, x + static_cast<float>(n));
    REQUIRE(elements_of(y) == list(static_cast<std::size_t>(n), static_cast<double>(n)));
  }
}

}  // namespace
