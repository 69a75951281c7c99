// Packs and masks in registers. One that is wider than a register is two halves, so that the same source gives the same
// bits on every instruction set.
#pragma once

#include <axfold/lanes/pack.hpp>

#include <xsimd/config/xsimd_config.hpp>

// A missing file ends the build with one message, where an #error would be followed by a flood of others.
#if XSIMD_VERSION_MAJOR < 14
#include "axfold needs xsimd 14 or later, but the include path has an older one"
#endif

// g++ 12 warns about the placeholder operands inside its own AVX-512 intrinsics.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif
#include <xsimd/xsimd.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

inline constexpr std::size_t register_bytes = XSIMD_WITH_AVX512BW ? 64 : XSIMD_WITH_AVX2 ? 32 : 16;

template <std::size_t Bytes, int N>
inline constexpr bool spans_registers = Bytes * std::size_t{N} > register_bytes;

template <class Half>
struct halves {
  Half lo, hi;
};

// The compiler's own vectors do what xsimd has no call for: conversions between register sizes, and free shuffles.
template <class T, int N>
struct native_vector {
  using type [[gnu::vector_size(sizeof(T) * std::size_t{N})]] = T;
};

template <class T, int N>
using vector_t = typename native_vector<T, N>::type;

// On x86 the kinds of register are named. Of those that xsimd would prefer, AVX-VNNI's round twice in fma, and
// AVX-512's short ones do not compile under g++ 12 at -O0.
using sse_registers = std::conditional_t<XSIMD_WITH_FMA3_SSE, xsimd::fma3<xsimd::sse4_2>, xsimd::sse4_2>;
using avx_registers = std::conditional_t<XSIMD_WITH_FMA3_AVX2, xsimd::fma3<xsimd::avx2>, xsimd::avx2>;

template <class T, int N>
struct storage_of {
  using numbers =
      std::conditional_t<XSIMD_WITH_SSE4_2 && (sizeof(T) * N == 16 || sizeof(T) * N == 32),
                         xsimd::batch<T, std::conditional_t<sizeof(T) * N == 32, avx_registers, sse_registers>>,
                         xsimd::make_sized_batch_t<T, std::size_t{N}>>;
  using flags = typename numbers::batch_bool_type;
};

template <class T, int N>
  requires spans_registers<sizeof(T), N>
struct storage_of<T, N> {
  using numbers = halves<pack<T, N / 2>>;
  using flags = halves<mask<sizeof(T), N / 2>>;
};

// These define a function of one or two operands, for halves and for a register.
#define AXFOLD_UNARY(Result, name, ...)                      \
  AXFOLD_INLINE friend Result name(const Result& a) {        \
    if constexpr (split)                                     \
      return {from_storage{}, {name(a.v.lo), name(a.v.hi)}}; \
    else                                                     \
      return {from_storage{}, __VA_ARGS__};                  \
  }
#define AXFOLD_BINARY(Result, name, Operand, ...)                            \
  AXFOLD_INLINE friend Result name(const Operand& a, const Operand& b) {     \
    AXFOLD_AS_WRITTEN                                                        \
    if constexpr (split)                                                     \
      return {from_storage{}, {name(a.v.lo, b.v.lo), name(a.v.hi, b.v.hi)}}; \
    else                                                                     \
      return {from_storage{}, __VA_ARGS__};                                  \
  }

template <std::size_t Bytes, int N>
struct mask {
  using value_type = bool;
  static constexpr int width = N;
  static constexpr bool split = spans_registers<Bytes, N>;

  mutable typename storage_of<signed_of_size<Bytes>, N>::flags v;

  mask() = default;
  AXFOLD_INLINE mask(from_storage /*tag*/, const decltype(v)& storage) : v(storage) {}

  AXFOLD_BINARY(mask, operator&, mask, a.v& b.v)
  AXFOLD_BINARY(mask, operator|, mask, a.v | b.v)
  AXFOLD_UNARY(mask, operator!, !a.v)

