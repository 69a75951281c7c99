#include <axfold/parallel.hpp>
#include <catch2/catch_test_macros.hpp>

#include "data.hpp"
#include "support/counted_pool.hpp"

namespace compose {
namespace {

TEST_CASE("tiles, softmax and chunks have the same bits on any number of threads") {
  const support::counted_pool pool(3);
  for (const auto& x : {random_tensor(1, 0, 1, 900, 300), random_tensor(2, 0, 1, 2, 150'000)}) {
    const auto centred = x - ax::mean<1>(x, ax::keepdims, ax::defer);
    CHECK(same_bits(ax::eval(centred, ax::on(pool)), ax::eval(centred)));
    CHECK(pool.was_used());
    CHECK(same_bits(ax::sum<1>(centred, ax::on(pool)), ax::sum<1>(centred)));
    CHECK(pool.was_used());
    CHECK(same_bits(ax::softmax<1>(x, ax::on(pool)), ax::softmax<1>(x)));
    CHECK(pool.was_used());
    CHECK(same_bits(ax::softmax<0>(x, ax::on(pool)), ax::softmax<0>(x)));
    CHECK(pool.was_used());

    ax::accumulator<ax::op::mean, ax::axes<1>, float, 2> means;
    means.update(x, ax::on(pool));
    CHECK(pool.was_used());
    CHECK(same_bits(means.result(), ax::mean<1>(x)));
  }
}

}  // namespace
}  // namespace compose
