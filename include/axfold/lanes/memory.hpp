// Lanes to and from memory, at any alignment.
#pragma once

#include <axfold/lanes/select.hpp>

#include <array>

namespace axfold::detail::inline AXFOLD_ISA {

template <class T>
AXFOLD_INLINE const std::byte* bytes_of(const T* address) {
  return reinterpret_cast<const std::byte*>(address);
}

template <class T>
AXFOLD_INLINE std::byte* bytes_of(T* address) {
  return reinterpret_cast<std::byte*>(address);
}

template <class T, int N>
AXFOLD_INLINE lanes_t<T, N> load(const std::byte* from) {
  if constexpr (std::same_as<T, bool>) {
    return load<std::int8_t, N>(from) != 0;  // Masks from images and NumPy may hold any byte.
  } else if constexpr (half_float<T>) {
    return {load<std::uint16_t, N>(from)};
  } else if constexpr (complex_number<T>) {
    const auto a = load<real_t<T>, N>(from);
    const auto b = load<real_t<T>, N>(from + sizeof(a));
    return {every_other<0>(a, b), every_other<1>(a, b)};
  } else {
    return pack<T, N>::load(from);
  }
}

template <class T, int N>
AXFOLD_INLINE void store(std::byte* to, const pack<T, N>& x) {
  if constexpr (half_float<T>) {
    store(to, x.bits);
  } else if constexpr (complex_number<T> && N == 1) {
    x.re.store(to);
    x.im.store(to + sizeof(x.re));
  } else if constexpr (complex_number<T>) {
    constexpr std::size_t part = sizeof(real_t<T>);
    for (std::size_t i = 0; i < std::size_t{N}; ++i) {
      std::memcpy(to + 2 * i * part, bytes_of(&x.re) + i * part, part);
      std::memcpy(to + (2 * i + 1) * part, bytes_of(&x.im) + i * part, part);
    }
  } else {
    x.store(to);
  }
}

template <std::size_t Bytes, int N>
AXFOLD_INLINE void store(std::byte* to, const mask<Bytes, N>& m) {
  store(to, signed_bits(resize<1>(m)) & 1);
}

// N copies of a value of any element type.
template <int N, class T>
AXFOLD_INLINE lanes_t<T, N> splat(const T& value) {
  if constexpr (std::same_as<T, bool>)
    return as_mask(pack<std::int8_t, N>(value ? -1 : 0));
  else if constexpr (half_float<T>)
    return {std::bit_cast<std::uint16_t>(value)};
  else if constexpr (complex_number<T>)
    return {value.real(), value.imag()};
  else
    return value;
}

// A value for each slice of a block, at the width of its loads: one row's value in every lane, or the columns' own.
template <int N, class T, int Slices>
AXFOLD_INLINE pack<T, N> spread(const pack<T, Slices>& x) {
  if constexpr (N == Slices)
    return x;
  else if constexpr (complex_number<T>)
    return {x.re.v, x.im.v};
  else
    return x.v;
}

template <class Lanes>
AXFOLD_INLINE auto to_array(const Lanes& x) {
  std::array<value_t<Lanes>, std::size_t{Lanes::width}> values;
  store(bytes_of(values.data()), x);
  return values;
}

// f on the lanes one at a time, for what has no vector form.
template <class Result, class F, class First, class... Rest>
AXFOLD_HOST_DEVICE auto each_lane(const F& f, const First& first, const Rest&... rest) {
  std::array<Result, std::size_t{First::width}> results;
  [&](const auto&... arrays) {
    for (std::size_t i = 0; i < results.size(); ++i) results[i] = f(arrays[i]...);
  }(to_array(first), to_array(rest)...);
  return load<Result, First::width>(bytes_of(results.data()));
}

// 0, 1, 2, ...
template <class T, int N>
AXFOLD_INLINE pack<T, N> lane_numbers() {
  if constexpr (N == 1) {
    return 0;
  } else {
    alignas(64) static constexpr auto numbers = []<int... I>(std::integer_sequence<int, I...>) {
      return std::array<T, std::size_t{N}>{I...};
    }(std::make_integer_sequence<int, N>{});
    return load<T, N>(bytes_of(numbers.data()));
  }
}

// The last `count` lanes.
template <std::size_t Bytes, int N>
AXFOLD_INLINE mask<Bytes, N> last_lanes(index_t count) {
  using flag = signed_of_size<Bytes>;
  alignas(64) static constexpr auto lanes_after = [] {
    std::array<flag, std::size_t{N}> counts{};
    for (std::size_t i = 0; i < counts.size(); ++i) counts[i] = static_cast<flag>(counts.size() - 1 - i);
    return counts;
  }();
  return load<flag, N>(bytes_of(lanes_after.data())) < count;
}

// The first `count` lanes.
template <std::size_t Bytes, int N>
AXFOLD_INLINE mask<Bytes, N> first_lanes(index_t count) {
  return lane_numbers<signed_of_size<Bytes>, N>() < count;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
