// min, max and amax, with or without the index of the winner.
#pragma once

#include <axfold/ops/sum.hpp>

namespace axfold::op::inline AXFOLD_ISA {

struct min {};
struct max {};
struct amax {};

}  // namespace axfold::op::inline AXFOLD_ISA

namespace axfold::detail::inline AXFOLD_ISA {

enum class seeking : std::uint8_t { least, greatest, largest };

// The fold that finds an extreme. It works on keys, which take the fewest instructions to compare such that a NaN
// wins and -0 is below +0.
template <class T, seeking Goal>
struct extreme {
  static constexpr bool by_size = Goal == seeking::largest;
  static constexpr bool least = Goal == seeking::least;
  static constexpr bool as_signed =
      std::same_as<T, std::uint64_t> && !by_size;  // only those compare in one instruction
  using value_type = std::conditional_t<by_size && !half_float<T> && !std::same_as<T, bool>, term_t<size_of, T>, T>;

  template <class Lanes>
  static auto key(const Lanes& x) {
    if constexpr (std::integral<T>) {
      if constexpr (by_size || std::same_as<T, bool>)
        return size_of{}(x);
      else if constexpr (as_signed)
        return signed_bits(x) ^ INT64_MIN;
      else
        return x;
    } else if constexpr (by_size) {
      if constexpr (complex_number<T>)
        return magnitude_bits(abs(x));
      else
        return magnitude_bits(x);
    } else if constexpr (half_float<T>) {
      return in_order(signed_bits(x) ^ sign_flip) - nan_count();
    } else {
      return least ? x : -x;
    }
  }

  template <class K, int N>
  static auto value(const pack<K, N>& key) {
    if constexpr (as_signed) {
      return reinterpret<T>(key ^ INT64_MIN);
    } else if constexpr (std::integral<T>) {
      return key;
    } else if constexpr (half_float<T>) {
      return pack<T, N>{reinterpret<std::uint16_t>(by_size ? key : in_order(key + nan_count()) ^ sign_flip)};
    } else if constexpr (by_size) {
      return reinterpret<value_type>(key);
    } else {
      return least ? key : -key;
    }
  }

  template <class Lanes>
  auto lift(const Lanes& x, const auto& valid) const {
    using K = value_t<decltype(key(x))>;
    using limits = std::numeric_limits<K>;
    if constexpr (by_size)
      return keep(valid, key(x));
    else if constexpr (std::floating_point<K>)
      return keep(valid, key(x), infinity<K>);
    else
      return keep(valid, key(x), least && std::integral<T> ? limits::max() : limits::min());
  }

  template <class K, int N>
  pack<K, N> combine(const pack<K, N>& a, const pack<K, N>& b) const {
    if constexpr (std::floating_point<K> || (least && std::integral<T>))
      return minimum(a, b);
    else
      return maximum(a, b);
  }

 private:
  // The bits of a 16-bit float are ordered as integers once those of the negative ones are turned round. Subtracting
  // the number of negative NaNs then wraps them to the top, beside the positive ones.
  static constexpr std::int16_t sign_flip = least ? INT16_MIN : 0;
  static constexpr int nan_count() { return 0x7fff - infinity_bits<T>; }
  static auto in_order(const auto& bits) { return bits ^ ((bits >> 15) & 0x7fff); }
};

// The bare instruction, which may miss a NaN and the sign of a zero, beside a sum that shows the NaN.
template <class T, bool Least>
struct rough_extreme {
  auto lift(const auto& x, const auto& valid) const {
    const auto kept = in_register(keep(valid, x, Least ? infinity<T> : -infinity<T>));
    return both{kept, kept};
  }

  template <int N>
  auto lift(const pack<T, N>& x, const without_nans<mask<sizeof(T), N>>& /*valid*/) const {
    return both{nan_to_infinity<Least>(x), pack<T, N>(0)};
  }

  auto combine(const auto& a, const auto& b) const {
    return both{in_register(Least ? raw_min(a.first, b.first) : raw_max(a.first, b.first)),
                in_register(a.second + b.second)};
  }
};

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
    const auto better = beats(top, old);
    const auto worse = beats(old, top);
    if (every_lane(worse)) return;
    if constexpr (requires { block.numbering; }) {
      // A tie, or anything after a NaN, loses to a winner that came before the block.
      if (!any_lane(better) &&
          every_lane(unite(worse, intersect(isnan(old) | (old == top), block.numbering.first > best.place)))) {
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
        return search([&](const auto& x) { return equal(x) | isnan(comparable(fold::key(x))); });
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
