#include <catch2/catch_test_macros.hpp>

#include "data.hpp"
#include "support/allocations.hpp"
#include "support/errors.hpp"

namespace compose {
namespace {

// Takes its tasks backwards on the calling thread, so that a call is cut as for two.
struct two_backwards {
  static int concurrency() { return 2; }
  static void parallel_for(index_t count, const auto& task) {
    while (count-- > 0) task(count);
  }
};

ax::tensor<int, 1> random_slots(support::generator& random, index_t length, index_t slots) {
  ax::tensor<int, 1> index({length});
  for (index_t i = 0; i < length; ++i) index(i) = static_cast<int>(random.between(0, slots - 1));
  return index;
}

// Mostly short or empty segments, and a few that take a good part of the axis.
std::vector<int> random_offsets(support::generator& random, index_t length) {
  const index_t usual = random.one_in(2) ? 3 : 300;
  std::vector<int> offsets{static_cast<int>(random.between(0, std::min<index_t>(length, 2)))};
  while (offsets.back() < length && !random.one_in(100'000)) {
    const index_t step = random.between(0, random.one_in(1 + length / usual) ? length / 2 + 1 : usual);
    offsets.push_back(static_cast<int>(std::min(length, offsets.back() + step)));
  }
  return offsets;
}

template <class X>
auto centred(const X& x, const std::vector<int>& axes, auto... defer) {
  return x - ax::mean(x, ax::along(axes), defer...);
}

TEST_CASE("a deferred source gives a scatter and segments the eager bits, for any layout and executor") {
  const two_backwards executor;
  for (std::uint64_t seed = 0; seed < support::trials(16); ++seed) {
    support::generator random(seed);
    const bool shared = random.one_in(4);
    support::index4 extents = support::random_extents(random, 5000);
    extents[1] = random.between(150'000, shared ? 700'000 : 400'000) /
                 std::max<index_t>(extents[0] * extents[2] * extents[3], 1);
    const support::strided<float> data(support::random_layout(random, extents), 1e30F,
                                       [&](const auto&) { return static_cast<float>(random.signed_unit()); });
    std::vector<int> axes = support::random_axes(random);
    if (!random.one_in(8)) std::erase_if(axes, [](int axis) { return axis == 1 || axis == -3; });
    const auto on = shared ? ax::on(executor) : decltype(ax::on(executor)){};
    const auto deferred = centred(data.input(), axes, ax::defer);
    const auto eager = centred(data.input(), axes);
    const auto slots = ax::num_slots(7);
    const auto index = random_slots(random, extents[1], 7);
    const auto offsets = random_offsets(random, extents[1]);
    CAPTURE(seed, data.shape, axes, shared);

    REQUIRE(same_bits(ax::scatter_reduce<ax::op::sum, 1>(deferred, index, slots, on),
                      ax::scatter_reduce<ax::op::sum, 1>(eager, index, slots)));
    const auto [best, who] = ax::scatter_reduce<ax::op::max, 1>(deferred, index, slots, ax::with_index, on);
    const auto wanted = ax::scatter_reduce<ax::op::max, 1>(eager, index, slots, ax::with_index);
    REQUIRE((same_bits(best, wanted.value) && same_bits(who, wanted.index)));
    REQUIRE(same_bits(ax::segment_reduce<ax::op::sum, 1>(deferred, offsets, on),
                      ax::segment_reduce<ax::op::sum, 1>(eager, offsets)));
  }
}

TEST_CASE("the scratch of a deferred source does not grow with its length", "[huge]") {
  const auto bytes_for = [](index_t length) {
    support::generator random(1);
    const auto x = random_tensor(2, 0, 1, 1, length, 1, 4);
    const auto source = centred(ax::view<const float, 4>(x), {3}, ax::defer);
    const auto index = random_slots(random, length, 7);
    std::vector<int> offsets;
    for (int i = 0; i <= 100; ++i) offsets.push_back(i * 1000);
    const two_backwards executor;
    const auto alone = decltype(ax::on(executor)){};
    return support::allocations_of([&] {
             (void)ax::scatter_reduce<ax::op::sum, 1>(source, index, ax::num_slots(7), alone);
             (void)ax::scatter_reduce<ax::op::max, 1>(source, index, ax::num_slots(7), ax::with_index, alone);
             (void)ax::segment_reduce<ax::op::sum, 1>(source, offsets, alone);
           })
        .bytes;
  };
  const std::size_t bytes = bytes_for(200'000);
  CHECK(bytes < bytes_for(100'000) * 3 / 2);
  CHECK(bytes < 600'000);  // the means alone take 800,000 in each call
}

TEST_CASE("a deferred index is computed once, and a bad one in a late window leaves the output as it was") {
  constexpr index_t length = 40'000;
  auto scores = random_tensor(3, 0, 1, length, 4);
  const auto values = random_tensor(4, 0, 1, length);
  index_t calls = 0;
  const auto best = ax::argmax<1>(ax::elementwise([&calls](float score) { return ++calls, score; }, scores), ax::defer);
  const auto add_onto = [&](const ax::view<float, 1>& out) {
    ax::scatter_reduce<ax::op::sum, 0>(values, best, ax::onto(out));
  };
  const auto plain_loop_onto = [&](ax::tensor<float, 1> out) {
    std::array<double, 4> totals{out(0), out(1), out(2), out(3)};
    for (index_t i = 0; i < length; ++i)
      totals.data()[std::max_element(&scores(i, 0), &scores(i, 0) + 4) - &scores(i, 0)] += values(i);
    for (index_t i = 0; i < 4; ++i) out(i) = static_cast<float>(totals.data()[i]);
    return out;
  };

  (void)ax::eval(best);
  const index_t calls_of_one_pass = std::exchange(calls, 0);
  auto sums = random_tensor(5, 0, 1, 4);
  const auto wanted = plain_loop_onto(sums);
  add_onto(sums);
  CHECK(same_bits(sums, wanted));
  CHECK(calls < calls_of_one_pass * 5 / 4);  // the last tile may start early

  SECTION("the output is read by the last window") {
    const auto last_row = plain_loop_onto(ax::eval(ax::chip<0>(scores, -1)));
    add_onto(ax::chip<0>(scores, -1));
    CHECK(same_bits(ax::eval(ax::chip<0>(scores, -1)), last_row));
  }
  SECTION("a bad index") {
    for (index_t i = 0; i < length - 2; ++i) scores(i, 3) = -2;
    scores(length - 2, 3) = 2;
    CHECK(support::fails_with(ax::errc::index_out_of_range, [&] { add_onto(ax::slice<0>(sums, 0, 3)); },
                              {"[39998] is 3"}));
    CHECK(same_bits(sums, wanted));
  }
}

}  // namespace
}  // namespace compose
