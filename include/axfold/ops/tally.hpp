// What the kernels run: a reducer, and under a mask the count of each slice.
#pragma once

#include <axfold/ops/model.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Counts down, since a true lane is -1.
struct count_fold {
  template <class Lanes, class Valid>
  auto lift(const Lanes& /*x*/, const Valid& valid) const {
    constexpr std::size_t bytes = sizeof(value_t<Lanes>) < 4 ? 2 : 4;
    using lanes = pack<signed_of_size<bytes>, Lanes::width>;
    if constexpr (one_of<Valid, all_lanes, no_lanes>)
      return keep(valid, lanes(-1));
    else
      return signed_bits(resize<bytes>(valid));
  }

  auto combine(const auto& a, const auto& b) const { return a + b; }
};

template <class State, int N, bool Counted>
struct tally {
  State state;
};

template <class State, int N>
struct tally<State, N, true> {
  State state;
  doubles<N> count;
};

// Unless they are Counted, all slices go by the one count that the plan knows.
template <class Reducer, bool Counted>
struct tallying {
  static constexpr int width = Reducer::width;

  template <int N>
  using state = tally<state_t<Reducer, N>, N, Counted>;

  Reducer reducer;

  template <int N>
  state<N> identity() const {
    if constexpr (Counted)
      return {reducer.template identity<N>(), 0};
    else
      return {reducer.template identity<N>()};
  }

  template <class Tally>
  Tally combine(const Tally& a, const Tally& b) const {
    if constexpr (Counted)
      return {reducer.combine(a.state, b.state), a.count + b.count};
    else
      return {reducer.combine(a.state, b.state)};
  }

  template <class Tally>
  Tally shifted(Tally moved, double offset) const {
    moved.state = detail::shifted(reducer, moved.state, offset);
    return moved;
  }

  // The block comes with the count of all its elements.
  template <class Block>
  void absorb(state<Block::slices>& into, Block block) const {
    if constexpr (Block::masked && Counted && requires { reducer.shows_elements(block.fold(first_fold(reducer))); }) {
      const auto scanned = block.fold(opening{first_fold(reducer)});
      if (!every_lane(reducer.shows_elements(scanned))) [[unlikely]]
        block.count = resize<double>(-block.fold(count_fold{}));
      reducer.absorb(into.state, scanned, block);
    } else if constexpr (Block::masked && Counted) {
      const auto [scanned, negated] = block.fold(opening{both_folds{first_fold(reducer), count_fold{}}});
      block.count = resize<double>(-negated);
      reducer.absorb(into.state, scanned, block);
    } else {
      reducer.absorb(into.state, block.fold(opening{first_fold(reducer)}), block);
    }
    if constexpr (Counted) into.count = into.count + block.count;
  }

  template <class State, int N>
  static doubles<N> count_of(const tally<State, N, Counted>& finished, index_t unmasked) {
    if constexpr (Counted)
      return finished.count;
    else
      return unmasked;
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
