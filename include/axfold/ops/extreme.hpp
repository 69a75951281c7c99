// The folds that find the least, the greatest or the largest of a block.
#pragma once

#include <axfold/ops/sum.hpp>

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
    return both{pick(a.first, b.first), in_register(a.second + b.second)};
  }

  static auto pick(const auto& a, const auto& b) { return in_register(Least ? raw_min(a, b) : raw_max(a, b)); }
};

// A least and a greatest need only one such sum, and two would not fit the registers.
template <class A, class B>
struct rough_extremes {
  auto lift(const auto& x, const auto& valid) const { return both{A{}.lift(x, valid), B{}.lift(x, valid).first}; }

  template <class Lanes>
  auto combine(const both<both<Lanes, Lanes>, Lanes>& a, const auto& b) const {
    return both{A{}.combine(a.first, b.first), B::pick(a.second, b.second)};
  }

  auto seal(const auto& lanes) const { return both{lanes.first, both{lanes.second, lanes.first.second}}; }

  template <class Sealed>
  auto combine(const both<Sealed, Sealed>& a, const auto& b) const {
    return both_folds<A, B>{}.combine(a, b);
  }
};

template <class T, bool A, bool B>
rough_extremes<rough_extreme<T, A>, rough_extreme<T, B>> in_one_loop(rough_extreme<T, A> /*a*/,
                                                                     rough_extreme<T, B> /*b*/) {
  return {};
}

}  // namespace axfold::detail::inline AXFOLD_ISA