  AXFOLD_INLINE friend bool any_lane(const mask& m) {
    if constexpr (split)
      return any_lane(m.v.lo | m.v.hi);
    else
      return xsimd::any(m.v);
  }

  AXFOLD_INLINE friend bool every_lane(const mask& m) {
    if constexpr (split)
      return every_lane(m.v.lo & m.v.hi);
    else
      return xsimd::all(m.v);
  }
};

template <class Register>
AXFOLD_INLINE Register opaque_register(Register value) {
  if constexpr (is_clang && std::floating_point<typename Register::value_type>) {
    // As integers, or -fno-honor-nans would take it that no NaN comes out.
    value =
        xsimd::bitwise_cast<typename Register::value_type>(opaque_register(xsimd::bitwise_cast<std::int32_t>(value)));
  } else {
    asm("" : AXFOLD_IN_PLACE(value.data));
  }
  return value;
}

template <class T, int N>
struct pack {
  using value_type = T;
  using mask_type = mask<sizeof(T), N>;
  static constexpr int width = N;
  static constexpr std::size_t registers = (sizeof(T) * N + register_bytes - 1) / register_bytes;
  static constexpr bool split = registers > 1;

  mutable typename storage_of<T, N>::numbers v;  // as in a pack of one lane

  pack() = default;
  AXFOLD_INLINE pack(from_storage /*tag*/, const decltype(v)& storage) : v(storage) {}

  template <lane_number U>
  AXFOLD_INLINE pack(U value) {
    if constexpr (split)
      v.lo = v.hi = value;
    else
      v = decltype(v)(static_cast<T>(value));
  }

  AXFOLD_INLINE static pack load(const std::byte* from) {
    if constexpr (split) {
      return {from_storage{}, {pack<T, N / 2>::load(from), pack<T, N / 2>::load(from + sizeof(T) * N / 2)}};
    } else {
      // xsimd loads integers with lddqu, which compilers do not fold into the instruction that uses them.
      vector_t<T, N> lanes;
      std::memcpy(&lanes, from, sizeof(lanes));
      return {from_storage{}, reinterpret_cast<decltype(v.data)>(lanes)};
    }
  }

  AXFOLD_INLINE void store(std::byte* to) const {
    if constexpr (split) {
      v.lo.store(to);
      v.hi.store(to + sizeof(v.lo));
    } else {
      v.store_unaligned(reinterpret_cast<T*>(to));
    }
  }

  AXFOLD_BINARY(pack, operator+, pack, fenced(bare(a.v) + bare(b.v)))
  AXFOLD_BINARY(pack, operator-, pack, fenced(bare(a.v) - bare(b.v)))
  AXFOLD_BINARY(pack, operator*, pack, fenced<can_fuse>(with_sign(factor(a.v) * factor(b.v))))
  AXFOLD_BINARY(pack, operator/, pack, quotient<T>(a.v.data, b.v.data))  // On NEON, xsimd's is only an estimate.
  AXFOLD_BINARY(pack, operator&, pack, a.v& b.v)
  AXFOLD_BINARY(pack, operator|, pack, a.v | b.v)
  AXFOLD_BINARY(pack, operator^, pack, a.v ^ b.v)
  AXFOLD_BINARY(mask_type, operator==, pack, as_flags(compared(a.v) == compared(b.v)))
  AXFOLD_BINARY(mask_type, operator!=, pack, as_flags(compared(a.v) != compared(b.v)))
  AXFOLD_BINARY(mask_type, operator<, pack, as_flags(compared(a.v) < compared(b.v)))
  AXFOLD_BINARY(mask_type, operator<=, pack, as_flags(compared(a.v) <= compared(b.v)))
  AXFOLD_BINARY(pack, raw_min, pack, pick<true>(a.v, b.v))
  AXFOLD_BINARY(pack, raw_max, pack, pick<false>(a.v, b.v))
  AXFOLD_UNARY(pack, operator-, negated(a.v))
  AXFOLD_UNARY(pack, raw_abs, xsimd::abs(a.v))
  AXFOLD_UNARY(pack, raw_sqrt, exact_sqrt(a.v))
  AXFOLD_UNARY(pack, opaque, opaque_register(a.v))
#if XSIMD_WITH_SSE4_1
  AXFOLD_UNARY(pack, raw_floor, xsimd::floor(a.v))
  AXFOLD_UNARY(pack, raw_round, xsimd::nearbyint(a.v))
#else
  // xsimd's stand-ins lose the sign of a zero. Adding 2^digits leaves no room for a fraction, and so rounds to even.
  AXFOLD_INLINE friend pack raw_round(const pack& a) {
    const pack whole = 1 / std::numeric_limits<T>::epsilon();
    const pack size = raw_abs(a);
    const pack rounded = raw_select(size < whole, opaque(size + whole) - whole, size);
    return reinterpret<T>(signed_bits(rounded) | (signed_bits(a) ^ signed_bits(size)));
  }

