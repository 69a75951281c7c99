// plan_softmax.
#include "runtime/any_tensor.hpp"
#include "support/allocations.hpp"
#include "support/small_stack.hpp"

namespace plans {
namespace {

status run_softmax(const softmax_plan& plan, const any_tensor& input, any_tensor& output, index_t threads = 1) {
  bytes workspace(plan.workspace_size() + 1);
  return plan.run({.input = input.data(), .output = output.data(), .workspace = std::span(workspace).subspan(1)},
                  ax::on(backwards_executor{threads}));
}

wide log_share_at(const any_tensor& x, position at, std::size_t axis) {
  if (at.empty()) return 0;
  const wide own = x.get(at).real();
  wide total = 0;
  for (at[axis] = 0; at[axis] < x.desc.extents()[axis]; ++at[axis]) total += std::exp(x.get(at).real() - own);
  return -std::log(total);
}

TEST_CASE("plan_softmax follows its formula for every type and rank") {
  support::generator random(51);
  for (const dtype type : all_types) {
    for (int trial = 0; trial < support::trials(36) && !complex(type); ++trial) {
      const int rank = trial % 9;
      position extents(static_cast<std::size_t>(rank));
      for (index_t& extent : extents)
        extent = random.one_in(40) ? 0 : random.between(1, rank <= 2 ? 45 : rank <= 4 ? 5 : 2);
      const index_t axis = random.between(0, std::max(rank - 1, 0));
      const softmax_desc d{.axis = axis - (random.one_in(2) ? rank : 0), .log = random.one_in(2)};
      const bool in_place = !integral(type) && random.one_in(3);
      any_tensor input(random_desc(random, type, extents, !in_place));
      // A double could not tell such integers apart.
      const wide base = integral(type) && size_of(type) == 8 ? 0x1p62L : 0;
      input.fill([&] { return base + 4 * random.signed_unit(); });
      const dtype result = one_of(random, std::array{dtype::f16, dtype::bf16, dtype::f32, dtype::f64});
      any_tensor output = in_place ? input : any_tensor(random_desc(random, result, extents, false));
      const status s = run_softmax(plan_softmax(d, input.desc, output.desc), in_place ? output : input, output);
      INFO(input << " into " << output << " along " << d.axis << ", log " << d.log << ": " << s.message());
      REQUIRE(s.ok());
      const wide tolerance = size_of(output.desc.type()) == 2 ? 0x1p-7L : 0x1p-19L;
      bool close = true;
      for_each_position(extents, [&](const position& at) {
        const wide logarithm = log_share_at(input, at, static_cast<std::size_t>(axis));
        const wide expected = d.log ? logarithm : std::exp(logarithm);
        close &= std::abs(output.get(at).real() - expected) <= tolerance * std::abs(expected) + 0x1p-23L;
      });
      REQUIRE((close && output.gaps_are_intact()));
    }
  }
}

template <class T, class Out, bool Log>
void check_softmax_bits() {
  INFO(__PRETTY_FUNCTION__);
  support::generator random(52);
  for (int trial = 0; trial < support::trials(40); ++trial) {
    const index_t length = trial % 20 == 0 ? 17'000 : random.between(1, trial % 2 == 0 ? 20 : 300);
    const position extents{random.between(1, std::min<index_t>(40'000 / length, 700)), length};
    any_tensor input(random_desc(random, dtype_of<T>, extents, true));
    input.fill([&] {
      const wide odd = one_of(random, std::array{support::wide_nan, support::wide_infinity, -support::wide_infinity});
      return !std::is_integral_v<T> && trial % 3 == 1 && random.one_in(100) ? odd : 9 * random.signed_unit();
    });
    any_tensor typed(random_desc(random, dtype_of<Out>, extents, false)), planned(typed.desc);
    if constexpr (Log)
      ax::log_softmax<1>(view_of<T, 2>(input), ax::into(view_of<Out, 2>(typed)));
    else
      ax::softmax<1>(view_of<T, 2>(input), ax::into(view_of<Out, 2>(typed)));
    INFO(input << " into " << typed);
    REQUIRE(run_softmax(plan_softmax({.log = Log}, input.desc, planned.desc), input, planned, 3).ok());
    REQUIRE(same_numbers(planned.values(), typed.values()));
  }
}

TEST_CASE("plan_softmax has the bits of the typed call") {
  check_softmax_bits<float, float, true>();
  check_softmax_bits<ax::float16, ax::bfloat16, false>();
  check_softmax_bits<std::int64_t, double, false>();
}

TEST_CASE("plan_softmax has one workspace for any executor, allocates nothing, and fits a small stack", "[huge]") {
  for (const dtype type : {dtype::bf16, dtype::f32, dtype::u64}) {
    any_tensor input(tensor_desc(type, {256, 1030}));
    input.fill([] { return 5; });
    for (const softmax_desc d : {softmax_desc{0, false}, {0, true}, {1, false}, {1, true}}) {
      const auto plan = plan_softmax(d, input.desc, {dtype::f32, {256, 1030}, any_layout});
      for (const index_t threads : {1, 3, 1000}) {
        any_tensor output(plan.output());
        bytes workspace(plan.workspace_size());
        support::allocations used;
        support::on_small_stack([&] {
          used = support::allocations_of(
              [&] { (void)plan.run({input.data(), output.data(), workspace}, ax::on(backwards_executor{threads})); });
        });
        const wide share = d.axis == 0 ? 1 / 256.0L : 1 / 1030.0L;
        CHECK(used.count == 0);
        for (const position& at : {position{0, 0}, {130, 515}, {255, 1029}})
          CHECK(std::abs(output.get(at).real() / (d.log ? std::log(share) : share) - 1) < 1e-6L);
      }
    }
  }
}

TEST_CASE("plan_softmax refuses bad types, shapes and buffers") {
  const tensor_desc x(dtype::f16, {2, 3});
  CHECK(refused(plan_softmax({}, {dtype::c64, {2, 3}}, x).status(), errc::unsupported_type, {"input", "c64"}));
  CHECK(refused(plan_softmax({}, x, {dtype::i32, {2, 3}}).status(), errc::unsupported_type, {"output", "i32"}));
  CHECK(refused(plan_softmax({}, x, {dtype::f32, {3, 2}}).status(), errc::shape_mismatch, {"[3, 2]", "[2, 3]"}));
  CHECK(refused(plan_softmax({.axis = -3}, x, x).status(), errc::invalid_argument, {"axis: -3", "rank 2"}));
  CHECK(refused(plan_softmax({}, x, {dtype::f16, {2, 3}, {0, 1}}).status(), errc::invalid_argument, {"overlaps"}));
  CHECK(refused(softmax_plan().run({}), errc::invalid_argument, {"empty", "plan_softmax"}));

  const auto plan = plan_softmax({.log = true}, x, x);
  CHECK((plan.desc() == softmax_desc{-1, true} && plan.input() == x && plan.output() == x));
  any_tensor memory(tensor_desc(dtype::f16, {7}), numbers(7, 1));
  bytes workspace(plan.workspace_size());
  std::byte* const p = memory.data();
  CHECK(refused(plan.run({nullptr, p, workspace}), errc::null_pointer, {"input"}));
  CHECK(refused(plan.run({p, p, std::span(workspace).subspan(1)}), errc::buffer_too_small, {"workspace"}));
  CHECK(refused(plan.run({p, p + 2, workspace}), errc::invalid_argument, {"input", "output", "overlap"}));
  CHECK(memory.values() == numbers(7, 1));
}

}  // namespace
}  // namespace plans
