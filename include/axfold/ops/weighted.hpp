// sum, mean, var and stddev of elements that come in a pair with their weights.
#pragma once

#include <axfold/ops/sum.hpp>
#include <axfold/ops/variance.hpp>
#include <axfold/ops/weighted_range.hpp>
#include <axfold/ops/zipped.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// An element that is omitted takes its weight with it.
template <class T, class Weight, int N>
AXFOLD_INLINE auto is_number(const pack<both<T, Weight>, N>& x) {
  return is_number(x.first);
}

// The sums of the products and of the weights, in lanes of T.
template <class T, bool Twofold = false, bool Unrolled = true>
struct weighing {
  using sums = fold_pair<adding<T, Twofold>, adding<real_t<T>, Twofold>>;
  static constexpr op_traits traits{.unrolled = Unrolled};

  template <class V>
  AXFOLD_INLINE static auto identity() {
    return sums{}.template identity<V>();
  }
  AXFOLD_INLINE static auto combine(const auto& a, const auto& b) { return sums{}.combine(a, b); }
  AXFOLD_INLINE static auto lift(const auto& x) {
    const auto weight = convert<real_t<T>>(x.second);
    return both{adding<T, Twofold>::as_term(convert<T>(x.first) * weight), adding<real_t<T>, Twofold>::as_term(weight)};
  }
};

template <class T, class Policy, bool Mean>
struct weighted_sum {
  using work = work_t<T, Policy>;
  using results = type_list<T>;
  static constexpr op_traits traits{};

  template <class V>
  AXFOLD_INLINE static both<total_t<work, V::width>, total_t<real_t<work>, V::width>> identity() {
    return {};
  }
  AXFOLD_INLINE static auto lift(const auto& x) {
    if constexpr (is_single_precision<work>)
      return widely::lift(x);
    else
      return widened{}(fast::lift(x));
  }
  AXFOLD_INLINE static auto combine(const auto& a, const auto& b) {
    return both{a.first + b.first, a.second + b.second};
  }
  AXFOLD_INLINE static auto finish(const auto& sums) {
    const auto weight = collapse(sums.second);
    return Mean ? collapse(sums.first) / keep(weight != 0, weight, not_a_number<double>) : collapse(sums.first);
  }

  template <int N>
  AXFOLD_INLINE static auto finish(const auto& sums, const weighted_frame<N>& exponents) {
    return as_unrounded(finish(sums), Mean ? exponents.values : exponents.values + exponents.weights);
  }
  AXFOLD_INLINE static auto leaves_range(const auto& sums) {
    return is_smaller(sums.first.high, 0x1p-700) |
           !(is_smaller(sums.first.high, 0x1p700) & is_everyday(sums.second.high));
  }
  template <class Sums, int N>
  AXFOLD_INLINE static Sums shifted(const Sums& sums, const weighted_frame<N>& by) {
    const doubles<N> together = by.values + by.weights;
    return {{with_exponent(sums.first.high, together), with_exponent(sums.first.low, together)},
            {with_exponent(sums.second.high, by.weights), with_exponent(sums.second.low, by.weights)}};
  }

  AXFOLD_INLINE static auto fast_fold() { return fast{}; }

  // Floats whose products leave their range are added again as doubles.
  AXFOLD_INLINE static auto reduce_block(const auto& block, const auto& sums) {
    if constexpr (is_single_precision<work>) {
      if (block.any(out_of_range{}, sums)) [[unlikely]] {
        const auto mended = [](const auto& fast_sums, const auto& again) {
          return choose(out_of_range{}(fast_sums), again, widened{}(fast_sums));
        };
        return block.map(mended, sums, block.fold(widely{}));
      }
    }
    return block.map(widened{}, sums);
  }

 private:
  using fast = weighing<work, carries_error<T, Policy>>;
  using widely = weighing<in_double_t<T>, false, false>;

  struct out_of_range {
    AXFOLD_INLINE auto operator()(const auto& sums) const {
      return (!isfinite(sums.first)) | (!isfinite(sums.second)) | is_smaller(sums.first, 0x1p-100F);
    }
  };

  struct widened {
    AXFOLD_INLINE auto operator()(const auto& sums) const {
      return both{as_total<work>(sums.first), as_total<real_t<work>>(sums.second)};
    }
  };
};

// Its sums are of the distances from a centre near the mean. They move to another centre by a rule that holds for
// weights of any sign.
template <class T>
struct weighted_variance {
  using wide = in_double_t<T>;
  using results = type_list<real_t<T>>;
  static constexpr op_traits traits{.rereads = true};

  template <int N>
  struct state {
    doubles<N> weight;
    pack<wide, N> centre, distances;
    doubles<N> squares;
  };

  double ddof;
  bool takes_root;

  template <class V>
  AXFOLD_INLINE static state<V::width> identity() {
    return {};
  }
  template <class V>
  AXFOLD_INLINE static state<V::width> lift(const V& x) {
    const auto value = convert<wide>(x.first);
    return {convert<double>(x.second), value, {}, keep(!isfinite(value), doubles<V::width>(not_a_number<double>))};
  }
  template <int N>
  AXFOLD_INLINE static state<N> combine(const state<N>& a, const state<N>& b) {
    const doubles<N> share = abs(b.weight) / (abs(a.weight) + abs(b.weight));
    const auto centre = select(a.weight == 0, b.centre, a.centre + (b.centre - a.centre) * share);
    const state<N> first = about(centre, a), second = about(centre, b);
    return {a.weight + b.weight, centre, first.distances + second.distances, first.squares + second.squares};
  }
  template <int N>
  AXFOLD_INLINE doubles<N> finish(const state<N>& all) const {
    return spread(all, all.weight - ddof);
  }

