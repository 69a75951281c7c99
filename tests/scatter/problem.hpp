#pragma once

// Random scatters and segments along axis 1 of rank 4. Layouts are permuted, so that axis takes every place in memory.

#include <catch2/catch_test_macros.hpp>
#include <map>

#include "support/random_layout.hpp"
#include "support/reference.hpp"

namespace scattering {

namespace ax = axfold;
namespace op = ax::op;
using ax::index_t;
using support::generator;
using support::index4;
using support::strided;

template <class T>
T draw(generator& random, bool with_nans) {
  if constexpr (std::same_as<T, bool>)
    return random.one_in(3);
  else if constexpr (std::integral<T>)
    return static_cast<T>(random.bits());
  else if constexpr (requires { T{}.imag(); })
    return {draw<typename T::value_type>(random, with_nans), draw<typename T::value_type>(random, false)};
  else if (with_nans && random.one_in(20))
    return T(std::numeric_limits<float>::quiet_NaN());
  else  // Ties and zeros of both signs are common.
    return T(static_cast<float>(random.one_in(4) ? std::round(random.signed_unit()) : 2 * random.signed_unit()));
}

template <class T>
strided<T> random_tensor(generator& random, const index4& extents, bool is_output, bool with_nans) {
  return {support::random_layout(random, extents, !is_output), T(1),
          [&](const index4&) { return draw<T>(random, with_nans); }};
}

inline index4 along(index4 position, index_t value) {
  position[1] = value;
  return position;
}

// What reaches each position of the destination, in order.
using arrivals = std::map<index4, support::slice>;

template <class T>
bool takes_part(T x, bool omits_nan) {
  return !omits_nan || !support::is_nan(support::widen(x));
}

template <class T>
struct scatter_problem {
  explicit scatter_problem(std::uint64_t seed)
      : random(seed),
        extents(support::random_extents(random, 6000)),
        out_extents(destination()),
        with_nans(random.one_in(3)),
        source(random_tensor<T>(random, extents, false, with_nans)),
        mask(random_tensor<bool>(random, extents, false, false)),
        index(index_layout(), 0, [&](const index4&) { return random.between(0, out_extents[1] - 1); }),
        self(random_tensor<T>(random, out_extents, true, with_nans)) {
    UNSCOPED_INFO("seed " << seed << "\nsource " << source.shape << "\nindex " << index.shape << "\nself "
                          << self.shape);
  }

  // Makes every sum exact in float, so that it has the same bits in any precision.
  void coarsen() const {
    for (const strided<T>* each : {&source, &self}) {
      support::for_each_position(each->shape.extents, [&](const index4& i) {
        (*each)[i] = T(std::round(static_cast<float>((*each)[i]) * 1024) / 1024);
      });
    }
  }

  arrivals arrive(bool masked, bool omits_nan) const {
    arrivals all;
    support::for_each_position(extents, [&](const index4& i) {
      if ((!masked || mask[i]) && takes_part(source[i], omits_nan))
        all[along(i, index[i])].push_back({support::widen(source[i]), i[1]});
    });
    return all;
  }

  generator random;
  index4 extents, out_extents;
  bool with_nans;
  strided<T> source;
  strided<bool> mask;
  strided<index_t> index;
  strided<T> self;

 private:
  // From one slot to far more slots than updates, and sometimes larger than the index off the axis.
  index4 destination() {
    const index_t others = std::max<index_t>(support::product(along(extents, 1)), 1);
    const index_t most = std::min(random.one_in(3) ? 60 * extents[1] + 40 : 9, 12000 / others + 1);
    index4 shape = along(extents, random.one_in(2) ? most : random.between(1, most));
    if (random.one_in(5)) ++shape[random.one_in(2) ? 0 : 3];
    return shape;
  }

  // Half of the time it is constant off the axis, as an index of rank 1 is.
  support::layout index_layout() {
    if (random.one_in(2)) return support::random_layout(random, extents);
    return {extents, {0, 1, 0, 0}, 0, extents[1] + 1};
  }
};

}  // namespace scattering
