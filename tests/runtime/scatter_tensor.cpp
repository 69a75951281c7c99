// plan_scatter.
#include "runtime/any_tensor.hpp"
#include "support/allocations.hpp"
#include "support/small_stack.hpp"

namespace plans {
namespace {

constexpr std::array all_scatter_ops{scatter_op::replace, scatter_op::add, scatter_op::mul, scatter_op::min,
                                     scatter_op::max};

status run_updates(const scatter_plan& plan, const any_tensor& self, const any_tensor& index, const any_tensor& updates,
                   any_tensor& output, index_t threads = 1) {
  bytes workspace(plan.workspace_size() + 1);
  return plan.run({.self = self.data(),
                   .index = index.data(),
                   .output = output.data(),
                   .workspace = std::span(workspace).subspan(1),
                   .updates = updates.data()},
                  ax::on(backwards_executor{threads}));
}

// One step of the plain loop, on numbers so small that nothing rounds.
number after_update(scatter_op op, dtype type, number old, number x) {
  if (op == scatter_op::replace) return x;
  if (op == scatter_op::min) return std::min(old.real(), x.real());
  if (op == scatter_op::max) return std::max(old.real(), x.real());
  if (!integral(type)) return op == scatter_op::add ? old + x : old * x;
  return with_type(type, [&]<class T>(T) -> number {
    if constexpr (std::is_integral_v<T>) {
      const auto a = static_cast<std::uint64_t>(nearest<T>(old)), b = static_cast<std::uint64_t>(nearest<T>(x));
      return support::widen(static_cast<T>(op == scatter_op::add ? a + b : a * b));
    }
    return {};
  });
}

void check_random_updates(support::generator& random, scatter_op op, dtype type, int rank) {
  const auto axis = static_cast<std::size_t>(random.between(0, std::max(rank - 1, 0)));
  const bool sends_slices = rank > 1 && random.one_in(2), in_place = random.one_in(2);
  position extents, given;
  for (std::size_t d = 0; d < static_cast<std::size_t>(rank); ++d) {
    extents.push_back(random.between(1, rank <= 2 ? 40 : rank <= 4 ? 5 : 2));
    given.push_back(d == axis ? random.between(0, 12) : sends_slices ? extents[d] : random.between(1, extents[d]));
  }
  const index_t extent = rank == 0 ? 1 : extents[axis];
  const auto bounds = static_cast<bounds_mode>(random.between(0, 3));
  const auto draw = [&] { return static_cast<wide>(random.between(-2, 2)); };
  any_tensor self(random_desc(random, type, extents, !in_place)), updates(random_desc(random, type, given, true));
  self.fill(draw);
  updates.fill(draw);
  any_tensor index(random_desc(random, random.one_in(2) ? dtype::i32 : dtype::i64,
                               sends_slices ? position{given[axis]} : given, true));
  const index_t spare = bounds == bounds_mode::drop ? 2 : 0, lowest = bounds == bounds_mode::wrap ? -extent : -spare;
  index.fill([&] { return static_cast<wide>(random.between(lowest, extent - 1 + spare)); });

  any_tensor expected(tensor_desc(type, extents), self.values());
  for_each_position(given, [&](const position& from) {
    auto slot = static_cast<index_t>(index.get(sends_slices ? position{from[axis]} : from).real());
    if (slot < 0 && bounds == bounds_mode::wrap) slot += extent;
    if (slot < 0 || slot >= extent) return;
    position to = from;
    if (rank > 0) to[axis] = slot;
    expected.set(to, after_update(op, type, expected.get(to), updates.get(from)));
  });

  any_tensor output = in_place ? self : any_tensor(random_desc(random, type, extents, false));
  const index_t dim = static_cast<index_t>(axis) - (random.one_in(2) ? rank : 0);
  const auto plan = plan_scatter(self.desc, dim, index.desc, updates.desc, op, output.desc, bounds);
  const status s = run_updates(plan, in_place ? output : self, index, updates, output, random.between(1, 3));
  INFO(self << ", index " << index << ", updates " << updates << ", into " << output << ": " << s.message());
  CAPTURE(op, dim, bounds, in_place);
  REQUIRE(s.ok());
  REQUIRE((output.values() == expected.values() && output.gaps_are_intact()));
}

TEST_CASE("plan_scatter is the plain loop for every op, type, rank and bounds") {
  support::generator random(41);
  for (const scatter_op op : all_scatter_ops) {
    for (const dtype type : all_types) {
      if (complex(type) && op >= scatter_op::min) continue;
      for (int trial = 0; trial < support::trials(36); ++trial) check_random_updates(random, op, type, trial % 9);
    }
  }
}

// The slots are few or many, and the rows narrow or wide, since those choose where a sum rounds.
template <class T, class Op>
void check_scatter_bits(scatter_op op) {
  INFO(__PRETTY_FUNCTION__);
  support::generator random(42);
  for (int trial = 0; trial < support::trials(40); ++trial) {
    const index_t lanes = one_of(random, std::array{1, 3, 20}), slots = one_of(random, std::array{2, 60, 900});
    const index_t rows = random.between(1, 6000 / lanes + 600);
    any_tensor self(random_desc(random, dtype_of<T>, {slots, lanes}, false));
    any_tensor updates(random_desc(random, dtype_of<T>, {rows, lanes}, false));
    const wide scale = std::is_integral_v<T> ? 200 : op == scatter_op::mul ? 0.1L : 3;
    const auto draw = [&] {
      return random.one_in(5000) ? support::wide_nan
                                 : number(1 + scale * random.signed_unit(), random.signed_unit() / 9);
    };
    self.fill(draw);
    updates.fill(draw);
    const bool sends_slices = random.one_in(2);
    any_tensor index(tensor_desc(dtype::i64, {rows, lanes}, {sends_slices ? 1 : lanes, sends_slices ? 0 : 1}));
    index.fill([&] { return static_cast<wide>(random.one_in(3) ? 1 : random.between(0, slots - 1)); });

    any_tensor typed = self;
    ax::scatter_reduce<Op, 0>(view_of<T, 2>(updates), view_of<index_t, 2>(index), ax::onto(view_of<T, 2>(typed)));
    const auto plan =
        plan_scatter(self.desc, 0, sends_slices ? tensor_desc(dtype::i64, {rows}) : index.desc, updates.desc, op);
    INFO(self << ", index " << index << ", updates " << updates);
    REQUIRE(run_updates(plan, self, index, updates, self).ok());
    REQUIRE(same_numbers(self.values(), typed.values()));
  }
}

TEST_CASE("plan_scatter has the bits of the typed call") {
  check_scatter_bits<float, ax::op::sum>(scatter_op::add);
  check_scatter_bits<ax::bfloat16, ax::op::sum>(scatter_op::add);
  check_scatter_bits<double, ax::op::min>(scatter_op::min);
}

TEST_CASE("plan_scatter has one workspace for any executor, allocates nothing, and fits a small stack", "[huge]") {
  constexpr index_t blocks = 3, rows = 300, lanes = 512, slots = 7;
  for (const dtype type : {dtype::f32, dtype::f16, dtype::f64}) {
    for (const scatter_op op : {scatter_op::add, scatter_op::mul}) {
      any_tensor self(tensor_desc(type, {blocks, slots, lanes})), updates(tensor_desc(type, {blocks, rows, lanes}));
      self.fill([] { return 2; });
      updates.fill([] { return 1; });
      const any_tensor index(tensor_desc(dtype::i32, {rows}), numbers(rows, 6));
      const auto plan = plan_scatter(self.desc, 1, index.desc, updates.desc, op);
      for (const index_t threads : {1, 2, 3, 4, 1000}) {
        any_tensor output(self.desc);
        bytes workspace(plan.workspace_size());
        support::allocations used;
        support::on_small_stack([&] {
          used = support::allocations_of([&] {
            (void)plan.run({self.data(), index.data(), output.data(), workspace, updates.data()},
                           ax::on(backwards_executor{threads}));
          });
        });
        CHECK(used.count == 0);
        CHECK(numbers{output.get({0, 5, 0}), output.get({2, 6, 511})} ==
              numbers{2, op == scatter_op::add ? 302.0L : 2});
      }
    }
  }
}

TEST_CASE("plan_scatter refuses bad ops, types and shapes") {
  const tensor_desc self(dtype::f32, {3, 4}), index(dtype::i64, {2, 9}), updates(dtype::f32, {2, 9});
  const auto with = [&](const tensor_desc& i, const tensor_desc& u, int op = 1, int bounds = 0) {
    return plan_scatter(self, 1, i, u, scatter_op{op}, bounds_mode{bounds}).status();
  };
  CHECK(with(index, updates, 4, 3).ok());
  CHECK(refused(with(index, updates, 5), errc::invalid_argument, {"op: 5"}));
  CHECK(refused(with(index, updates, 1, 4), errc::invalid_argument, {"bounds: 4"}));
  CHECK(refused(with(index, {dtype::f64, {2, 9}}), errc::unsupported_type, {"updates", "f64", "f32"}));
  CHECK(refused(with(index, {dtype::f32, {2, 8}}), errc::shape_mismatch, {"updates", "[2, 8]", "[2, 9]"}));
  CHECK(refused(with(index, {dtype::f32, {2, 9}, any_layout}), errc::invalid_argument, {"updates", "any_layout"}));
  CHECK(refused(with({dtype::i64, {9}}, updates), errc::shape_mismatch, {"updates", "[2, 9]", "[3, 9]"}));
  CHECK(refused(with({dtype::i64, {4, 9}}, {dtype::f32, {4, 9}}), errc::shape_mismatch, {"[4, 9]", "[3, 4]"}));
  const tensor_desc pairs(dtype::c64, {2, 9});
  CHECK(
      refused(plan_scatter(pairs, 1, index, pairs, scatter_op::max).status(), errc::unsupported_type, {"c64", "max"}));
}

TEST_CASE("plan_scatter refuses bad buffers and indices, and leaves its output as it was") {
  any_tensor self(tensor_desc(dtype::i16, {2, 2}), {1, 2, 3, 4});
  const any_tensor updates(self.desc, {5, 6, 7, 8}), index(tensor_desc(dtype::i32, {2}), {0, -3});
  const auto plan = plan_scatter(self.desc, 1, index.desc, updates.desc, scatter_op::max, bounds_mode::wrap);
  CHECK(refused(plan.run({self.data(), index.data(), self.data()}), errc::null_pointer, {"updates"}));
  CHECK(refused(run_updates(plan, self, index, self, self), errc::invalid_argument, {"self", "updates", "overlap"}));
  CHECK(refused(run_updates(plan, self, index, updates, self), errc::index_out_of_range, {"index[1] is -3", "-2"}));
  CHECK(self.values() == numbers{1, 2, 3, 4});
}

}  // namespace
}  // namespace plans
