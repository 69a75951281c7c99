// What an op is, once it is bound to an element type. It has the four members of a user's op, generic over lanes:
//
//   identity<V>()        the state of no element, for lanes as wide as V
//   lift(x)              the state of one element
//   combine(a, b)        the state of the elements of both
//   finish(state)        the result, or a tuple of those; it also gets the count if its traits ask for that
//
// with `traits` and the types of its `results`. That is all that it needs. For speed it may add
//
//   reduce_block(block)  the state of a whole block, which it may fold more than once
//   fast_fold()          a cheaper fold to start with, whose result reduce_block gets too and mends where it must
//   finish_fast(folded, count)
//                        the result of a slice of one block, straight from that fold, unless it `is_doubtful(folded)`;
//                        `finish_for<Out>` is the same for such an output, and `count_in(folded)` a slice's count
//   is_settled(state)    whether no further element could change the state, so that the rest need not be read
//   leading(state)       its first member, which is all that an element changes unless that fold of it is doubtful
//   add(leading, x)      that member with one more element
//
// A fold is the first three members and `traits`. It may keep a narrower state within a run, which `widen` ends, and
// may add
//
//   or_neutral(valid, x)        x, with an element that lifts to the identity in the other lanes
//   starts_at_zero              true if the identity is all zeros, which takes less to mask than others
//   placed_at(state, position)  the state with that as the position of its winner
//
// A block holds `length` elements of each of some slices, and deals in values that have a lane for each slice:
//
//   fold(f, argument)    combines f.lift(x, argument) over the elements that take part; the argument is optional
//   map(f, values...)    f of such values
//   any(test, values...) whether the test holds for some slice
//   head()               the block of its first 16 elements
#pragma once

#include <axfold/core/type_list.hpp>
#include <axfold/lanes/complex.hpp>
#include <axfold/lanes/convert.hpp>
#include <axfold/lanes/fields.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Counts are doubles: exact up to 2^53, and cheaper than 64-bit integers before AVX-512.
template <int N>
using doubles = pack<double, N>;

// Lanes of T, as many as V has.
template <class T, class V>
using like = pack<T, V::width>;

// What an op's `finish` wants to know of the number of elements in a slice.
enum class count_use : std::uint8_t { none, emptiness, value };

struct op_traits {
  int width = 16;      // the lanes that it is best run on; 1 if it takes only scalars
  bool exact = false;  // every order gives the same bits
  count_use count = count_use::none;
  bool rereads = false;       // reduce_block usually folds twice, and so wants the block in cache
  int position_bytes = 0;     // if `lift` also takes the element's position in its block, as integers of this size
  bool long_runs = false;     // an exact fold that is quickest on runs of many elements
  bool unrolled = true;       // false for a fold that seldom runs, or is too long to gain
  bool memory_bound = false;  // a fold that does so little that asking ahead for main memory only gets in its way
  index_t longest_block = 0;  // if an exact op can take more elements at once than the order's block has
};

// A cache line of floats. Narrower lanes take twice as many, to fill a register.
template <class Lane>
inline constexpr int width_for = sizeof(Lane) < 4 ? 32 : 16;

// Stands for an index in a list of results.
struct position {};

template <int N, class Fold>
AXFOLD_INLINE auto identity_at(const Fold& f) {
  return f.template identity<doubles<N>>();
}

template <class Op, int N>
using state_t = decltype(identity_at<N>(std::declval<const Op&>()));

template <class Fold, class State>
AXFOLD_INLINE auto widen(const Fold& f, const State& run) {
  if constexpr (requires { f.widen(run); })
    return f.widen(run);
  else
    return run;
}

template <class Fold, int N>
using folded_t = decltype(widen(std::declval<const Fold&>(), std::declval<state_t<Fold, N>>()));

// Folds that differ only in `lift` may name a base that they share, and so share the code that only combines.
template <class Fold>
struct combiner_of {
  using type = Fold;
};

template <class Fold>
  requires requires { typename Fold::combiner; }
struct combiner_of<Fold> {
  using type = typename Fold::combiner;
};

template <class Fold>
using combiner_t = typename combiner_of<Fold>::type;

template <class Fold, class Lanes>
AXFOLD_INLINE auto lift_at(const Fold& f, const Lanes& x, [[maybe_unused]] const auto& position) {
  if constexpr (Fold::traits.position_bytes > 0)
    return f.lift(x, position);
  else
    return f.lift(x);
}

template <class Op, class State, int N>
AXFOLD_INLINE auto finish_op(const Op& op, const State& state, [[maybe_unused]] const doubles<N>& count) {
  if constexpr (Op::traits.count == count_use::none)
    return op.finish(state);
  else
    return op.finish(state, count);
}

// What a finish returns, always as a tuple.
template <class Op>
AXFOLD_INLINE auto as_results(const auto& finished) {
  if constexpr (Op::results::size == 1)
    return std::tuple{finished};
  else
    return finished;
}

template <class Op, class State, int N>
AXFOLD_INLINE auto finish_all(const Op& op, const State& state, const doubles<N>& count) {
  return as_results<Op>(finish_op(op, state, count));
}

template <class Op, class T>
concept op_for = std::same_as<decltype(Op::traits), const op_traits> &&
                 requires(const Op& op, const state_t<Op, 1>& state, const lanes_t<T, 1>& x) {
                   typename Op::results;
                   requires std::is_trivially_copyable_v<state_t<Op, 1>>;
                   { lift_at(op, x, pack<index_t, 1>{}) } -> std::same_as<state_t<Op, 1>>;
                   { op.combine(state, state) } -> std::same_as<state_t<Op, 1>>;
                   finish_op(op, state, doubles<1>{});
                 };