  AXFOLD_INLINE friend pack raw_floor(const pack& a) {
    const pack nearest = raw_round(a);
    return raw_select(nearest > a, nearest - 1, nearest);
  }
#endif

  AXFOLD_INLINE friend mask_type operator>(const pack& a, const pack& b) { return b < a; }
  AXFOLD_INLINE friend mask_type operator>=(const pack& a, const pack& b) { return b <= a; }

  // Makes g++ compute lanes here and once. It would load them anew for each use, or put off the work and spill.
  AXFOLD_INLINE friend pack in_register(const pack& a) { return opaque(a); }

  AXFOLD_INLINE friend pack raw_select(const mask_type& m, const pack& yes, const pack& no) {
    if constexpr (split)
      return {from_storage{}, {raw_select(m.v.lo, yes.v.lo, no.v.lo), raw_select(m.v.hi, yes.v.hi, no.v.hi)}};
    else
      return {from_storage{}, xsimd::select(xsimd::batch_bool_cast<T>(m.v), yes.v, no.v)};
  }

  AXFOLD_INLINE friend pack raw_fma(const pack& a, const pack& b, const pack& c) {
    if constexpr (split)
      return {from_storage{}, {raw_fma(a.v.lo, b.v.lo, c.v.lo), raw_fma(a.v.hi, b.v.hi, c.v.hi)}};
    else
      return {from_storage{}, xsimd::fma(a.v, b.v, c.v)};
  }

  AXFOLD_INLINE friend pack operator<<(const pack& a, int bits) {
    if constexpr (split)
      return {from_storage{}, {a.v.lo << bits, a.v.hi << bits}};
    else
      return {from_storage{}, a.v << bits};
  }

  AXFOLD_INLINE friend pack operator>>(const pack& a, int bits) {
    if constexpr (split)
      return {from_storage{}, {a.v.lo >> bits, a.v.hi >> bits}};
    else
      return {from_storage{}, a.v >> bits};
  }

 private:
  static constexpr bool can_fuse =
      AXFOLD_HAS(__FMA__) + AXFOLD_HAS(__FMA4__) + AXFOLD_HAS(__AVX512F__) + XSIMD_WITH_NEON64;

  // The compiler's own vector of floating lanes. AXFOLD_AS_WRITTEN does not reach into xsimd's operators.
  template <bool Wanted = true, class Register>
  AXFOLD_INLINE static const auto& bare(const Register& x) {
    if constexpr (std::floating_point<T> && Wanted)
      return x.data;
    else
      return x;
  }

  // Without an instruction for it, xsimd multiplies lane by lane, where a signed product must not overflow.
  static constexpr bool multiplies_unsigned = std::signed_integral<T> && sizeof(T) >= 4;

