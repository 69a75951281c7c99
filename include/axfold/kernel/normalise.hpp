// The loops of softmax and log_softmax: find the peak, add the exponentials, scale. Each exponential is computed once.
#pragma once

#include <axfold/ops/adding.hpp>
#include <axfold/plan/tuning.hpp>
#include <axfold/simd/exponential.hpp>
#include <axfold/simd/fields.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

inline constexpr int softmax_lanes = 16;

// Contiguous lines of elements, `stride` bytes apart.
struct lines {
  std::byte* data;
  index_t stride;
};

// For a logarithm, the terms at the peak, which are 1, are counted apart. They would swamp the small ones.
template <class Lanes>
struct beside_ties {
  Lanes others, ties;
};

template <class Lanes>
AXFOLD_INLINE beside_ties<Lanes> operator+(const beside_ties<Lanes>& a, const beside_ties<Lanes>& b) {
  return {a.others + b.others, a.ties + b.ties};
}

// The output may be the input.
template <std::floating_point T, bool Log>
class normalising {
 public:
  static constexpr int width = softmax_lanes;

  // Each line is a slice, of at least `width` elements.
  AXFOLD_KERNEL static void rows(lines in, lines out, index_t length, index_t count) {
    for (index_t row = 0; row < count; ++row) {
      const std::byte* const from = in.data + row * in.stride;
      std::byte* const to = out.data + row * out.stride;
      const pack<T, 1> top = peak_of_row(from, length);
      if (!every_lane(isfinite(top))) [[unlikely]] {
        map_row(to, from, length, [](const lanes& x) { return unless_absent(x, not_a_number<T>); });
        continue;
      }
      const lanes peak = top.v;
      const lanes last = last_step(add_row(to, from, length, peak, in.stride)).v;
      map_row(to, Log ? from : to, length, [&](const lanes& x) { return Log ? x - peak - last : x * last; });
    }
  }

  // Each line holds one element of `count` slices: whole packs, and at most tuning::softmax_strip.
  AXFOLD_KERNEL static void columns(lines in, lines out, index_t length, index_t count) {
    struct column_pack {
      lanes peak, last;
      terms_total<width> sum;
    };
    std::array<column_pack, tuning::softmax_strip / width> states;
    const std::span packs(states.data(), static_cast<std::size_t>(count / width));
    const auto each_block = [&](const auto& visit) {
      for (index_t top = 0; top < length; top += tuning::far_block) {
        const std::byte* from = in.data + top * in.stride;
        std::byte* to = out.data + top * out.stride;
        for (column_pack& state : packs) {
          visit(state, from, to, std::min(tuning::far_block, length - top));
          from += sizeof(lanes);
          to += sizeof(lanes);
        }
      }
    };

    for (column_pack& state : packs) state = {-infinity<T>, 0, {}};
    each_block([&](column_pack& state, const std::byte* from, std::byte* /*to*/, index_t height) {
      rough_peak found;
      for (index_t r = 0; r < height; r += 2)
        found.take(at(from + r * in.stride), at(from + std::min(r + 1, height - 1) * in.stride));
      state.peak = maximum(state.peak, found.value());
    });

    for (column_pack& state : packs) state.peak = keep(isfinite(state.peak), state.peak, not_a_number<T>);
    each_block([&](column_pack& state, const std::byte* from, std::byte* to, index_t height) {
      const lanes peak = state.peak;
      terms<lanes> sum{};
      for (index_t r = 0; r < height; ++r) {
        const lanes x = at(from + r * in.stride);
        const auto term = term_of(x - peak);
        if constexpr (!Log) store(to + r * out.stride, unless_absent(x, term));
        sum = sum + term;
      }
      state.sum = state.sum + widened(sum);
    });

    for (column_pack& state : packs) state.last = keep(isfinite(state.peak), last_step(state.sum), 1);
    each_block([&](column_pack& state, const std::byte* from, std::byte* to, index_t height) {
      const lanes peak = state.peak;
      const lanes last = state.last;
      for (index_t r = 0; r < height; ++r) {
        const lanes x = at(Log ? from + r * in.stride : to + r * out.stride);
        store(to + r * out.stride, Log ? unless_absent(x, x - peak - last) : x * last);
      }
    });
  }

 private:
  using lanes = pack<T, width>;
  template <class Lanes>
  using terms = std::conditional_t<Log, beside_ties<Lanes>, Lanes>;
  template <int N>
  using terms_total = terms<total_t<T, N>>;
  static constexpr index_t size = sizeof(T);

