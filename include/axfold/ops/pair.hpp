// Two folds in one loop, and two ops in one pass.
#pragma once

#include <axfold/ops/op.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// std::pair is not trivially copyable.
template <class A, class B>
struct both {
  A first;
  B second;
};

template <class A, class B>
both(A, B) -> both<A, B>;

template <class A, class B>
AXFOLD_INLINE both<A, B> renumbered(const both<A, B>& state, const auto& first, index_t step = 1) {
  return {renumbered(state.first, first, step), renumbered(state.second, first, step)};
}

constexpr op_traits traits_of_pair(const op_traits& a, const op_traits& b) {
  return {.width = a.width < b.width ? a.width : b.width,
          .exact = a.exact && b.exact,
          .count = a.count > b.count ? a.count : b.count,
          .rereads = a.rereads || b.rereads,
          .position_bytes = a.position_bytes > b.position_bytes ? a.position_bytes : b.position_bytes,
          .long_runs = a.long_runs && b.long_runs,
          .unrolled = a.unrolled && b.unrolled};
}

template <class A, class B>
struct fold_pair {
  static constexpr op_traits traits = traits_of_pair(A::traits, B::traits);

  A first;
  B second;

  template <class V>
  AXFOLD_INLINE auto identity() const {
    return both{first.template identity<V>(), second.template identity<V>()};
  }
  AXFOLD_INLINE auto lift(const auto& x) const { return both{first.lift(x), second.lift(x)}; }
  AXFOLD_INLINE auto lift(const auto& x, const auto& position) const {
    return both{lift_at(first, x, position), lift_at(second, x, position)};
  }
  AXFOLD_INLINE auto combine(const auto& a, const auto& b) const {
    return both{first.combine(a.first, b.first), second.combine(a.second, b.second)};
  }
  AXFOLD_INLINE auto widen(const auto& run) const {
    return both{detail::widen(first, run.first), detail::widen(second, run.second)};
  }
};

template <class A, class B, class Value, class Valid, class... Argument>
AXFOLD_INLINE auto lift_sample(const fold_pair<A, B>& f, const sample<Value, Valid>& x, const auto& position,
                               const Argument&... argument) {
  return both{lift_sample(f.first, x, position, argument...), lift_sample(f.second, x, position, argument...)};
}

// An op's header may overload this for two folds that have work in common.
template <class A, class B>
AXFOLD_INLINE fold_pair<A, B> in_one_loop(const A& a, const B& b) {
  return {a, b};
}

// The states of a block for one op of a pair, from the result of their first folds.
template <std::size_t I, class Op, class Block, class Folded>
AXFOLD_INLINE auto reduce_block_of(const Op& op, const Block& block, const Folded& folded) {
  return reduce_block(op, block, block.map([](const auto& pair) { return field<I>(pair); }, folded));
}

template <class A, class B>
struct op_pair : fold_pair<A, B> {
  using results = joined_t<typename A::results, typename B::results>;

  AXFOLD_INLINE auto finish(const auto& state) const { return finish(state, doubles<1>{}); }
  AXFOLD_INLINE auto finish(const auto& state, const auto& count) const {
    return std::tuple_cat(finish_all(this->first, state.first, count), finish_all(this->second, state.second, count));
  }

  AXFOLD_INLINE auto fast_fold() const { return in_one_loop(first_fold(this->first), first_fold(this->second)); }
  AXFOLD_INLINE auto reduce_block(const auto& block, const auto& folded) const {
    return block.map([](const auto& a, const auto& b) { return both{a, b}; },
                     reduce_block_of<0>(this->first, block, folded), reduce_block_of<1>(this->second, block, folded));
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
