// A state is a pack or a plain struct of them. These functions reach its lanes without knowing its members.
#pragma once

#include <axfold/core/type_list.hpp>
#include <axfold/lanes/memory.hpp>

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

template <class State>
constexpr auto list_packs() {
  if constexpr (is_number_pack<State>) {
    return type_list<State>{};
  } else {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return joined_t<decltype(list_packs<std::remove_reference_t<decltype(field<I>(std::declval<State&>()))>>())...>{};
    }(std::make_index_sequence<field_count<State>()>{});
  }
}

// The element types of a state's packs.
template <class... Packs>
type_list<value_t<Packs>...> elements_of(type_list<Packs...>);

template <class State>
using lane_types = decltype(elements_of(list_packs<State>()));

// Calls f with the corresponding packs of states that have the same members, at any widths.
template <std::size_t I = 0, class F, class First, class... Rest>
AXFOLD_INLINE void each_pack(const F& f, First& first, Rest&... rest) {
  using state = std::remove_const_t<First>;
  if constexpr (is_number_pack<state>) {
    f(first, rest...);
  } else if constexpr (!std::is_aggregate_v<state>) {
    static_assert(never<state>, "axfold: the state of an op that takes packs is a pack, or a plain struct of packs");
  } else if constexpr (I < field_count<state>()) {
    // Each call that is not made is a function less to compile.
    if constexpr (is_number_pack<std::remove_cvref_t<decltype(field<I>(first))>>)
      f(field<I>(first), field<I>(rest)...);
    else
      each_pack(f, field<I>(first), field<I>(rest)...);
    if constexpr (I + 1 < field_count<state>()) each_pack<I + 1>(f, first, rest...);
  }
}

// The one lane of a pack, or of each pack of a struct, N times.
template <int N, class T>
AXFOLD_INLINE pack<T, N> spread_state(const pack<T, 1>& x) {
  return spread<N>(x);
}

template <int N, template <int> class State>
AXFOLD_INLINE State<N> spread_state(const State<1>& x) {
  State<N> all;
  each_pack([](auto& to, const auto& from) { to = from.v; }, all, x);
  return all;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
