#include <catch2/catch_test_macros.hpp>

#include "support/random_layout.hpp"
#include "support/values.hpp"

TEST_CASE("segments into their own source get the bits of a separate output, in any order of axes") {
  using axfold::index_t;
  const std::vector<index_t> offsets{0, 64};
  for (const auto& strides : {axfold::dims<3>{2560, 40, 1}, {1, 2, 128}, {64, 1, 128}}) {
    support::generator random(5);
    std::vector<double> storage(5120), apart(5120);
    for (double& value : storage) value = static_cast<double>(random.signed_unit()) / 3;
    const axfold::view<double, 3> x(storage.data(), {2, 64, 40}, strides), separate(apart.data(), {2, 1, 40}, strides);
    axfold::segment_reduce<axfold::op::sum, 1>(x, offsets, axfold::into(separate));
    axfold::segment_reduce<axfold::op::sum, 1>(x, offsets, axfold::into(axfold::slice<1>(x, 0, 1)));
    CHECK(support::elements_of(axfold::slice<1>(x, 0, 1)) == support::elements_of(separate));
  }
}
