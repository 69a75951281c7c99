#pragma once

// A tensor of a type that is chosen at run time, read and written as exact numbers by code that is not axfold's.

#include <axfold/runtime.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cstring>
#include <string_view>

#include "support/random_layout.hpp"
#include "support/reference.hpp"

namespace plans {

namespace ax = axfold;
using namespace axfold::runtime;
using ax::errc;
using ax::index_t;
using support::number;
using support::wide;
using bytes = std::vector<std::byte>;

inline constexpr std::array all_types{dtype::boolean, dtype::i8,  dtype::i16, dtype::i32, dtype::i64,
                                      dtype::u8,      dtype::u16, dtype::u32, dtype::u64, dtype::f16,
                                      dtype::bf16,    dtype::f32, dtype::f64, dtype::c64, dtype::c128};

template <class F>
auto with_type(dtype type, const F& f) {
  switch (type) {
    case dtype::boolean: return f(bool{});
    case dtype::i8: return f(std::int8_t{});
    case dtype::i16: return f(std::int16_t{});
    case dtype::i32: return f(std::int32_t{});
    case dtype::i64: return f(std::int64_t{});
    case dtype::u8: return f(std::uint8_t{});
    case dtype::u16: return f(std::uint16_t{});
    case dtype::u32: return f(std::uint32_t{});
    case dtype::u64: return f(std::uint64_t{});
    case dtype::f16: return f(ax::float16{});
    case dtype::bf16: return f(ax::bfloat16{});
    case dtype::f32: return f(float{});
    case dtype::f64: return f(double{});
    case dtype::c64: return f(std::complex<float>{});
    default: return f(std::complex<double>{});
  }
}

inline bool integral(dtype type) { return type <= dtype::u64; }
inline bool is_unsigned(dtype type) { return type >= dtype::u8 && type <= dtype::u64; }
inline bool complex(dtype type) { return type >= dtype::c64; }

// To the nearest value of the type. An integer saturates, and NaN gives 0.
template <class T>
T nearest(number x) {
  if constexpr (std::is_same_v<T, bool>) {
    return x.real() != 0;
  } else if constexpr (std::is_integral_v<T>) {
    using limits = std::numeric_limits<T>;
    return std::isnan(x.real()) ? T{}
                                : static_cast<T>(std::clamp<wide>(std::rint(x.real()), limits::min(), limits::max()));
  } else if constexpr (requires { T().imag(); }) {
    return T(x);
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(x.real());
  } else {
    return T(static_cast<float>(x.real()));
  }
}

inline number rounded(dtype type, number x) {
  return with_type(type, [&]<class T>(T) { return support::widen(nearest<T>(x)); });
}

inline number read(dtype type, const std::byte* from) {
  return with_type(type, [&]<class T>(T value) {
    std::memcpy(static_cast<void*>(&value), from, sizeof(T));
    return support::widen(value);
  });
}

inline void write(dtype type, std::byte* to, number x) {
  with_type(type, [&]<class T>(T) {
    const T value = nearest<T>(x);
    std::memcpy(to, &value, sizeof(T));
  });
}

using position = std::vector<index_t>;

// In row-major order.
template <class F>
void for_each_position(std::span<const index_t> extents, const F& f) {
  if (std::ranges::count(extents, 0) > 0) return;
  for (position at(extents.size());;) {
    f(at);
    std::size_t axis = at.size();
    while (axis > 0 && ++at[axis - 1] == extents[axis - 1]) at[--axis] = 0;
    if (axis == 0) return;
  }
}

// Has exactly the bytes that its descriptor spans, so that a sanitiser sees any access outside them.
class any_tensor {
 public:
  explicit any_tensor(const tensor_desc& layout) : desc(layout), memory(layout.size_bytes(), std::byte{1}) {
    for (std::size_t axis = 0; axis < desc.extents().size() && !memory.empty(); ++axis) {
      origin_ -= std::min<index_t>(desc.strides()[axis] * (desc.extents()[axis] - 1), 0);
    }
  }

  any_tensor(const tensor_desc& layout, const std::vector<number>& values) : any_tensor(layout) {
    fill([next = values.begin()]() mutable { return *next++; });
  }

  template <class Draw>
  void fill(Draw draw) {
    for_each_position(desc.extents(), [&](const position& at) { set(at, draw()); });
  }

  std::byte* data() { return memory.data() + offset({}); }
  const std::byte* data() const { return memory.data() + offset({}); }
  number get(const position& at) const { return read(desc.type(), memory.data() + offset(at)); }
  void set(const position& at, number x) { write(desc.type(), memory.data() + offset(at), x); }

