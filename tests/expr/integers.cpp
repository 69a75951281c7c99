#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstdint>

#include "support/values.hpp"

namespace integers {

namespace ax = axfold;
namespace op = ax::op;
using i64 = std::int64_t;
using u64 = std::uint64_t;
using support::elements_of, support::list, support::vector_of;

template <class T>
const ax::tensor<T, 1>& some();

// Where types prove that a value fits, a sum leaves its operand as it is.
template <class Expression>
constexpr bool stays_narrow = !ax::detail::widens_under<Expression, op::sum>;
static_assert(stays_narrow<decltype(ax::abs(some<std::uint8_t>() - some<std::uint8_t>()))>);
static_assert(stays_narrow<decltype(some<std::int16_t>() * some<std::int16_t>())>);
static_assert(!stays_narrow<decltype(some<std::uint16_t>() * some<std::uint16_t>())>);

// Every pair of these values, against long double, which holds them all.
template <class A, class B>
void check_order(const ax::tensor<A, 1>& a, const ax::tensor<B, 1>& b) {
  const auto column = ax::new_axis<1>(a);
  const auto got = ax::eval(ax::select(column < b, 1, ax::select(b < column, 2, ax::select(column == b, 3, 4))));
  for (ax::index_t i = 0; i < a.size(); ++i) {
    for (ax::index_t j = 0; j < b.size(); ++j) {
      const auto x = static_cast<long double>(a(i)), y = static_cast<long double>(b(j));
      CAPTURE(x, y);
      REQUIRE(got(i, j) == (x < y ? 1 : y < x ? 2 : x == y ? 3 : 4));
    }
  }
}

TEST_CASE("comparisons go by value, whatever the two types") {
  const auto ints = vector_of<int>({INT32_MIN, -5, 0, 3, 16777217, INT32_MAX});
  const auto longs = vector_of<i64>({INT64_MIN, INT64_MIN + 1, -1, 0, (1LL << 53) + 1, INT64_MAX - 600, INT64_MAX});
  const auto sizes = vector_of<u64>({0, 3, 1ULL << 53, INT64_MAX, 1ULL << 63, UINT64_MAX - 1500, UINT64_MAX});
  const auto doubles = vector_of<double>({-HUGE_VAL, -0x1p63, -0.5, -0.0, 3, 0x1p53, 0x1p53 + 2, 0x1p63 - 1024, 0x1p63,
                                          0x1p64 - 2048, 0x1p64, HUGE_VAL, std::nan(""), 1, 2, 4, 5});
  check_order(ints, vector_of<unsigned>({0, 3, 0x8000'0000, 0xffff'fffb}));
  check_order(ints, vector_of<float>({-0x1p31F, 3, 16777216, 0x1p31F}));
  check_order(sizes, longs);
  check_order(longs, doubles);
  check_order(sizes, doubles);

  CHECK(elements_of(ax::eval(ints < std::size_t{2})) == list{1, 1, 1, 0, 0, 0});
  const auto tenth = vector_of<float>({0.1F});
  CHECK(ax::eval(tenth == 0.1)(0));
  CHECK(elements_of(ax::eval(longs == std::complex<double>(0x1p53))) == list(7, 0));
}

TEST_CASE("minimum, maximum and clamp go by value") {
  const auto counts = vector_of<unsigned>({1, 4'000'000'000});
  const auto ints = vector_of<int>({-5, 16777217});
  CHECK(elements_of(ax::eval(ax::clamp(counts, -1, 5))) == list{1, 5});
  CHECK(elements_of(ax::eval(ax::minimum(counts, ints))) == list{-5, 16777217});
  CHECK(elements_of(ax::eval(ax::maximum(counts, ints))) == list{1, 4e9});
  CHECK(elements_of(ax::eval(ax::clamp(ints, -7, UINT64_MAX))) == list{-5, 16777217});
  CHECK(elements_of(ax::eval(ax::maximum(ints, 0.5F))) == list{0.5, 16777217});
}

TEST_CASE("integers reach an integer without passing through a floating type") {
  constexpr i64 t = 1'700'000'000'000'000'999;
  const auto times = vector_of<i64>({t, -t, 2500, 0});
  const auto written = [](auto&& x) {
    std::vector<i64> out(4);
    ax::assign(out, x);
    return out;
  };
  constexpr i64 q = 1'700'000'000'000'000;
  CHECK(written(ax::cast<i64>(times / 1000)) == std::vector<i64>{q, -q, 2, 0});
  CHECK(written(ax::floor(times / 1000)) == std::vector<i64>{q, -q - 1, 2, 0});
  CHECK(written(times / 1000) == std::vector<i64>{q + 1, -q - 1, 2, 0});
  const auto divisors = vector_of<int>({999});
  CHECK(written(ax::floor(times / (divisors + 1))) == std::vector<i64>{q, -q - 1, 2, 0});
  CHECK(written(times / 0) == std::vector<i64>{INT64_MAX, INT64_MIN, INT64_MAX, 0});
  CHECK(written(ax::maximum(times, 0.75)) == std::vector<i64>{t, 1, 2500, 1});
  CHECK(written(ax::maximum(times, std::nan(""))) == std::vector<i64>(4));
  CHECK(written(ax::select(times > 0, times, 1.5)) == std::vector<i64>{t, 2, 2500, 2});
}

TEST_CASE("integer arithmetic is widened under an op with a wider result") {
  const auto a = vector_of<int>({50'000, 50'000, -3});
  const auto one = vector_of<unsigned>({1}), two = vector_of<unsigned>({2});
  CHECK(ax::sum(a * a) == 5'000'000'009);
  CHECK(ax::norm2(one - two) == 1);
  CHECK(ax::sum(ax::maximum(one * -7, one - two)) == -1);
  CHECK(ax::eval(ax::sum(a * a, ax::defer) + 1)() == 5'000'000'010);
  CHECK(ax::max(a * a, ax::result_as<i64>) == 2'500'000'000);

  const auto lowest = vector_of<int>({INT32_MIN});
  CHECK(ax::mean(lowest * lowest * lowest) == -0x1p93);
  const auto small = vector_of<u64>({1, UINT64_MAX}), large = vector_of<u64>({2, 1});
  CHECK(elements_of(ax::eval((small - large) / 2)) == list{-0.5, 0x1p63});
}

TEST_CASE("integer arithmetic is widened in scatters, segments and accumulators") {
  const auto a = vector_of<int>({50'000, 50'000, -3});
  const std::vector to{0, 0, 1}, offsets{0, 2, 3};
  CHECK(elements_of(ax::scatter_reduce<op::mean, 0>(a * a, to, ax::num_slots(2))) == list{2.5e9, 9});
  CHECK(elements_of(ax::segment_reduce<op::sum, 0>(a * a, offsets)) == list{5e9, 9});
  ax::accumulator<op::sum, ax::all_axes, int, 1> total;
  total.update(a * a);
  CHECK(total.result() == 5'000'000'009);
}

TEST_CASE("integer arithmetic is widened under softmax and layer_norm") {
  const auto u = vector_of<unsigned>({0, 2048});
  CHECK(elements_of(ax::softmax<0>(u - 1000)) == list{0, 1});
  CHECK(elements_of(ax::layer_norm<0>(u - 1024, 1, 0, 0)) == list{-1, 1});
}

TEST_CASE("integer arithmetic is widened on its way to a wider type or a comparison") {
  const auto a = vector_of<int>({INT32_MIN, 0, 50'000});
  const auto u = vector_of<unsigned>({1, 2, 3});
  ax::tensor<i64, 1> out({3});
  ax::assign(out, ax::gather<0>(a * a, std::vector{2, 0, 1}) - ax::abs(a));
  CHECK(elements_of(out) == list{2.5e9 - 0x1p31, 0x1p62, -50'000});
  CHECK(elements_of(ax::eval(ax::sqrt(a * a))) == list{0x1p31, 0, 50'000});
  CHECK(elements_of(ax::eval(1 / -a)) == list{0x1p-31, HUGE_VAL, -1 / 5e4});
  const auto bytes = vector_of<std::uint8_t>({0, 255});
  CHECK(elements_of(ax::eval((bytes - INT32_MIN) * 0.5F)) == list{0x1p30, 0x1p30 + 128});
  CHECK(elements_of(ax::eval(u - 2 < 0)) == list{1, 0, 0});
  CHECK(elements_of(ax::eval(ax::cast<i64>(ax::cast<unsigned>(u - 2)))) == list{UINT32_MAX, 0, 1});
}

}  // namespace integers
