// `if_empty`, and indices without values.
#include "runtime/any_tensor.hpp"

namespace plans {
namespace {

TEST_CASE("if_empty takes the place of a plan's result in the slices of nothing but NaN, and in no other") {
  support::generator random(31);
  for (int trial = 0; trial < support::trials(300); ++trial) {
    const position extents{random.between(1, 4), random.between(1, trial % 10 == 0 ? 600 : 20), random.between(1, 3)};
    position kept = extents;
    for (index_t& extent : kept) extent = random.one_in(2) ? 1 : extent;
    const dtype type = one_of(random, std::array{dtype::f16, dtype::bf16, dtype::f32, dtype::f64, dtype::c64});
    reduce_desc d{.op = static_cast<reduce_op>(random.between(0, 14)), .nan = nan_mode::omit};
    if (complex(type)) d.op = reduce_op::norm2;
    if (d.op >= reduce_op::min && d.op <= reduce_op::amax && random.one_in(2)) d.indices = dtype::i32;
    any_tensor input(random_desc(random, type, extents, true));
    input.fill([&] { return random.one_in(4) ? random.signed_unit() : support::wide_nan; });
    any_tensor expected(
        random_desc(random, one_of(random, std::array{dtype::i16, dtype::f32, dtype::c128}), kept, false));
    expected.fill([] { return 3; });
    any_tensor output = expected;
    const bool is_scaled = random.one_in(2);
    const double alpha = is_scaled ? 2 : 1, beta = is_scaled ? -1 : 0;
    const numbers indices = run_plan(plan_reduce(d, input.desc, output.desc), input, expected, alpha, beta);

    any_tensor counts(tensor_desc(dtype::i32, kept));
    counts.fill([] { return 0; });
    for_each_position(extents, [&](position at) {
      const bool counted = !std::isnan(input.get(at).real());
      for (std::size_t axis = 0; axis < at.size(); ++axis) at[axis] %= kept[axis];
      if (counted) counts.set(at, 1);
    });
    for_each_position(kept, [&](const position& at) {
      if (counts.get(at) == number(0)) expected.set(at, alpha * 7 + beta * 3);
    });
    d.if_empty = 7;
    INFO(name_of(d.op) << " of " << input << " into " << output);
    CHECK(run_plan(plan_reduce(d, input.desc, output.desc), input, output, alpha, beta) == indices);
    REQUIRE((same_numbers(output.values(), expected.values()) && output.gaps_are_intact()));
  }
}

TEST_CASE("if_empty lets a plan take an extreme over an extent of 0") {
  for (const dtype type : all_types) {
    if (complex(type)) continue;
    for (const reduce_op op : {reduce_op::min, reduce_op::max}) {
      const any_tensor input(tensor_desc(type, {20, 0}));
      any_tensor output(tensor_desc(dtype::i64, {20, 1}));
      reduce_desc d{.op = op, .if_empty = INT64_MIN + 1};
      run_plan(plan_reduce(d, input.desc, output.desc), input, output);
      CHECK(output.values() == numbers(20, INT64_MIN + 1));
      d.indices = dtype::i8;
      CHECK(run_plan(plan_reduce(d, input.desc, output.desc), input, output) == numbers(20, -1));
      CHECK(output.values() == numbers(20, INT64_MIN + 1));
    }
  }
}

TEST_CASE("A plan refuses an if_empty that its output cannot take") {
  const auto with = [](const scalar& value) {
    return plan_reduce({.if_empty = value}, {dtype::f32, {3}}, {dtype::f32, {1}}).status();
  };
  CHECK(refused(with(std::complex(1.0, 2.0)), errc::unsupported_type, {"if_empty", "c128", "f32"}));
  CHECK(refused(with(scalar(dtype::f32, nullptr)), errc::null_pointer, {"if_empty"}));
  CHECK(reduce_desc{.if_empty = 1} != reduce_desc{.if_empty = 2});
}

TEST_CASE("A plan with indices runs without an output, and no other does") {
  support::generator random(32);
  for (const dtype type : {dtype::u8, dtype::i64, dtype::f32, dtype::f64}) {
    for (const position& kept : {position{32, 1}, {1, 48}, {1, 1}}) {
      any_tensor input(random_desc(random, type, {32, 48}, false)), output(random_desc(random, type, kept, false));
      input.fill([&] { return static_cast<wide>(random.between(0, 99)); });
      const auto plan = plan_reduce({.op = reduce_op::max, .nan = nan_mode::omit, .indices = dtype::i16, .if_empty = 0},
                                    input.desc, output.desc);
      any_tensor alone(tensor_desc(dtype::i16, kept));
      bytes workspace(plan.workspace_size());
      REQUIRE(plan.run({.input = input.data(), .indices = alone.memory, .workspace = workspace, .beta = 1}).ok());
      CHECK(alone.values() == run_plan(plan, input, output));
    }
  }
  const float x = 1;
  CHECK(refused(plan_reduce({.op = reduce_op::max}, {}, {}).run({.input = &x}), errc::null_pointer, {"output"}));
}

}  // namespace
}  // namespace plans
