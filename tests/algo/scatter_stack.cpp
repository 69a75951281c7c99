// This folder is built without optimisation, where frames are largest.
#include <catch2/catch_test_macros.hpp>

#include "support/small_stack.hpp"
#include "support/values.hpp"

namespace scatter_stack {

using namespace axfold;

// The tag is for the sanitisers, whose frames are larger still.
TEST_CASE("a scatter of gathers runs on a stack of 128 KiB", "[huge]") {
  const index_t edges = 600;
  const auto h = support::counting(tensor<double, 2>({3, 20}));
  const std::vector<int> from(edges, 1), to(edges, 2);
  const auto w = support::counting(tensor<double, 2>({edges, 1}));
  tensor<double, 2> sums({3, 20}), spreads({3, 20});
  support::on_small_stack([&] {
    const auto messages = gather<0>(h, from) * gather<0>(h, to) * w + w * w;
    scatter_reduce<op::sum, 0>(messages, to, onto(sums));
    scatter_reduce<op::var, 0>(messages, to, into(spreads), where(w < 2));
  });
  CHECK(sums(2, 0) == 20 * 40 * (599 * 300) + 599 * 100 * 1199);
  CHECK(spreads(2, 0) == 400.5 * 400.5);
}

}  // namespace scatter_stack
