// A pack is N numbers that are worked on at once, and a mask is N truth values. This file has those of one lane. A back
// end adds wider ones with the same members and functions, so that one source gives the same bits at any width.
//
// Integer arithmetic wraps. Floating-point operations are done as written, and comparisons heed a NaN.
#pragma once

#include <axfold/core/element.hpp>
#include <axfold/lanes/as_written.hpp>

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

namespace axfold::detail::inline AXFOLD_ISA {

template <class T>
concept lane_number = integer<T> || std::floating_point<T>;

template <class T, int N>
struct pack;

// For lanes of `Bytes` bytes.
template <std::size_t Bytes, int N>
struct mask;

// Marks the constructors that take the storage itself. That of a pack of several `registers` is two halves.
struct from_storage {};

// A GPU would otherwise copy byte by byte. Its back end moves an operand that is not aligned.
template <std::size_t Bytes, class Byte>
AXFOLD_INLINE Byte* aligned_on_gpu(Byte* address) {
#ifdef __CUDACC__
  return static_cast<Byte*>(__builtin_assume_aligned(address, Bytes));
#else
  return address;
#endif
}

template <std::size_t Bytes>
struct mask<Bytes, 1> {
  using value_type = bool;
  static constexpr int width = 1;

  mutable bool v;

  AXFOLD_INLINE friend mask operator&(const mask& a, const mask& b) { return {a.v && b.v}; }
  AXFOLD_INLINE friend mask operator|(const mask& a, const mask& b) { return {a.v || b.v}; }
  AXFOLD_INLINE friend mask operator!(const mask& a) { return {!a.v}; }
  AXFOLD_INLINE friend bool any_lane(const mask& m) { return m.v; }
  AXFOLD_INLINE friend bool every_lane(const mask& m) { return m.v; }
};

template <lane_number T>
struct pack<T, 1> {
  using value_type = T;
  using mask_type = mask<sizeof(T), 1>;
  static constexpr int width = 1;
  static constexpr std::size_t registers = 1;

  // Never changed through const. g++ keeps a const struct out of registers unless it has a mutable member.
  mutable T v;

  pack() = default;
  template <lane_number U>
  AXFOLD_INLINE pack(U value) : v(static_cast<T>(value)) {}

  AXFOLD_INLINE static pack load(const std::byte* from) {
    T value;
    std::memcpy(&value, aligned_on_gpu<sizeof(T)>(from), sizeof(T));
    return value;
  }
  AXFOLD_INLINE void store(std::byte* to) const {
    const T value = v;  // or g++ may keep a floating member in an integer register
    std::memcpy(aligned_on_gpu<sizeof(T)>(to), &value, sizeof(T));
  }

  AXFOLD_INLINE friend pack operator+(const pack& a, const pack& b) {
    AXFOLD_AS_WRITTEN
#ifdef __CUDA_ARCH__
    if constexpr (!integer<T>) return unfused_sum(a.v, b.v);
#endif
    return fenced(a.wrapping() + b.wrapping());
  }
  AXFOLD_INLINE friend pack operator-(const pack& a, const pack& b) {
    AXFOLD_AS_WRITTEN
#ifdef __CUDA_ARCH__
    if constexpr (!integer<T>) return unfused_sum(a.v, -b.v);
#endif
    return fenced(a.wrapping() - b.wrapping());
  }
  AXFOLD_INLINE friend pack operator*(const pack& a, const pack& b) {
    if constexpr (integer<T>)
      return a.wrapping() * b.wrapping();
    else
      return unfused_product(a.v, b.v);
  }
  AXFOLD_INLINE friend pack operator/(const pack& a, const pack& b) { return quotient<T>(a.v, b.v); }
  AXFOLD_INLINE friend pack operator-(const pack& a) { return -a.wrapping(); }
  AXFOLD_INLINE friend pack operator&(const pack& a, const pack& b) { return a.v & b.v; }
  AXFOLD_INLINE friend pack operator|(const pack& a, const pack& b) { return a.v | b.v; }
  AXFOLD_INLINE friend pack operator^(const pack& a, const pack& b) { return a.v ^ b.v; }
  AXFOLD_INLINE friend pack operator<<(const pack& a, int bits) { return a.wrapping() << bits; }
  AXFOLD_INLINE friend pack operator>>(const pack& a, int bits) { return a.v >> bits; }

#define AXFOLD_COMPARISON(symbol)                                                \
  AXFOLD_INLINE friend mask_type operator symbol(const pack& a, const pack& b) { \
    AXFOLD_AS_WRITTEN                                                            \
    return {a.v symbol b.v && !a.hides_nan() && !b.hides_nan()};                 \
  }
  AXFOLD_COMPARISON(==)
  AXFOLD_COMPARISON(<)
  AXFOLD_COMPARISON(<=)
  AXFOLD_COMPARISON(>)
  AXFOLD_COMPARISON(>=)
#undef AXFOLD_COMPARISON
  AXFOLD_INLINE friend mask_type operator!=(const pack& a, const pack& b) { return !(a == b); }

