// The states of many slices in memory. Each member of the state has an array of its own, so a pack loads from any
// slice.
#pragma once

#include <axfold/cpu/simd/packs.hpp>
#include <axfold/ops/op.hpp>

#include <span>

namespace axfold::detail::inline AXFOLD_ISA {

struct state_array {
  std::byte* data;
  index_t capacity;  // slices
  index_t first = 0;

  [[nodiscard]] state_array from(index_t slice) const { return {data, capacity, first + slice}; }
  // Of the member that has `before` bytes of a state before it.
  [[nodiscard]] std::byte* member(index_t before, index_t size) const {
    return data + before * capacity + first * size;
  }
};

// An op on scalars may have any state, which then counts as one member.
template <class State, int Width>
inline constexpr auto member_sizes = [] {
  if constexpr (Width == 1) {
    return std::array<index_t, 1>{sizeof(State)};
  } else {
    return []<class... T>(type_list<T...>) {
      return std::array<index_t, sizeof...(T)>{sizeof(T)...};
    }(lane_types<State>{});
  }
}();

template <class State, int Width>
inline constexpr index_t slice_bytes = [] {
  index_t bytes = 0;
  for (const index_t size : member_sizes<State, Width>) bytes += size;
  return bytes;
}();

// The array was made for an op of that width, of which the state may have all lanes or one.
template <int Width, class State>
AXFOLD_INLINE State load_state(const state_array& from, index_t slice) {
  if constexpr (Width == 1) {
    std::array<std::byte, sizeof(State)> bytes;
    std::memcpy(bytes.data(), from.from(slice).member(0, sizeof(State)), sizeof(State));
    return std::bit_cast<State>(bytes);
  } else {
    State state;
    index_t before = 0;
    each_pack(
        [&]<class T, int N>(pack<T, N>& member) {
          member = load<T, N>(from.member(before, sizeof(T)) + slice * index_t{sizeof(T)});
          before += index_t{sizeof(T)};
        },
        state);
    return state;
  }
}

template <int Width, class State>
AXFOLD_INLINE void store_state(const state_array& to, index_t slice, const State& state) {
  if constexpr (Width == 1) {
    std::memcpy(to.from(slice).member(0, sizeof(State)), &state, sizeof(State));
  } else {
    index_t before = 0;
    each_pack(
        [&]<class T, int N>(const pack<T, N>& member) {
          store(to.member(before, sizeof(T)) + slice * index_t{sizeof(T)}, member);
          before += index_t{sizeof(T)};
        },
        state);
  }
}

AXFOLD_SETUP inline void copy_states(std::span<const index_t> sizes, const state_array& to, const state_array& from,
                                     index_t slices) {
  index_t before = 0;
  for (const index_t size : sizes) {
    std::memcpy(to.member(before, size), from.member(before, size), static_cast<std::size_t>(slices * size));
    before += size;
  }
}

// In each of `repeats` steps, `slices` states of `earlier` are combined with as many of `later`. The results follow
// each other in `to`. Whole packs are read and written, and one more of the identity after the last.
struct state_merge {
  state_array to, earlier, later;
  index_t slices;
  index_t repeats = 1, stride = 0;
};

template <class Fold, int N>
AXFOLD_KERNEL void merge_states(const void* fold, const state_merge& given) {
  using state = folded_t<Fold, N>;
  Fold f = *static_cast<const Fold*>(fold);  // no store can change these copies
  state_merge task = given;
  for (index_t repeat = 0; repeat < task.repeats; ++repeat) {
    for (index_t i = 0, at = repeat * task.stride; i < task.slices; i += N) {
      store_state<N>(task.to, repeat * task.slices + i,
                     f.combine(load_state<N, state>(task.earlier, at + i), load_state<N, state>(task.later, at + i)));
    }
  }
  store_state<N>(task.to, task.repeats * task.slices, widen(f, identity_at<N>(f)));
}

// Stack memory until the calling function returns, for code that knows the size of states but not their type.
#define AXFOLD_STACK_BYTES(bytes) \
  static_cast<std::byte*>(__builtin_alloca_with_align(static_cast<std::size_t>(bytes) + 1, 512))
#define AXFOLD_STACK_ARRAY(T, count) static_cast<T*>(__builtin_alloca((count) * sizeof(T) + 1))

}  // namespace axfold::detail::inline AXFOLD_ISA
