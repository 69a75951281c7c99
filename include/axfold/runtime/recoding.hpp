// Changes to elements that let one kernel do the work of several.
#pragma once

#include <axfold/expr/source.hpp>
#include <axfold/ops/logsumexp.hpp>
#include <axfold/ops/product.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

// Flips bits that are chosen at run time. That turns max into min, and an unsigned integer into a signed one.
template <class T>
struct flipping {
  using bits = signed_of_size<sizeof(T)>;
  static constexpr bits sign = std::numeric_limits<bits>::min();

  bits flipped;

  template <int N>
  AXFOLD_INLINE pack<T, N> operator()(const pack<T, N>& x) const {
    return reinterpret<T>(signed_bits(x) ^ flipped);
  }

  // After the finish, it flips them back.
  auto operator()(const auto& x, const auto& /*count*/) const { return (*this)(x); }
};

// Gives the 16-bit floats of either kind the order of int16_t, with every NaN on top, as `extreme` does for one kind.
struct half_ordering {
  flipping<std::int16_t> flip;
  std::int16_t nans;  // how many have each sign

  template <int N>
  AXFOLD_INLINE pack<std::int16_t, N> operator()(const pack<std::int16_t, N>& x) const {
    return turned(flip(x)) - nans;
  }

  // After the finish of `max`.
  auto operator()(const auto& key, const auto& /*count*/) const { return flip(turned(key + nans)); }

 private:
  template <int N>
  AXFOLD_INLINE static pack<std::int16_t, N> turned(const pack<std::int16_t, N>& bits) {
    return bits ^ ((bits >> 15) & 0x7fff);
  }
};

// Sets the sign of a floating-point number, by masks that are chosen at run time: x, -x, |x| or -|x|.
template <class T>
struct signing {
  using bits = typename flipping<T>::bits;

  bits kept;
  flipping<T> flip;
  T if_empty;

  signing(bool absolute, bool negated)
      : kept(absolute ? ~flip.sign : -1), flip{negated ? flip.sign : 0}, if_empty(absolute ? 0 : not_a_number<T>) {}

  template <int N>
  AXFOLD_INLINE pack<T, N> operator()(const pack<T, N>& x) const {
    return flip(reinterpret<T>(signed_bits(x) & kept));
  }

  // After the finish of `min`.
  auto operator()(const auto& least, const auto& count) const { return keep(count > 0, flip(least), if_empty); }
};

// Clears bits that are chosen at run time: the sign of a float, or those that widening gave an unsigned integer.
template <class T>
struct clearing {
  typename flipping<T>::bits kept;

  template <int N>
  AXFOLD_INLINE pack<T, N> operator()(const pack<T, N>& x) const {
    return reinterpret<T>(signed_bits(x) & kept);
  }
};

// A formula: the input, as Lane, recoded.
template <class T, class Recoding, class Lane = T>
struct recoded_input {
  using value_type = Lane;
  using leaves = type_list<T>;
  static constexpr bool is_light = std::same_as<Recoding, flipping<float>>;

  Recoding recode;

  template <std::size_t First, int N>
  AXFOLD_INLINE auto at(const auto& place) const {
    return recode(load_as<Lane, T, N>(place[First]));
  }
};

// A mask for a source whose only leaf is of type T: nan::omit, chosen at run time.
template <class T>
struct nan_filter {
  using value_type = bool;
  using leaves = type_list<>;

  real_t<T> omits;  // 1 or 0

  template <std::size_t First, int N>
  AXFOLD_INLINE auto at(const auto& place) const {
    return (!isnan(load<T, N>(place[0]))) | (pack<real_t<T>, N>(omits) == 0);
  }
};

// Where the count does not matter, a NaN is as good as absent once it is the op's neutral element.
template <class Op>
struct neutralising {
  template <class T, int N>
  AXFOLD_INLINE pack<T, N> operator()(const pack<T, N>& x) const {
    const T neutral = std::same_as<Op, op::logsumexp> ? -infinity<T> : std::same_as<Op, op::prod> ? 1 : 0;
    return keep(!isnan(x), x, neutral);
  }
};

// The magnitude of (infinity, NaN) is infinite, but `nan::omit` drops that element.
template <class Real, bool OmitNan>
struct magnitude_as {
  auto operator()(const auto& z) const {
    const auto size = abs(convert<std::complex<Real>>(z));
    return OmitNan ? keep(!isnan(z), size, not_a_number<Real>) : size;
  }
};

// After the finish of `sum`.
struct averaging {
  auto operator()(const auto& total, const auto& count) const { return convert<double>(total) / count; }
};

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
