// Elements at the ends of their type's range and precision, on every path. No case depends on the order of additions.
#include <axfold/runtime.hpp>
#include <catch2/catch_test_macros.hpp>
#include <functional>
#include <iomanip>
#include <string>

#include "support/reference.hpp"

namespace range {
namespace {

namespace ax = axfold;
namespace op = ax::op;
namespace rt = ax::runtime;
using ax::index_t;
using std::int64_t;
using std::uint64_t;
using support::number;
using support::wide;
using complex_f = std::complex<float>;
using complex_d = std::complex<double>;

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double no_number = std::numeric_limits<double>::quiet_NaN();
constexpr int64_t epoch = 1'800'000'000'000'000'000;

using verdict = std::function<bool(number)>;

verdict near(number right, wide fraction = 4e-15L) {
  return [=](number got) { return got == right || std::abs(got - right) <= fraction * std::abs(right); };
}

verdict is(number right) {
  return [=](number got) { return got == right; };
}

bool is_infinite(number got) { return std::isinf(got.real()) || std::isinf(got.imag()); }

template <class T>
std::vector<T> times(index_t count, std::vector<T> pattern) {
  std::vector<T> all;
  while (count-- > 0) all.insert(all.end(), pattern.begin(), pattern.end());
  return all;
}

// `count` of each in turn, so that whole blocks differ.
template <class T>
std::vector<T> runs(std::size_t count, const std::vector<T>& values) {
  std::vector<T> all;
  for (const T& value : values) all.insert(all.end(), count, value);
  return all;
}

template <class T>
T spoiler_of() {
  if constexpr (std::is_integral_v<T>)
    return std::numeric_limits<T>::max();
  else
    return T(std::numeric_limits<float>::quiet_NaN());
}

// One slice along axis 1 among slices of ones.
template <class T>
struct laid_out {
  ax::tensor<T, 3> x;
  index_t outer, inner;

  laid_out(const std::vector<T>& values, index_t outers, index_t inners)
      : x({outers, std::ssize(values), inners}), outer(outers / 2), inner(inners / 2) {
    std::fill_n(x.data(), x.size(), T{1});
    for (index_t i = 0; const T& value : values) x(outer, i++, inner) = value;
  }
};

// A path writes the results of x, reduced along axis 1, to `out`.
template <class T, class Out>
struct path {
  std::string name;
  std::function<void(const ax::tensor<T, 3>& x, ax::tensor<Out, 3>& out)> run;
};

template <class T, class Out>
struct paths {
  std::vector<path<T, Out>> all;

  // Forwards and backwards: as a lone row, one row of many, and one column of a narrow and of a wide matrix.
  void check(std::vector<T> values, const verdict& is_right, Out old = {}) const {
    for (const bool backwards : {false, true}) {
      for (const auto& [outers, inners] : {std::pair{1, 1}, {17, 1}, {1, 3}, {1, 19}}) {
        const laid_out<T> laid(values, outers, inners);
        for (const auto& [name, run] : all) {
          ax::tensor<Out, 3> out({outers, 1, inners});
          std::fill_n(out.data(), out.size(), old);
          run(laid.x, out);
          const number got = support::widen(out(laid.outer, 0, laid.inner));
          INFO(name << " of " << values.size() << " from " << values[0] << " gives " << std::setprecision(21) << got);
          CAPTURE(backwards, outers, inners);
          CHECK(is_right(got));
        }
      }
      std::ranges::reverse(values);
    }
  }

  template <class Op, class... Options>
  paths& reduce(Options... options) {
    all.push_back({"reduce", [=](const auto& x, auto& out) {
                     ax::reduce<Op, ax::axes<1>>(x, ax::keepdims, ax::into(out), options...);
                   }});
    return *this;
  }

