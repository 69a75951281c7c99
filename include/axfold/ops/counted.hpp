// An op that also counts the elements of each slice, for slices that need not all have the same number.
#pragma once

#include <axfold/ops/pair.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// A block is too short to overflow 16 bits.
template <int Width>
struct count_fold {
  using lane = signed_of_size<(Width > 16 ? 2 : 4)>;
  static constexpr op_traits traits{.width = Width, .exact = true, .long_runs = true};
  static constexpr bool starts_at_zero = true;

  template <class V>
  AXFOLD_INLINE static like<lane, V> identity() {
    return 0;
  }
  template <class V>
  AXFOLD_INLINE static like<lane, V> lift(const V& /*x*/) {
    return 1;
  }
  AXFOLD_INLINE static auto combine(const auto& a, const auto& b) { return a + b; }
};

// How many elements of each slice take part.
template <class Block>
AXFOLD_INLINE auto count_block(const Block& block) {
  using counter = count_fold<Block::width>;
  if constexpr (Block::masked)
    return block.fold(counter{});
  else
    return block.map([length = block.length] { return pack<typename counter::lane, Block::width>(length); });
}

template <class State, int N>
struct with_count {
  State state;
  doubles<N> count;
};

template <class State, int N>
AXFOLD_INLINE with_count<State, N> renumbered(const with_count<State, N>& counted, const auto& first,
                                              index_t step = 1) {
  return {renumbered(counted.state, first, step), counted.count};
}

// The count that goes with a state: its own, or else that of every slice.
template <int N, class State>
AXFOLD_INLINE doubles<N> count_of(const State& /*state*/, const auto& length) {
  return length;
}

template <int N, class State>
AXFOLD_INLINE doubles<N> count_of(const with_count<State, N>& counted, const auto& /*length*/) {
  return counted.count;
}

template <class Op>
struct counted {
  using results = typename Op::results;
  static constexpr op_traits traits = [] {
    op_traits own = Op::traits;
    own.count = count_use::value;
    own.longest_block = 0;
    return own;
  }();

  Op op;

  template <class V>
  AXFOLD_INLINE auto identity() const {
    return join(op.template identity<V>(), like<double, V>(0));
  }
  template <class V>
  AXFOLD_INLINE auto lift(const V& x, const auto&... position) const {
    return join(op.lift(x, position...), like<double, V>(1));
  }
  AXFOLD_INLINE auto combine(const auto& a, const auto& b) const {
    return join(op.combine(a.state, b.state), a.count + b.count);
  }
  AXFOLD_INLINE auto finish(const auto& all, const auto& count) const { return finish_op(op, all.state, count); }

  AXFOLD_INLINE auto fast_fold() const {
    if constexpr (counts_lazily)
      return first_fold(op);
    else
      return fold_pair<first_fold_t<Op>, counter>{first_fold(op), {}};
  }

  static constexpr bool has_shortcut = finishes_fast<Op> && !Op::traits.exact;

  AXFOLD_INLINE auto is_doubtful(const auto& folded) const
    requires has_shortcut
  {
    return op.is_doubtful(folded.first);
  }
  AXFOLD_INLINE auto finish_fast(const auto& folded, const auto& /*length*/) const
    requires has_shortcut
  {
    return op.finish_fast(folded.first, folded.second);
  }
  AXFOLD_INLINE static auto count_in(const auto& folded)
    requires has_shortcut
  {
    return resize<double>(folded.second);
  }

  template <class Block>
  AXFOLD_INLINE auto reduce_block(const Block& block, const auto& folded) const {
    if constexpr (counts_lazily) {
      const auto& states = detail::reduce_block(op, block, folded);
      if (!block.any([&](const auto& state) { return is_identity<Block::width>(state); }, states)) [[likely]] {
        return block.map([](const auto& state) { return join(state, doubles<Block::width>(1)); }, states);
      }
      return block.map([](const auto& state, const auto& count) { return join(state, resize<double>(count)); }, states,
                       block.fold(counter{}));
    } else {
      return block.map([](const auto& state, const auto& pair) { return join(state, resize<double>(pair.second)); },
                       reduce_block_of<0>(op, block, folded), folded);
    }
  }

 private:
  using counter = count_fold<Op::traits.width>;

  // Where the count only tells whether a slice is empty, any state but the identity shows that it is not.
  static constexpr bool counts_lazily = Op::traits.exact && Op::traits.count != count_use::value;

  template <class State, int N>
  AXFOLD_INLINE static with_count<State, N> join(const State& state, const doubles<N>& count) {
    return {state, count};
  }

  template <int N, class State>
  AXFOLD_INLINE auto is_identity(const State& state) const {
    auto same = pack<typename counter::lane, N>(0) == 0;
    const State identity = identity_at<N>(op);
    each_pack([&](const auto& a, const auto& b) { same = intersect(same, signed_bits(a) == signed_bits(b)); }, state,
              identity);
    return same;
  }
};

template <class Op, bool Counted>
using counted_if = std::conditional_t<Counted, counted<Op>, Op>;

}  // namespace axfold::detail::inline AXFOLD_ISA
