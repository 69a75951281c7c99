// Every op on every type, with random options, ranks and layouts, against the naive reference.
#include "runtime/any_tensor.hpp"
#include "support/property.hpp"

namespace plans {
namespace {

using support::expected;
using support::slice;

// Sums and products of integers are exact modulo 2^64.
expected wrapped(reduce_op op, const slice& s, bool as_unsigned) {
  std::uint64_t total = op == reduce_op::prod ? 1 : 0;
  for (const support::element& e : s) {
    const auto size = static_cast<std::uint64_t>(std::abs(e.value.real()));
    const std::uint64_t x = e.value.real() < 0 ? -size : size;
    total = op == reduce_op::prod ? total * x
                                  : total + (op == reduce_op::sum     ? x
                                             : op == reduce_op::norm1 ? size
                                                                      : x * x);
  }
  return {as_unsigned ? static_cast<wide>(total) : static_cast<wide>(static_cast<std::int64_t>(total))};
}

expected log_sum_exp(const slice& s, wide u) {
  const wide peak = s.empty() ? -support::wide_infinity : reference(ax::op::max{}, s, u).value.real();
  if (!std::isfinite(peak)) return {peak};
  wide total = 0;
  for (const support::element& e : s) total += std::exp(e.value.real() - peak);
  return {peak + std::log(total), support::bound(s, u) * (2 + std::abs(peak) + std::log(total))};
}

expected lp_with_eps(const reduce_desc& d, const slice& s, wide u) {
  const wide sum = support::power_sum(s, d.p);
  const bool adds = d.op == reduce_op::norm_lp_sum || d.op == reduce_op::norm_lp_power_p_sum;
  const wide total = adds || std::isnan(sum) ? sum + d.eps : std::max<wide>(sum, d.eps);
  if (d.op > reduce_op::norm_lp_sum) return support::relative(total, d.p * support::bound(s, u));
  return support::relative(std::pow(total, 1 / wide{d.p}), support::bound(s, u));
}

expected oracle(const reduce_desc& d, dtype input, const slice& s) {
  namespace op = ax::op;
  const bool in_float = input == dtype::f16 || input == dtype::bf16 || input == dtype::f32 || input == dtype::c64;
  const wide u = in_float && d.compute != dtype::f64 ? support::roundoff<float>() : support::roundoff<double>();
  const bool wraps =
      d.op == reduce_op::sum || d.op == reduce_op::prod || d.op == reduce_op::norm1 || d.op == reduce_op::sum_squares;
  if (integral(input) && wraps && !d.compute) return wrapped(d.op, s, is_unsigned(input));
  switch (d.op) {
    case reduce_op::sum: return reference(op::sum{}, s, u);
    case reduce_op::prod: return reference(op::prod{}, s, u);
    case reduce_op::min: return reference(op::min{}, s, u);
    case reduce_op::max: return reference(op::max{}, s, u);
    case reduce_op::amax: return reference(op::amax{}, s, u);
    case reduce_op::mean: return reference(op::mean{}, s, u);
    case reduce_op::norm1: return reference(op::norm1{}, s, u);
    case reduce_op::norm2: return reference(op::norm2{}, s, u);
    case reduce_op::norm_lp: return reference(op::norm_lp{d.p}, s, u);
    case reduce_op::sum_squares: return reference(op::sum_squares{}, s, u);
    case reduce_op::logsumexp: return log_sum_exp(s, u);
    default: return lp_with_eps(d, s, u);
  }
}

// Rounding is monotonic, so an output must lie between the rounded ends of the expected range.
bool is_admitted(const expected& right, dtype output, number got) {
  if (support::is_nan(right.value))
    return integral(output) ? got == rounded(output, support::wide_nan) : support::is_nan(got);
  // `rounded` reaches a 16-bit float by way of float, which can turn a near tie into a tie.
  const wide size = support::magnitude(right.value);
  const bool is_half = output == dtype::f16 || output == dtype::bf16;
  const wide slack = std::isfinite(size) ? right.tolerance + (is_half ? size * 0x1p-23L : 0) : 0;
  const number low = rounded(output, right.value - number(slack, slack));
  const number high = rounded(output, right.value + number(slack, slack));
  if (output == dtype::boolean) return std::abs(right.value.real()) <= slack || got == high;
  return low.real() <= got.real() && got.real() <= high.real() && low.imag() <= got.imag() && got.imag() <= high.imag();
}

position random_shape(support::generator& random, index_t most) {
  position extents;
  for (const index_t extent : support::random_extents(random, most)) {
    if (extent != 1 || random.one_in(2)) extents.push_back(extent);
  }
  for (index_t more = random.one_in(6) ? 4 : 0; more > 0 && most < 10'000; --more) {
    extents.insert(extents.begin() + random.between(0, std::ssize(extents)), random.between(1, 2));
  }
  return extents;
}

reduce_desc random_options(support::generator& random, reduce_op op, dtype input) {
  reduce_desc d{.op = op, .nan = random.one_in(2) ? nan_mode::omit : nan_mode::propagate};
  // A product of many integers leaves the range of the reference.
  if (random.one_in(4) && !(integral(input) && op == reduce_op::prod)) d.compute = dtype::f64;
  if (op >= reduce_op::min && op <= reduce_op::amax && random.one_in(2)) {
    d.indices = one_of(random, std::array{dtype::i32, dtype::u32, dtype::i64, dtype::u64});
  }
  d.p = one_of(random, std::array{1.0, 2.0, 3.0, 2.5});
  d.eps = one_of(random, std::array{0.0, 0.5, 100.0});
  return d;
}

void check_random_plan(support::generator& random, reduce_op op, dtype type, index_t most) {
  const reduce_desc d = random_options(random, op, type);
  const position extents = random_shape(random, most);
  position kept = extents;
  position reduced(extents.size(), 1);
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (random.one_in(2)) std::swap(kept[axis], reduced[axis]);
  }
  if ((op == reduce_op::min || op == reduce_op::max) && std::ranges::count(reduced, 0) > 0) return;

