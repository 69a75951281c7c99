// This folder is built without optimisation, where frames are largest.
#include <pthread.h>

#include <catch2/catch_test_macros.hpp>

#include "support/values.hpp"

namespace scatter_stack {

using namespace axfold;

template <class F>
void on_small_stack(F f) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  REQUIRE(pthread_attr_setstacksize(&attributes, std::size_t{128} << 10) == 0);
  pthread_t thread{};
  const auto start = [](void* erased) -> void* {
    (*static_cast<F*>(erased))();
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, start, &f) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

// The tag is for the sanitisers, whose frames are larger still.
TEST_CASE("a scatter of gathers runs on a stack of 128 KiB", "[huge]") {
  const index_t edges = 600;
  const auto h = support::counting(tensor<double, 2>({3, 20}));
  const std::vector<int> from(edges, 1), to(edges, 2);
  const auto w = support::counting(tensor<double, 2>({edges, 1}));
  tensor<double, 2> sums({3, 20}), spreads({3, 20});
  on_small_stack([&] {
    const auto messages = gather<0>(h, from) * gather<0>(h, to) * w + w * w;
    scatter_reduce<op::sum, 0>(messages, to, onto(sums));
    scatter_reduce<op::var, 0>(messages, to, into(spreads), where(w < 2));
  });
  CHECK(sums(2, 0) == 20 * 40 * (599 * 300) + 599 * 100 * 1199);
  CHECK(spreads(2, 0) == 400.5 * 400.5);
}

}  // namespace scatter_stack