  static lanes at(const std::byte* address, index_t i = 0) { return load<T, width>(address + i * size); }

  // An element that is -infinity has no share, whatever else its slice holds.
  static lanes unless_absent(const lanes& x, const lanes& result) {
    const auto absent = signed_bits(x) == signed_bits(lanes(-infinity<T>));
    return select(absent, lanes(Log ? -infinity<T> : 0), result);
  }

  template <class Lanes>
  static terms<Lanes> term_of(const Lanes& below) {
    if constexpr (Log)
      return {keep(below != 0, exp_below_peak(below)), keep(below == 0, Lanes(1))};
    else
      return exp_below_peak(below);
  }

  // `each` of the packs that some terms consist of.
  template <class Terms>
  static auto map_terms(const Terms& x, const auto& each) {
    if constexpr (Log)
      return beside_ties<decltype(each(x.others))>{each(x.others), each(x.ties)};
    else
      return each(x);
  }

  static terms_total<width> widened(const terms<lanes>& sum) {
    return map_terms(sum, [](const lanes& x) { return as_total<T>(x); });
  }

  // What the last pass subtracts, or multiplies by.
  static auto last_step(const auto& sum) {
    if constexpr (Log)
      return convert<T>(log_of_one_plus(collapse(sum.others) + (collapse(sum.ties) - 1)));
    else
      return convert<T>(1 / collapse(sum));
  }

  // The largest element, or NaN. So is a sum of opposite infinities, in a slice that has no finite peak anyway.
  struct rough_peak {
    lanes peak = -infinity<T>;
    typename lanes::mask_type spoilt = isnan(lanes(0));

    void take(const lanes& a, const lanes& b) {
      peak = raw_max(peak, raw_max(a, b));
      spoilt = spoilt | isnan(a + b);
    }

    [[nodiscard]] lanes value() const { return select(spoilt, lanes(not_a_number<T>), peak); }
  };

  struct larger {
    auto combine(const auto& a, const auto& b) const { return raw_max(a, b); }
  };

  static pack<T, 1> peak_of_row(const std::byte* from, index_t length) {
    rough_peak found;
    index_t i = 0;
    for (; i + 2 * width <= length; i += 2 * width) found.take(at(from, i), at(from, i + width));
    if (i < length) found.take(at(from, std::min(i, length - width)), at(from, length - width));
    if (any_lane(found.spoilt)) return not_a_number<T>;
    pack<T, 1> peak;
    fold_lanes<width / 2>(peak, found.peak, larger{});
    return peak;
  }

  // Adds the exponentials, and for softmax stores them. That leaves memory idle, so the next row is fetched meanwhile.
  static terms_total<1> add_row(std::byte* to, const std::byte* from, index_t length, const lanes& peak,
                                index_t next_row) {
    constexpr index_t leaf = 32 * width;  // a lane adds 16 times before its sum is widened
    const index_t whole = length - length % width;
    // The last pack may overlap the one before, so it is read before that is written.
    const auto last = term_of(at(from, length - width) - peak);
    const auto in_tail = last_lanes<sizeof(T), width>(length - whole);
    auto total = widened(map_terms(last, [&](const lanes& x) { return keep(in_tail, x); }));
    for (index_t start = 0; start < whole; start += leaf) {
      terms<lanes> sum{};
      const index_t end = std::min(start + leaf, whole);
      index_t i = start;
      for (; i + 2 * width <= end; i += 2 * width) {
        for (index_t line = 0; line < 2 * width * size; line += 64) prefetch(from, next_row + i * size + line);
        const auto pair = term_of(load<T, 2 * width>(from + i * size) - first_lane(peak));
        if constexpr (!Log) store(to + i * size, pair);
        sum = sum + map_terms(pair, [](const auto& x) { return x.v.lo + x.v.hi; });
      }
      if (i < end) {
        const auto term = term_of(at(from, i) - peak);
        if constexpr (!Log) store(to + i * size, term);
        sum = sum + term;
      }
      total = total + widened(sum);
    }
    if constexpr (!Log) store(to + (length - width) * size, last);
    terms_total<1> sum;
    fold_lanes<width / 2>(sum, total, adding(0));
    return sum;
  }

  static void map_row(std::byte* to, const std::byte* from, index_t length, const auto& f) {
    const lanes last = f(at(from, length - width));
    for (index_t i = 0; i + width <= length; i += width) store(to + i * size, f(at(from, i)));
    store(to + (length - width) * size, last);
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
