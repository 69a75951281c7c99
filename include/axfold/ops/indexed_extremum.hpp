// An extreme with the position of the first element that has it, or of the first NaN.
#pragma once

#include <axfold/ops/extreme.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The position is -1 while there is none, which as an unsigned number comes after all others.
template <class Lanes, class Positions>
struct winner {
  Lanes best;
  Positions position;
};

template <class Lanes, int N>
AXFOLD_INLINE auto renumbered(const winner<Lanes, pack<index_t, N>>& state, const auto& first, index_t step = 1) {
  const auto moved = (step == 1 ? state.position : state.position * step) + first;
  return winner<Lanes, pack<index_t, N>>{state.best, keep(state.position >= 0, moved, -1)};
}

template <class T, int N>
AXFOLD_INLINE pack<T, N> earlier(const pack<T, N>& a, const pack<T, N>& b) {
  return reinterpret<T>(raw_min(reinterpret<std::make_unsigned_t<T>>(a), reinterpret<std::make_unsigned_t<T>>(b)));
}

template <class T, seeking Goal, bool WithValue>
struct indexed_extremum {
  static constexpr bool by_size = Goal == seeking::largest;
  static constexpr bool least = Goal == seeking::least;
  using value_type = typename extreme<T, Goal>::value_type;
  using value_result = std::conditional_t<by_size && std::same_as<T, bool>, std::uint8_t, value_type>;
  using results = joined_t<std::conditional_t<WithValue, type_list<value_result>, type_list<>>, type_list<position>>;
  static constexpr op_traits traits{.exact = true, .position_bytes = 8, .unrolled = false};

  // Elements are compared as numbers that are as wide as their positions in a block.
  using number = std::conditional_t<std::integral<T> && sizeof(T) < 4, std::int32_t, computed_t<value_type>>;

  template <class V>
  AXFOLD_INLINE static winner<like<number, V>, like<index_t, V>> identity() {
    return {worst(), -1};
  }

  template <class V>
  AXFOLD_INLINE static winner<like<number, V>, like<index_t, V>> lift(const V& x, const like<index_t, V>& position) {
    return {ranked(x), position};
  }

  template <class State>
  AXFOLD_INLINE static State combine(const State& a, const State& b) {
    const auto better = (isnan(b.best) | beats(b.best, a.best)) & !isnan(a.best);
    const auto worse = (isnan(a.best) | beats(a.best, b.best)) & !isnan(b.best);
    return {least ? minimum(a.best, b.best) : maximum(a.best, b.best),
            select(better, b.position, select(worse, a.position, earlier(a.position, b.position)))};
  }

  AXFOLD_INLINE static auto finish(const auto& found) {
    if constexpr (!WithValue)
      return found.position;
    else if constexpr (std::integral<T>)
      return std::tuple{convert<value_result>(found.best), found.position};
    else
      return std::tuple{keep(found.position >= 0, found.best, by_size ? 0 : not_a_number<number>), found.position};
  }

  AXFOLD_INLINE static auto fast_fold()
    requires(!fast_math)
  {
    return race{};
  }

  AXFOLD_INLINE static auto is_doubtful(const auto& run)
    requires(std::floating_point<number> && !fast_math)
  {
    return WithValue && !by_size ? isnan(run.sum) | (run.best == 0) : isnan(run.sum);
  }

  // For slices without a mask.
  AXFOLD_INLINE static auto finish_fast(const auto& run, const auto& /*count*/)
    requires(!fast_math)
  {
    return finish(winner<decltype(run.best), decltype(run.position)>{run.best, raw_max(run.position, 0)});
  }

