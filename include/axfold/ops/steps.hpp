// The ops that a plain loop writes as `slot = step(slot, x)`, which is how scatter runs them, and op::replace.
#pragma once

#include <axfold/ops/definition.hpp>

namespace axfold::op {

// For scatter_reduce: the last element wins.
struct replace {};

}  // namespace axfold::op

namespace axfold::detail::inline AXFOLD_ISA {

// A step that `wraps` is arithmetic, and is modular on integers. One that `overwrites` never looks at the slot.
template <bool Greatest>
struct extreme_step {
  static constexpr bool wraps = false, overwrites = false;
  using on_bool = extreme_step;

  template <class T>
  AXFOLD_INLINE static T start() {
    if constexpr (std::floating_point<T>)
      return Greatest ? -infinity<T> : infinity<T>;
    else
      return Greatest ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
  }

  // A slot comes late from memory, so few instructions should wait for it. The bare one keeps a NaN in the slot; `mend`
  // is NaN where x is, and else a zero with the sign of x.
  template <class T, int N>
  AXFOLD_INLINE static pack<T, N> apply(const pack<T, N>& slot, const pack<T, N>& x) {
    if constexpr (integer<T> || fast_math) {
      return Greatest ? maximum(slot, x) : minimum(slot, x);
    } else {
      const auto mend = raw_min(raw_max(x, T{-0.0}), T{0.0});
      return Greatest ? raw_max(slot, x) + mend : reinterpret<T>(signed_bits(raw_min(slot, x)) | signed_bits(mend));
    }
  }
};

struct adding_step {
  static constexpr bool wraps = true, overwrites = false;
  using on_bool = extreme_step<true>;

  template <class T>
  AXFOLD_INLINE static T start() {
    return 0;
  }

  AXFOLD_INLINE static auto apply(const auto& slot, const auto& x) { return slot + x; }
};

struct multiplying_step {
  static constexpr bool wraps = true, overwrites = false;
  using on_bool = extreme_step<false>;

  template <class T>
  AXFOLD_INLINE static T start() {
    return 1;
  }

  AXFOLD_INLINE static auto apply(const auto& slot, const auto& x) { return slot * x; }
};

struct replacing_step {
  static constexpr bool wraps = false, overwrites = true;
  using on_bool = replacing_step;

  template <class T>
  AXFOLD_INLINE static T start() {
    return {};
  }

  AXFOLD_INLINE static auto apply(const auto& /*slot*/, const auto& x) { return x; }
};

// A step as an op that works in T, one element at a time. A bool is held as its byte.
// With `Resumes`, its first element is a slot's old value.
template <class Step, class T, bool Resumes = false>
struct plain_loop {
  using step = std::conditional_t<std::same_as<T, bool>, typename Step::on_bool, Step>;
  using lane = std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>;
  using results = type_list<T>;
  static constexpr bool has_no_start = !step::wraps && !step::overwrites && std::floating_point<T>;
  static constexpr op_traits traits{.width = width_for<T>, .count = count_use::emptiness};

  template <class V>
  AXFOLD_INLINE static like<lane, V> identity() {
    const like<lane, V> start = splat<V::width>(static_cast<lane>(step::template start<T>()));
    // Adding to +0 would lose the sign of an old -0.
    if constexpr (Resumes && std::same_as<step, adding_step>)
      return -start;
    else
      return start;
  }

  AXFOLD_INLINE static auto lift(const auto& x) { return convert<lane>(x); }
  AXFOLD_INLINE static auto combine(const auto& a, const auto& b) { return step::apply(a, b); }

  AXFOLD_INLINE static auto finish(const auto& state, [[maybe_unused]] const auto& count) {
    if constexpr (has_no_start)
      return keep(count > 0, state, not_a_number<T>);
    else
      return convert<T>(state);
  }
};

// The reducer for the states of a step's slots. A plain loop would lose accuracy and range in a floating sum or
// product, except that a double has enough of both for a sum of floats.
template <class Op, class T, bool Resumes>
auto step_reducer() {
  using step = typename definition<Op>::step;
  if constexpr (!step::wraps || std::integral<T>)
    return plain_loop<step, T>{};
  else if constexpr (std::same_as<step, adding_step> && std::same_as<real_t<T>, float>)
    return plain_loop<step, complex_like_t<double, T>, Resumes>{};
  else
    return definition<Op>::template bind<T, policy<>>(Op{});
}

// Whether a slot of type T can take the step in place: always, or as a floating sum for its first rows.
template <class Step, class T>
inline constexpr bool is_exact_step = !Step::wraps || std::integral<T>;
template <class Step, class T>
inline constexpr bool steps_in_place = is_exact_step<Step, T> || std::same_as<Step, adding_step>;

template <>
struct definition<op::replace> : single_op<op::replace> {
  using step = replacing_step;

  // Scatter, which runs the step, never asks for the parameters.
  template <class... Options>
  static op::replace from(const Options&... /*options*/) {
    static_assert(never<Options...>, "axfold: op::replace is for scatter_reduce only");
    return {};
  }

  template <class T, class Policy>
  static plain_loop<step, T> bind(const op::replace& /*op*/) {
    return {};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
