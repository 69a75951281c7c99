// A plan has the bits of the typed call, also where it converts its input or borrows another op's kernels.
#include <axfold/parallel.hpp>
#include <thread>

#include "runtime/any_tensor.hpp"
#include "support/counted_pool.hpp"

namespace plans {
namespace {

template <class T, class Out, class Op, class... Options>
void check_same_bits(const reduce_desc& d, Options... options) {
  INFO(__PRETTY_FUNCTION__);
  support::generator random(17);
  for (int trial = 0; trial < support::trials(120); ++trial) {
    const support::index4 extents = support::random_extents(random, trial % 8 == 0 ? 200'000 : 10'000);
    const support::layout layout = support::random_layout(random, extents);
    const support::strided<T> x(layout, T{}, [&](const support::index4&) {
      const bool missing = d.nan == nan_mode::omit && random.one_in(20);
      return nearest<T>(missing ? support::wide_nan : random.signed_unit() * (std::is_integral_v<T> ? 0x1p62 : 3));
    });
    const std::vector<int> axes = support::random_axes(random);
    const ax::tensor<Out, 4> typed = ax::reduce<Op>(x.input(), ax::along(axes), options...);

    ax::tensor<Out, 4> planned(typed.extents());
    const auto plan = plan_reduce(d, {dtype_of<T>, extents, layout.strides}, {dtype_of<Out>, typed.extents()});
    bytes workspace(plan.workspace_size());
    const status s = plan.run({.input = x.input().data(), .output = planned.data(), .workspace = workspace},
                              ax::on(backwards_executor{trial % 3 + 1}));
    INFO(layout << " into " << typed.size() << ": " << s.message());
    REQUIRE(s.ok());
    REQUIRE(std::equal(typed.data(), typed.data() + typed.size(), planned.data(),
                       [](Out a, Out b) { return a == b || (a != a && b != b); }));
  }
}

TEST_CASE("A plan has the bits of the typed call") {
  check_same_bits<float, float, ax::op::mean>({.op = reduce_op::mean});
  check_same_bits<float, float, ax::op::norm1>({.op = reduce_op::norm1, .nan = nan_mode::omit}, ax::nan::omit);
  check_same_bits<ax::bfloat16, float, ax::op::sum_squares>({.op = reduce_op::sum_squares});
  check_same_bits<double, double, ax::op::sum>({.op = reduce_op::sum, .nan = nan_mode::omit}, ax::nan::omit);
  check_same_bits<std::int64_t, double, ax::op::mean>({.op = reduce_op::mean});
}

TEST_CASE("One workspace size serves any executor, with the same bits", "[huge]") {
  support::generator random(3);
  const support::counted_pool pool(3);
  for (const dtype type : {dtype::f32, dtype::u16}) {
    any_tensor input(tensor_desc(type, {3, 70'000}));
    input.fill([&] { return 1000 * (1 + random.signed_unit()); });
    for (const position& kept : {position{1, 1}, position{3, 1}, position{1, 70'000}}) {
      any_tensor alone(tensor_desc(dtype::f64, kept));
      const reduce_plan plan = plan_reduce({.op = reduce_op::norm2}, input.desc, alone.desc);
      CHECK((plan.workspace_size() > 0) == (kept[1] == 1));
      run_plan(plan, input, alone);
      for (const index_t threads : {2, 7, 100'000}) {
        any_tensor shared(alone.desc);
        run_plan(plan, input, shared, 1, 0, ax::on(backwards_executor{threads}));
        CHECK(shared.memory == alone.memory);
      }
      any_tensor pooled(alone.desc);
      run_plan(plan, input, pooled, 1, 0, ax::on(pool));
      CHECK(pool.was_used());
      CHECK(pooled.memory == alone.memory);
    }
  }
}

TEST_CASE("Many threads run one plan, or a copy that outlives it, at once") {
  constexpr int length = 50'000;
  auto original =
      std::make_unique<reduce_plan>(plan_reduce({.op = reduce_op::norm1}, {dtype::i16, {length}}, {dtype::i64, {1}}));
  const reduce_plan plan = *original;
  original.reset();
  std::array<std::int64_t, 4> totals{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(totals.size());
    for (std::size_t i = 0; i < totals.size(); ++i) {
      threads.emplace_back([&, i] {
        const std::vector<std::int16_t> x(length, static_cast<std::int16_t>(-1 - static_cast<int>(i)));
        bytes workspace(plan.workspace_size());
        for (int run = 0; run < 8; ++run) {
          if (!plan.run({.input = x.data(), .output = &totals[i], .workspace = workspace, .beta = 1}).ok()) return;
        }
      });
    }
  }
  CHECK(totals == std::array<std::int64_t, 4>{8 * length, 16 * length, 24 * length, 32 * length});
}

}  // namespace
}  // namespace plans
