#include <map>

#include "runtime/any_tensor.hpp"
#include "support/allocations.hpp"

namespace plans {
namespace {

template <class... Executor>
status run_scatter(const scatter_plan& plan, const any_tensor& self, const any_tensor& index, any_tensor& output,
                   const Executor&... executor) {
  bytes workspace(plan.workspace_size() + 1);
  return plan.run({.self = self.data(),
                   .index = index.data(),
                   .output = output.data(),
                   .workspace = std::span(workspace).subspan(1)},
                  executor...);
}

// One step of the plain loop. Integers wrap. Until the end, products stay in double and 16-bit sums in float.
number updated(scatter_op op, dtype type, number old, number value) {
  if (op == scatter_op::replace) return value;
  return with_type(type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      const auto a = static_cast<std::uint64_t>(nearest<T>(old)), b = static_cast<std::uint64_t>(nearest<T>(value));
      return support::widen(static_cast<T>(op == scatter_op::add ? a + b : a * b));
    } else {
      if (op == scatter_op::mul) return rounded(complex(type) ? dtype::c128 : dtype::f64, old * value);
      return rounded(sizeof(T) == 2 ? dtype::f32 : type, old + value);
    }
  });
}

void check_random_scatter(support::generator& random, scatter_op op, dtype type, int rank) {
  position extents, index_extents;
  const index_t dim = rank == 0 ? random.between(-1, 0) : random.between(-rank, rank - 1);
  const auto axis = static_cast<std::size_t>(rank == 0 ? 0 : (dim + rank) % rank);
  for (std::size_t d = 0; d < static_cast<std::size_t>(rank); ++d) {
    extents.push_back(random.one_in(30) && d != axis ? 0 : random.between(1, rank <= 2 ? 70 : rank <= 4 ? 6 : 3));
    const index_t most = d == axis ? std::min<index_t>(2 * extents[d], 12) : extents[d];
    index_extents.push_back(random.one_in(30) ? 0 : random.one_in(2) ? most : (most + 1) / 2);
  }
  const bool in_place = random.one_in(2);
  any_tensor self(random_desc(random, type, extents, !in_place));
  self.fill(
      [&] { return number(static_cast<wide>(random.between(-99, 99)), static_cast<wide>(random.between(0, 3))); });
  any_tensor index(random_desc(random, random.one_in(2) ? dtype::i32 : dtype::i64, index_extents, true));
  index.fill([&] { return static_cast<wide>(random.between(0, rank == 0 ? 0 : extents[axis] - 1)); });
  const number value = type == dtype::boolean ? number(random.one_in(2))
                       : integral(type)       ? number(is_unsigned(type) ? 101 : -101)
                       : complex(type)        ? number(1, -1)
                                              : rounded(type, 1.2L);

  std::map<position, number> slots;
  for_each_position(index_extents, [&](position at) {
    if (rank > 0) at[axis] = static_cast<index_t>(index.get(at).real());
    number& slot = slots.try_emplace(at, self.get(at)).first->second;
    slot = updated(op, type, slot, value);
  });

  any_tensor output = in_place ? self : any_tensor(random_desc(random, type, extents, false));
  const bytes self_before = self.memory;
  const scalar given = with_type(type, [&]<class T>(T) { return scalar(nearest<T>(value)); });
  const scatter_plan plan = plan_scatter_value(self.desc, dim, index.desc, given, op, output.desc);
  const status s =
      run_scatter(plan, in_place ? output : self, index, output, ax::on(backwards_executor{random.between(1, 3)}));
  INFO(self << ", index " << index << ", into " << output << ": " << s.message());
  CAPTURE(op, dim, in_place);
  REQUIRE(s.ok());
  numbers expected;
  for_each_position(extents, [&](const position& at) {
    expected.push_back(slots.contains(at) ? rounded(type, slots[at]) : self.get(at));
  });
  REQUIRE((output.values() == expected && output.gaps_are_intact() && self.memory == self_before));
}

TEST_CASE("A scatter plan is the plain loop for every op, type and rank") {
  support::generator random(8);
  for (const scatter_op op : {scatter_op::replace, scatter_op::add, scatter_op::mul}) {
    for (const dtype type : all_types) {
      for (int trial = 0; trial < support::trials(36); ++trial) check_random_scatter(random, op, type, trial % 9);
    }
  }
}

