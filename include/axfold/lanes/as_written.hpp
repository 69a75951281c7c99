// What keeps a compiler from fusing, reordering or estimating floating-point operations, whatever its flags.
#pragma once

#include <axfold/core/config.hpp>

#include <concepts>

// Starts a block whose floating-point operations are to be done as written. Clang has no macro for most parts of
// -ffast-math, but this turns them all off. g++ has the macros, and packs then use barriers.
#ifdef __clang__
#define AXFOLD_AS_WRITTEN _Pragma("float_control(precise, on)")
#else
#define AXFOLD_AS_WRITTEN
#endif

// The constraint of an `asm` operand that stays in its floating-point register.
#ifdef __aarch64__
#define AXFOLD_IN_PLACE "+w"
#else
#define AXFOLD_IN_PLACE "+v"
#endif

namespace axfold::detail::inline AXFOLD_ISA {

inline constexpr bool is_clang = AXFOLD_HAS(__clang__);
inline constexpr bool needs_barriers = fast_math && !is_clang;

// Hides a value from the optimiser, which then cannot fuse or cancel the operations on either side of it.
template <std::floating_point T>
AXFOLD_INLINE T opaque(T value) {
#ifndef __CUDA_ARCH__
  asm("" : AXFOLD_IN_PLACE(value));
#endif
  return value;
}

// Hides where a position came from. g++ would keep an address for each of its neighbours, and run out of registers.
AXFOLD_INLINE void forget_origin([[maybe_unused]] index_t& position) {
#ifndef __CUDA_ARCH__
  asm("" : "+r"(position));
#endif
}

template <std::floating_point T>
AXFOLD_INLINE T unfused_product(T a, T b) {
  AXFOLD_AS_WRITTEN
#ifdef __CUDA_ARCH__
  // A GPU's assembler sees through `opaque`.
  if constexpr (sizeof(T) == 4)
    return __fmul_rn(a, b);
  else
    return __dmul_rn(a, b);
#else
  return opaque(a * b);
#endif
}

#ifdef __CUDA_ARCH__
// Nor may a sum take in the product that a user's function ends with.
AXFOLD_INLINE float unfused_sum(float a, float b) { return __fadd_rn(a, b); }
AXFOLD_INLINE double unfused_sum(double a, double b) { return __dadd_rn(a, b); }
#endif

#if !defined(__clang__) && !defined(__CUDACC__)
// g++ would multiply by a reciprocal, or by an estimate of one, which may be out of range where the quotient is not.
template <class Native>
[[gnu::noinline, gnu::optimize("no-fast-math")]] Native exact_quotient(Native a, Native b) {
  return a / b;
}
#endif

// For scalars of type T, or the compiler's own vectors of them.
template <class T, class Native>
AXFOLD_INLINE Native quotient(const Native& a, const Native& b) {
  AXFOLD_AS_WRITTEN
  if constexpr (std::floating_point<T> && needs_barriers)
    return exact_quotient(a, b);
  else
    return a / b;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