  template <int N>
  AXFOLD_INLINE auto finish(const state<N>& all, const weighted_frame<N>& exponents) const {
    return as_unrounded(spread(all, all.weight - with_exponent(doubles<N>(ddof), -exponents.weights)),
                        exponents.values * (takes_root ? 1 : 2));
  }
  template <int N>
  AXFOLD_INLINE static auto leaves_range(const state<N>& x) {
    return is_smaller(x.squares, 0x1p-700) |
           !(is_smaller(x.squares, 0x1p700) & is_smaller(x.centre, 0x1p200) & is_everyday(x.weight));
  }
  template <int N>
  AXFOLD_INLINE static state<N> shifted(const state<N>& x, const weighted_frame<N>& by) {
    return {with_exponent(x.weight, by.weights), with_exponent(x.centre, by.values),
            with_exponent(x.distances, by.values + by.weights), with_exponent(x.squares, by.values * 2 + by.weights)};
  }

  // One pass, about the mean of the first elements. A slice that leaves its range, or for which that was a bad guess,
  // is folded again in doubles.
  template <class Block>
  AXFOLD_INLINE static auto reduce_block(const Block& block) {
    const auto joined = [](const auto& centre, const auto& sums) {
      return state<Block::width>{convert<double>(sums.weight), convert<wide>(centre), convert<wide>(sums.distances),
                                 convert<double>(sums.squares)};
    };
    const auto guesses = block.map([](const auto& sums) { return quotient_or_zero(sums.first, sums.second); },
                                   block.head().fold(weighing<T, false, false>{}));
    auto found = block.map(joined, guesses, block.fold(sums_about<T, true>{}, guesses));
    for (int round = 0; round < 2; ++round) {
      const auto is_doubtful = [round](const state<Block::width>& x) {
        const auto cancels = abs(inner(x.distances / x.weight, x.distances)) * 2 > abs(x.squares);
        const auto is_outside = (!isfinite(x.squares + x.weight)) | (abs(x.squares) < 0x1p-72);
        return round == 0 && is_single_precision<T> ? cancels | is_outside : cancels;
      };
      if (!block.any(is_doubtful, found)) [[likely]]
        break;
      const auto centres =
          block.map([](const auto& x) { return x.centre + quotient_or_zero(x.distances, x.weight); }, found);
      found = block.map([=](const auto& old, const auto& centre,
                            const auto& sums) { return choose(is_doubtful(old), joined(centre, sums), old); },
                        found, centres, block.fold(sums_about<wide, false>{}, centres));
    }
    return found;
  }

 private:
  template <class U, bool Unrolled>
  struct sums_about {
    static constexpr op_traits traits{.unrolled = Unrolled};

    template <int N>
    struct sums {
      pack<real_t<U>, N> weight;
      pack<U, N> distances;
      pack<real_t<U>, N> squares;
    };

    template <class V>
    AXFOLD_INLINE static sums<V::width> identity() {
      return {};
    }
    template <int N>
    AXFOLD_INLINE static sums<N> lift(const auto& x, const pack<U, N>& centre) {
      const auto weight = convert<real_t<U>>(x.second);
      const auto distance = convert<U>(x.first) - centre;
      const auto weighed = distance * weight;
      return {weight, weighed, inner(weighed, distance)};
    }
    template <int N>
    AXFOLD_INLINE static sums<N> combine(const sums<N>& a, const sums<N>& b) {
      return {a.weight + b.weight, a.distances + b.distances, a.squares + b.squares};
    }
  };

  template <int N>
  AXFOLD_INLINE doubles<N> spread(const state<N>& all, const doubles<N>& freedom) const {
    const doubles<N> rest = all.squares - inner(all.distances / all.weight, all.distances);
    const doubles<N> value = keep((freedom > 0) & (all.weight != 0), rest / freedom, not_a_number<double>);
    return takes_root ? sqrt(value) : value;
  }

  AXFOLD_INLINE static auto quotient_or_zero(const auto& a, const auto& b) { return keep(isfinite(a / b), a / b); }

  AXFOLD_INLINE static auto inner(const auto& a, const auto& b) {
    if constexpr (complex_number<T>)
      return a.re * b.re + a.im * b.im;
    else
      return a * b;
  }

  template <int N>
  AXFOLD_INLINE static state<N> about(const pack<wide, N>& centre, const state<N>& x) {
    const auto gap = x.centre - centre;
    const auto distances = x.distances + gap * x.weight;
    return {x.weight, centre, distances, x.squares + inner(distances + x.distances, gap)};
  }
};

template <class Op>
concept takes_weights = one_of<Op, op::sum, op::mean, op::var, op::stddev>;

template <takes_weights Op>
struct weighted {};

template <class Op>
struct definition<weighted<Op>> : single_op<Op> {
  static constexpr bool adds = true;

  template <class Pair, class Policy, class T = decltype(Pair::first)>
  static auto bind([[maybe_unused]] const Op& op) {
    const auto plain = [&] {
      if constexpr (one_of<Op, op::sum, op::mean>)
        return weighted_sum<T, Policy, std::same_as<Op, op::mean>>{};
      else
        return weighted_variance<T>{op.ddof, std::same_as<Op, op::stddev>};
    };
    if constexpr (std::same_as<real_t<T>, double>)
      return kept_in_range<decltype(plain())>{plain()};
    else
      return plain();
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