TEST_CASE("A large scatter plan has one workspace size for any executor, and allocates nothing", "[huge]") {
  constexpr index_t rows = 600, columns = 400;
  std::vector<std::int32_t> slots(rows * columns);
  for (std::size_t i = 0; i < slots.size(); ++i) slots[i] = static_cast<std::int32_t>(i % 2);
  for (const dtype type : {dtype::f32, dtype::f16}) {
    for (const index_t threads : {1, 4, 1000}) {
      any_tensor self(tensor_desc(type, {rows, columns}));
      std::ranges::fill(self.memory, std::byte{0});
      const auto plan = plan_scatter_value(self.desc, 1, {dtype::i32, {rows, columns}}, 1, scatter_op::add);
      bytes workspace(plan.workspace_size());
      std::array<bool, 2> ok{};
      const auto used = support::allocations_of([&] {
        const scatter_args args{
            .self = self.data(), .index = slots.data(), .output = self.data(), .workspace = workspace};
        slots.back() = columns;
        ok[0] = plan.run(args, ax::on(backwards_executor{threads})).ok();
        slots.back() = 1;
        ok[1] = plan.run(args, ax::on(backwards_executor{threads})).ok();
      });
      CHECK((used.count == 0 && !ok[0] && ok[1]));
      CHECK(numbers{self.get({0, 0}), self.get({rows - 1, 1}), self.get({7, 2})} == numbers{200, 200, 0});
    }
  }
}

