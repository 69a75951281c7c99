#pragma once

// Compares `reduce` with the reference on random values, layouts and axes.

#include <catch2/catch_test_macros.hpp>
#include <functional>
#include <iomanip>
#include <sstream>

#include "support/random_layout.hpp"
#include "support/reference.hpp"

namespace support {

// The extents of the result, and those of one slice.
inline std::array<index4, 2> split_extents(const index4& extents, const std::vector<int>& axes) {
  index4 kept = extents, reduced{1, 1, 1, 1};
  for (const int axis : axes) {
    const auto d = static_cast<std::size_t>((axis + 4) % 4);
    std::swap(kept[d], reduced[d]);
  }
  return {kept, reduced};
}

// A reduction as the reference sees it, free of element types.
struct problem {
  layout shape;
  std::vector<int> axes;
  std::function<number(const index4&)> value_at;
  std::function<bool(const index4&)> takes_part;
};

// One output element for each slice, in row-major order. Either list may be absent.
struct answers {
  std::vector<number> values;
  std::vector<index_t> indices;
};

inline void check_answers(const problem& p, const answers& got, const std::function<expected(const slice&)>& oracle) {
  const auto parts = split_extents(p.shape.extents, p.axes);
  REQUIRE(std::max(std::ssize(got.values), std::ssize(got.indices)) == product(parts[0]));
  std::size_t k = 0;
  slice s;
  for_each_position(parts[0], [&](const index4& kept) {
    s.clear();
    index_t position = 0;
    for_each_position(parts[1], [&](const index4& r) {
      const index4 i{kept[0] + r[0], kept[1] + r[1], kept[2] + r[2], kept[3] + r[3]};
      if (p.takes_part(i)) s.push_back({p.value_at(i), position});
      ++position;
    });
    const expected right = oracle(s);
    const bool bad_value = !got.values.empty() && !right.admits(got.values[k]);
    if (bad_value || (!got.indices.empty() && got.indices[k] != right.index)) {
      std::ostringstream text;
      text << std::setprecision(19) << p.shape << "along";
      for (const int axis : p.axes) text << ' ' << axis;
      text << ", output " << k << " of " << s.size() << " elements: ";
      if (bad_value)
        text << got.values[k] << " for " << right.value << " +- " << right.tolerance;
      else
        text << "index " << got.indices[k] << " for " << right.index;
      FAIL(text.str());
    }
    ++k;
  });
}

template <class R>
answers answers_of(const axfold::tensor<R, 4>& result) {
  answers all;
  for (index_t k = 0; k < result.size(); ++k) all.values.push_back(widen(result.data()[k]));
  return all;
}

template <class R, class I>
answers answers_of(const axfold::indexed<axfold::tensor<R, 4>, axfold::tensor<I, 4>>& result) {
  answers all = answers_of(result.value);
  all.indices.assign(result.index.data(), result.index.data() + result.index.size());
  return all;
}

template <class R>
wide roundoff_of(const axfold::tensor<R, 4>&) {
  return roundoff<R>();
}

template <class V, class I>
wide roundoff_of(const axfold::indexed<V, I>& result) {
  return roundoff_of(result.value);
}

// Draws the elements of one trial. Trials differ in whether there are ties, zeros, NaNs and infinities.
class element_source {
 public:
  element_source(generator& random, bool near_one)
      : random_(random),
        near_one_(near_one),
        few_values_(random.one_in(3)),
        offset_(static_cast<double>(random.between(-1, 1))),
        nan_period_(std::array<index_t, 8>{0, 0, 0, 0, 2000, 50, 2, 1}[random.bits() % 8]),
        infinite_(random.one_in(8)) {}

