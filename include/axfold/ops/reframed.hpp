// Runs a reducer on elements that are measured in another unit, or from another origin.
#pragma once

#include <axfold/ops/extreme.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Fold, class Map>
struct mapped_fold : Fold {
  Map map;

  auto lift(const auto& x, const auto& valid) const { return Fold::lift(map(x), valid); }
};

// A block of map(x).
template <class Block, class Map>
struct mapped_block {
  static constexpr int slices = Block::slices;

  const Block& block;
  Map map;
  doubles<slices> count;

  template <class Fold>
  AXFOLD_INLINE auto fold(const Fold& f) const {
    return block.fold(mapped_fold<Fold, Map>{f, map});
  }
};

template <class Block, class Map, class Each, class Lanes>
AXFOLD_INLINE auto beside(const mapped_block<Block, Map>& mapped, const Each& each, const Lanes& x) {
  return beside(mapped.block, each, x);
}

// The state of map(x) over one block.
template <class Reducer, class Block, class Map>
AXFOLD_INLINE auto state_of_mapped(const Reducer& reducer, const Block& block, const Map& map) {
  const mapped_block<Block, Map> mapped{block, map, block.count};
  auto state = reducer.template identity<Block::slices>();
  reducer.absorb(state, mapped.fold(reducer.scan()), mapped);
  return state;
}

// x - origin as a double, for an origin that is no smaller. The difference is taken before anything is rounded.
struct measuring_from {
  template <long_integer T, int N>
  AXFOLD_INLINE doubles<N> operator()(const pack<T, N>& x, const pack<T, N>& origin) const {
    return doubles<N>(0) - convert<double>(reinterpret<std::uint64_t>(origin - x));
  }
};

template <class State, class T, int N>
struct with_origin {
  State inner;
  pack<T, N> origin;
};

// Gives a reducer of doubles each 64-bit integer less the largest, which keeps the digits in which they differ.
// `moved(state, offset)` is the state of the same elements with that added to each.
template <long_integer T, class Inner>
struct from_largest {
  using largest = extreme<T, seeking::greatest>;
  using results = typename Inner::results;
  static constexpr int width = Inner::width;
  static constexpr bool merges_dearly = true;

  Inner inner;

  template <int N>
  with_origin<state_t<Inner, N>, T, N> identity() const {
    return {inner.template identity<N>(), std::numeric_limits<T>::min()};
  }

  template <class State>
  State combine(const State& a, const State& b) const {
    const auto origin = maximum(a.origin, b.origin);
    const auto at_origin = [&](const State& x) { return moved(x.inner, measuring_from{}(x.origin, origin)); };
    return {inner.combine(at_origin(a), at_origin(b)), origin};
  }

  largest scan() const { return {}; }

  template <class State>
  void absorb(State& state, const auto& key, const auto& block) const {
    const auto origin = largest::value(key);
    const auto measured = [&](const auto& x) { return measuring_from{}(x, beside(block, origin, x)); };
    state = combine(state, State{state_of_mapped(inner, block, measured), origin});
  }

  auto finish(const auto& state, const auto& count) const { return inner.finish(state.inner, count); }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
