// A user's own op, and the reducer that it becomes.
#pragma once

#include <axfold/ops/model.hpp>
#include <axfold/simd/fields.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// A user's function or op is called with scalars, unless it has `static constexpr bool takes_packs = true`.
template <class F>
concept takes_packs = F::takes_packs;

template <class Op, class V>
concept has_identity_for = requires(const Op& op) { op.template identity<V>(); };

template <class Op>
concept user_op =
    std::is_class_v<Op> && std::copy_constructible<Op> &&
    (has_identity_for<Op, float> || has_identity_for<Op, int> || requires(const Op& op) { op.identity(); });

template <class V, class Op>
auto identity_of(const Op& op) {
  if constexpr (has_identity_for<Op, V>)
    return op.template identity<V>();
  else
    return op.identity();
}

template <class Op, class V>
concept complete_for = requires(const Op& op, const V& x, const decltype(identity_of<V>(op))& state) {
  { op.lift(x) } -> std::convertible_to<decltype(state)>;
  { op.combine(state, state) } -> std::convertible_to<decltype(state)>;
  op.finish(state);
  requires std::is_trivially_copyable_v<std::remove_cvref_t<decltype(state)>>;
};

// It is its own fold.
template <class Op, class T>
struct user_reducer {
  static constexpr bool on_packs = takes_packs<Op>;
  using input = std::conditional_t<on_packs && std::same_as<T, bool>, std::uint8_t, computed_t<T>>;
  static constexpr int width = on_packs ? 16 : 1;
  static constexpr bool ignores_count = true;

  template <int N>
  using argument = std::conditional_t<on_packs, pack<input, N>, input>;

  static_assert(complete_for<Op, argument<width>>,
                "axfold: an op needs const members identity(), lift(x), combine(a, b) and finish(state) that agree on "
                "one trivially copyable state for this element type");

  Op op;

  template <int N>
  auto identity() const {
    return identity_of<argument<N>>(op);
  }

  template <class Lanes, class Valid>
  auto lift(const Lanes& x, const Valid& valid) const {
    auto state = identity<Lanes::width>();
    if constexpr (std::same_as<Valid, no_lanes>) {
      return state;
    } else if constexpr (!on_packs) {
      if (any_lane(intersect(splat<1>(true), valid))) state = op.lift(to_array(convert<input>(x))[0]);
    } else {
      const decltype(state) lifted = op.lift(convert<input>(x));
      each_pack([&](auto& to, const auto& from) { to = keep(valid, from, to); }, state, lifted);
    }
    return state;
  }

  template <class State>
  State combine(const State& a, const State& b) const {
    return op.combine(a, b);
  }

  user_reducer scan() const { return *this; }
  void absorb(auto& state, const auto& part, const auto& /*block*/) const { state = combine(state, part); }

  auto finish(const auto& state, const auto& /*count*/) const {
    auto value = op.finish(state);
    if constexpr (on_packs) {
      return value;
    } else {
      static_assert(element<decltype(value)>, "axfold: an op's finish must return an element type");
      return splat<1>(std::bit_cast<canonical_t<decltype(value)>>(value));
    }
  }
};

template <class Op, class T>
struct finished_user_reducer : user_reducer<Op, T> {
  using base = user_reducer<Op, T>;
  using results = type_list<value_t<decltype(std::declval<base>().finish(std::declval<state_t<base, 1>>(), 0))>>;
};

template <user_op Op>
struct definition<Op> : single_op<Op> {
  template <class T, class Policy>
  static finished_user_reducer<Op, T> bind(const Op& op) {
    return {{op}};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// One of op::, or a copyable type with the const members identity(), lift(x), combine(a, b) and finish(state).
template <class Op>
concept reduction_op = requires { typename detail::definition<Op>::parameters; };

}  // namespace axfold::inline AXFOLD_ISA
