// The sums of a block's distances from a centre, and of their squares. The centre is a guess at the mean. Where it
// proves a bad one, or the squares leave the range, the block is folded again.
#pragma once

#include <axfold/ops/adding.hpp>
#include <axfold/ops/counted.hpp>
#include <axfold/ops/extreme.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class T, class Policy>
class deviations {
  using work = work_t<T, Policy>;
  using real = real_t<work>;
  using range = rescaling<real>;
  static constexpr bool rescales = needs_rescaling<T, Policy>;
  using frame_type = std::conditional_t<long_integer<T>, T, real>;

 public:
  // An element is measured as x * frame - centre or, if it is a 64-bit integer, as x - frame - centre.
  template <int N>
  struct origin {
    pack<frame_type, N> frame;
    pack<work, N> centre;
  };

  // Returns what `result(both sums, origin, count)` makes of them.
  template <class Block>
  AXFOLD_INLINE static auto of(const Block& block, const auto& result) {
    auto origins = first_origins(block);
    const auto counts = count_block(block);
    // The most that a slice takes: two to lower its scale, and two to find its mean.
    for (int retries = 4;; --retries) {
      const auto sums = block.fold(distances{}, origins);
      if (!block.any(is_suspect{}, sums, origins, counts) || retries == 0 ||
          !block.any(can_improve{}, sums, origins, counts)) [[likely]]
        return block.map(result, sums, origins, counts);
      origins = block.map(improved{}, sums, origins, counts);
    }
  }

 private:
  struct distances {
    using sums = fold_pair<adding<work>, adding<real, carries_error<T, Policy>>>;
    static constexpr op_traits traits{};
    static constexpr bool starts_at_zero = true;

    template <class V>
    AXFOLD_INLINE static auto identity() {
      return sums{}.template identity<V>();
    }
    template <int N>
    AXFOLD_INLINE static auto lift(const auto& x, const origin<N>& from) {
      const auto distance = [&] {
        // The frame is a power of two, so one rounding gives what two do. `improved` sees to the case of an underflow.
        if constexpr (rescales && has_fma && !complex_number<T>)
          return multiply_add<true>(convert<work>(x), from.frame, -from.centre);
        else
          return minus_by_fma(measured(x, from.frame), from.centre);
      }();
      return both{distance, decltype(sums::second)::as_term(squared_size(distance))};
    }
    AXFOLD_INLINE static auto combine(const auto& a, const auto& b) { return sums{}.combine(a, b); }
  };

  struct sampled : adding_slowly<work> {
    AXFOLD_INLINE static auto lift(const auto& x) { return convert<work>(x); }
    AXFOLD_INLINE static auto lift(const auto& x, const auto& frame) { return measured(x, frame); }
  };

  template <int N>
  AXFOLD_INLINE static pack<work, N> measured(const auto& x, [[maybe_unused]] const pack<frame_type, N>& frame) {
    if constexpr (long_integer<T>)
      return measuring_from{}(x, frame);
    else if constexpr (rescales)
      return convert<work>(x) * frame;
    else
      return convert<work>(x);
  }

  // The guess at the scale only saves time: squares that underflow are slow on some processors.
  template <class Block>
  AXFOLD_INLINE static auto first_origins(const Block& block) {
    using lanes = pack<real, Block::width>;
    const auto head = block.head();
    if constexpr (long_integer<T>) {
      using largest = extreme<T, seeking::greatest>;
      const auto tops = block.map([](const auto& key) { return largest::value(key); }, block.fold(largest{}));
      return block.map(
          [](const auto& top, const auto& sum, const auto& count) {
            return origin<Block::width>{top, sum / raw_max(resize<real>(count), 1)};
          },
          tops, head.fold(sampled{}, tops), count_block(head));
    } else {
      return block.map(
          [](const auto& sum, const auto& count) {
            const auto mean = keep(isfinite(sum), sum) * (1 / raw_max(resize<real>(count), 1));
            if constexpr (rescales) {
              const lanes size = abs(mean);
              const lanes scale = select((size < range::root_of_low / 256) & (size > 0), lanes(range::up),
                                         keep(size >= range::root_of_high, lanes(range::down), 1));
              return origin<Block::width>{scale, mean * scale};
            } else {
              return origin<Block::width>{1, mean};
            }
          },
          head.fold(sampled{}), count_block(head));
    }
  }

  struct improved {
    template <int N>
    AXFOLD_INLINE origin<N> operator()(const auto& sums, const origin<N>& from, const auto& count) const {
      using lanes = pack<real, N>;
      const lanes squares = collapse(sums.second);
      const lanes elements = raw_max(resize<real>(count), 1);
      const auto miss = sums.first / elements;
      // The correction for the centre's miss would take away most of the squares, and their accuracy.
      const auto cancels = isfinite(squares) & (squared_size(miss) * elements * 2 > squares);
      const auto centre = select(cancels, from.centre + miss, from.centre);
      if constexpr (rescales) {
        const lanes wanted = range::scale_for(squares + squared_size(from.centre));
        const auto rises = intersect((wanted > 1) & (from.frame == 1), count > 0);
        const auto falls = (wanted < 1) & (from.frame >= 1);
        const lanes factor =
            select(falls, select(from.frame > 1, lanes(1 / range::up), wanted), keep(rises, wanted, 1));
        // Beside a centre that is 0 or not tiny, it does not matter how an element underflows in a lower frame.
        const lanes frame = from.frame * factor;
        constexpr real tiny = std::numeric_limits<real>::min() * real(0x1p60);
        if constexpr (complex_number<T>)
          return {frame, centre * factor};
        else
          return {frame, keep((frame >= 1) | (abs(centre * factor) >= tiny), centre * factor)};
      } else {
        return {from.frame, centre};
      }
    }
  };

  // A quicker test, which holds wherever the next does.
  struct is_suspect {
    AXFOLD_INLINE auto operator()(const auto& sums, const auto& from, const auto& count) const {
      const auto squares = collapse(sums.second);
      const auto cancels = squared_size(sums.first) * 3 >= squares * resize<real>(count);
      const auto size = squares + squared_size(from.centre);
      return rescales ? cancels | (size < range::low) | (size >= range::high) : cancels;
    }
  };

  struct can_improve {
    AXFOLD_INLINE auto operator()(const auto& sums, const auto& from, const auto& count) const {
      const auto next = improved{}(sums, from, count);
      return (next.frame != from.frame) | (next.centre != from.centre);
    }
  };
};

}  // namespace axfold::detail::inline AXFOLD_ISA