// Lanes of elements, and which of them take part: a mask, or `all_lanes`.
template <class Value, class Valid>
struct sample {
  static constexpr bool masked = !std::same_as<Valid, all_lanes>;

  Value value;
  Valid valid;
};

// One whose mask leaves out just the NaNs.
template <class Value, class Valid>
struct sample_of_numbers : sample<Value, Valid> {};

// The same elements, of which at most these take part.
template <class Value, class Valid>
AXFOLD_INLINE auto within(const auto& valid, const sample<Value, Valid>& x) {
  const auto both_valid = intersect(x.valid, valid);
  return sample<Value, std::remove_const_t<decltype(both_valid)>>{x.value, both_valid};
}

// An element that takes no part keeps its place, as the identity. `position(P{})` gives its position as lanes P.
template <class Fold, class Value, class Valid, class... Argument>
AXFOLD_INLINE auto lift_sample(const Fold& f, const sample<Value, Valid>& x, [[maybe_unused]] const auto& position,
                               const Argument&... argument) {
  constexpr int width = Value::width;
  const auto lift = [&](const Value& value) {
    if constexpr (Fold::traits.position_bytes > 0)
      return f.lift(value, position(pack<signed_of_size<Fold::traits.position_bytes>, width>{}));
    else
      return f.lift(value, argument...);
  };
  if constexpr (std::same_as<Valid, all_lanes>) {
    return lift(x.value);
  } else if constexpr (width == 1) {
    return x.valid.v ? lift(x.value) : identity_at<1>(f);
  } else if constexpr (requires { f.or_neutral(x.valid, x.value); }) {
    return lift(f.or_neutral(x.valid, x.value));
  } else if constexpr (requires { requires Fold::starts_at_zero; }) {
    auto state = lift(x.value);
    each_pack([&](auto& each) { each = keep(x.valid, each); }, state);
    return state;
  } else {
    auto state = identity_at<width>(f);
    const auto lifted = lift(x.value);
    each_pack([&](auto& to, const auto& from) { to = select(x.valid, from, to); }, state, lifted);
    return state;
  }
}

// For a state after each step of an unrolled run. g++ would put off the additions until it has all their terms, and so
// run out of registers.
template <int N, class State>
AXFOLD_INLINE State pinned(State state) {
  if constexpr (N > 1) each_pack([](auto& each) { each = in_register(each); }, state);
  return state;
}

// Each slice takes its state from one of the two.
template <class Mask, class State>
AXFOLD_INLINE State choose(const Mask& m, const State& yes, State no) {
  each_pack([&](auto& to, const auto& from) { to = select(m, from, to); }, no, yes);
  return no;
}

// The fold that has nothing to find out, and for which a block is not read.
struct no_fold {
  struct nothing {};
  static constexpr op_traits traits{.exact = true};

  template <class V>
  AXFOLD_INLINE static nothing identity() {
    return {};
  }
  AXFOLD_INLINE static nothing lift(const auto& /*x*/) { return {}; }
  AXFOLD_INLINE static nothing combine(nothing /*a*/, nothing /*b*/) { return {}; }
};

template <class Fold>
concept may_settle = requires(const Fold& f, const folded_t<Fold, 1>& state) { f.is_settled(state); };

// For the lanes of one slice.
template <class Fold>
AXFOLD_INLINE bool is_settled([[maybe_unused]] const Fold& f, [[maybe_unused]] const auto& lanes) {
  if constexpr (may_settle<Fold>)
    return any_lane(f.is_settled(lanes));
  else
    return false;
}

template <class Op>
concept has_fast_fold = requires(const Op& op) { op.fast_fold(); };

// The fold that a block gets first. An op that rereads, and names none, makes all of its own.
template <class Op>
AXFOLD_INLINE auto first_fold([[maybe_unused]] const Op& op) {
  if constexpr (has_fast_fold<Op>)
    return op.fast_fold();
  else if constexpr (Op::traits.rereads)
    return no_fold{};
  else
    return op;
}

template <class Op>
using first_fold_t = decltype(first_fold(std::declval<const Op&>()));

// The states of a block, from the result of that fold.
template <class Op, class Block, class First>
AXFOLD_INLINE decltype(auto) reduce_block(const Op& op, const Block& block, const First& first) {
  if constexpr (has_fast_fold<Op>)
    return op.reduce_block(block, first);
  else if constexpr (Op::traits.rereads)
    return op.reduce_block(block);
  else
    return first;
}

template <class Op, class Block>
AXFOLD_INLINE auto reduce_block(const Op& op, const Block& block) {
  return reduce_block(op, block, block.fold(first_fold(op)));
}

template <class Op>
concept finishes_fast =
    requires(const Op& op, const folded_t<first_fold_t<Op>, 1>& folded) { op.finish_fast(folded, doubles<1>{}); };

template <class Op>
concept has_add = requires(const Op& op, const state_t<Op, 1>& state) { op.leading(state); };

// The lanes for which `add` does not suffice.
AXFOLD_INLINE auto needs_whole_state(const auto& op, const auto& x) { return op.is_doubtful(op.fast_fold().lift(x)); }

// The state of the same elements if position i becomes first + i * step. A state that holds positions overloads this.
template <class State>
AXFOLD_INLINE State renumbered(const State& state, const auto& /*first*/, index_t /*step*/ = 1) {
  return state;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
