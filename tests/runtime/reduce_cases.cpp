// Small inputs whose results can be worked out by hand.
#include "runtime/any_tensor.hpp"
#include "support/allocations.hpp"
#include "support/guarded_buffer.hpp"
#include "support/small_stack.hpp"

namespace plans {
namespace {

constexpr wide no_number = support::wide_nan;
constexpr wide inf = support::wide_infinity;

struct outcome {
  wide value, index;
};

outcome reduce_all(const reduce_desc& d, dtype from, const numbers& values, dtype to, double alpha = 1, double beta = 0,
                   number old = no_number) {
  const any_tensor input(tensor_desc(from, {values.size()}), values);
  any_tensor output(tensor_desc(to, {1}), {old});
  const numbers indices = run_plan(plan_reduce(d, input.desc, output.desc), input, output, alpha, beta);
  return {output.get({0}).real(), indices.empty() ? no_number : indices[0].real()};
}

position listed(std::span<const index_t> values) { return {values.begin(), values.end()}; }

TEST_CASE("Any byte but 0 is true in a plan") {
  for (const index_t rows : {1, 900}) {
    any_tensor input(tensor_desc(dtype::boolean, {rows, 45}));
    for (std::size_t i = 0; i < input.memory.size(); ++i)
      input.memory[i] = std::array{std::byte{0}, std::byte{2}, std::byte{128}, std::byte{255}, std::byte{1}}[i % 5];
    const auto reduced = [&](const reduce_desc& d, dtype to, index_t columns) {
      any_tensor output(tensor_desc(to, {1, columns}));
      run_plan(plan_reduce(d, input.desc, output.desc), input, output);
      return output;
    };
    for (const reduce_op op : {reduce_op::sum, reduce_op::norm1, reduce_op::sum_squares})
      CHECK(reduced({.op = op}, dtype::i64, 1).values() == numbers{36.0L * rows});
    CHECK(reduced({.op = reduce_op::mean}, dtype::f64, 1).values() == numbers{0.8});
    for (const reduce_desc& d : {reduce_desc{.op = reduce_op::min},
                                 {.op = reduce_op::max},
                                 {.op = reduce_op::amax},
                                 {.op = reduce_op::prod},
                                 {.op = reduce_op::max, .indices = dtype::i32}}) {
      CHECK(std::ranges::count(reduced(d, dtype::boolean, 45).memory, std::byte{1}) == 36);
      CHECK(std::ranges::count(reduced(d, dtype::u8, 45).memory, std::byte{1}) == 36);
    }
  }
}

TEST_CASE("A plan runs on a stack of 128 KiB") {
  for (const dtype type : {dtype::u8, dtype::i64, dtype::f16, dtype::f64, dtype::c128}) {
    for (const position& extents : {position{20, 1100}, {4100, 4}, {2, 66'000}}) {
      any_tensor input(tensor_desc(type, extents, position{2 * extents[1], 2}));
      input.fill([] { return 1; });
      for (const reduce_op op : {reduce_op::mean, reduce_op::amax, reduce_op::norm2}) {
        for (const position& kept : {position{extents[0], 1}, {1, extents[1]}}) {
          any_tensor output(tensor_desc(dtype::c128, kept));
          const auto plan = plan_reduce({.op = op, .nan = nan_mode::omit}, input.desc, output.desc);
          bytes workspace(plan.workspace_size());
          support::on_small_stack([&] {
            (void)plan.run({.input = input.data(), .output = output.data(), .workspace = workspace, .alpha = 2});
          });
          const wide count = kept[0] == 1 ? extents[0] : extents[1];
          CHECK(std::abs(output.get({0, 0}) - (op == reduce_op::norm2 ? 2 * std::sqrt(count) : 2)) < 1e-3L);
        }
      }
    }
  }
}

TEST_CASE("A tensor_desc takes lists, spans and ranges of any integers") {
  const std::size_t rows = 2;
  const std::vector<int> extents{2, 3, 4};
  const tensor_desc dense(dtype::bf16, {rows, 3, std::int8_t{4}});
  CHECK(dense == tensor_desc(dtype::bf16, extents, {12, 4, 1}));
  CHECK(dense == tensor_desc(dtype::bf16, dense.extents(), dense.strides()));
  CHECK(dense.rank() == 3);
  CHECK(dense.size_bytes() == 48);
  CHECK(tensor_desc(dtype::f32, {2, 3}, {-10, 0}).size_bytes() == 44);
  CHECK(tensor_desc(dtype::c128, {}, {}).size_bytes() == 16);
  CHECK(tensor_desc(dtype::f32, {0, 3}).size_bytes() == 0);
  CHECK(tensor_desc(dtype::f32, {-2, 3}).size_bytes() == 0);
  for (const dtype type : all_types) {
    with_type(type, [&]<class T>(T) { CHECK((dtype_of<const T> == type && size_of(type) == sizeof(T))); });
  }
}

TEST_CASE("A plan tells its sizes and gives its descriptors back") {
  const reduce_desc d{
      .op = reduce_op::amax, .compute = dtype::f64, .nan = nan_mode::omit, .indices = dtype::u16, .p = 3};
  const tensor_desc a(dtype::f32, {2, 3, 4}), c(dtype::f16, {2, 1, 4}, {1, 0, 5});
  const auto plan = plan_reduce(d, a, c);
  REQUIRE(plan);
  CHECK(plan.status().ok());
  CHECK((plan.desc() == d && plan.input() == a && plan.output() == c));
  CHECK(plan.indices_size() == 16);
  CHECK(plan.workspace_size() == 0);
  CHECK(plan_reduce({.op = reduce_op::amax}, a, c).indices_size() == 0);
}

TEST_CASE("any_layout gives dense strides in the order of the input's axes") {
  const auto strides = [](const tensor_desc& input, const position& kept) {
    const auto plan = plan_reduce({.op = reduce_op::sum}, input, {dtype::f32, kept, any_layout});
    CHECK(!plan.output().has_any_layout());
    return listed(plan.output().strides());
  };
  CHECK(strides({dtype::f32, {2, 3, 4, 5}, {60, 1, 15, 3}}, {2, 3, 1, 5}) == position{15, 1, 15, 3});
  CHECK(strides({dtype::f32, {2, 3, 4, 5}}, {2, 1, 4, 5}) == position{20, 20, 5, 1});
  CHECK(strides({dtype::f32, {2, 3, 4}, {-2, 0, 50}}, {2, 3, 4}) == position{1, 8, 2});
}

TEST_CASE("The Lp kinds give oneDNN's values") {
  struct row {
    double p, eps;
    std::array<wide, 4> results;
  };
  for (const row& r : {row{1, 0.5, {6, 6.5, 6, 6.5}}, row{1, 100, {100, 106, 100, 106}},
                       row{2, 0.5, {3.7416575, 3.8078866, 14, 14.5}}, row{2, 100, {10, 10.677078, 100, 114}},
                       row{3, 0.5, {3.3019273, 3.3171439, 36, 36.5}}, row{3, 100, {4.6415892, 5.1425633, 100, 136}}}) {
    for (int kind = static_cast<int>(reduce_op::norm_lp_max); const wide right : r.results) {
      const reduce_desc d{.op = static_cast<reduce_op>(kind++), .p = r.p, .eps = r.eps};
      CHECK(std::abs(reduce_all(d, dtype::f32, {1, -2, 3}, dtype::f32).value - right) < 3e-7 * right);
    }
  }
  CHECK(reduce_all({.op = reduce_op::norm_lp, .p = HUGE_VAL}, dtype::f32, {1, -7, 3}, dtype::f32).value == 7);
  CHECK(reduce_all({.op = reduce_op::norm_lp, .p = 64}, dtype::f32, {10, 5}, dtype::f32).value == 10);
}

TEST_CASE("An integer output is scaled, then rounded to even and saturated, once") {
  CHECK(reduce_all({.op = reduce_op::mean}, dtype::i8, {1, 2}, dtype::i8).value == 2);
  CHECK(reduce_all({.op = reduce_op::avg}, dtype::i8, {2, 3}, dtype::i8).value == 2);
  CHECK(reduce_all({.op = reduce_op::sum}, dtype::i8, {100, 100, 100}, dtype::i8).value == 127);
  CHECK(reduce_all({.op = reduce_op::sum}, dtype::f32, {-100, -100, -100}, dtype::i8).value == -128);
  CHECK(reduce_all({.op = reduce_op::sum}, dtype::i8, {100, 100, 100}, dtype::i8, 0.25, 2, 10).value == 95);
  CHECK(reduce_all({.op = reduce_op::sum}, dtype::f32, {no_number}, dtype::i32).value == 0);
  CHECK(reduce_all({.op = reduce_op::sum}, dtype::i64, {0x1p60L, 1}, dtype::i64, 2, 1, 1).value == 0x1p61L + 3);
  // The old NaN is not read.
  CHECK(reduce_all({.op = reduce_op::sum}, dtype::f32, {1, 2}, dtype::f32, 2, 0).value == 6);
}

TEST_CASE("The ends of each integer type keep their order and size") {
  for (const dtype type : std::span(all_types).subspan(1, 8)) {
    CAPTURE(name_of(type));
    const wide low = rounded(type, -inf).real(), high = rounded(type, inf).real();
    for (const auto indices : {std::optional<dtype>{}, std::optional{dtype::u8}}) {
      CHECK(reduce_all({.op = reduce_op::min, .indices = indices}, type, {5, high, low}, type).value == low);
      CHECK(reduce_all({.op = reduce_op::max, .indices = indices}, type, {5, high, low}, type).value == high);
      CHECK(reduce_all({.op = reduce_op::amax, .indices = indices}, type, {5, high, low}, dtype::u64).value ==
            std::max(high, -low));
    }
    CHECK(reduce_all({.op = reduce_op::sum}, type, {high, low}, type).value == high + low);
  }
  CHECK(reduce_all({.op = reduce_op::sum}, dtype::i32, {2147483647, 1}, dtype::i64).value == 2147483648.0L);
}

TEST_CASE("The compute type is a floor") {
  const numbers lost_in_float{0x1p30, 1, -0x1p30};
  CHECK(reduce_all({.op = reduce_op::sum, .compute = dtype::f64}, dtype::f32, lost_in_float, dtype::f32).value == 1);
  CHECK(reduce_all({.op = reduce_op::sum, .compute = dtype::f16}, dtype::f64, lost_in_float, dtype::f32).value == 1);
  CHECK(reduce_all({.op = reduce_op::sum, .compute = dtype::bf16}, dtype::bf16, numbers(4096, 1), dtype::bf16).value ==
        4096);
  CHECK(reduce_all({.op = reduce_op::prod}, dtype::i8, numbers(70, 2), dtype::f32).value == 0);
  CHECK(reduce_all({.op = reduce_op::prod, .compute = dtype::f32}, dtype::i8, numbers(70, 2), dtype::f32).value ==
        0x1p70);
}

TEST_CASE("NaN, zeros and empty slices are as in the typed call") {
  for (const dtype type : {dtype::f16, dtype::bf16, dtype::f32, dtype::f64}) {
    CAPTURE(name_of(type));
    const auto with = [&](reduce_op op, nan_mode nan, const numbers& x) {
      return reduce_all({.op = op, .nan = nan, .indices = dtype::u8}, type, x, type);
    };
    CHECK(with(reduce_op::max, nan_mode::propagate, {1, no_number, 9, no_number}).index == 1);
    CHECK(with(reduce_op::max, nan_mode::omit, {no_number, -inf}).index == 1);
    CHECK(with(reduce_op::min, nan_mode::omit, {no_number}).index == 255);
    CHECK(std::isnan(with(reduce_op::min, nan_mode::omit, {no_number}).value));
    CHECK(with(reduce_op::amax, nan_mode::omit, {no_number}).value == 0);
    for (const nan_mode nan : {nan_mode::omit, nan_mode::propagate}) {
      CHECK(with(reduce_op::amax, nan, {}).index == 255);
      CHECK(reduce_all({.op = reduce_op::max, .nan = nan}, type, {-inf, -inf}, type).value == -inf);
      for (const numbers& zeros : {numbers{0.0, -0.0}, numbers{-0.0, 0.0}}) {
        CHECK(!std::signbit(reduce_all({.op = reduce_op::max, .nan = nan}, type, zeros, type).value));
        CHECK(std::signbit(reduce_all({.op = reduce_op::min, .nan = nan}, type, zeros, type).value));
        CHECK(!std::signbit(reduce_all({.op = reduce_op::amax, .nan = nan}, type, zeros, type).value));
      }
    }
  }
}

TEST_CASE("Indices of every width are flat, dense and row-major") {
  // Stored by columns.
  const any_tensor input(tensor_desc(dtype::f32, {2, 2, 3}, {1, 2, 4}), {1, 9, 2, 3, 4, 5, 0, 0, 0, 0, 7, 7});
  for (const dtype type : std::span(all_types).subspan(1, 8)) {
    any_tensor rows(tensor_desc(dtype::f32, {2, 2, 1}, {1, -2, 0}));
    CHECK(run_plan(plan_reduce({.op = reduce_op::max, .indices = type}, input.desc, rows.desc), input, rows) ==
          numbers{1, 2, 0, 1});
    any_tensor planes(tensor_desc(dtype::f32, {2, 1, 1}));
    CHECK(run_plan(plan_reduce({.op = reduce_op::max, .indices = type}, input.desc, planes.desc), input, planes) ==
          numbers{1, 4});
  }
}

TEST_CASE("Equal shapes apply the op to each element") {
  const any_tensor input(tensor_desc(dtype::f32, {2}), {-3, 2});
  any_tensor output(input.desc);
  run_plan(plan_reduce({.op = reduce_op::norm2}, input.desc, output.desc), input, output);
  CHECK(output.values() == numbers{3, 2});
}

TEST_CASE("Conversions touch nothing past the last element") {
  const support::guarded_buffer in(4096), out(4096), index(4096);
  for (index_t n = 1; n <= 70; ++n) {
    std::fill_n(in.last<std::int16_t>(2 * n), 2 * n, std::int16_t{-3});
    for (const position& shape : {position{2, n}, position{n, 2}}) {
      const position kept{shape[0] == 2 ? 1 : n, shape[0] == 2 ? n : 1};
      const auto plan =
          plan_reduce({.op = reduce_op::amax, .indices = dtype::u8}, {dtype::i16, shape}, {dtype::f32, kept});
      std::fill_n(out.last<float>(n), n, 1.0F);
      REQUIRE(plan.run({.input = in.last<std::int16_t>(2 * n),
                        .output = out.last<float>(n),
                        .indices = {index.last<std::byte>(n), static_cast<std::size_t>(n)},
                        .beta = 1})
                  .ok());
      CHECK(std::count(out.last<float>(n), out.last<float>(0), 4.0F) == n);
    }
  }
}

TEST_CASE("Making and running a plan allocate nothing, also when they refuse") {
  const std::vector<std::uint8_t> x(300'000, 2);
  bytes workspace(1 << 20);
  std::array<float, 3> y{};
  std::array<bool, 3> ok{};
  const auto used = support::allocations_of([&] {
    const auto plan = plan_reduce({.op = reduce_op::norm1}, {dtype::u8, {3, 100'000}}, {dtype::f32, {3, 1}});
    ok[0] =
        plan.run({.input = x.data(), .output = y.data(), .workspace = workspace}, ax::on(backwards_executor{4})).ok();
    ok[1] = plan.run({.input = x.data(), .workspace = workspace}).ok();
    ok[2] = plan_reduce({.op = reduce_op::sum}, {dtype::u8, {3}}, {dtype::f32, {2}}).run({}).ok();
  });
  CHECK(used.count == 0);
  CHECK(ok == std::array{true, false, false});
  CHECK(y == std::array{2e5F, 2e5F, 2e5F});
}

}  // namespace
}  // namespace plans