  // One instruction each. A NaN in `a` is kept; one in `b`, and the sign of a zero, depend on the back end.
  AXFOLD_INLINE friend pack raw_min(const pack& a, const pack& b) {
    AXFOLD_AS_WRITTEN
    return b.v < a.v ? b.v : a.v;
  }
  AXFOLD_INLINE friend pack raw_max(const pack& a, const pack& b) {
    AXFOLD_AS_WRITTEN
    return a.v < b.v ? b.v : a.v;
  }

  AXFOLD_INLINE friend pack raw_select(const mask_type& m, const pack& yes, const pack& no) {
    return m.v ? yes.v : no.v;
  }
  AXFOLD_INLINE friend pack raw_abs(const pack& a) { return std::abs(a.v); }
  AXFOLD_INLINE friend pack raw_sqrt(const pack& a) { return std::sqrt(a.v); }
  AXFOLD_INLINE friend pack raw_floor(const pack& a) { return std::floor(a.v); }
  AXFOLD_INLINE friend pack raw_round(const pack& a) { return std::nearbyint(a.v); }
  AXFOLD_INLINE friend pack raw_fma(const pack& a, const pack& b, const pack& c) { return std::fma(a.v, b.v, c.v); }

  AXFOLD_INLINE friend pack opaque(const pack& a) {
    if constexpr (integer<T>)
      return a;
    else
      return opaque(a.v);
  }
  AXFOLD_INLINE friend pack in_register(const pack& a) { return a; }

 private:
  [[nodiscard]] AXFOLD_INLINE std::conditional_t<integer<T>, std::uint64_t, T> wrapping() const {
    return static_cast<std::conditional_t<integer<T>, std::uint64_t, T>>(v);
  }

  AXFOLD_INLINE static pack fenced(const pack& result) { return needs_barriers ? opaque(result) : result; }

  // Whether it is a NaN that a comparison may have been compiled to overlook.
  [[nodiscard]] AXFOLD_INLINE bool hides_nan() const {
    if constexpr (std::floating_point<T> && needs_barriers) {
      using bits = unsigned_of_size<sizeof(T)>;
      return std::bit_cast<bits>(v) << 1U > (std::bit_cast<bits>(std::numeric_limits<T>::max()) + 1) << 1U;
    } else {
      return false;
    }
  }
};

// 16-bit floats are only loaded, stored and converted.
template <half_float T, int N>
struct pack<T, N> {
  using value_type = T;
  static constexpr int width = N;

  pack<std::uint16_t, N> bits;
};

template <class T, int N>
struct pack<std::complex<T>, N> {
  using value_type = std::complex<T>;
  static constexpr int width = N;

  pack<T, N> re, im;
};

// N values of any element type, as they come from memory.
template <class T, int N>
using lanes_t = std::conditional_t<std::same_as<T, bool>, mask<1, N>, pack<T, N>>;

template <class Lanes>
using value_t = typename std::remove_cvref_t<Lanes>::value_type;

// The same bits as lanes of U.
template <lane_number U, lane_number T>
AXFOLD_INLINE pack<U, 1> reinterpret(const pack<T, 1>& x) {
  return std::bit_cast<U>(x.v);
}

template <lane_number T, int N>
AXFOLD_INLINE auto signed_bits(const pack<T, N>& x) {
  return reinterpret<signed_of_size<sizeof(T)>>(x);
}

// By the rules of static_cast: integers wrap, and a floating value must be within the range of U.
template <lane_number U, lane_number T>
AXFOLD_INLINE pack<U, 1> resize(const pack<T, 1>& x) {
  return x.v;
}

template <std::size_t To, std::size_t From>
AXFOLD_INLINE mask<To, 1> resize(const mask<From, 1>& m) {
  return {m.v};
}

// -1 where the mask is true, else 0.
template <std::size_t Bytes>
AXFOLD_INLINE pack<signed_of_size<Bytes>, 1> signed_bits(const mask<Bytes, 1>& m) {
  return m.v ? -1 : 0;
}

// The reverse.
template <integer T>
AXFOLD_INLINE mask<sizeof(T), 1> as_mask(const pack<T, 1>& bits) {
  return bits < 0;
}

// Bit i tells whether lane i is true.
template <std::size_t Bytes>
AXFOLD_INLINE std::uint64_t lane_bits(const mask<Bytes, 1>& m) {
  return m.v ? 1 : 0;
}

// Lanes First, First + 2, ... of a and then of b.
template <int First, class T>
AXFOLD_INLINE pack<T, 1> every_other(const pack<T, 1>& a, const pack<T, 1>& b) {
  return First == 0 ? a : b;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
