// Keeps the products of a weighted op on doubles in range, by taking powers of two out of its values and its weights.
#pragma once

#include <axfold/ops/pair.hpp>
#include <axfold/ops/unrounded.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// One number for the values of each slice, and one for its weights.
template <int N>
struct weighted_frame {
  doubles<N> values, weights;
};

// Products of a few such numbers are far from both ends of the range.
template <int N>
AXFOLD_INLINE auto is_everyday(const doubles<N>& x) {
  return is_smaller(x, 0x1p200) & !is_smaller(x, 0x1p-200);
}

// Op has `leaves_range(state)`, `shifted(state, exponents)` and `finish(state, exponents)`.
template <class Op>
struct kept_in_range {
  using results = typename Op::results;
  static constexpr op_traits traits{.rereads = true, .unrolled = false};

  template <int N>
  struct state {
    state_t<Op, N> scaled;
    weighted_frame<N> exponents;
  };

  Op op;

  template <class V>
  AXFOLD_INLINE state<V::width> identity() const {
    return {identity_at<V::width>(op), {of_zero, of_zero}};
  }
  template <class V>
  AXFOLD_INLINE state<V::width> lift(V x) const {
    const auto exponents = exponents_of(peaks::lift(x));
    x.first = with_exponent(keep((x.second != 0) | !isfinite(x.first), x.first), -exponents.values);
    x.second = with_exponent(x.second, -exponents.weights);
    return {op.lift(x), exponents};
  }
  template <int N>
  AXFOLD_KERNEL AXFOLD_HOST_DEVICE state<N> combine(const state<N>& a, const state<N>& b) const {
    const weighted_frame<N> common = peaks::combine(a.exponents, b.exponents);
    const auto moved = [&](const state<N>& x) {
      const weighted_frame<N> by{x.exponents.values - common.values, x.exponents.weights - common.weights};
      return any_lane(by.values + by.weights != 0) ? op.shifted(x.scaled, by) : x.scaled;
    };
    return {op.combine(moved(a), moved(b)), common};
  }
  template <int N>
  AXFOLD_INLINE auto finish(const state<N>& all) const {
    return op.finish(all.scaled, all.exponents);
  }

  // Zeros and NaNs leave the range too, and cost a second pass. Only a slice of extreme numbers gets a third, slow one.
  template <class Block>
  AXFOLD_INLINE auto reduce_block(const Block& block) const {
    using lanes = state<Block::width>;
    const auto usual = detail::reduce_block(op, block);
    const auto leaves_range = [](const auto& x) { return Op::leaves_range(x); };
    if (!block.any(leaves_range, usual)) [[likely]]
      return block.map([](const auto& x) { return lanes{x, {}}; }, usual);
    const auto found = block.map(
        [](const auto& x, const auto& greatest) {
          return choose(Op::leaves_range(x), lanes{x, exponents_of(greatest)}, lanes{x, {}});
        },
        usual, block.fold(peaks{}));
    const auto is_extreme = [](const lanes& x) {
      const auto [values, weights] = x.exponents;
      return ((values != 0) & (values != of_zero)) | ((weights != 0) & (weights != of_zero));
    };
    if (!block.any(is_extreme, found)) return found;
    return block.map([=](const lanes& x, const lanes& again) { return choose(is_extreme(x), again, x); }, found,
                     block.fold(*this));
  }

 private:
  static constexpr double of_zero = -2000;  // any other exponent wins over it

  // The greatest finite magnitudes. A value without weight has none.
  struct peaks {
    static constexpr op_traits traits{.exact = true, .unrolled = false};

    template <class V>
    AXFOLD_INLINE static weighted_frame<V::width> identity() {
      return {};
    }
    template <class V>
    AXFOLD_INLINE static weighted_frame<V::width> lift(const V& x) {
      return {keep(x.second != 0, size(x.first)), size(x.second)};
    }
    template <int N>
    AXFOLD_INLINE static weighted_frame<N> combine(const weighted_frame<N>& a, const weighted_frame<N>& b) {
      return {raw_max(a.values, b.values), raw_max(a.weights, b.weights)};
    }

    template <class T, int N>
    AXFOLD_INLINE static doubles<N> size(const pack<T, N>& x) {
      if constexpr (complex_number<T>)
        return raw_max(size(x.re), size(x.im));
      else
        return keep(isfinite(x), abs(x));
    }
  };

  // 0 for a peak of an everyday size.
  template <int N>
  AXFOLD_INLINE static weighted_frame<N> exponents_of(const weighted_frame<N>& greatest) {
    const auto of = [](const doubles<N>& peak) {
      [[maybe_unused]] const auto [mantissa, exponent] = split_exponent(peak);
      return keep(peak != 0, keep(!is_everyday(peak), exponent), of_zero);
    };
    return {of(greatest.values), of(greatest.weights)};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