  std::vector<number> values() const {
    std::vector<number> all;
    for_each_position(desc.extents(), [&](const position& at) { all.push_back(get(at)); });
    return all;
  }

  // Whether the bytes between the elements are as they were made.
  bool gaps_are_intact() const {
    bytes rest = memory;
    for_each_position(desc.extents(), [&](const position& at) {
      std::fill_n(rest.begin() + offset(at), size_of(desc.type()), std::byte{1});
    });
    return std::ranges::all_of(rest, [](std::byte b) { return b == std::byte{1}; });
  }

  tensor_desc desc;
  bytes memory;

 private:
  index_t offset(const position& at) const {
    index_t elements = origin_;
    for (std::size_t axis = 0; axis < at.size(); ++axis) elements += at[axis] * desc.strides()[axis];
    return elements * static_cast<index_t>(size_of(desc.type()));
  }

  index_t origin_ = 0;
};

using numbers = std::vector<number>;

// For a typed call.
template <class T, int Rank>
ax::view<T, Rank> view_of(any_tensor& x) {
  std::array<index_t, Rank> extents{}, strides{};
  std::ranges::copy(x.desc.extents(), extents.begin());
  std::ranges::copy(x.desc.strides(), strides.begin());
  return {reinterpret_cast<T*>(x.data()), extents, strides};
}

// Equal, down to the sign of a zero, or both NaN.
inline bool same_numbers(const numbers& a, const numbers& b) {
  const auto same = [](wide x, wide y) {
    return std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y);
  };
  return std::ranges::equal(a, b,
                            [&](number x, number y) { return same(x.real(), y.real()) && same(x.imag(), y.imag()); });
}

template <class Range>
auto one_of(support::generator& random, const Range& choices) {
  return std::data(choices)[random.bits() % std::size(choices)];
}

// Dense, or permuted with axes that may be padded, stepped, reversed or broadcast.
inline tensor_desc random_desc(support::generator& random, dtype type, const position& extents, bool may_broadcast) {
  if (random.one_in(2)) return {type, extents};
  std::vector<std::size_t> order;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    order.insert(order.begin() + (random.one_in(2) ? 0 : random.between(0, std::ssize(order))), axis);
  }
  position strides(extents.size());
  index_t span = 1;
  for (const std::size_t axis : order) {
    if (may_broadcast && random.one_in(8)) continue;
    const index_t step = span * (random.one_in(6) ? 2 : 1);
    strides[axis] = random.one_in(5) ? -step : step;
    span += step * std::max<index_t>(extents[axis] - 1, 0) + (random.one_in(6) ? 3 : 0);
  }
  return {type, extents, strides};
}

inline std::ostream& operator<<(std::ostream& out, const any_tensor& x) {
  out << name_of(x.desc.type());
  for (std::size_t axis = 0; axis < x.desc.extents().size(); ++axis) {
    out << ' ' << x.desc.extents()[axis] << " (stride " << x.desc.strides()[axis] << ')';
  }
  return out;
}

// Runs a plan with just the buffers that it asks for, the workspace at an odd address, and returns the indices.
template <class... Executor>
numbers run_plan(const reduce_plan& plan, const any_tensor& input, any_tensor& output, double alpha = 1,
                 double beta = 0, const Executor&... executor) {
  bytes workspace(plan.workspace_size() + 1);
  any_tensor indices(tensor_desc(plan.desc().indices.value_or(dtype::u8), plan.output().extents()));
  const status s = plan.run({.input = input.data(),
                             .output = output.data(),
                             .indices = indices.memory,
                             .workspace = std::span(workspace).subspan(1),
                             .alpha = alpha,
                             .beta = beta},
                            executor...);
  if (!s.ok()) FAIL(s.message());
  return plan.desc().indices ? indices.values() : numbers{};
}

// Whether this is a failure with this code, whose message holds each of the words.
inline bool refused(const status& s, errc code, std::initializer_list<std::string_view> words) {
  const std::string_view message = s.message();
  UNSCOPED_INFO("code " << static_cast<int>(s.code()) << ": " << message);
  return !s.ok() && s.code() == code &&
         std::ranges::all_of(words, [&](std::string_view word) { return message.find(word) != message.npos; });
}

// Claims many threads, and takes the tasks backwards on one.
struct backwards_executor {
  index_t threads;

  index_t concurrency() const { return threads; }

  template <class F>
  void parallel_for(index_t count, const F& f) const {
    while (count-- > 0) f(count);
  }
};

}  // namespace plans
