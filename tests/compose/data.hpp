#pragma once

#include <axfold/axfold.hpp>
#include <cstring>

#include "support/random_layout.hpp"

namespace compose {

namespace ax = axfold;
using ax::index_t;

// Uniform in centre ± spread.
template <class T = float, class... I>
auto random_tensor(std::uint64_t seed, double centre, double spread, I... extents) {
  ax::tensor<T, sizeof...(I)> t(ax::dims<sizeof...(I)>{extents...});
  support::generator random(seed);
  for (index_t i = 0; i < t.size(); ++i) t.data()[i] = static_cast<T>(centre + spread * random.signed_unit());
  return t;
}

template <class T, int Rank>
bool same_bits(const ax::tensor<T, Rank>& a, const ax::tensor<T, Rank>& b) {
  return a.extents() == b.extents() &&
         (a.size() == 0 || std::memcmp(a.data(), b.data(), static_cast<std::size_t>(a.size()) * sizeof(T)) == 0);
}

}  // namespace compose