  // Every other element is masked out, and would spoil any result.
  template <class Op>
  paths& masked() {
    all.push_back({"where", [](const auto& x, auto& out) {
                     ax::tensor<T, 3> spaced({x.extent(0), 2 * x.extent(1), x.extent(2)});
                     ax::tensor<bool, 3> mask({index_t{1}, spaced.extent(1), index_t{1}});
                     for (index_t i = 0; i < spaced.size(); ++i) {
                       const index_t row = i / x.extent(2);
                       const T spoiler = spoiler_of<T>();
                       spaced.data()[i] = row % 2 == 0 ? spoiler : x.data()[row / 2 * x.extent(2) + i % x.extent(2)];
                       mask.data()[row % mask.size()] = row % 2 != 0;
                     }
                     ax::reduce<Op, ax::axes<1>>(spaced, ax::keepdims, ax::where(mask), ax::into(out));
                   }});
    return *this;
  }

  template <class Op>
  paths& segments() {
    all.push_back({"segments", [](const auto& x, auto& out) {
                     ax::segment_reduce<Op, 1>(x, std::vector<index_t>{0, x.extent(1)}, ax::into(out));
                   }});
    return *this;
  }

  template <class Op>
  paths& scatter() {
    all.push_back({"scatter", [](const auto& x, auto& out) {
                     ax::scatter_reduce<Op, 1>(x, ax::tensor<index_t, 1>({x.extent(1)}), ax::into(out));
                   }});
    return *this;
  }

  // Two chunks, and a third that is merged in.
  template <class Op>
  paths& accumulator() {
    all.push_back({"accumulator", [](const auto& x, auto& out) {
                     ax::accumulator<Op, ax::axes<1>, T, 3> first, second;
                     const index_t n = x.extent(1);
                     first.update(ax::slice<1>(x, 0, n / 3));
                     first.update(ax::slice<1>(x, n / 3, n - 1));
                     second.update(ax::slice<1>(x, n - 1, n));
                     first.merge(second);
                     first.result(ax::keepdims, ax::into(out));
                   }});
    return *this;
  }

  paths& plan(const rt::reduce_desc& desc, double alpha = 1, double beta = 0) {
    all.push_back(
        {"plan", [=](const auto& x, auto& out) {
           const auto made = rt::plan_reduce(desc, {rt::dtype_of<T>, x.extents()}, {rt::dtype_of<Out>, out.extents()});
           std::vector<std::byte> workspace(made.workspace_size());
           REQUIRE(
               made.run({.input = x.data(), .output = out.data(), .workspace = workspace, .alpha = alpha, .beta = beta})
                   .ok());
         }});
    return *this;
  }

  paths& plan(rt::reduce_op op) { return plan({.op = op}); }

  template <class Op>
  paths& typed() {
    return reduce<Op>().template masked<Op>().template segments<Op>().template scatter<Op>().template accumulator<Op>();
  }