  any_tensor input(random_desc(random, type, extents, true));
  support::element_source source(random, op == reduce_op::prod);
  input.fill([&] { return with_type(type, [&]<class T>(T) { return support::widen(source.draw<T>()); }); });
  const dtype out_type = random.one_in(3) ? type
                         : complex(type)  ? one_of(random, std::array{dtype::c64, dtype::c128})
                                          : one_of(random, all_types);
  any_tensor output(random_desc(random, out_type, kept, false));
  output.fill([&] { return static_cast<wide>(random.between(0, 9)); });
  const any_tensor before = output;
  const double alpha = random.one_in(4) ? one_of(random, std::array{-2.0, 0.5}) : 1;
  const double beta = random.one_in(4) ? one_of(random, std::array{1.0, -0.25}) : 0;

  INFO(name_of(op) << " of " << input << " into " << output);
  CAPTURE(d.nan, d.compute.has_value(), d.indices.has_value(), d.p, d.eps, alpha, beta);
  const reduce_plan plan = plan_reduce(d, input.desc, output.desc);
  const numbers indices = run_plan(plan, input, output, alpha, beta, ax::on(backwards_executor{random.between(1, 3)}));
  REQUIRE(output.gaps_are_intact());

  std::size_t next = 0;
  slice s;
  for_each_position(kept, [&](const position& at) {
    s.clear();
    index_t place = 0;
    position whole = at;
    for_each_position(reduced, [&](const position& within) {
      for (std::size_t axis = 0; axis < at.size(); ++axis) whole[axis] = at[axis] + within[axis];
      const number x = input.get(whole);
      if (d.nan == nan_mode::propagate || !support::is_nan(x)) s.push_back({x, place});
      ++place;
    });
    expected right = oracle(d, type, s);
    if (alpha != 1 || beta != 0) {
      right.tolerance = std::abs(alpha) * (right.tolerance + 0x1p-51L * (support::magnitude(right.value) + 9));
      right.value = right.value * wide{alpha} + before.get(at) * wide{beta};
    }
    if (!is_admitted(right, out_type, output.get(at))) {
      FAIL("output " << next << " is " << output.get(at) << " for " << right.value << " +- " << right.tolerance);
    }
    const wide none = is_unsigned(d.indices.value_or(type)) ? rounded(d.indices.value_or(type), 1e30).real() : -1;
    if (d.indices && indices[next] != (right.index < 0 ? none : static_cast<wide>(right.index))) {
      FAIL("index " << next << " is " << indices[next] << " for " << right.index);
    }
    ++next;
  });
}

TEST_CASE("A plan gives the reference's values for every op and type") {
  support::generator random(6);
  for (int code = 0; code <= static_cast<int>(reduce_op::logsumexp); ++code) {
    const auto op = static_cast<reduce_op>(code);
    for (const dtype type : all_types) {
      if (complex(type) && (op == reduce_op::min || op == reduce_op::max || op == reduce_op::logsumexp)) continue;
      for (int trial = 0; trial < support::trials(24); ++trial) {
        CAPTURE(trial);
        check_random_plan(random, op, type, trial % 12 == 11 ? 100'000 : 3000);
      }
    }
  }
}

}  // namespace
}  // namespace plans
