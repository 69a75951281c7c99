// Packs and masks of a fixed logical width. One that is wider than a register is two halves and one of width 1 is a
// scalar, so the same source gives the same bits on every instruction set.
#pragma once

#include <axfold/core/element.hpp>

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

#include <bit>
#include <cstring>
#include <limits>

namespace axfold::detail::inline AXFOLD_ISA {

inline constexpr std::size_t register_bytes = XSIMD_WITH_AVX512BW ? 64 : XSIMD_WITH_AVX2 ? 32 : 16;

template <class T>
concept lane_number = integer<T> || std::floating_point<T>;

template <std::size_t Bytes, int N>
inline constexpr bool spans_registers = Bytes * std::size_t{N} > register_bytes;

template <class Half>
struct halves {
  Half lo, hi;
};

template <class T, int N>
struct pack;

template <std::size_t Bytes, int N>
struct mask;

// On x86 the kinds of register are named. Of those that xsimd would prefer, AVX-VNNI's round twice in fma, and
// AVX-512's short ones do not compile under g++ 12 at -O0.
using sse_registers = std::conditional_t<XSIMD_WITH_FMA3_SSE, xsimd::fma3<xsimd::sse4_2>, xsimd::sse4_2>;
using avx_registers = std::conditional_t<XSIMD_WITH_FMA3_AVX2, xsimd::fma3<xsimd::avx2>, xsimd::avx2>;

template <class T, int N>
struct registers {
  using numbers =
      std::conditional_t<XSIMD_WITH_SSE4_2 && (sizeof(T) * N == 16 || sizeof(T) * N == 32),
                         xsimd::batch<T, std::conditional_t<sizeof(T) * N == 32, avx_registers, sse_registers>>,
                         xsimd::make_sized_batch_t<T, std::size_t{N}>>;
  using flags = typename numbers::batch_bool_type;
};

template <class T>
struct registers<T, 1> {
  using numbers = T;
  using flags = bool;
};

template <class T, int N>
  requires spans_registers<sizeof(T), N>
struct registers<T, N> {
  using numbers = halves<pack<T, N / 2>>;
  using flags = halves<mask<sizeof(T), N / 2>>;
};

// Marks the constructors that take the storage itself.
struct from_storage {};

// Defines `Result name(a, b)` for each of the three kinds of storage.
#define AXFOLD_LANEWISE(Result, name, Operand, on_scalars, on_registers)     \
  AXFOLD_INLINE friend Result name(const Operand& a, const Operand& b) {     \
    AXFOLD_AS_WRITTEN                                                        \
    if constexpr (split)                                                     \
      return {from_storage{}, {name(a.v.lo, b.v.lo), name(a.v.hi, b.v.hi)}}; \
    else if constexpr (N == 1)                                               \
      return {from_storage{}, static_cast<decltype(Result::v)>(on_scalars)}; \
    else                                                                     \
      return {from_storage{}, on_registers};                                 \
  }

// N truth values, for lanes of `Bytes` bytes.
template <std::size_t Bytes, int N>
struct mask {
  using value_type = bool;
  static constexpr int width = N;
  static constexpr bool split = spans_registers<Bytes, N>;

  mutable typename registers<signed_of_size<Bytes>, N>::flags v;  // see `pack`

  mask() = default;
  AXFOLD_INLINE mask(from_storage /*tag*/, const decltype(v)& storage) : v(storage) {}

  AXFOLD_LANEWISE(mask, operator&, mask, a.v&& b.v, a.v& b.v)
  AXFOLD_LANEWISE(mask, operator|, mask, a.v || b.v, a.v | b.v)

  AXFOLD_INLINE friend mask operator!(const mask& a) {
    if constexpr (split)
      return {from_storage{}, {!a.v.lo, !a.v.hi}};
    else
      return {from_storage{}, !a.v};
  }
};

// Hides a value from the optimiser, which then cannot fuse or cancel the operations on either side of it.
template <class Register>
AXFOLD_INLINE Register opaque(Register value) {
#if defined(__aarch64__)
#define AXFOLD_VECTOR_REGISTER "+w"
#else
#define AXFOLD_VECTOR_REGISTER "+v"
#endif
  if constexpr (std::floating_point<Register>) {
    asm("" : AXFOLD_VECTOR_REGISTER(value));
  } else if constexpr (AXFOLD_HAS(__clang__) && std::floating_point<typename Register::value_type>) {
    // As integers, or -fno-honor-nans would take it that no NaN comes out.
    value = xsimd::bitwise_cast<typename Register::value_type>(opaque(xsimd::bitwise_cast<std::int32_t>(value)));
  } else {
    asm("" : AXFOLD_VECTOR_REGISTER(value.data));
  }
#undef AXFOLD_VECTOR_REGISTER
  return value;
}

inline constexpr bool is_clang = AXFOLD_HAS(__clang__);
inline constexpr bool needs_barriers = fast_math && !is_clang;

#ifndef __clang__
// g++ would multiply by a reciprocal, or by an estimate of one, which may be out of range where the quotient is not.
template <class Native>
[[gnu::noinline, gnu::optimize("no-fast-math")]] Native exact_quotient(Native a, Native b) {
  return a / b;
}
#endif

// N numbers. Integer arithmetic wraps. Floating-point operations are done as written under any flags: none is fused,
// reordered or estimated, and comparisons heed a NaN.
template <class T, int N>
struct pack {
  using value_type = T;
  using mask_type = mask<sizeof(T), N>;
  static constexpr int width = N;
  static constexpr bool split = spans_registers<sizeof(T), N>;

