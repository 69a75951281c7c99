// min, max and amax, with or without the index of the winner.
#pragma once

#include <axfold/ops/extreme.hpp>

namespace axfold::op::inline AXFOLD_ISA {

struct min {};
struct max {};
struct amax {};

}  // namespace axfold::op::inline AXFOLD_ISA

namespace axfold::detail::inline AXFOLD_ISA {

template <class T, seeking Goal>
struct extremum {
  using fold = extreme<T, Goal>;
  using value_type = typename fold::value_type;
  using results = type_list<std::conditional_t<fold::by_size && std::same_as<T, bool>, std::uint8_t, value_type>>;
  static constexpr int width = width_for<T>;
  static constexpr bool ignores_count = fold::by_size || std::integral<T>;
  static constexpr bool folds_once = true;

  template <int N>
  auto identity() const {
    return fold{}.lift(lanes_t<T, N>{}, no_lanes{});
  }

  auto combine(const auto& a, const auto& b) const { return fold{}.combine(a, b); }
  fold scan() const { return {}; }
  rough_extreme<T, fold::least> glance() const
    requires(std::floating_point<T> && !fold::by_size && !fast_math)
  {
    return {};
  }

  void absorb(auto& best, const auto& scanned, const auto& block) const {
    best = combine(best, key_of(scanned, block));
  }

  auto alone(const auto& scanned, const auto& block) const { return fold::value(key_of(scanned, block)); }

  // The count only tells whether a slice is empty, and a finite extreme shows that it is not.
  template <int N>
  static auto shows_elements(const both<pack<T, N>, pack<T, N>>& rough) {
    return isfinite(rough.first);
  }

  // The exact key of a block, from either fold.
  template <bool SignedZero = true>
  static auto key_of(const auto& scanned, const auto& block) {
    if constexpr (requires { scanned.second; }) {
      const auto doubtful = SignedZero ? isnan(scanned.second) | (scanned.first == 0) : isnan(scanned.second);
      if (any_lane(doubtful)) [[unlikely]]
        return block.fold(fold{});
      return fold::key(scanned.first);
    } else {
      return scanned;
    }
  }

  template <int N>
  auto finish(const auto& best, const doubles<N>& count) const {
    if constexpr (fold::by_size || std::integral<T>)
      return fold::value(best);
    else
      return select(count == 0, convert<T>(pack<computed_t<T>, N>(not_a_number<float>)), fold::value(best));
  }
};

template <class Key, int N>
struct winner {
  Key key;
  doubles<N> place;  // infinity while there is none
};

// A block is searched for its winner only if that could beat or tie the best so far, which soon becomes rare.
template <class T, seeking Goal, bool WithValue>
struct indexed_extremum {
  using plain = extremum<T, Goal>;
  using fold = typename plain::fold;
  using results = joined_t<std::conditional_t<WithValue, typename plain::results, type_list<>>, type_list<position>>;
  static constexpr int width = plain::width;
  static constexpr bool ignores_count = !WithValue || plain::ignores_count;

  template <int N>
  winner<state_t<plain, N>, N> identity() const {
    return {plain{}.template identity<N>(), infinity<double>};
  }

  template <class State>
  State combine(const State& a, const State& b) const {
    const auto old = comparable(a.key);
    const auto rival = comparable(b.key);
    const auto better = (isnan(rival) | beats(rival, old)) & !isnan(old);
    const auto worse = (isnan(old) | beats(old, rival)) & !isnan(rival);
    return {fold{}.combine(a.key, b.key), select(better, b.place, select(worse, a.place, raw_min(a.place, b.place)))};
  }

  fold scan() const { return {}; }

  auto glance() const { return first_fold(plain{}); }

  template <class State>
  void absorb(State& best, const auto& scanned, const auto& block) const {
    const auto old = comparable(best.key);
    if constexpr (requires { scanned.second; }) {
      if (every_lane(beats(old, scanned.first) & is_number(scanned.second))) return;
    }
    const auto key = plain::template key_of<WithValue>(scanned, block);
    const auto top = comparable(key);
    const auto ordered = !(isnan(old) | isnan(top));  // under -ffast-math, a NaN may pass any comparison
    const auto better = beats(top, old) & ordered;
    const auto worse = beats(old, top) & ordered;
    if (every_lane(worse)) return;
    if constexpr (requires { block.numbering; }) {
      // A tie, or anything after a NaN, loses to a winner that came before the block.
      if (!any_lane(better) && every_lane(unite(worse, intersect(isnan(old) | (ordered & (old == top)),
                                                                 block.numbering.first > best.place)))) {
        best.key = fold{}.combine(best.key, key);
        return;
      }
    }
    const State rival{key, first_at(top, block, [&](const auto& matches) { return block.find(matches); })};
    if (every_lane(better | worse))
      best = {select(better, key, best.key), select(better, rival.place, best.place)};
    else
      best = combine(best, rival);
  }

  template <class Block>
    requires requires(const Block& block) { block.rows; }
  auto alone(const auto& scanned, const Block& block) const {
    const auto key = plain::template key_of<WithValue>(scanned, block);
    const auto row = first_at(comparable(key), block, [&](const auto& matches) { return block.find_row(matches); });
    if constexpr (WithValue)
      return std::tuple{fold::value(key), row};
    else
      return row;
  }

  auto shifted(auto state, double offset) const {
    state.place = state.place + offset;
    return state;
  }

  auto finish(const auto& best, const auto& count) const {
    auto index = small_integer(keep(isfinite(best.place), best.place, -1));
    if constexpr (WithValue)
      return std::tuple{plain{}.finish(best.key, count), index};
    else
      return index;
  }

 private:
  // As numbers, under which -0 equals +0.
  static auto comparable(const auto& key) {
    const auto value = fold::value(key);
    return convert<computed_t<value_t<decltype(value)>>>(value);
  }

  // Searches for the first element that is the block's extreme. Where there is a NaN, that is.
  static auto first_at(const auto& top, const auto& block, const auto& search) {
    const auto equal = [&](const auto& x) { return comparable(fold::key(x)) == beside(block, top, x); };
    if constexpr (!std::integral<T>) {
      if (any_lane(isnan(top))) [[unlikely]]
        return search([&](const auto& x) {
          return (equal(x) & !isnan(beside(block, top, x))) | isnan(comparable(fold::key(x)));
        });
    }
    return search(equal);
  }

  static auto beats(const auto& a, const auto& b) { return Goal == seeking::least ? a < b : a > b; }
};

template <class Op, seeking Goal>
struct extremum_definition : single_op<Op> {
  static constexpr bool has_index = true;
  static constexpr bool needs_element = Goal != seeking::largest;
  using step = std::conditional_t<Goal == seeking::largest, void, extreme_step<Goal == seeking::greatest>>;

  template <class T, class Policy>
  static auto bind(const Op& /*op*/) {
    static_assert(Goal == seeking::largest || !complex_number<T>,
                  "axfold: complex numbers have no order; use op::amax for the largest magnitude");
    using index = typename Policy::index;
    if constexpr (std::same_as<index, no_index_t>)
      return extremum<T, Goal>{};
    else
      return indexed_extremum<T, Goal, std::same_as<index, with_index_t>>{};
  }
};

template <>
struct definition<op::min> : extremum_definition<op::min, seeking::least> {};
template <>
struct definition<op::max> : extremum_definition<op::max, seeking::greatest> {};
template <>
struct definition<op::amax> : extremum_definition<op::amax, seeking::largest> {};

}  // namespace axfold::detail::inline AXFOLD_ISA
