// Each thing that can be wrong with a reduction plan gives its code and a message with the values.
#include "runtime/any_tensor.hpp"

namespace plans {
namespace {

const tensor_desc matrix(dtype::f32, {2, 3}), column(dtype::f32, {2, 1});

status planned(const reduce_desc& d, const tensor_desc& input = matrix, const tensor_desc& output = column) {
  const reduce_plan plan = plan_reduce(d, input, output);
  CHECK(static_cast<bool>(plan) == plan.status().ok());
  if (!plan) CHECK(refused(plan.run({}), plan.status().code(), {plan.status().message()}));
  if (!plan) CHECK(plan.workspace_size() + plan.indices_size() == 0);
  return plan.status();
}

TEST_CASE("plan_reduce refuses a bad reduce_desc") {
  CHECK(refused(planned({.op = reduce_op{15}}), errc::invalid_argument, {"op", "15"}));
  CHECK(refused(planned({.op = reduce_op{-1}}), errc::invalid_argument, {"op", "-1"}));
  CHECK(refused(planned({.nan = nan_mode{256}}), errc::invalid_argument, {"nan", "256"}));
  CHECK(refused(planned({.compute = dtype{99}}), errc::unsupported_type, {"compute", "99"}));
  CHECK(refused(planned({.op = reduce_op::mean, .indices = dtype::u32}), errc::invalid_argument, {"indices", "mean"}));
  CHECK(refused(planned({.op = reduce_op::max, .indices = dtype::f32}), errc::unsupported_type, {"indices", "f32"}));
  CHECK(refused(planned({.op = reduce_op::max, .indices = dtype::boolean}), errc::unsupported_type, {"boolean"}));
  CHECK(refused(planned({.op = reduce_op::max, .indices = dtype{-4}}), errc::unsupported_type, {"indices", "-4"}));
  CHECK(refused(planned({.op = reduce_op::norm_lp, .p = 0.5}), errc::invalid_argument, {"p is 0.5"}));
  CHECK(refused(planned({.op = reduce_op::norm_lp_max, .p = HUGE_VAL}), errc::invalid_argument, {"p is inf"}));
  CHECK(refused(planned({.op = reduce_op::norm_lp_sum, .eps = -1}), errc::invalid_argument, {"eps is -1"}));
  CHECK(planned({.op = reduce_op::sum, .p = 0, .eps = -1}).ok());
  CHECK(refused(reduce_plan().run({}), errc::invalid_argument, {"empty"}));
}

TEST_CASE("plan_reduce refuses a bad tensor_desc") {
  const position nine(9, 1);
  constexpr index_t huge = index_t{1} << 61;
  CHECK(refused(planned({}, {dtype{15}, {2, 3}}), errc::unsupported_type, {"input", "15"}));
  CHECK(refused(planned({}, matrix, {dtype{-1}, {2, 1}}), errc::unsupported_type, {"output", "-1"}));
  CHECK(refused(planned({}, {dtype::f32, nine}, {dtype::f32, nine}), errc::invalid_argument, {"rank is 9"}));
  CHECK(refused(planned({}, {dtype::f32, {2, -3}}), errc::invalid_argument, {"input", "[2, -3]"}));
  CHECK(refused(planned({}, {dtype::f32, {huge, huge}, {0, 0}}), errc::invalid_argument, {"input", "product"}));
  CHECK(refused(planned({}, {dtype::f32, {2, 3}, {INT64_MIN, 1}}), errc::invalid_argument, {"input", "strides"}));
  CHECK(refused(planned({}, {dtype::f32, {2, 3}, {3}}), errc::invalid_argument, {"2 extents but 1 strides"}));
  CHECK(refused(planned({}, {dtype::f32, {2, 3}, any_layout}), errc::invalid_argument, {"input", "any_layout"}));
  CHECK(refused(planned({}, matrix, {dtype::f32, {2, 1}, {0, 1}}), errc::invalid_argument, {"overlaps", "[0, 1]"}));
  CHECK(refused(planned({.op = reduce_op::max, .indices = dtype::u64}, {dtype::u8, {huge}}, {dtype::u8, {huge}}),
                errc::invalid_argument, {"indices", "2^63"}));
}

TEST_CASE("plan_reduce refuses shapes and types that do not go together") {
  CHECK(refused(planned({}, matrix, {dtype::f32, {2}}), errc::shape_mismatch, {"[2]", "[2, 3]"}));
  CHECK(refused(planned({}, matrix, {dtype::f32, {2, 2}}), errc::shape_mismatch, {"[2, 2]", "[2, 3]"}));
  CHECK(refused(planned({}, column, matrix), errc::shape_mismatch, {"[2, 1]", "[2, 3]"}));
  CHECK(refused(planned({.op = reduce_op::min}, {dtype::f32, {2, 0}}), errc::invalid_argument, {"[2, 0]", "min"}));
  CHECK(planned({.op = reduce_op::min}, {dtype::f32, {0, 0}}, {dtype::f32, {0, 1}}).ok());
  const tensor_desc waves(dtype::c64, {2, 3});
  CHECK(refused(planned({.op = reduce_op::max}, waves), errc::unsupported_type, {"c64", "max"}));
  CHECK(refused(planned({.op = reduce_op::logsumexp}, waves), errc::unsupported_type, {"c64", "logsumexp"}));
  CHECK(refused(planned({.op = reduce_op::sum}, waves), errc::unsupported_type, {"output", "f32", "c64"}));
  CHECK(planned({.op = reduce_op::norm2}, waves).ok());
}

TEST_CASE("An index type must number the slice, and leave -1 free where that may be empty") {
  const auto with = [](dtype input, index_t length, dtype indices, nan_mode nan) {
    return planned({.op = reduce_op::max, .nan = nan, .indices = indices}, {input, {2, length}});
  };
  CHECK(with(dtype::f32, 256, dtype::u8, nan_mode::propagate).ok());
  CHECK(with(dtype::i32, 256, dtype::u8, nan_mode::omit).ok());
  CHECK(refused(with(dtype::f32, 256, dtype::u8, nan_mode::omit), errc::invalid_argument, {"256", "254"}));
  CHECK(refused(with(dtype::f32, 129, dtype::i8, nan_mode::propagate), errc::invalid_argument, {"129", "127"}));
  CHECK(refused(with(dtype::f32, 65'537, dtype::u16, nan_mode::propagate), errc::invalid_argument, {"65537"}));
}

TEST_CASE("run refuses null, short and overlapping buffers, and writes nothing") {
  constexpr std::size_t length = 100'000;
  const auto plan =
      plan_reduce({.op = reduce_op::max, .indices = dtype::u32}, {dtype::f32, {2, length}}, {dtype::f32, {2, 1}});
  const std::size_t scratch = plan.workspace_size();
  REQUIRE(scratch > 0);
  bytes memory(8 * length + 16 + scratch, std::byte{7});
  const bytes before = memory;
  const std::span all(memory);
  const reduce_args good{.input = all.data(),
                         .output = &all[8 * length],
                         .indices = all.subspan(8 * length + 8, 8),
                         .workspace = all.last(scratch)};
  const auto run_with = [&]<class T>(T reduce_args::* member, std::type_identity_t<T> value) {
    reduce_args args = good;
    args.*member = value;
    return plan.run(args);
  };
  std::byte* const nowhere = nullptr;
  CHECK(refused(run_with(&reduce_args::input, nullptr), errc::null_pointer, {"input", "[2, 100000]"}));
  CHECK(refused(run_with(&reduce_args::indices, {nowhere, 8}), errc::null_pointer, {"indices"}));
  CHECK(refused(run_with(&reduce_args::workspace, {nowhere, scratch}), errc::null_pointer, {"workspace"}));
  CHECK(refused(run_with(&reduce_args::indices, good.indices.first(7)), errc::buffer_too_small, {"indices", "7", "8"}));
  CHECK(refused(run_with(&reduce_args::workspace, all.last(scratch - 1)), errc::buffer_too_small, {"workspace"}));
  CHECK(refused(run_with(&reduce_args::output, &all[8 * length - 1]), errc::invalid_argument, {"input", "output"}));
  CHECK(refused(run_with(&reduce_args::indices, all.first(8)), errc::invalid_argument, {"input", "indices"}));
  CHECK(refused(run_with(&reduce_args::output, &all[8 * length + 4]), errc::invalid_argument, {"output", "indices"}));
  CHECK(refused(run_with(&reduce_args::workspace, all.last(scratch + 1)), errc::invalid_argument, {"workspace"}));
  CHECK(memory == before);
  CHECK(plan.run(good).ok());
}

TEST_CASE("run takes interleaved buffers, and null ones that have no elements") {
  std::array<float, 6> rows{1, 2, 0, 3, 4, 0};
  const auto plan = plan_reduce({}, {dtype::f32, {2, 2}, {3, 1}}, {dtype::f32, {2, 1}, {3, 1}});
  CHECK(plan.run({.input = rows.data(), .output = &rows[2]}).ok());
  CHECK(rows == std::array<float, 6>{1, 2, 3, 3, 4, 7});
  CHECK(plan_reduce({}, {dtype::f32, {0, 3}}, {dtype::f32, {0, 1}}).run({}).ok());
  CHECK(plan_reduce({.op = reduce_op::prod}, {dtype::f16, {2, 0}}, column).run({.output = &rows[4]}).ok());
  CHECK(rows == std::array<float, 6>{1, 2, 3, 3, 1, 1});

  const auto wild = plan_reduce({}, {dtype::f32, {2, 1}, {-(index_t{1} << 58), 1}}, column);
  CHECK(refused(wild.run({.input = rows.data(), .output = &rows[2]}), errc::invalid_argument, {"input", "address"}));
}

}  // namespace
}  // namespace plans
