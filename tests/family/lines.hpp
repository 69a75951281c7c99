#pragma once
// Random tensors whose lines along axis 2 are rich in ties, NaNs and infinities.

#include <axfold/parallel.hpp>

#include "support/errors.hpp"
#include "support/property.hpp"

namespace family {

namespace ax = axfold;
namespace op = ax::op;
using ax::index_t;
using support::fails_with;
using support::index4;

inline constexpr float nan = std::numeric_limits<float>::quiet_NaN(), inf = std::numeric_limits<float>::infinity();

// Small whole numbers, so that every sum is exact.
inline float draw(support::generator& random, index_t rarity) {
  if (random.one_in(rarity)) return random.one_in(2) ? nan : random.one_in(2) ? inf : -inf;
  return static_cast<float>(random.between(-20, 20));
}

inline bool same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

inline bool close(double got, double wanted, double share = 1e-6) {
  return same(got, wanted) || std::abs(got - wanted) <= share * std::abs(wanted);
}

template <class Tensor>
auto at(const Tensor& x, index4 i, index_t position) {
  return x(i[0], i[1], position, i[3]);
}

// Calls check(x, random, executor) on tensors of any layout. One in five has long lines, and one in five many.
template <class Check>
void for_each_tensor(std::uint64_t seed, const Check& check) {
  support::generator random(seed);
  ax::thread_pool pool(3), alone(1);
  for (int trial = 0; trial < support::trials(60); ++trial) {
    index4 extents = support::random_extents(random, 6000);
    if (trial % 5 == 0) extents = {1, random.between(1, 2), random.between(4000, 9000), trial % 10 == 0 ? 1 : 17};
    if (trial % 5 == 1) extents = {1, 2, random.between(1, 70), random.between(2000, 2200)};
    const index_t rarity = trial % 3 == 0 ? 10 : 3000;
    const support::strided<float> x(
        trial % 4 == 0 ? support::row_major(extents) : support::random_layout(random, extents), 1e9F,
        [&](const index4&) { return draw(random, rarity); });
    CAPTURE(trial, x.shape);
    check(x, random, ax::on(trial % 2 == 0 ? pool : alone));
  }
}

// The test is holds(position, its line).
template <class Holds>
void require_of_every_line(const support::strided<float>& x, const Holds& holds) {
  index4 others = x.shape.extents;
  std::vector<double> line(static_cast<std::size_t>(std::exchange(others[2], 1)));
  bool all = true;
  support::for_each_position(others, [&](const index4& i) {
    for (std::size_t k = 0; k < line.size(); ++k) line[k] = at(x.input(), i, static_cast<index_t>(k));
    all = all && holds(i, line);
  });
  REQUIRE(all);
}

}  // namespace family
