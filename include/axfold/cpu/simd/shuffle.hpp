// Moves between the lanes of packs, and the folds across lanes that are made of them.
#pragma once

#include <axfold/cpu/simd/memory.hpp>
#include <axfold/lanes/fields.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <int First, class T, int N>
AXFOLD_INLINE pack<T, N> every_other(const pack<T, N>& a, const pack<T, N>& b) {
  if constexpr (pack<T, N>::split) {
    return {from_storage{}, {every_other<First>(a.v.lo, a.v.hi), every_other<First>(b.v.lo, b.v.hi)}};
  } else {
    return [&]<int... I>(std::integer_sequence<int, I...>) {
      return from_vector<T, N>(__builtin_shufflevector(to_vector(a), to_vector(b), (2 * I + First)...));
    }(std::make_integer_sequence<int, N>{});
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
  if constexpr (N == 1)
    return x.v;
  else if constexpr (pack<T, N>::split)
    return first_lane(x.v.lo);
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

// The same tree for N states at once: that of state_of(i) ends in lane i. `Step` and `first` are for the recursion.
template <int N, int Step, class Combiner, class StateOf>
AXFOLD_INLINE auto fold_each(const Combiner& combiner, const StateOf& state_of, int first = 0) {
  if constexpr (Step == N) {
    return state_of(first);
  } else {
    using state = decltype(state_of(0));
    state halves[2];
#pragma GCC unroll 2
    for (int i = 0; i < 2; ++i) halves[i] = fold_each<N, 2 * Step>(combiner, state_of, first + i * Step);
    state lower;
    state upper;
    each_pack(
        [](auto& low, auto& high, const auto& a, const auto& b) {
          low = interleave<Step, false>(a, b);
          high = interleave<Step, true>(a, b);
        },
        lower, upper, halves[0], halves[1]);
    return combiner.combine(lower, upper);
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