  AXFOLD_INLINE static auto factor(const auto& x) {
    if constexpr (multiplies_unsigned)
      return xsimd::bitwise_cast<std::make_unsigned_t<T>>(x);
    else
      return bare(x);
  }

  AXFOLD_INLINE static auto with_sign(const auto& product) {
    if constexpr (multiplies_unsigned)
      return xsimd::bitwise_cast<T>(product);
    else
      return product;
  }

  AXFOLD_INLINE static const auto& compared(const auto& x) { return bare<is_clang>(x); }

  template <bool Always = false, class Result>
  AXFOLD_INLINE static auto fenced(const Result& result) {
    if constexpr (std::floating_point<T> && (Always || needs_barriers))
      return opaque_register(decltype(v)(result));
    else
      return result;
  }

  template <bool Least, class Register>
  AXFOLD_INLINE static Register pick(const Register& a, const Register& b) {
    AXFOLD_AS_WRITTEN
    if constexpr (std::floating_point<T> && is_clang && XSIMD_WITH_SSE2) {
      // Clang would swap the operands of the intrinsic. It makes the same instruction of this.
      const auto from_b = Least ? b.data < a.data : a.data < b.data;
      using bits = decltype(b.data < a.data);
      return reinterpret_cast<decltype(a.data)>(from_b ? reinterpret_cast<bits>(b.data)
                                                       : reinterpret_cast<bits>(a.data));
    } else {
      return Least ? xsimd::min(a, b) : xsimd::max(a, b);
    }
  }

  // xsimd only estimates the root of a float on NEON, and so would Clang under -ffast-math.
  template <class Register>
  AXFOLD_INLINE static Register exact_sqrt(const Register& x) {
    AXFOLD_AS_WRITTEN
#if __has_builtin(__builtin_elementwise_sqrt)
    return __builtin_elementwise_sqrt(x.data);
#else
#if XSIMD_WITH_NEON64
    if constexpr (std::same_as<T, float>) return vsqrtq_f32(x);
#endif
    return xsimd::sqrt(x);
#endif
  }

  // On AVX-512 xsimd negates by subtracting from 0, which leaves +0 as it is.
  template <class Register>
  AXFOLD_INLINE static Register negated(const Register& x) {
    if constexpr (integer<T>) return Register(0) - x;
    using bits = signed_of_size<sizeof(T)>;
    return xsimd::bitwise_cast<T>(xsimd::bitwise_cast<bits>(x) ^ std::numeric_limits<bits>::min());
  }

  template <class Flags>
  AXFOLD_INLINE static auto as_flags(const Flags& flags) {
    using integers = typename storage_of<signed_of_size<sizeof(T)>, N>::numbers;
    using result = typename integers::batch_bool_type;
    if constexpr (!is_clang || integer<T>) {
      const result cast = xsimd::batch_bool_cast<signed_of_size<sizeof(T)>>(flags);
      // On NEON, g++ would turn !(a < b) into a >= b.
      if constexpr (XSIMD_WITH_NEON64 && needs_barriers)
        return opaque_register(cast);
      else
        return cast;
    } else if constexpr (sizeof(result) == sizeof(flags)) {
      return result(reinterpret_cast<decltype(result::data)>(flags));
    } else {
      return integers(reinterpret_cast<decltype(integers::data)>(flags)) < 0;
    }
  }
};

#undef AXFOLD_UNARY
#undef AXFOLD_BINARY

template <lane_number U, lane_number T, int N>
AXFOLD_INLINE pack<U, N> reinterpret(const pack<T, N>& x) {
  static_assert(sizeof(U) == sizeof(T));
  if constexpr (std::same_as<U, T>)
    return x;
  else if constexpr (pack<T, N>::split)
    return {from_storage{}, {reinterpret<U>(x.v.lo), reinterpret<U>(x.v.hi)}};
  else
    return {from_storage{}, xsimd::bitwise_cast<U>(x.v)};
}

}  // namespace axfold::detail::inline AXFOLD_ISA

#pragma GCC diagnostic pop