  template <class Op>
  paths& scaled(const rt::reduce_desc& desc, double alpha, double beta = 0) {
    return reduce<Op>(ax::scaled(alpha, beta)).plan(desc, alpha, beta);
  }
};

template <class T, class Out = double>
paths<T, Out> from() {
  return {};
}

TEST_CASE("the variance of 64-bit integers loses nothing to their size") {
  const auto var = from<int64_t>().typed<op::var>();
  for (const int64_t base : {epoch, -epoch, INT64_MAX - 5, INT64_MIN, int64_t{-3}}) {
    var.check({base + 1, base + 3, base + 5}, near(8.0L / 3));
    var.check(runs<int64_t>(500, {base + 1, base + 3, base + 5}), near(8.0L / 3, 1e-13L));
  }
  var.check(times<int64_t>(1500, {epoch + 1}), is(0));
  var.check({INT64_MIN, INT64_MAX}, near(0x1p126L));
  const auto stddev = from<uint64_t>().reduce<op::stddev>();
  stddev.check(times<uint64_t>(700, {UINT64_MAX, UINT64_MAX - 2}), near(1));
  stddev.check({(uint64_t{1} << 63U) - 1, (uint64_t{1} << 63U) + 1}, near(1));
}

TEST_CASE("the mean of 64-bit integers is rounded once, also into an integer") {
  const auto mean = from<int64_t>().reduce<op::mean>().plan(rt::reduce_op::mean);
  mean.check({epoch + 1, -epoch, 1}, is(2.0 / 3));
  mean.check(runs<int64_t>(700, {INT64_MAX, INT64_MIN}), is(-0.5));
  mean.check(times<int64_t>(1001, {epoch + 129}), is(static_cast<double>(epoch + 129)));

  const auto whole = from<int64_t, int64_t>().typed<op::mean>().plan(rt::reduce_op::mean);
  for (const int64_t base : {epoch, -epoch, INT64_MAX - 7, INT64_MIN, int64_t{1} << 52, int64_t{0}}) {
    whole.check({base + 1, base + 3, base + 5}, is(base + 3));
    whole.check({base + 1, base + 2}, is(base + 2));
    whole.check({base + 2, base + 3}, is(base + 2));
  }
  whole.check(runs<int64_t>(500, {epoch + 2, epoch + 3, epoch + 3}), is(epoch + 3));
  from<uint64_t, uint64_t>()
      .reduce<op::mean>()
      .plan(rt::reduce_op::mean)
      .check({UINT64_MAX, UINT64_MAX - 2}, is(UINT64_MAX - 1));
  from<int64_t, std::int8_t>().plan(rt::reduce_op::mean).check({epoch + 1, epoch + 2}, is(127));
}

TEST_CASE("logsumexp of 64-bit integers keeps their differences") {
  const auto whole = from<int64_t, int64_t>().typed<op::logsumexp>().plan(rt::reduce_op::logsumexp);
  whole.check({epoch + 1, epoch + 1, epoch - 99}, is(epoch + 2));
  whole.check(runs<int64_t>(1097, {INT64_MIN, -epoch}), is(7 - epoch));
  from<int64_t>().plan(rt::reduce_op::logsumexp).check({-50, 0}, near(std::exp(-50.0L)));
  from<uint64_t, uint64_t>()
      .plan(rt::reduce_op::logsumexp)
      .check({UINT64_MAX - 2, UINT64_MAX - 2, 0}, is(UINT64_MAX - 1));
}

TEST_CASE("integers reach an integer output whole, whatever the factors") {
  const rt::reduce_desc sum{.op = rt::reduce_op::sum};
  const auto scaled = [&](double alpha, double beta) {
    return from<int64_t, int64_t>().scaled<op::sum>(sum, alpha, beta);
  };
  const int64_t half = epoch / 2;
  scaled(0.5, 0).check({epoch + 2, 4}, is(half + 3));
  scaled(1, 0.5).check({epoch + 1}, is(epoch + 3), 4);
  scaled(0.25, 1).check({4, 4}, is(epoch + 3), epoch + 1);
  scaled(1.5, -1.5).check({epoch + 2}, is(3), epoch);
  scaled(2.5, 0).check({INT64_MAX}, is(INT64_MAX));
  scaled(1e305, 0).check({-epoch}, is(INT64_MIN));
  from<double, int64_t>().scaled<op::sum>(sum, 1, 1).check({0.5, 1.5}, is(epoch + 3), epoch + 1);
  from<int64_t, int64_t>()
      .scaled<op::mean>({.op = rt::reduce_op::mean}, 2, 1)
      .check({epoch, epoch + 1}, is(2 * epoch + 2), 1);

  const ax::tensor<int64_t, 1> none({0});
  CHECK(ax::mean(none, ax::if_empty(epoch + 1), ax::result_as<int64_t>) == epoch + 1);
}

TEST_CASE("a floating compute type keeps a plan's integers from wrapping, and does not round them") {
  const auto plan = [](rt::reduce_op op) {
    return from<int64_t, int64_t>().plan({.op = op, .compute = rt::dtype::f32});
  };
  plan(rt::reduce_op::sum).check({INT64_MAX, INT64_MAX, -INT64_MAX, -2}, is(INT64_MAX - 2));
  plan(rt::reduce_op::sum).check({INT64_MAX, INT64_MAX}, is(INT64_MAX));
  plan(rt::reduce_op::norm1).check({-epoch, 1}, is(epoch + 1));
  plan(rt::reduce_op::norm1).check({INT64_MIN, 1}, is(INT64_MAX));
  plan(rt::reduce_op::sum_squares).check({-3'000'000'001, 2}, is(9'000'000'006'000'000'005));
  plan(rt::reduce_op::prod).check({3'000'000'001, -1, 3'000'000'001}, is(-9'000'000'006'000'000'001));
  plan(rt::reduce_op::prod).check({epoch + 1, 5}, is(5 * epoch + 5));
  plan(rt::reduce_op::prod).check(times<int64_t>(41, {-epoch}), is(INT64_MIN));
  plan(rt::reduce_op::prod).check(runs<int64_t>(41, {epoch, 0}), is(0));
}

TEST_CASE("sums and means of doubles do not overflow on the way") {
  const auto sum =
      from<double>().reduce<op::sum>().reduce<op::sum>(ax::compensated).segments<op::sum>().plan(rt::reduce_op::sum);
  sum.check({0x1p1023, 0x1p1023, -0x1p1023}, is(0x1p1023L));
  auto up_then_down = runs<double>(1500, {0x1p1023, -0x1p1023});
  up_then_down.pop_back();
  sum.check(up_then_down, is(0x1p1023L));
  sum.check({1e308, 1e308}, is(inf));
  sum.check({1e308, 1e308, -inf}, is(-inf));

  const auto mean = from<double>()
                        .typed<op::mean>()
                        .plan(rt::reduce_op::mean)
                        .plan({.op = rt::reduce_op::mean, .nan = rt::nan_mode::omit});
  mean.check({1.5e308, 1.7e308}, near(1.6e308L));
  mean.check(runs<double>(1100, {1e308, 1, 2e305}), near(1.002e308L / 3));
  mean.check(times<double>(3000, {0x1p1013}), is(0x1p1013L));
  mean.check({0x3p-1074, 0x5p-1074}, is(0x4p-1074L));
  from<complex_d, complex_d>()
      .reduce<op::mean>()
      .plan(rt::reduce_op::mean)
      .check(times<complex_d>(40, {{1e308, -1.5e308}}), near({1e308, -1.5e308}));
}

TEST_CASE("variances of doubles neither overflow nor underflow on the way") {
  const auto var = from<double>().reduce<op::var>().scatter<op::var>();
  for (const double value : {1e170, 1.7e308, -0.1, 1e-170}) {
    for (const index_t count : {3, 100, 1201}) var.check(times<double>(count, {value}), is(0));
  }
  var.check(times<double>(600, {1e154, -1e154}), near(1e308L, 1e-13L));
  var.check({3e200, -3e200}, is(inf));
  var.check({1, inf}, support::is_nan);

  const auto stddev = from<double>().typed<op::stddev>();
  for (const double size : {3e200, 1.7e308, 3e-200, 0x1p400, 0x1p-400, 0x1p-1070}) {
    stddev.check({size, -size}, near(size));
    stddev.check(runs<double>(600, {size, -size}), near(size, 1e-13L));
  }
  for (const double size : {1e300, 1.0, 1e-300})
    stddev.check(runs<double>(600, {size * 1e-200, size, 0, -size}), near(size / std::sqrt(2.0L), 1e-13L));
  stddev.check({0x1p600, 0x1p600 + 0x1p548}, near(0x1p547L));
  const auto of_complex = from<complex_d>().reduce<op::stddev>();
  for (const double size : {1e300, 1e-300})
    of_complex.check(times<complex_d>(30, {{3 * size, 4 * size}, {-3 * size, -4 * size}}), near(5 * wide{size}));
}

TEST_CASE("complex products carry their exponent apart") {
  const auto prod = from<complex_f, complex_f>()
                        .reduce<op::prod>()
                        .masked<op::prod>()
                        .segments<op::prod>()
                        .scatter<op::prod>()
                        .accumulator<op::prod>()
                        .plan(rt::reduce_op::prod);
  prod.check({1e30F, 1e30F, 1e-30F, 1e-30F}, near(1, 1e-6L));
  prod.check(runs<complex_f>(601, {{0, 0x1p100F}, {0x1p-100F, 0}}), is({0, 1}));
  prod.check({{3e38F, 3e38F}, {3e38F, 3e38F}, 0}, is(0));
  const auto of_doubles = from<complex_d, complex_d>().reduce<op::prod>().plan(rt::reduce_op::prod);
  of_doubles.check(runs<complex_d>(1100, {{0x1.6p1023, 0x1.6p1023}, {0x1p-1024 / 1.375, -0x1p-1024 / 1.375}}),
                   near(1, 1e-11L));
}

TEST_CASE("scaled brings back a result that is out of range by itself") {
  using enum rt::reduce_op;
  from<double>().scaled<op::sum>({.op = sum}, 0.25).check({1e308, 1e308}, near(5e307L));
  from<double>().scaled<op::sum>({.op = sum}, 1, -1).check(times<double>(40, {5e306}), near(1e308L), 1e308);
  from<double>().scaled<op::sum>({.op = sum}, 4, -3).check({1e308}, near(1e308L), 1e308);
  from<double>().scaled<op::norm1>({.op = norm1}, 0.25).check({1e308, -1e308}, near(5e307L));
  from<double>().scaled<op::norm2>({.op = norm2}, 0.5).check({1.2e308, -1.6e308}, near(1e308L));
  from<double>().scaled<op::sum_squares>({.op = sum_squares}, 1e300).check({3e-200, 4e-200}, near(25e-100L));
  from<double>().plan({.op = norm_lp_power_p_sum, .p = 3, .eps = 1}, 1e-300).check({1e200, 2e200}, near(9e300L));
  from<double>().scaled<op::prod>({.op = prod}, 1e-300).check({1e200, -1e200}, near(-1e100L));
  from<double>().plan({.op = max}, 2, -1).check({1e308, 0}, near(1e308L), 1e308);
  from<double>().reduce<op::var>(ax::scaled(1e-300)).check({1e200, -1e200}, near(1e100L));
  from<complex_d, complex_d>().plan({.op = sum}, 0.25).check({{1e308, 1}, {1e308, 1}}, near({5e307L, 0.5L}));
}

TEST_CASE("small terms count beside a dominant one in logsumexp") {
  const auto of_doubles = from<double>().typed<op::logsumexp>().plan(rt::reduce_op::logsumexp);
  of_doubles.check({-50, 0}, near(std::exp(-50.0L)));
  of_doubles.check({-700, 0, -inf}, near(std::exp(-700.0L)));
  of_doubles.check({0, 0, -50}, near(std::log(2.0L)));
  auto crowd = runs<double>(700, {-60, -50, -55});
  const wide rest = 700 * (std::exp(-60.0L) + std::exp(-50.0L) + std::exp(-55.0L));
  for (const int place : {0, 1000}) {
    auto all = crowd;
    all.insert(all.begin() + place, 0);
    of_doubles.check(all, near(rest, 2e-14L));
  }
  const auto of_floats =
      from<float, float>().reduce<op::logsumexp>().scatter<op::logsumexp>().plan(rt::reduce_op::logsumexp);
  of_floats.check({-50, 0}, near(std::exp(-50.0L), 1e-6L));
  auto floats = times<float>(2000, {-20});
  floats[1234] = 0;
  of_floats.check(floats, near(std::log1p(1999 * std::exp(-20.0L)), 2e-6L));
}

TEST_CASE("a complex number with an infinite part is infinite") {
  using enum rt::reduce_op;
  const auto sizes = from<complex_d>()
                         .reduce<op::norm2>()
                         .reduce<op::norm1>()
                         .reduce<op::amax>()
                         .plan(norm1)
                         .plan(norm2)
                         .plan(sum_squares)
                         .plan(amax)
                         .plan({.op = norm_lp, .p = 3});
  const auto products = from<complex_d, complex_d>().reduce<op::prod>().plan(prod);
  for (const complex_d z : {complex_d{no_number, -inf}, {inf, no_number}, {inf, inf}, {inf, 0}}) {
    for (const std::size_t count : {2U, 70U}) {
      std::vector<complex_d> values(count, {0, 1});
      values[1] = z;
      sizes.check(values, is(inf));
      products.check(values, is_infinite);
    }
  }
  sizes.check({{inf, 0}, {no_number, 1}}, support::is_nan);
  from<complex_d, complex_d>().reduce<op::mean>().plan(mean).check({{inf, 1}, {1, 3}}, is({inf, 2}));
  from<complex_d, complex_d>().plan({.op = sum}, 2).check({{inf, 1}, {1, 3}}, is({inf, 8}));
  from<complex_d>().plan({.op = norm1, .nan = rt::nan_mode::omit}).check({{inf, no_number}, {3, 4}}, is(5));
}

}  // namespace
}  // namespace range