TEST_CASE("A scatter plan counts on where a plain loop would stall, with few slots or many") {
  const std::vector<std::int32_t> slots(5000, 1);
  for (const index_t extent : {2, 1000, 1'000'000}) {
    std::vector<float> self(static_cast<std::size_t>(extent), 0x1p24F);
    const auto plan = plan_scatter_value({dtype::f32, {extent}}, 0, {dtype::i32, {5000}}, 1, scatter_op::add);
    CHECK(plan.workspace_size() < 200'000);
    bytes workspace(plan.workspace_size());
    REQUIRE(plan.run({.self = self.data(), .index = slots.data(), .output = self.data(), .workspace = workspace}).ok());
    CHECK((self[0] == 0x1p24F && std::abs(self[1] - (0x1p24F + 5000)) <= 256));
  }
}

status planned_value(dtype type, const scalar& value) {
  return plan_scatter_value({type, {1}}, 0, {dtype::i64, {1}}, value, scatter_op::replace).status();
}

TEST_CASE("A scalar reaches its destination exactly, or truncated, or not at all") {
  const auto stored = [](dtype type, const scalar& value) {
    any_tensor self(tensor_desc(type, {}));
    const any_tensor index(tensor_desc(dtype::i32, {}), {0});
    REQUIRE(
        run_scatter(plan_scatter_value(self.desc, 0, index.desc, value, scatter_op::replace), self, index, self).ok());
    return self.get({});
  };
  const std::int16_t seven = 7;
  CHECK(stored(dtype::i64, INT64_MAX) == number(INT64_MAX));
  CHECK(stored(dtype::u64, UINT64_MAX) == number(UINT64_MAX));
  CHECK(stored(dtype::i8, -2.9) == number(-2));
  CHECK(stored(dtype::c64, true) == number(1));
  CHECK(stored(dtype::f64, ax::bfloat16(1.5F)) == number(1.5));
  CHECK(stored(dtype::f32, scalar(dtype::i16, &seven)) == number(7));
  CHECK(refused(planned_value(dtype::i8, 300), errc::invalid_argument, {"300"}));
  CHECK(refused(planned_value(dtype::u8, -1), errc::invalid_argument, {"-1"}));
  CHECK(refused(planned_value(dtype::i32, std::nan("")), errc::invalid_argument, {"nan"}));
  CHECK(refused(planned_value(dtype::f16, 1e6), errc::invalid_argument, {"1000000"}));
  CHECK(refused(planned_value(dtype::f32, std::complex(1.0F, 2.0F)), errc::invalid_argument, {"(1, 2)", "complex"}));
  CHECK(refused(planned_value(dtype::f32, scalar(dtype::i16, nullptr)), errc::null_pointer, {"value"}));
  CHECK(refused(planned_value(dtype::f32, scalar(dtype{40}, &seven)), errc::unsupported_type, {"value", "40"}));
}

TEST_CASE("plan_scatter_value refuses what aclnnScatterValue does, and an unknown op") {
  const tensor_desc self(dtype::f32, {3, 4}), index(dtype::i64, {2, 9});
  const auto with = [](const tensor_desc& s, index_t dim, const tensor_desc& i, const tensor_desc& out, int op = 1) {
    const auto plan = plan_scatter_value(s, dim, i, 1.2, scatter_op{op}, out);
    if (!plan) CHECK(refused(plan.run({}), plan.status().code(), {plan.status().message()}));
    return plan.status();
  };
  const position nine(9, 1);
  CHECK(with(self, -1, index, self).ok());
  CHECK(refused(with({dtype{20}, {3, 4}}, 1, index, self), errc::unsupported_type, {"self", "20"}));
  CHECK(refused(with(self, 1, {dtype::u32, {2, 9}}, self), errc::unsupported_type, {"index", "u32"}));
  CHECK(refused(with(self, 1, index, {dtype::f64, {3, 4}}), errc::unsupported_type, {"f64", "f32"}));
  CHECK(refused(with(self, 1, index, {dtype::f32, {4, 3}}), errc::shape_mismatch, {"[4, 3]", "[3, 4]"}));
  CHECK(refused(with(self, 1, {dtype::i64, {4}}, self), errc::shape_mismatch, {"rank 1", "rank 2"}));
  CHECK(refused(with(self, 0, index, self), errc::shape_mismatch, {"[2, 9]", "[3, 4]"}));
  CHECK(refused(with(self, 2, index, self), errc::invalid_argument, {"dim: 2", "rank 2"}));
  CHECK(refused(with(self, INT64_MIN, index, self), errc::invalid_argument, {"dim: -9223372036854775808"}));
  CHECK(refused(with({dtype::f32, nine}, 0, {dtype::i64, nine}, {dtype::f32, nine}), errc::invalid_argument, {"is 9"}));
  CHECK(refused(with(self, 1, index, {dtype::f32, {3, 4}, {1, 1}}), errc::invalid_argument, {"overlaps"}));
  CHECK(refused(with(self, 1, index, self, 3), errc::invalid_argument, {"op: 3"}));
  CHECK(refused(scatter_plan().run({}), errc::invalid_argument, {"empty"}));
  const tensor_desc by_columns(dtype::f32, {3, 4}, {2, 6});
  CHECK(plan_scatter_value(by_columns, 1, index, 0, scatter_op::mul, {dtype::f32, {3, 4}, any_layout}).output() ==
        tensor_desc(dtype::f32, {3, 4}, {1, 3}));
}

TEST_CASE("A scatter plan refuses bad buffers and indices, and leaves its output as it was") {
  const tensor_desc square(dtype::bf16, {2, 2});
  any_tensor self(square, {1, 2, 3, 4}), output(square, {5, 6, 7, 8});
  any_tensor index(tensor_desc(dtype::i32, {2, 2}), {0, 1, 1, 0});
  const auto plan = plan_scatter_value(square, 1, index.desc, 1, scatter_op::add, square);
  bytes workspace(plan.workspace_size());
  REQUIRE(!workspace.empty());
  std::byte *const s = self.data(), *const i = index.data(), *const o = output.data();
  CHECK(refused(plan.run({nullptr, i, o, workspace}), errc::null_pointer, {"self"}));
  CHECK(refused(plan.run({s, nullptr, o, workspace}), errc::null_pointer, {"index"}));
  CHECK(refused(plan.run({s, i, nullptr, workspace}), errc::null_pointer, {"output"}));
  CHECK(refused(plan.run({s, i, o, std::span(workspace).subspan(1)}), errc::buffer_too_small, {"workspace"}));
  CHECK(refused(plan.run({s, i, i, workspace}), errc::invalid_argument, {"index", "output", "overlap"}));
  CHECK(refused(plan.run({i, i, i, workspace}), errc::invalid_argument, {"self", "index", "overlap"}));
  CHECK(refused(plan.run({workspace.data(), i, o, workspace}), errc::invalid_argument, {"self", "workspace"}));
  const auto turned = plan_scatter_value(square, 1, index.desc, 1, scatter_op::add, {dtype::bf16, {2, 2}, {1, 2}});
  CHECK(refused(run_scatter(turned, self, index, self), errc::invalid_argument, {"self", "output", "overlap"}));
  for (const wide bad : {2, -1}) {
    index.set({1, 1}, bad);
    CHECK(refused(run_scatter(plan, self, index, output), errc::index_out_of_range, {"[1, 1]"}));
    CHECK(refused(run_scatter(plan, self, index, self), errc::index_out_of_range, {"[1, 1]"}));
  }
  CHECK((self.values() == numbers{1, 2, 3, 4} && output.values() == numbers{5, 6, 7, 8}));
}

}  // namespace
}  // namespace plans
