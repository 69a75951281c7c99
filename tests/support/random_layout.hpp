#pragma once

// Shapes, strides and axes chosen at run time on one rank, so that one instantiation meets every kind of kernel.

#include <algorithm>
#include <array>
#include <axfold/axfold.hpp>
#include <bit>
#include <cstdint>
#include <memory>
#include <ostream>
#include <random>
#include <vector>

namespace support {

using axfold::index_t;
using index4 = std::array<index_t, 4>;

// The sanitised builds are not optimised, which would take far longer to compile. They run a part of the trials.
constexpr int trials(int all) {
#ifdef AXFOLD_SANITIZED
  return all / 4;
#else
  return all;
#endif
}

// Draws the same numbers with every standard library, which the distributions do not.
class generator {
 public:
  explicit generator(std::uint64_t seed) : engine_(seed) {}
  std::uint64_t bits() { return engine_(); }
  index_t between(index_t low, index_t high) {
    return low + static_cast<index_t>(bits() % static_cast<std::uint64_t>(high - low + 1));
  }
  bool one_in(index_t n) { return between(1, n) == 1; }
  // In [-1, 1), and exact, so that it does not depend on whether the compiler fuses a multiply and an add.
  double signed_unit() { return static_cast<double>(static_cast<std::int64_t>(bits()) >> 11) * 0x1p-52; }

 private:
  std::mt19937_64 engine_;
};

inline index_t product(const index4& e) { return e[0] * e[1] * e[2] * e[3]; }

template <class F>
void for_each_position(const index4& e, F f) {
  index4 i;
  for (i[0] = 0; i[0] < e[0]; ++i[0])
    for (i[1] = 0; i[1] < e[1]; ++i[1])
      for (i[2] = 0; i[2] < e[2]; ++i[2])
        for (i[3] = 0; i[3] < e[3]; ++i[3]) f(i);
}

struct layout {
  index4 extents, strides{};
  index_t origin = 0, storage = 1;

  index_t offset(const index4& i) const {
    return origin + i[0] * strides[0] + i[1] * strides[1] + i[2] * strides[2] + i[3] * strides[3];
  }

  friend std::ostream& operator<<(std::ostream& out, const layout& l) {
    for (std::size_t d = 0; d < 4; ++d) out << l.extents[d] << " (stride " << l.strides[d] << ") ";
    return out;
  }
};

inline layout row_major(const index4& e) {
  return {e, {e[1] * e[2] * e[3], e[2] * e[3], e[3], 1}, 0, std::max<index_t>(product(e), 1)};
}

// Extents of 1, within a vector, of a few vectors, and of several leaves, in any mix.
inline index4 random_extents(generator& random, index_t most_elements) {
  constexpr std::array<std::array<index_t, 2>, 9> ranges{
      {{1, 1}, {1, 1}, {1, 1}, {2, 4}, {2, 9}, {10, 70}, {10, 70}, {100, 600}, {1000, 5000}}};
  for (;;) {
    index4 extents;
    for (index_t& extent : extents) {
      const auto [low, high] = ranges[random.bits() % ranges.size()];
      extent = random.one_in(6) && high > 9 ? static_cast<index_t>(std::bit_floor(std::uint64_t(high)))
                                            : random.between(low, high);
    }
    if (product(extents) > most_elements) continue;
    if (random.one_in(25)) extents[random.bits() % 4] = 0;
    return extents;
  }
}

// Dense half of the time; otherwise permuted, with axes that may be padded, stepped, reversed or broadcast.
inline layout random_layout(generator& random, const index4& extents, bool may_broadcast = true) {
  if (random.one_in(2)) return row_major(extents);
  std::array<std::size_t, 4> inner_first{3, 2, 1, 0};
  if (random.one_in(2))
    for (std::size_t d = 3; d > 0; --d) std::swap(inner_first[d], inner_first[random.bits() % (d + 1)]);

  layout l{extents};
  for (const std::size_t d : inner_first) {
    if (may_broadcast && random.one_in(8)) continue;
    const index_t step = l.storage * (random.one_in(6) ? random.between(2, 3) : 1);
    const index_t reach = step * std::max<index_t>(extents[d] - 1, 0);
    const bool reversed = random.one_in(5);
    l.strides[d] = reversed ? -step : step;
    l.origin += reversed ? reach : 0;
    l.storage += reach + (random.one_in(6) ? random.between(1, 3) : 0);
  }
  return l;
}

// Any subset of the axes, some counted from the end.
inline std::vector<int> random_axes(generator& random) {
  std::vector<int> axes;
  for (int axis = 0; axis < 4; ++axis)
    if (random.one_in(2)) axes.insert(random.one_in(2) ? axes.begin() : axes.end(), random.one_in(4) ? axis - 4 : axis);
  return axes;
}

// Storage in a layout. What lies between the elements holds `gap`.
template <class T>
class strided {
 public:
  template <class Fill>
  strided(const layout& l, T gap, Fill fill) : shape(l), storage_(new T[static_cast<std::size_t>(l.storage)]) {
    std::fill_n(storage_.get(), l.storage, gap);
    for_each_position(l.extents, [&](const index4& i) { (*this)[i] = fill(i); });
  }

  T& operator[](const index4& i) const { return storage_.get()[shape.offset(i)]; }
  const T* storage() const { return storage_.get(); }
  axfold::view<const T, 4> input() const { return as<const T>(); }
  axfold::view<T, 4> output() const { return as<T>(); }

  layout shape;

 private:
  template <class U>
  axfold::view<U, 4> as() const {
    const index4 &e = shape.extents, &s = shape.strides;
    return axfold::view<U, 4>(storage_.get() + shape.origin, {e[0], e[1], e[2], e[3]}, {s[0], s[1], s[2], s[3]});
  }

  std::unique_ptr<T[]> storage_;
};

}  // namespace support