  template <class Block>
  AXFOLD_INLINE static auto reduce_block(const Block& block, const auto& found) {
    // Under a mask, no winner does not tell an empty slice from one whose elements are all the worst.
    if constexpr (Block::masked) {
      if (block.any([](const auto& run) { return run.position < 0; }, found)) [[unlikely]]
        return block.fold(indexed_extremum{});
    }
    constexpr auto state_of = [](const auto& best, const auto& position) {
      return decltype(identity<doubles<Block::width>>()){best, resize<index_t>(raw_max(position, 0))};
    };
    if constexpr (std::floating_point<number>) {
      if (block.any([](const auto& run) { return is_doubtful(run); }, found)) [[unlikely]] {
        return block.map(
            [=](const auto& run, const auto& exact) {
              const auto has_nan = exact.position >= 0;
              return state_of(WithValue ? exact.best : keep(!has_nan, run.best, not_a_number<number>),
                              select(has_nan, exact.position, run.position));
            },
            found, block.fold(first_nan{}));
      }
    }
    return block.map([=](const auto& run) { return state_of(run.best, run.position); }, found);
  }

 private:
  using place = signed_of_size<sizeof(number)>;

  AXFOLD_INLINE static number worst() {
    if constexpr (std::floating_point<number>)
      return least ? infinity<number> : -infinity<number>;
    else
      return least ? std::numeric_limits<number>::max() : std::numeric_limits<number>::min();
  }

  AXFOLD_INLINE static auto ranked(const auto& x) {
    if constexpr (by_size)
      return promote<number>(size_of{}(x));
    else
      return promote<number>(x);
  }

  AXFOLD_INLINE static auto beats(const auto& a, const auto& b) { return least ? a < b : a > b; }

  // Passes over NaNs, which its sum shows, and the sign of a zero. In a run, `b` is always the later element.
  struct race {
    static constexpr op_traits traits{.exact = true, .position_bytes = sizeof(place)};

    template <int N, bool InRun>
    struct state {
      pack<number, N> best;
      pack<place, N> position;
      std::conditional_t<integer<number>, no_fold::nothing, pack<number, N>> sum;
    };

    template <class V>
    AXFOLD_INLINE static state<V::width, true> identity() {
      return {worst(), -1, {}};
    }
    template <class V>
    AXFOLD_INLINE static state<V::width, true> lift(const V& x, const auto& position) {
      const auto value = in_register(ranked(x));
      if constexpr (integer<number>)
        return {value, resize<place>(position), {}};
      else
        return {value, resize<place>(position), value};
    }
    template <int N, bool InRun>
    AXFOLD_INLINE static state<N, InRun> combine(const state<N, InRun>& a, const state<N, InRun>& b) {
      auto position = a.position;
      if constexpr (!InRun) position = select(a.best == b.best, earlier(a.position, b.position), a.position);
      state<N, InRun> next{least ? raw_min(a.best, b.best) : raw_max(a.best, b.best),
                           select(beats(b.best, a.best), b.position, position),
                           {}};
      if constexpr (!integer<number>) next.sum = a.sum + b.sum;
      return next;
    }
    template <class State>
    AXFOLD_INLINE static State placed_at(State found, index_t position) {
      found.position = position;
      return found;
    }
    template <int N>
    AXFOLD_INLINE static state<N, false> widen(const state<N, true>& run) {
      return {run.best, run.position, run.sum};
    }
  };

  // The position of the first NaN, and the exact extreme if that is wanted.
  struct first_nan {
    static constexpr op_traits traits{.exact = true, .position_bytes = sizeof(place), .unrolled = false};

    template <class V>
    AXFOLD_INLINE static winner<like<number, V>, like<place, V>> identity() {
      return {worst(), -1};
    }
    template <class V>
    AXFOLD_INLINE static winner<like<number, V>, like<place, V>> lift(const V& x, const auto& position) {
      return {ranked(x), keep(isnan(ranked(x)), position, -1)};
    }
    template <class State>
    AXFOLD_INLINE static State combine(const State& a, const State& b) {
      if constexpr (!WithValue) return {a.best, earlier(a.position, b.position)};
      return {least ? minimum(a.best, b.best) : maximum(a.best, b.best), earlier(a.position, b.position)};
    }
  };
};

}  // namespace axfold::detail::inline AXFOLD_ISA
