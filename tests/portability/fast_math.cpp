// Built with -ffast-math or a part of it, which may cost the last bits and no more. The references are plain loops in
// long double, whose range and digits leave the compiler room. Without EVERY_OP, only the most delicate steps are
// built.
#include <axfold/axfold.hpp>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <source_location>
#include <vector>

namespace {

namespace ax = axfold;
namespace op = ax::op;
using ax::index_t;
using wide = long double;
using list = std::vector<wide>;
using place = std::source_location;

int failures = 0;

// The compiler must not see that a value is special.
template <class T>
T from_bits(std::uint32_t bits) {
  const volatile std::uint32_t hidden = bits;
  const volatile T value = std::bit_cast<float>(std::uint32_t{hidden});
  return value;
}

constexpr std::uint32_t nan_bits = 0x7fc0'0000, infinity_bits = 0x7f80'0000;

template <class T>
std::uint32_t size_bits(const T& value) {
  const volatile auto hidden = static_cast<float>(value);
  std::uint32_t bits = 0;
  for (std::size_t i = 0; i < 4; ++i)
    bits |= std::uint32_t{reinterpret_cast<const volatile std::uint8_t*>(&hidden)[i]} << 8 * i;
  return bits & 0x7fff'ffff;
}

bool is_nan(const auto& value) { return size_bits(value) > infinity_bits; }

void expect(bool holds, place where = place::current()) {
  if (holds) return;
  std::printf("line %u fails\n", where.line());
  ++failures;
}

template <class T>
void expect_near(T got, wide right, place where = place::current()) {
  constexpr wide fraction = sizeof(T) == 4 ? 3e-6L : 1e-14L;
  if (!is_nan(got) && std::abs(got - right) <= fraction * std::abs(right)) return;
  std::printf("line %u: %.18Lg for %.18Lg\n", where.line(), static_cast<wide>(got), right);
  ++failures;
}

template <class T>
std::vector<T> repeated(std::initializer_list<T> pattern, int times) {
  std::vector<T> all;
  while (times-- > 0) all.insert(all.end(), pattern);
  return all;
}

// With the values as each of 17 rows, and as each of 3 and of 17 columns.
template <class Op, class T, class... Options>
auto results(const std::vector<T>& values, Options... options) {
  const index_t n = std::ssize(values);
  const auto first_result = [&](int axis, index_t others) {
    ax::tensor<T, 2> x({axis == 1 ? others : n, axis == 1 ? n : others});
    for (index_t i = 0; i < x.size(); ++i) x.data()[i] = values.data()[axis == 1 ? i % n : i / others];
    return ax::reduce<Op>(x, ax::along({axis}), options...)(0, 0);
  };
  return std::array{first_result(1, 17), first_result(0, 3), first_result(0, 17)};
}

// In a pack, where one value may change the path of the others, and alone.
template <class T>
void check_function(const auto& function, wide (*reference)(wide), std::initializer_list<T> values,
                    place where = place::current()) {
  for (const T value : values) {
    for (const std::size_t count : {1U, 16U}) {
      std::vector<T> x(count, 1);
      x.back() = value;
      const auto y = ax::eval(function(ax::as_view(x)));
      for (std::size_t i = 0; i < count; ++i) expect_near(y.data()[i], reference(x[i]), where);
    }
  }
}

#define CHECK_FUNCTION(formula, reference, ...) \
  check_function<T>([](const auto& x) { return formula; }, [](wide x) -> wide { return reference; }, {__VA_ARGS__})

template <class T>
constexpr T huge = static_cast<T>(sizeof(T) == 4 ? 1.5e38 : 8e307);
template <class T>
constexpr T tiny = static_cast<T>(sizeof(T) == 4 ? 1e-20 : 1e-160);

template <class T>
void check_delicate_functions() {
  CHECK_FUNCTION(ax::exp(x), x == -800 ? 0 : std::exp(x), -800, -87, -3.5, 0, 20, 88);
  CHECK_FUNCTION(ax::log(x), std::log(x), tiny<T>, 0.75, 1.0009765625, 10, huge<T>);
  CHECK_FUNCTION(ax::sqrt(x), std::sqrt(x), 0, tiny<T>, 2, huge<T>);
  CHECK_FUNCTION(ax::round(x), std::nearbyint(x), -2.5, 0.75, 3.5, huge<T>);
  CHECK_FUNCTION(x / ax::abs(x), x < 0 ? -1 : 1, tiny<T>, -3, huge<T>);
}

void check_delicate_ops() {
  for (const float got : results<op::prod, float>({2, 3, 4, 5})) expect(got == 120);
  for (const int times : {1, 500}) {
    for (const double got : results<op::sum>(repeated({1.0, 0x1p60, 1.0, -0x1p60}, times), ax::compensated))
      expect(got == 2 * times);
  }

  for (const int times : {1, 40}) {
    auto x = repeated<float>({1, 3, 1}, times);
    x[2] = from_bits<float>(nan_bits);
    for (const float got : results<op::max>(x)) expect(is_nan(got));
    for (const float got : results<op::sum>(x, ax::nan::omit)) expect_near(got, 5 * times - 1);
    expect(ax::sum(ax::cast<int>(ax::as_view(x) < 2)) == 2 * times - 1);
  }
}

#ifdef EVERY_OP
wide total(const list& x, wide (*term)(wide)) {
  wide sum = 0;
  for (const wide value : x) sum += term(value);
  return sum;
}

wide sum(const list& x) {
  return total(x, [](wide v) { return v; });
}
wide mean(const list& x) { return sum(x) / static_cast<wide>(x.size()); }
wide squares(const list& x) {
  return total(x, [](wide v) { return v * v; });
}
wide logsumexp(const list& x) {
  return std::log(total(x, [](wide v) { return std::exp(v); }));
}

wide product(const list& x) {
  wide result = 1;
  for (const wide value : x) result *= value;
  return result;
}

wide stddev(const list& values) {
  list x = values;
  const wide centre = mean(x);
  for (wide& value : x) value -= centre;
  return std::sqrt(squares(x) / static_cast<wide>(x.size()));
}

// On short and long slices of ordinary values times each of the sizes.
template <class Op, class T>
void check_op(wide (*reference)(const list&), std::initializer_list<T> sizes, place where = place::current()) {
  for (const T size : sizes) {
    for (const int times : {1, 9, 300}) {
      auto values = repeated<T>({2, 0.375, -0.75, -1.75, 1.015625}, times);
      for (T& value : values) value *= size;
      for (const auto got : results<Op>(values)) expect_near(got, reference({values.begin(), values.end()}), where);
    }
  }
}

template <class T>
void check_shared_ops() {
  check_op<op::mean, T>(mean, {1, huge<T>});
  check_op<op::stddev, T>(stddev, {1, tiny<T>, huge<T>});
  check_op<op::norm2, T>([](const list& x) { return std::sqrt(squares(x)); }, {1, tiny<T>, tiny<T> * 8, huge<T> / 64});
  check_op<op::logsumexp, T>(logsumexp, {1, 100});
  for (const T got : results<op::logsumexp, T>({-50, 0})) expect_near(got, std::exp(-50.L));
  for (const T got : results<op::stddev, T>({1, from_bits<T>(nan_bits)})) expect(is_nan(got));
}

void check_other_ops() {
  check_op<op::sum, float>(sum, {1});
  check_op<op::prod, double>(product, {1});
  check_op<op::var, float>([](const list& x) { return stddev(x) * stddev(x); }, {1});
  check_op<op::norm1, float>([](const list& x) { return total(x, [](wide v) { return std::abs(v); }); }, {1});
  check_op<op::sum_squares, float>(squares, {1});
  for (const double p : {2.5, 3.0}) {
    for (const float got : results<op::norm_lp>(repeated({2e20F, -1e20F}, 20), op::norm_lp{.p = p}))
      expect_near(got, 1e20F * std::pow(20 * (std::pow(2.L, p) + 1), 1 / wide{p}));
  }
  check_op<op::min, float>([](const list& x) { return std::ranges::min(x); }, {1});
  check_op<op::amax, float>([](const list& x) { return std::abs(x[0]); }, {1, -1});

  for (const int times : {1, 40}) {
    auto x = repeated<float>({0, 0}, times);
    x[1] = from_bits<float>(nan_bits);
    for (const index_t got : results<op::min>(x, ax::index_only)) expect(got == 1);
    for (const index_t got : results<op::count>(x, ax::nan::omit)) expect(got == 2 * times - 1);
    for (const bool got : results<op::any>(x)) expect(got);
    for (const bool got : results<op::all>(x)) expect(!got);
  }
  for (const float got : results<op::max, float>({from_bits<float>(nan_bits)}, ax::nan::omit)) expect(is_nan(got));

  constexpr std::int64_t epoch = 1'800'000'000'000'000'000;
  for (const auto got : results<op::mean, std::int64_t>({epoch + 1, epoch + 3, epoch + 5}, ax::result_as<std::int64_t>))
    expect(got == epoch + 3);
  const std::vector<std::complex<float>> factors{{0, 1e30F}, 1e30F, 1e-30F, 1e-30F};
  expect_near(ax::scatter_reduce<op::max, 0>(ax::abs(factors), std::vector{0, 0, 1, 1}, ax::num_slots(2))(0), 1e30F);
  for (const auto got : results<op::prod>(factors)) expect_near(got.imag(), 1);
}

void check_other_functions() {
  using T = float;
  CHECK_FUNCTION(ax::pow(x, 2.5), std::pow(x, 2.5L), 0, 0.25, 7, 1e10);
  CHECK_FUNCTION(ax::floor(x), std::floor(x), -2.5, 0.75, 3, huge<T>);
  CHECK_FUNCTION(ax::square(ax::abs(x) - 3), (std::abs(x) - 3) * (std::abs(x) - 3), -2.5, 1e10);
  CHECK_FUNCTION(ax::clamp(x, -1, 2) + ax::minimum(x, 0) * ax::maximum(x, -7),
                 std::clamp(x, -1.L, 2.L) + std::min(x, 0.L) * std::max(x, -7.L), -9, 0.5, 4);
  CHECK_FUNCTION(ax::cast<float>(ax::cast<ax::float16>(x)), x == 2049 ? 2048 : x, 0x1p-20, -3, 2049);
  CHECK_FUNCTION(ax::cast<float>(ax::cast<std::int8_t>(x)), std::clamp(std::trunc(x), -128.L, 127.L), -2.5, 1e10);
  for (const std::size_t count : {1U, 16U}) {
    const std::vector<T> x(count, from_bits<T>(nan_bits));
    expect(ax::eval(ax::select(ax::isnan(ax::exp(x)), 2, 3))(0) == 2);
    const std::vector<T> endless(count, from_bits<T>(infinity_bits));
    expect(size_bits(ax::eval(ax::sqrt(endless))(0)) == infinity_bits);
  }
}

void check_normalisers() {
  for (const int times : {1, 30}) {
    const auto values = repeated<float>({1, -100, 3, -2}, times);
    const list exact(values.begin(), values.end());
    const auto each = [&](const auto& normalise, const auto& reference, place where = place::current()) {
      const auto y = normalise(values);
      for (const std::size_t i : {0U, 2U, 3U}) expect_near(y.data()[i], reference(exact[i]), where);
    };
    each([](const auto& x) { return ax::softmax<0>(x); }, [&](wide v) { return std::exp(v - logsumexp(exact)); });
    each([](const auto& x) { return ax::log_softmax<0>(x); }, [&](wide v) { return v - logsumexp(exact); });
    each([](const auto& x) { return ax::layer_norm<0>(ax::as_view(x) + 1e6F, 1, 0, 0); },
         [&](wide v) { return (v - mean(exact)) / stddev(exact); });
  }
}
#endif

}  // namespace

int main() {
  check_delicate_functions<float>();
  check_delicate_ops();
#ifdef EVERY_OP
  check_delicate_functions<double>();
  check_shared_ops<float>();
  check_shared_ops<double>();
  check_other_ops();
  check_other_functions();
  check_normalisers();
#endif
  return failures > 0 ? 1 : 0;
}
