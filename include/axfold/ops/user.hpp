// A user's own op, and how it is bound to an element type.
#pragma once

#include <axfold/ops/definition.hpp>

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

// The same for any of the ops of `many`.
template <class Op>
inline constexpr bool has_user_op = user_op<Op>;

template <class V, class Op>
AXFOLD_INLINE auto identity_of(const Op& op) {
  if constexpr (has_identity_for<Op, V>)
    return op.template identity<V>();
  else
    return op.identity();
}

template <class Op, class V, class State>
concept complete_for = std::is_trivially_copyable_v<State> && requires(const Op& op, const V& x, const State& state) {
  { op.lift(x) } -> std::convertible_to<State>;
  { op.combine(state, state) } -> std::convertible_to<State>;
  op.finish(state);
};

// Passes scalars to an op that takes no packs.
template <class Op, class T>
struct bound_user_op {
  static constexpr bool on_packs = takes_packs<Op>;
  using input = std::conditional_t<on_packs && std::same_as<T, bool>, std::uint8_t, computed_t<T>>;
  static constexpr op_traits traits{.width = on_packs ? 16 : 1};

  template <int N>
  using argument = std::conditional_t<on_packs, pack<input, N>, input>;

  static constexpr bool is_complete =
      complete_for<Op, argument<1>, decltype(identity_of<argument<1>>(std::declval<const Op&>()))>;
  static_assert(is_complete,
                "axfold: an op needs const members identity(), lift(x), combine(a, b) and finish(state) that agree on "
                "one trivially copyable state for this element type");

  Op op;

  template <class V>
  AXFOLD_INLINE auto identity() const {
    return identity_of<argument<V::width>>(op);
  }

  template <class V>
  AXFOLD_INLINE auto lift(const V& x) const -> decltype(identity<V>()) {
    if constexpr (on_packs)
      return op.lift(convert<input>(x));
    else
      return op.lift(to_array(convert<input>(x))[0]);
  }

  template <class State>
  AXFOLD_INLINE State combine(const State& a, const State& b) const {
    return op.combine(a, b);
  }

  AXFOLD_INLINE auto finish(const auto& state) const {
    if constexpr (!is_complete) {
      return doubles<1>{};  // so that the call adds no error of its own
    } else if constexpr (on_packs) {
      return op.finish(state);
    } else {
      auto value = op.finish(state);
      static_assert(element<decltype(value)>, "axfold: an op's finish must return an element type");
      return splat<1>(std::bit_cast<canonical_t<decltype(value)>>(value));
    }
  }
};

template <class Op, class T>
struct user_op_with_results : bound_user_op<Op, T> {
  using base = bound_user_op<Op, T>;
  using results = type_list<value_t<decltype(std::declval<base>().finish(std::declval<state_t<base, 1>>()))>>;
};

template <user_op Op>
struct definition<Op> : single_op<Op> {
  template <class T, class Policy>
  static user_op_with_results<Op, T> bind(const Op& op) {
    return {{op}};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// One of op::, or a copyable type with the const members identity(), lift(x), combine(a, b) and finish(state).
template <class Op>
concept reduction_op = requires { typename detail::definition<Op>::parameters; };

}  // namespace axfold::inline AXFOLD_ISA