  template <class T>
  T draw() {
    if constexpr (std::is_same_v<T, bool>) {
      return nan_period_ == 0 ? random_.one_in(2) : random_.one_in(nan_period_) != few_values_;
    } else if constexpr (std::is_integral_v<T>) {
      if (few_values_) return static_cast<T>(random_.between(0, 2));
      // Sums of 64-bit elements stay exact in the reference. Narrower types use their whole range.
      return sizeof(T) == 8 ? static_cast<T>(random_.between(std::is_signed_v<T> ? -(1LL << 44) : 0, 1LL << 44))
                            : static_cast<T>(random_.bits());
    } else if constexpr (requires { T().imag(); }) {
      using part = typename T::value_type;
      const double re = real(false), im = near_one_ ? random_.signed_unit() / 64 : real(false);
      return {static_cast<part>(re), static_cast<part>(im)};
    } else if constexpr (std::is_same_v<T, double>) {
      return real(infinite_);
    } else {
      return static_cast<T>(static_cast<float>(real(infinite_)));
    }
  }

 private:
  double real(bool infinite) {
    if (nan_period_ > 0 && random_.one_in(nan_period_)) return std::numeric_limits<double>::quiet_NaN();
    const double x = random_.signed_unit();
    if (infinite && random_.one_in(200)) return std::copysign(std::numeric_limits<double>::infinity(), x);
    if (near_one_) return (random_.one_in(2) ? 1 : -1) * (1 + x / 1024);
    if (few_values_) return random_.one_in(2) ? std::copysign(0.0, x) : offset_;
    return x + offset_;
  }

  generator& random_;
  bool near_one_, few_values_;
  double offset_;
  index_t nan_period_;
  bool infinite_;
};

// A value that spoils most results if it is read.
template <class T>
T poison() {
  if constexpr (std::is_integral_v<T>)
    return std::numeric_limits<T>::max();
  else
    return static_cast<T>(3e4F);
}

// Runs one reduction and checks every output. `op` tells the reference the op's parameters.
template <class T, class Op, class... Options>
void check_reduce(const strided<T>& x, const std::vector<int>& axes, const strided<bool>* mask, Op op,
                  const Options&... options) {
  constexpr bool omit_nan = (std::is_same_v<Options, axfold::nan::omit_t> || ...);
  const auto result = axfold::reduce<Op>(x.input(), axfold::along(axes), options...);
  const problem p{x.shape, axes, [&](const index4& i) { return widen(x[i]); },
                  [&](const index4& i) { return (!mask || (*mask)[i]) && !(omit_nan && is_nan(widen(x[i]))); }};
  check_answers(p, answers_of(result), [&, u = roundoff_of(result)](const slice& s) { return reference(op, s, u); });
}

// Stands for `where(mask)`, with a new mask in each trial.
struct random_mask {};

template <class T, class Op, class... Options>
void check_property(Op op, Options... options) {
  constexpr bool masked = (std::is_same_v<Options, random_mask> || ...);
  constexpr bool needs_elements = std::is_same_v<Op, op::min> || std::is_same_v<Op, op::max>;
  INFO(__PRETTY_FUNCTION__);
  generator random(std::hash<std::string_view>{}(__PRETTY_FUNCTION__));
  for (int trial = 0; trial < trials(150); ++trial) {
    CAPTURE(trial);
    const index4 extents = random_extents(random, trial % 10 == 0 ? 100'000 : 10'000);
    const std::vector<int> axes = random_axes(random);
    if (needs_elements && product(split_extents(extents, axes)[1]) == 0) continue;

    element_source source(random, std::is_same_v<Op, op::prod>);
    const strided<T> x(random_layout(random, extents), poison<T>(), [&](const index4&) { return source.draw<T>(); });
    const strided<bool> mask(masked ? random_layout(random, extents) : row_major({}), true,
                             [&](const index4&) { return source.draw<bool>(); });
    [[maybe_unused]] const auto resolve = [&]<class Option>(Option option) {
      if constexpr (std::is_same_v<Option, random_mask>)
        return axfold::where(mask.input());
      else
        return option;
    };
    check_reduce(x, axes, masked ? &mask : nullptr, op, resolve(options)...);
  }
}

}  // namespace support
