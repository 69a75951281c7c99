#pragma once

// The order of operations that the manual states, in scalars.

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

namespace support {

// Neighbours first.
template <class T>
T add_by_tree(std::span<const T> terms) {
  if (terms.size() == 1) return terms[0];
  const std::size_t left = std::bit_floor(terms.size() - 1);
  return add_by_tree(terms.first(left)) + add_by_tree(terms.subspan(left));
}

template <class T>
T add_in_sequence(std::span<const T> terms) {
  T sum = 0;
  for (const T term : terms) sum += term;
  return sum;
}

// `add` of each `size` terms, and a tree over those in the type Total.
template <class Total, class T, class Add>
Total add_in_groups(std::span<const T> terms, std::size_t size, Add add) {
  std::vector<Total> sums;
  for (std::size_t i = 0; i < terms.size(); i += size)
    sums.push_back(add(terms.subspan(i, std::min(size, terms.size() - i))));
  return sums.empty() ? 0 : add_by_tree<Total>(sums);
}

template <class T>
T add_block(std::span<const T> terms) {
  const std::size_t n = terms.size();
  if (n <= 16) return add_in_sequence(terms);
  std::vector<T> lanes[16];
  for (std::size_t i = 0; i < n; ++i) lanes[i < n - n % 16 ? i % 16 : 16 - (n - i)].push_back(terms[i]);
  T sums[16];
  for (std::size_t lane = 0; lane < 16; ++lane) sums[lane] = add_in_groups<T, T>(lanes[lane], 8, add_in_sequence<T>);
  for (std::size_t half = 8; half > 0; half /= 2) {
    for (std::size_t lane = 0; lane < half; ++lane) sums[lane] += sums[lane + half];
  }
  return sums[0];
}

template <class Total, class T>
Total add_in_order(const std::vector<T>& terms) {
  return add_in_groups<Total, T>(terms, 16384, add_block<T>);
}

}  // namespace support
