// Inputs on which a plain loop, or a widely used library, goes wrong. Each is tried along rows and down columns.
#include <cstdint>

#include "support/guarded_buffer.hpp"
#include "support/property.hpp"

namespace {

namespace ax = axfold;
namespace op = ax::op;
using ax::index_t;
using support::expected;
using support::index4;
using support::relative;
using support::wide;

constexpr float nan_f = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity_f = std::numeric_limits<float>::infinity();
constexpr wide float_bound = 40 * support::roundoff<float>();  // The promise at 2^24 elements.
constexpr wide double_bound = 40 * support::roundoff<double>();

expected exactly(wide value, index_t index = -1) { return {value, 0, index, true}; }

template <class T>
std::vector<T> repeat(std::initializer_list<T> pattern, index_t times) {
  std::vector<T> all;
  for (index_t k = 0; k < times; ++k) all.insert(all.end(), pattern);
  return all;
}

// Lays `values` along axis 2 as one slice among slices of ones: a lone row, one row of many, a stepped row, and one
// column of a narrow and of a wide matrix. All the other slices must then give one and the same result.
template <class Op, class T, class... Options>
void check_slice(const std::vector<T>& values, const expected& right, Options... options) {
  const index_t n = std::ssize(values);
  const std::vector<int> axes{2};
  std::vector<support::layout> layouts{{{1, 1, n, 1}, {0, 0, 2, 0}, 0, 2 * n}};
  for (const index4& e : {index4{1, 1, n, 1}, {1, 19, n, 1}, {1, 1, n, 2}, {1, 1, n, 3}, {1, 2, n, 77}})
    if (support::product(e) <= std::max<index_t>(n, support::trials(3'000'000)))
      layouts.push_back(support::row_major(e));

  for (const support::layout& shape : layouts) {
    const index_t row = shape.extents[1] / 2, column = shape.extents[3] / 2;
    const support::strided<T> x(shape, support::poison<T>(), [&](const index4& i) {
      return i[1] == row && i[3] == column ? values[static_cast<std::size_t>(i[2])] : static_cast<T>(1.0F);
    });
    support::answers got = support::answers_of(ax::reduce<Op>(x.input(), ax::along(axes), options...));
    const index_t k = row * shape.extents[3] + column;
    const support::number value = got.values[static_cast<std::size_t>(k)];
    INFO(__PRETTY_FUNCTION__ << '\n' << shape << std::setprecision(19) << value << " for " << right.value);
    REQUIRE(right.admits(value));
    if (!got.indices.empty()) REQUIRE(got.indices[static_cast<std::size_t>(k)] == right.index);
    got.values.erase(got.values.begin() + k);
    if (!got.values.empty()) REQUIRE(std::ranges::count(got.values, got.values[0]) == std::ssize(got.values));
  }
}

TEST_CASE("long sums do not drift") {
  check_slice<op::sum>(repeat({0.1F}, 1'000'000), relative(1e6L * 0.1F, float_bound));
  check_slice<op::sum>(repeat({0.1}, 1'000'000), relative(1e6L * 0.1, double_bound));
  check_slice<op::sum>(repeat({ax::bfloat16(1.0F)}, 4096), exactly(4096));
  check_slice<op::mean>(repeat({ax::float16(6e4F)}, 4096), exactly(6e4L));
}

TEST_CASE("sums past 2^24 elements do not stall", "[huge]") {
  check_slice<op::norm2>(repeat({0.1F}, 1 << 24), relative(4096.0L * 0.1F, float_bound));
  const support::strided<float> threes(support::row_major({1, 1, 1 << 25, 2}), 0, [](const index4&) { return 3.0F; });
  const std::vector<int> axes{2};
  const auto means = ax::reduce<op::mean>(threes.input(), ax::along(axes));
  CHECK(means(0, 0, 0, 0) == 3);
  CHECK(means(0, 0, 0, 1) == 3);
}

TEST_CASE("norms neither overflow nor underflow on the way") {
  check_slice<op::norm2, float>({3e20F, 4e20F}, relative(5e20L, float_bound));
  check_slice<op::norm2, float>({3e-25F, 4e-25F}, relative(5e-25L, float_bound));
  check_slice<op::norm2, float>({3e-25F, nan_f, 4e-25F}, relative(5e-25L, float_bound), ax::nan::omit);
  check_slice<op::norm2, float>({0x3p-149F, 0x4p-149F}, exactly(0x5p-149L));
  check_slice<op::norm2>(repeat({1.5e-22F}, 1 << 20), relative(1024.0L * 1.5e-22F, float_bound));
  check_slice<op::norm2>(repeat({3e25F, 1e-30F, 0.0F, 4e25F}, 2500), relative(2.5e27L, float_bound));
  check_slice<op::norm2>(repeat({0.0F}, 3000), exactly(0));
  check_slice<op::norm2, double>({3e200, 4e200}, relative(5e200L, double_bound));
  check_slice<op::norm2>(repeat({3e-200, 4e-200}, 2500), relative(2.5e-198L, double_bound));
  check_slice<op::norm2, std::complex<float>>({{3e30F, 0}, {0, 4e30F}}, relative(5e30L, float_bound));
  check_slice<op::amax, std::complex<float>>({{3e30F, 4e30F}, {1, 1}}, relative(5e30L, float_bound));
  check_slice<op::norm_lp, float>({10, 5}, relative(10, float_bound), op::norm_lp{.p = 64});
  check_slice<op::norm_lp, float>({1e-3F, 5e-4F}, relative(1e-3F, float_bound), op::norm_lp{.p = 1000});
  check_slice<op::norm_lp>(repeat({2e20F}, 8000), relative(20.0L * 2e20F, float_bound), op::norm_lp{.p = 3});
  check_slice<op::norm_lp>(repeat({2e-20F}, 8000), relative(20.0L * 2e-20F, float_bound), op::norm_lp{.p = 3});
}

TEST_CASE("float sums, means and deviations do not overflow on the way") {
  check_slice<op::mean, float>({2e38F, 2e38F}, relative(2e38F, float_bound));
  check_slice<op::mean>(repeat({2e38F}, 5000), relative(2e38F, float_bound));
  std::vector<float> up_then_down(3000, 0x1p127F);
  up_then_down.resize(5999, -0x1p127F);
  check_slice<op::sum>(up_then_down, exactly(0x1p127L));
  check_slice<op::sum, float>({3e38F, 3e38F}, exactly(infinity_f));
  check_slice<op::stddev>(repeat({3e38F, -3e38F}, 700), relative(3e38F, float_bound), ax::nan::omit);
  check_slice<op::stddev, float>({1e-30F, -1e-30F}, relative(1e-30F, float_bound), ax::nan::omit);
}

TEST_CASE("products carry their exponent apart") {
  check_slice<op::prod, float>({1e30F, 1e30F, 0}, exactly(0));
  check_slice<op::prod>(repeat({2.0F, 0.5F}, 1 << 16), exactly(1));
  check_slice<op::prod, float>({1e-30F, 1e-30F, 1e30F, 1e30F}, relative(1, float_bound));
  check_slice<op::prod, float>({1e-22F, 1e-22F, 1e22F, 1e22F}, relative(1, float_bound));
  check_slice<op::prod, float>({0x1p-140F, -0x1p100F, 0x1p50F}, exactly(-1024));
  check_slice<op::prod, float>({1e30F, -1e30F}, exactly(-infinity_f));
  check_slice<op::prod, float>({infinity_f, 0}, {support::wide_nan});
  check_slice<op::prod>(repeat({0x1p900, 0x1p900, 0x1p-900, 0x1p-900}, 3000), exactly(1));
}

TEST_CASE("compensated sums keep what cancels") {
  check_slice<op::sum, double>({1, 0x1p60, 1, -0x1p60}, exactly(2), ax::compensated);
  check_slice<op::sum>(repeat({1.0, 0x1p60, -0x1p60}, 3001), exactly(3001), ax::compensated);
  check_slice<op::sum>(repeat({1.0F, 0x1p25F, -0x1p25F}, 3001), exactly(3001), ax::compensated);
  check_slice<op::sum, float>({1, infinity_f, 1}, exactly(infinity_f), ax::compensated);
}

TEST_CASE("a variance does not suffer from a large mean") {
  check_slice<op::var>(repeat({1e8F, 1e8F + 8}, 5001), relative(16, float_bound), op::var{});
  check_slice<op::var, float>({1e8F, 1e8F + 8}, relative(16, float_bound), op::var{});
  check_slice<op::var>(repeat({0.1F}, 5001), exactly(0), op::var{});
  check_slice<op::var>(repeat({2'000'000'000, 2'000'000'002}, 5001), relative(1, 1e-9L));
}

TEST_CASE("integers do not overflow on the way") {
  check_slice<op::mean>(repeat<std::uint8_t>({200}, 1080 * 1920), exactly(200));
  check_slice<op::sum>(repeat<std::int8_t>({-128}, 100'000), exactly(-12'800'000));
  check_slice<op::amax, std::int8_t>({5, -128, 7}, exactly(128));
  check_slice<op::sum, std::int32_t>({2147483647, 1}, exactly(2147483648.0L));
  check_slice<op::sum_squares>(repeat<std::int16_t>({-32768}, 4096), exactly(0x1p42L));
  check_slice<op::mean>(repeat<std::uint32_t>({UINT32_MAX, 1}, 40'000), exactly(0x1p31L));
  check_slice<op::mean, std::int64_t>({INT64_MAX, INT64_MAX}, relative(0x1p63L, double_bound));
  check_slice<op::norm1, std::int64_t>({INT64_MAX, -2}, exactly(INT64_MIN + 1));
  check_slice<op::prod, std::int32_t>({1 << 30, 1 << 30, -8}, exactly(INT64_MIN));
  check_slice<op::max, std::uint64_t>({UINT64_MAX - 1, UINT64_MAX, 0}, exactly(UINT64_MAX, 1), ax::with_index);
}

TEST_CASE("a NaN at any place is the maximum") {
  for (std::size_t length = 1; length <= 70; ++length) {
    for (std::size_t place = 0; place < length; ++place) {
      std::vector<float> values(length, 1);
      values[place] = place % 2 == 0 ? nan_f : -nan_f;
      check_slice<op::max>(values, {support::wide_nan});
    }
  }
}

TEST_CASE("extremes have no sentinel") {
  check_slice<op::max, float>({1, nan_f, 9, nan_f}, exactly(nan_f, 1), ax::with_index);
  check_slice<op::max, float>({nan_f, -infinity_f}, exactly(-infinity_f, 1), ax::with_index, ax::nan::omit);
  check_slice<op::max, float>({nan_f, nan_f}, exactly(nan_f, -1), ax::with_index, ax::nan::omit);
  check_slice<op::max, float>({-infinity_f, -infinity_f}, exactly(-infinity_f));
  check_slice<op::max>(repeat({-infinity_f}, 3000), exactly(-infinity_f, 0), ax::with_index);
  check_slice<op::min, float>({nan_f, infinity_f}, exactly(infinity_f), ax::nan::omit);
  check_slice<op::max>(repeat<std::int8_t>({-128}, 3000), exactly(-128, 0), ax::with_index);
}

TEST_CASE("+0 ranks above -0, but the index is that of the first zero") {
  for (const float first : {0.0F, -0.0F}) {
    check_slice<op::max, float>({first, -first}, exactly(0));
    check_slice<op::min, float>({first, -first}, exactly(-0.0L), ax::nan::omit);
    check_slice<op::max, float>({-1, first, -first}, exactly(0, 1), ax::with_index);
  }
  check_slice<op::max>(repeat({-0.0F, -1.0F}, 1500), exactly(-0.0L));
}

TEST_CASE("counts are 64-bit", "[huge]") {
  const float one = 1;
  const ax::view<const float, 4> x(&one, {1, 1, 3, index_t{1} << 31}, {0, 0, 0, 0});
  CHECK(ax::sum(x) == 0x3p31F);
}

TEST_CASE("an index counts past 2^31", "[huge]") {
  constexpr index_t n = (index_t{1} << 31) + 8;
  const support::guarded_buffer zeros(n);
  zeros.first<std::int8_t>()[n - 5] = 1;
  const ax::view<const std::int8_t, 4> x(zeros.first<std::int8_t>(), {1, 1, n, 1});
  const std::vector<int> axes{2};
  CHECK(ax::reduce<op::max>(x, ax::along(axes), ax::with_index).index(0, 0, 0, 0) == 2147483651);
}

TEST_CASE("the Lp kinds give oneDNN's values") {
  struct row {
    double p, eps;
    wide max, sum, power_p_max, power_p_sum;
  };
  const std::vector<float> x{1, -2, 3};
  for (const row& r : {row{1, 0.5, 6, 6.5, 6, 6.5},
                       {1, 100, 100, 106, 100, 106},
                       {2, 0.5, 3.7416575, 3.8078866, 14, 14.5},
                       {2, 100, 10, 10.677078, 100, 114},
                       {3, 0.5, 3.3019273, 3.3171439, 36, 36.5},
                       {3, 100, 4.6415892, 5.1425633, 100, 136}}) {
    const auto check = [&]<class Op>(Op, wide value) {
      check_slice<Op>(x, relative(value, 1e-6L), Op{.p = r.p, .eps = r.eps});
    };
    check(op::norm_lp_max{}, r.max);
    check(op::norm_lp_sum{}, r.sum);
    check(op::norm_lp_power_p_max{}, r.power_p_max);
    check(op::norm_lp_power_p_sum{}, r.power_p_sum);
  }
}

}  // namespace