  // Never changed through const. g++ keeps a const struct out of registers unless it has a mutable member.
  mutable typename registers<T, N>::numbers v;

  pack() = default;
  AXFOLD_INLINE pack(from_storage /*tag*/, const decltype(v)& storage) : v(storage) {}

  template <lane_number U>
  AXFOLD_INLINE pack(U value) {
    if constexpr (split)
      v.lo = v.hi = value;
    else
      v = decltype(v)(static_cast<T>(value));
  }

  AXFOLD_LANEWISE(pack, operator+, pack, fenced(wrapping(a.v) + wrapping(b.v)), fenced(bare(a.v) + bare(b.v)))
  AXFOLD_LANEWISE(pack, operator-, pack, fenced(wrapping(a.v) - wrapping(b.v)), fenced(bare(a.v) - bare(b.v)))
  AXFOLD_LANEWISE(pack, operator*, pack, fenced<can_fuse>(wrapping(a.v) * wrapping(b.v)),
                  fenced<can_fuse>(bare(a.v) * bare(b.v)))
  AXFOLD_LANEWISE(pack, operator/, pack, quotient(a.v, b.v),
                  quotient(a.v.data, b.v.data))  // On NEON, xsimd's is only an estimate.
  AXFOLD_LANEWISE(pack, operator&, pack, a.v& b.v, a.v& b.v)
  AXFOLD_LANEWISE(pack, operator|, pack, a.v | b.v, a.v | b.v)
  AXFOLD_LANEWISE(pack, operator^, pack, a.v ^ b.v, a.v ^ b.v)
  AXFOLD_LANEWISE(mask_type, operator==, pack, a.v == b.v && !hides_nan(a.v, b.v),
                  as_flags(compared(a.v) == compared(b.v)))
  AXFOLD_LANEWISE(mask_type, operator!=, pack, a.v != b.v || hides_nan(a.v, b.v),
                  as_flags(compared(a.v) != compared(b.v)))
  AXFOLD_LANEWISE(mask_type, operator<, pack, a.v < b.v && !hides_nan(a.v, b.v),
                  as_flags(compared(a.v) < compared(b.v)))
  AXFOLD_LANEWISE(mask_type, operator<=, pack, a.v <= b.v && !hides_nan(a.v, b.v),
                  as_flags(compared(a.v) <= compared(b.v)))

  // One instruction each. A NaN in `a` is kept; one in `b`, and the sign of a zero, depend on the instruction set.
  AXFOLD_LANEWISE(pack, raw_min, pack, b.v < a.v ? b.v : a.v, pick<true>(a.v, b.v))
  AXFOLD_LANEWISE(pack, raw_max, pack, a.v < b.v ? b.v : a.v, pick<false>(a.v, b.v))

  AXFOLD_INLINE friend mask_type operator>(const pack& a, const pack& b) { return b < a; }
  AXFOLD_INLINE friend mask_type operator>=(const pack& a, const pack& b) { return b <= a; }

  AXFOLD_INLINE friend pack operator-(const pack& a) {
    if constexpr (integer<T>)
      return pack(0) - a;
    else if constexpr (split)
      return {from_storage{}, {-a.v.lo, -a.v.hi}};
    else if constexpr (N == 1)
      return -a.v;
    else
      return {from_storage{}, flip_sign(a.v)};
  }

  AXFOLD_INLINE friend pack operator<<(const pack& a, int bits) {
    if constexpr (split)
      return {from_storage{}, {a.v.lo << bits, a.v.hi << bits}};
    else if constexpr (N == 1)
      return wrapping(a.v) << bits;
    else
      return {from_storage{}, a.v << bits};
  }

