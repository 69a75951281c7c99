// The folds that find the least, the greatest or the largest of a block.
#pragma once

#include <axfold/ops/pair.hpp>
#include <axfold/ops/terms.hpp>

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
  static constexpr op_traits traits{
      .width = width_for<T>, .exact = true, .long_runs = sizeof(T) < 4, .longest_block = INT64_MAX};

  template <class Lanes>
  AXFOLD_INLINE static auto key(const Lanes& x) {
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
  AXFOLD_INLINE static auto value(const pack<K, N>& key) {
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

  template <class V>
  AXFOLD_INLINE static auto identity() {
    using keys = decltype(key(lanes_t<T, V::width>{}));
    using K = value_t<keys>;
    if constexpr (by_size)
      return keys(0);
    else if constexpr (std::floating_point<K>)
      return keys(infinity<K>);
    else
      return keys(least && std::integral<T> ? std::numeric_limits<K>::max() : std::numeric_limits<K>::min());
  }

  AXFOLD_INLINE static auto lift(const auto& x) { return key(x); }

  template <class K, int N>
  AXFOLD_INLINE static pack<K, N> combine(const pack<K, N>& a, const pack<K, N>& b) {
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
  AXFOLD_INLINE static auto in_order(const auto& bits) { return bits ^ ((bits >> 15) & 0x7fff); }
};

// The bare instruction, which may miss a NaN and the sign of a zero.
template <class T, bool Least>
struct bare_extreme {
  static constexpr op_traits traits{.exact = true};

  template <class V>
  AXFOLD_INLINE static like<T, V> identity() {
    return Least ? infinity<T> : -infinity<T>;
  }
  template <class V>
  AXFOLD_INLINE static V or_neutral(const auto& valid, const V& x) {
    return select(valid, x, identity<V>());
  }
  AXFOLD_INLINE static auto lift(const auto& x) { return x; }
  AXFOLD_INLINE static auto combine(const auto& a, const auto& b) {
    return in_register(Least ? raw_min(a, b) : raw_max(a, b));
  }
};

// That, beside a sum that shows the NaN.
template <class T, bool Least>
struct rough_extreme : bare_extreme<T, Least> {
  using bare = bare_extreme<T, Least>;

  template <class V>
  AXFOLD_INLINE static auto identity() {
    return both{bare::template identity<V>(), like<T, V>(0)};
  }
  AXFOLD_INLINE static auto lift(const auto& x) {
    const auto once = in_register(x);
    return both{once, once};
  }
  AXFOLD_INLINE static auto combine(const auto& a, const auto& b) {
    return both{bare::combine(a.first, b.first), in_register(a.second + b.second)};
  }
};

// On x86 the bare instruction passes over a NaN in its second operand, so those need no mask.
template <class T, bool Least, class Value, class Valid>
  requires(AXFOLD_HAS(__SSE2__) == 1)
AXFOLD_INLINE auto lift_sample(const rough_extreme<T, Least>& /*f*/, const sample_of_numbers<Value, Valid>& x,
                               const auto& /*position*/) {
  return both{x.value, Value(0)};
}

// A least and a greatest need only one such sum within a run.
template <class A, class B>
struct rough_extremes {
  using in_run = fold_pair<A, typename B::bare>;
  static constexpr op_traits traits = A::traits;

  template <class V>
  AXFOLD_INLINE static auto identity() {
    return in_run{}.template identity<V>();
  }
  AXFOLD_INLINE static auto lift(const auto& x) { return in_run{}.lift(in_register(x)); }
  template <class Lanes>
  AXFOLD_INLINE static auto combine(const both<both<Lanes, Lanes>, Lanes>& a, const auto& b) {
    return in_run{}.combine(a, b);
  }
  AXFOLD_INLINE static auto widen(const auto& run) { return both{run.first, both{run.second, run.first.second}}; }
  template <class Rough>
  AXFOLD_INLINE static auto combine(const both<Rough, Rough>& a, const auto& b) {
    return fold_pair<A, B>{}.combine(a, b);
  }
};

template <class T, bool A, bool B>
AXFOLD_INLINE rough_extremes<rough_extreme<T, A>, rough_extreme<T, B>> in_one_loop(rough_extreme<T, A> /*a*/,
                                                                                   rough_extreme<T, B> /*b*/) {
  return {};
}

}  // namespace axfold::detail::inline AXFOLD_ISA
