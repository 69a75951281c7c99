#pragma once

// Small tensors written out as lists, and read back as lists.

#include <algorithm>
#include <axfold/axfold.hpp>
#include <initializer_list>
#include <limits>
#include <type_traits>
#include <vector>

namespace support {

inline constexpr float quiet_nan = std::numeric_limits<float>::quiet_NaN();
inline constexpr float infinity = std::numeric_limits<float>::infinity();

template <class T = float>
axfold::tensor<T, 1> vector_of(std::initializer_list<std::type_identity_t<T>> values) {
  axfold::tensor<T, 1> t({values.size()});
  std::ranges::copy(values, t.data());
  return t;
}

template <class T = float>
axfold::tensor<T, 2> matrix_of(std::initializer_list<std::initializer_list<std::type_identity_t<T>>> rows) {
  axfold::tensor<T, 2> t({rows.size(), rows.begin()->size()});
  T* next = t.data();
  for (const auto& row : rows) next = std::ranges::copy(row, next).out;
  return t;
}

// The tensor with its elements set to 0, 1, 2, ...
template <class Tensor>
Tensor counting(Tensor t) {
  using element = std::remove_reference_t<decltype(*t.data())>;
  for (axfold::index_t i = 0; i < t.size(); ++i) t.data()[i] = static_cast<element>(i);
  return t;
}

using list = std::vector<double>;

template <class T, auto Rank>
list extents_of(const axfold::view<T, Rank>& x) {
  list all;
  for (int d = 0; d < static_cast<int>(Rank); ++d) all.push_back(static_cast<double>(x.extent(d)));
  return all;
}

// In row-major order, found from the strides alone.
template <class T, auto Rank>
list elements_of(const axfold::view<T, Rank>& x) {
  list all;
  for (axfold::index_t flat = 0; flat < x.size(); ++flat) {
    axfold::index_t offset = 0, rest = flat;
    for (int d = static_cast<int>(Rank) - 1; d >= 0; --d) {
      offset += rest % x.extent(d) * x.stride(d);
      rest /= x.extent(d);
    }
    all.push_back(static_cast<double>(x.data()[offset]));
  }
  return all;
}

template <class T, auto Rank>
list extents_of(const axfold::tensor<T, Rank>& t) {
  return extents_of(axfold::as_view(t));
}

template <class T, auto Rank>
list elements_of(const axfold::tensor<T, Rank>& t) {
  return elements_of(axfold::as_view(t));
}

}  // namespace support
