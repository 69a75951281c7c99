#include <axfold/parallel.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cstring>
#include <thread>

#include "support/allocations.hpp"
#include "support/counted_pool.hpp"
#include "support/property.hpp"

namespace {

namespace ax = axfold;
using ax::index_t;
using support::index4;

// A user's executor. It claims many threads and runs the tasks last to first.
struct backwards {
  index_t threads;
  index_t* tasks_run;
  index_t concurrency() const { return threads; }
  template <class F>
  void parallel_for(index_t count, F f) const {
    *tasks_run += count;
    while (count > 0) f(--count);
  }
};

template <class Tensor>
bool same_bits(const Tensor& a, const Tensor& b) {
  const auto bytes = static_cast<std::size_t>(a.size()) * sizeof(*a.data());
  return a.size() == b.size() && (bytes == 0 || std::memcmp(a.data(), b.data(), bytes) == 0);
}

support::strided<float> random_floats(support::generator& random, const support::layout& shape) {
  return {shape, 0, [&](const index4&) { return static_cast<float>(random.signed_unit()); }};
}

// `call` takes an operand, then options.
template <class Call>
void check_any_executor(Call call) {
  support::generator random(4);
  index_t tasks = 0;
  for (int trial = 0; trial < support::trials(28); ++trial) {
    index4 extents{};
    while (support::product(extents) < 100'000) extents = support::random_extents(random, 600'000);
    const auto x = random_floats(random, support::random_layout(random, extents));
    const std::vector<int> axes = support::random_axes(random);
    const ax::thread_pool pool(1 + trial % 7);
    const backwards mine{random.between(1, 100), &tasks};
    CAPTURE(x.shape, trial);
    const auto serial = call(x.input(), axes);
    REQUIRE(same_bits(call(x.input(), axes, ax::on(pool)), serial));
    REQUIRE(same_bits(call(x.input(), axes, ax::on(mine)), serial));
  }
  CHECK(tasks > support::trials(28));
}

const auto sum_along = [](auto x, const auto& axes, auto... on) { return ax::sum(x, ax::along(axes), on...); };

TEST_CASE("a reduction has the same bits on any executor") {
  check_any_executor(sum_along);
  check_any_executor([](auto x, const auto& axes, auto... on) { return ax::var(x, ax::along(axes), on...); });
  check_any_executor([](auto x, const auto& axes, auto... on) {
    return ax::argmax(ax::round(x * 1000), ax::along(axes), on...);  // Ties in different tasks.
  });
}

TEST_CASE("eval has the same bits on any executor") {
  check_any_executor([](auto x, const auto&, auto... on) { return ax::eval(x * x + x, on...); });
}

TEST_CASE("work splits over kept or reduced axes, whichever has the room") {
  support::generator random(5);
  const std::vector<int> axes{2};
  for (const index4& e : {index4{1, 1, 1'000'001, 1}, {1, 300'000, 3, 1}, {1, 1, 300'000, 3}, {1, 1, 3, 300'000}}) {
    const auto x = random_floats(random, support::row_major(e));
    index_t tasks = 0;
    const backwards mine{4, &tasks};
    CAPTURE(x.shape);
    CHECK(same_bits(sum_along(x.input(), axes, ax::on(mine)), sum_along(x.input(), axes)));
    CHECK(tasks >= 4);
  }
}

TEST_CASE("scratch does not grow with the reduced extent", "[huge]") {
  const float one = 1;
  const std::vector<int> axes{2};
  const ax::thread_pool pool(2);
  const auto scratch = [&](index_t n) {
    const ax::view<const float, 4> x(&one, {1, 1, n, 1}, {0, 0, 0, 0});
    return support::allocations_of([&] { (void)sum_along(x, axes, ax::on(pool)); }).bytes;
  };
  CHECK(scratch(1 << 26) <= scratch(1 << 23));
}

TEST_CASE("reductions share a pool, side by side and from its own tasks") {
  support::generator random(6);
  const auto x = random_floats(random, support::row_major({1, 1, 600, 600}));
  const std::vector<int> axes{2, 3};
  const auto serial = sum_along(x.input(), axes);
  const support::counted_pool pool(3);
  CHECK(same_bits(sum_along(x.input(), axes, ax::on(pool)), serial));
  CHECK(pool.was_used());
  std::atomic<int> right = 0;
  const auto task = [&](index_t) { right += same_bits(sum_along(x.input(), axes, ax::on(pool)), serial) ? 1 : 0; };
  {
    const std::jthread other([&] {
      for (index_t i = 0; i < 10; ++i) task(i);
    });
    pool.parallel_for(10, task);
  }
  CHECK(right == 20);
}

TEST_CASE("an exception in a parallel reduction reaches its caller") {
  std::vector<float> x(500'000, 1);
  const support::counted_pool pool(3);
  const auto checked = ax::elementwise([](float v) { return v > 0 ? v : throw std::domain_error("negative"); }, x);
  x[400'000] = -1;
  CHECK_THROWS_AS(ax::sum(checked, ax::on(pool)), std::domain_error);
  CHECK(pool.was_used());
  x[400'000] = 1;
  CHECK(ax::sum(checked, ax::on(pool)) == 500'000);
}

TEST_CASE("a reduction has the same bits on OpenMP", "[openmp]") {
  support::generator random(7);
  const auto x = random_floats(random, support::row_major({1, 1, 1000, 1001}));
  for (const std::vector<int>& axes : {std::vector{2}, {3}, {2, 3}})
    CHECK(same_bits(sum_along(x.input(), axes, ax::on(ax::openmp)), sum_along(x.input(), axes)));
}

}  // namespace
