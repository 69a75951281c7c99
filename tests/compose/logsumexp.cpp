#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "data.hpp"
#include "support/property.hpp"
#include "support/values.hpp"

namespace compose {
namespace {

TEST_CASE("exp is within two units in the last place, over the whole range of float") {
  auto x = random_tensor(1, 0, 104, 100'000);
  ax::assign(ax::slice<0>(x, 0, 50'000), ax::slice<0>(x, 0, 50'000) * 0.5F);  // whole packs with normal results
  const auto y = ax::eval(ax::exp(x));
  index_t wrong = 0;
  for (index_t i = 0; i < x.size(); ++i) {
    const double wanted = std::exp(double{x(i)});
    const bool right = wanted > 0x1p128 ? std::isinf(y(i)) : std::abs(y(i) - wanted) <= 0x1p-23 * wanted + 0x1p-149;
    wrong += right ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("logsumexp matches long double in any layout, masked and compensated too") {
  const ax::op::logsumexp op;
  support::check_property<float>(op);
  support::check_property<ax::bfloat16>(op, ax::nan::omit, support::random_mask{});
  support::check_property<double>(op, ax::compensated);
}

TEST_CASE("logsumexp neither overflows nor loses its special values, in reduce and in scatter") {
  constexpr float inf = support::infinity, nan = support::quiet_nan;
  const auto x = support::matrix_of({{3e38F, 3e38F}, {-1000, -1000}, {-inf, -inf}, {-inf, 5}, {inf, inf}, {nan, 1}});
  const support::list wanted{3e38F, static_cast<float>(std::log(2.) - 1000), -inf, 5, inf, 1};
  const auto slots = support::vector_of<int>({0, 0});
  using ax::op::logsumexp;
  CHECK(support::elements_of(ax::reduce<logsumexp, ax::axes<1>>(x, ax::nan::omit)) == wanted);
  CHECK(support::elements_of(ax::scatter_reduce<logsumexp, 1>(x, slots, ax::num_slots(1), ax::nan::omit)) == wanted);
}

}  // namespace
}  // namespace compose
