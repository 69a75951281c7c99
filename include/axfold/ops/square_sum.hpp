// The sum of squares, or its root. A block whose squares would leave the range is folded again at another scale.
#pragma once

#include <axfold/ops/adding.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The sum of the squares of x * scale.
template <int N>
struct scaled_squares {
  twofold<doubles<N>> sum;
  doubles<N> scale;
};

template <class T, class Policy, bool Root>
struct square_sum {
  using work = work_t<T, Policy>;
  using real = real_t<work>;
  using results = type_list<real_t<fractional_t<T>>>;
  static constexpr op_traits traits{};

  template <class V>
  AXFOLD_INLINE static auto identity() {
    if constexpr (is_scaled)
      return scaled_squares<V::width>{{}, range::up};
    else
      return total_t<real, V::width>{};
  }

  template <class V>
  AXFOLD_INLINE static auto lift(const V& x) {
    const like<real, V> scale = scales{}(squared_size(convert<work>(x)));
    return widened{}(rescaled::lift(x, scale), scale);
  }

  template <class State>
  AXFOLD_INLINE static State combine(const State& a, const State& b) {
    if constexpr (is_scaled) {
      if (!any_lane(a.scale != b.scale)) [[likely]]
        return {a.sum + b.sum, a.scale};
      const auto scale = minimum(a.scale, b.scale);
      const auto at_scale = [&](const State& x) { return x.sum * (scale / x.scale) * (scale / x.scale); };
      return {at_scale(a) + at_scale(b), scale};
    } else {
      return a + b;
    }
  }

  AXFOLD_INLINE static auto finish(const auto& total) {
    if constexpr (is_scaled)
      return as_unrounded(root(collapse(total.sum)), range::exponent_of(total.scale) * (Root ? 1 : 2));
    else
      return root(collapse(total));
  }

  AXFOLD_INLINE static auto fast_fold() { return fast{}; }
  AXFOLD_INLINE static auto is_doubtful(const auto& sum) { return out_of_range{}(sum); }

  // The root of a float that is rounded to double and then to float is the one that float would give.
  AXFOLD_INLINE static auto finish_fast(const auto& sum, const auto& /*count*/)
    requires(!Policy::compensated)
  {
    return root(sum);
  }

  AXFOLD_INLINE static auto reduce_block(const auto& block, const auto& sums) {
    if constexpr (rescales) {
      if (block.any(out_of_range{}, sums)) [[unlikely]] {
        const auto scale = block.map(scales{}, sums);
        return block.map(mended{}, sums, block.fold(rescaled{}, scale), scale);
      }
    }
    return block.map(widened{}, sums);
  }

 private:
  using range = rescaling<real>;
  static constexpr bool twofold_lanes = carries_error<T, Policy>;
  static constexpr bool rescales = needs_rescaling<T, Policy>;
  // A double holds any sum of squares of floats as it is.
  static constexpr bool is_scaled = std::same_as<real_t<T>, double>;

  AXFOLD_INLINE static auto root(const auto& x) { return Root ? sqrt(x) : x; }

  // A square that underflows is slow on some processors. So none does here, and a sum that shows it is out of range.
  struct fast : adding<real, twofold_lanes> {
    AXFOLD_INLINE static auto lift(const auto& x) {
      const auto z = convert<work>(x);
      if constexpr (!rescales)
        return fast::as_term(squared_size(z));
      else if constexpr (complex_number<T>)
        return fast::as_term(square(raised(z.re)) + square(raised(z.im)));
      else
        return fast::as_term(square(raised(z)));
    }

    // Doubles have the range for one instruction: the sum is 0 or at least 2^-511, and is x itself from 2^-403 up.
    AXFOLD_INLINE static auto raised(const auto& x) {
      if constexpr (sizeof(real) == 4)
        return size_at_least(x, 0x1p-63F);
      else
        return plus_by_fma(x, std::remove_cvref_t<decltype(x)>(0x1p-458));
    }
  };

  struct rescaled : adding_slowly<real, twofold_lanes> {
    template <int N>
    AXFOLD_INLINE static auto lift(const auto& x, const pack<real, N>& scale) {
      const auto z = convert<work>(x);
      // A complex number with an infinite part is infinite, even if the other is NaN.
      if constexpr (complex_number<T>)
        return rescaled::as_term(
            keep(!(is_infinite(z.re) | is_infinite(z.im)), squared_size(z * scale), infinity<real>));
      else
        return rescaled::as_term(square(z * scale));
    }

    AXFOLD_INLINE static auto is_infinite(const auto& x) { return magnitude_bits(x) == infinity_bits<real>; }
  };

  struct scales {
    AXFOLD_INLINE auto operator()(const auto& sum) const {
      return rescales ? range::scale_for(collapse(sum)) : decltype(collapse(sum))(1);
    }
  };

  struct out_of_range {
    AXFOLD_INLINE auto operator()(const auto& sum) const {
      const auto total = collapse(sum);
      const auto outside = rescales ? (total < range::low) | (total >= range::high) : total < 0;
      if constexpr (complex_number<T>)
        return outside | isnan(total);
      else
        return fast_math ? outside & is_number(total) : outside;
    }
  };

  struct widened {
    template <class Sum>
    AXFOLD_INLINE auto operator()(const Sum& sum) const {
      if constexpr (is_scaled)
        return (*this)(sum, decltype(collapse(sum))(1));
      else
        return as_total<real>(sum);
    }
    template <int N>
    AXFOLD_INLINE auto operator()(const auto& sum, const pack<real, N>& scale) const {
      if constexpr (is_scaled)
        return scaled_squares<N>{as_total<real>(sum), scale};
      else
        return as_total<real>(sum) * (1 / square(convert<double>(scale)));
    }
  };

  struct mended {
    AXFOLD_INLINE auto operator()(const auto& sum, const auto& again, const auto& scale) const {
      return widened{}(select(out_of_range{}(sum), again, sum), scale);
    }
  };
};

}  // namespace axfold::detail::inline AXFOLD_ISA