  AXFOLD_INLINE friend pack operator>>(const pack& a, int bits) {
    if constexpr (split)
      return {from_storage{}, {a.v.lo >> bits, a.v.hi >> bits}};
    else if constexpr (N == 1)
      return a.v >> bits;
    else
      return {from_storage{}, a.v >> bits};
  }

 private:
  AXFOLD_INLINE static auto wrapping(T value) {
    if constexpr (integer<T>)
      return static_cast<std::uint64_t>(value);
    else
      return value;
  }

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

  AXFOLD_INLINE static const auto& compared(const auto& x) { return bare<is_clang>(x); }

  template <bool Always = false, class Result>
  AXFOLD_INLINE static auto fenced(const Result& result) {
    if constexpr (std::floating_point<T> && (Always || needs_barriers))
      return opaque(decltype(v)(result));
    else
      return result;
  }

  template <class Native>
  AXFOLD_INLINE static Native quotient(const Native& a, const Native& b) {
    AXFOLD_AS_WRITTEN
    if constexpr (std::floating_point<T> && needs_barriers)
      return exact_quotient(a, b);
    else
      return a / b;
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

  // Whether there is a NaN that a comparison of scalars may have been compiled to overlook.
  AXFOLD_INLINE static bool hides_nan([[maybe_unused]] T a, [[maybe_unused]] T b) {
    if constexpr (std::floating_point<T> && needs_barriers) {
      using bits = unsigned_of_size<sizeof(T)>;
      constexpr bits infinite = (std::bit_cast<bits>(std::numeric_limits<T>::max()) + 1) << 1U;
      return std::bit_cast<bits>(a) << 1U > infinite || std::bit_cast<bits>(b) << 1U > infinite;
    } else {
      return false;
    }
  }

  // On AVX-512 xsimd negates by subtracting from 0, which leaves +0 as it is.
  template <class Register>
  AXFOLD_INLINE static Register flip_sign(const Register& x) {
    using bits = signed_of_size<sizeof(T)>;
    return xsimd::bitwise_cast<T>(xsimd::bitwise_cast<bits>(x) ^ std::numeric_limits<bits>::min());
  }

  template <class Flags>
  AXFOLD_INLINE static auto as_flags(const Flags& flags) {
    using integers = typename registers<signed_of_size<sizeof(T)>, N>::numbers;
    using result = typename integers::batch_bool_type;
    if constexpr (!is_clang || integer<T>) {
      const result cast = xsimd::batch_bool_cast<signed_of_size<sizeof(T)>>(flags);
      // On NEON, g++ would turn !(a < b) into a >= b.
      if constexpr (XSIMD_WITH_NEON64 && needs_barriers)
        return opaque(cast);
      else
        return cast;
    } else if constexpr (sizeof(result) == sizeof(flags)) {
      return result(reinterpret_cast<decltype(result::data)>(flags));
    } else {
      return integers(reinterpret_cast<decltype(integers::data)>(flags)) < 0;
    }
  }
};

#undef AXFOLD_LANEWISE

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

template <class Lanes>
inline constexpr int width_of = std::remove_cvref_t<Lanes>::width;

// The same bits as lanes of U.
template <lane_number U, lane_number T, int N>
  requires(sizeof(U) == sizeof(T))
AXFOLD_INLINE pack<U, N> reinterpret(const pack<T, N>& x) {
  if constexpr (std::same_as<U, T>)
    return x;
  else if constexpr (pack<T, N>::split)
    return {from_storage{}, {reinterpret<U>(x.v.lo), reinterpret<U>(x.v.hi)}};
  else if constexpr (N == 1)
    return std::bit_cast<U>(x.v);
  else
    return {from_storage{}, xsimd::bitwise_cast<U>(x.v)};
}

template <lane_number T, int N>
AXFOLD_INLINE auto signed_bits(const pack<T, N>& x) {
  return reinterpret<signed_of_size<sizeof(T)>>(x);
}

template <lane_number T, int N>
AXFOLD_INLINE pack<T, N> opaque(const pack<T, N>& x) {
  if constexpr (pack<T, N>::split)
    return {from_storage{}, {opaque(x.v.lo), opaque(x.v.hi)}};
  else
    return {from_storage{}, opaque(x.v)};
}

// Makes g++ compute lanes here and once. It would load them anew for each use, or put off the work and spill.
template <lane_number T, int N>
AXFOLD_INLINE pack<T, N> in_register(const pack<T, N>& x) {
  if constexpr (N == 1)
    return x;
  else
    return opaque(x);
}

}  // namespace axfold::detail::inline AXFOLD_ISA

#pragma GCC diagnostic pop
