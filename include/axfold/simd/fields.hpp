// A state is a pack or a plain struct of them. These functions reach its lanes without knowing its members.
#pragma once

#include <axfold/simd/memory.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class T>
inline constexpr bool is_number_pack = false;

template <lane_number T, int N>
inline constexpr bool is_number_pack<pack<T, N>> = true;

struct any_field {
  template <class T>
  operator T() const;
};

template <class State, class... Fields>
consteval std::size_t field_count() {
  if constexpr (requires { State{Fields{}..., any_field{}}; })
    return field_count<State, Fields..., any_field>();
  else
    return sizeof...(Fields);
}

template <std::size_t I, class First, class... Rest>
AXFOLD_INLINE auto& nth(First& first, Rest&... rest) {
  if constexpr (I == 0)
    return first;
  else
    return nth<I - 1>(rest...);
}

template <std::size_t I, class State>
AXFOLD_INLINE auto& field(State& state) {
  constexpr std::size_t count = field_count<std::remove_const_t<State>>();
#define AXFOLD_FIELDS(n, ...)    \
  if constexpr (count == (n)) {  \
    auto& [__VA_ARGS__] = state; \
    return nth<I>(__VA_ARGS__);  \
  }
  AXFOLD_FIELDS(1, a)
  AXFOLD_FIELDS(2, a, b)
  AXFOLD_FIELDS(3, a, b, c)
  AXFOLD_FIELDS(4, a, b, c, d)
  AXFOLD_FIELDS(5, a, b, c, d, e)
  AXFOLD_FIELDS(6, a, b, c, d, e, f)
#undef AXFOLD_FIELDS
  static_assert(count <= 6,
                "axfold: a state on packs has at most 6 members; group the others in a struct of their own");
}

// Calls f with the corresponding packs of states that have the same members, at any widths.
template <std::size_t I = 0, class F, class First, class... Rest>
AXFOLD_INLINE void each_pack(const F& f, First& first, Rest&... rest) {
  using state = std::remove_const_t<First>;
  if constexpr (is_number_pack<state>) {
    f(first, rest...);
  } else if constexpr (!std::is_aggregate_v<state>) {
    static_assert(never<state>, "axfold: the state of an op that takes packs is a pack, or a plain struct of packs");
  } else if constexpr (I < field_count<state>()) {
    each_pack(f, field<I>(first), field<I>(rest)...);
    each_pack<I + 1>(f, first, rest...);
  }
}

// A copy that g++ cannot make in pieces smaller than a register, after which a load would stall.
template <class T, int N>
AXFOLD_INLINE pack<T, N> by_register(const pack<T, N>& x) {
  return load<T, N>(bytes_of(&x));
}

// A register at a time: g++ would copy the struct in halves, or clear it with a string instruction.
template <int N, class State>
AXFOLD_INLINE void copy_state(State& to, const State& from) {
  if constexpr (N == 1)
    to = from;
  else
    each_pack([](auto& a, const auto& b) { store(bytes_of(&a), opaque(b)); }, to, from);
}

// For states in memory: in registers, a lane that is chosen at run time would force them out.
template <class Scalar, class State>
AXFOLD_INLINE void get_lane(Scalar& to, const State& from, index_t lane) {
  if constexpr (std::same_as<Scalar, State>) {
    to = from;
  } else {
    each_pack([lane]<class T>(pack<T, 1>& one,
                              const auto& all) { one = load<T, 1>(bytes_of(&all) + lane * index_t{sizeof(T)}); },
              to, from);
  }
}

template <class Scalar, class State>
AXFOLD_INLINE void set_lane(State& to, index_t lane, const Scalar& from) {
  if constexpr (std::same_as<Scalar, State>) {
    to = from;
  } else {
    each_pack([lane](auto& all, const auto& one) { store(bytes_of(&all) + lane * index_t{sizeof(one)}, one); }, to,
              from);
  }
}

// Lanes [Count, 2 Count) in the place of lanes [0, Count); the others hold any of the lanes.
template <int Count, class T, int N>
AXFOLD_INLINE pack<T, N> upper_lanes(const pack<T, N>& x) {
  if constexpr (!pack<T, N>::split) {
    return [&]<int... I>(std::integer_sequence<int, I...>) {
      return from_vector<T, N>(__builtin_shufflevector(to_vector(x), to_vector(x), (I ^ Count)...));
    }(std::make_integer_sequence<int, N>{});
  } else if constexpr (Count == N / 2) {
    return {from_storage{}, {x.v.hi, x.v.hi}};
  } else {
    return {from_storage{}, {upper_lanes<Count>(x.v.lo), x.v.hi}};
  }
}

// The lanes of a and b whose number has the bit Count clear (Upper: set), a's in the place of the first kind and b's
// in that of the second.
template <int Count, bool Upper, class T, int N>
AXFOLD_INLINE pack<T, N> interleave(const pack<T, N>& a, const pack<T, N>& b) {
  if constexpr (!pack<T, N>::split) {
    return [&]<int... I>(std::integer_sequence<int, I...>) {
      return from_vector<T, N>(__builtin_shufflevector(
          to_vector(a), to_vector(b), ((I & ~Count) + (Upper ? Count : 0) + ((I & Count) != 0 ? N : 0))...));
    }(std::make_integer_sequence<int, N>{});
  } else if constexpr (Count == N / 2) {
    return {from_storage{}, {by_register(Upper ? a.v.hi : a.v.lo), by_register(Upper ? b.v.hi : b.v.lo)}};
  } else {
    return {from_storage{}, {interleave<Count, Upper>(a.v.lo, b.v.lo), interleave<Count, Upper>(a.v.hi, b.v.hi)}};
  }
}

template <class T, int N>
AXFOLD_INLINE T first_lane(const pack<T, N>& x) {
  if constexpr (pack<T, N>::split)
    return first_lane(x.v.lo);
  else if constexpr (N == 1)
    return x.v;
  else
    return to_vector(x)[0];
}

// Combines the first 2 Count lanes into one, always by the same tree: lane i with lane i + Count, and so on by halves.
template <int Count, class Scalar, class State, class Combiner>
AXFOLD_INLINE void fold_lanes(Scalar& result, const State& state, const Combiner& combiner) {
  if constexpr (Count == 0) {
    each_pack([](auto& one, const auto& all) { one = first_lane(all); }, result, state);
  } else {
    State upper;
    each_pack([](auto& to, const auto& from) { to = upper_lanes<Count>(from); }, upper, state);
    fold_lanes<Count / 2>(result, combiner.combine(state, upper), combiner);
  }
}

// The same tree for 2 Count states at once: that of states[i] ends in lane i of states[0].
template <int Count, class State, class Combiner>
AXFOLD_INLINE void fold_each(State* states, const Combiner& combiner) {
  if constexpr (Count > 0) {
    for (int i = 0; i < Count; ++i) {
      State lower;
      State upper;
      each_pack(
          [](auto& low, auto& high, const auto& a, const auto& b) {
            low = interleave<Count, false>(a, b);
            high = interleave<Count, true>(a, b);
          },
          lower, upper, states[i], states[i + Count]);
      states[i] = combiner.combine(lower, upper);
    }
    fold_each<Count / 2>(states, combiner);
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
