// The name of the instruction set that this file is compiled for, and the attributes that the library uses.
#pragma once

#include <cstddef>
#include <cstdint>

// 1 if the compiler defines `feature` as 1, else 0.
#define AXFOLD_HAS(feature) AXFOLD_HAS_EXPANDED(feature)
#define AXFOLD_HAS_EXPANDED(value) AXFOLD_SECOND(AXFOLD_COMMA_IF_##value 1, 0, ~)
#define AXFOLD_COMMA_IF_1 ~,
#define AXFOLD_SECOND(...) AXFOLD_SECOND_EXPANDED(__VA_ARGS__)
#define AXFOLD_SECOND_EXPANDED(first, second, ...) second

#define AXFOLD_JOIN(...) AXFOLD_JOIN_EXPANDED(__VA_ARGS__)
#define AXFOLD_JOIN_EXPANDED(a, b, c, d, e, f, g, h) a##b##c##d##e##f##g##h
#define AXFOLD_QUOTE(name) AXFOLD_QUOTE_EXPANDED(name)
#define AXFOLD_QUOTE_EXPANDED(name) #name

// One letter for four features, which keeps the names in a compiler's messages short.
#define AXFOLD_LETTER(w, x, y, z) \
  AXFOLD_JOIN(AXFOLD_LETTER_, AXFOLD_HAS(w), AXFOLD_HAS(x), AXFOLD_HAS(y), AXFOLD_HAS(z), , , )
#define AXFOLD_LETTER_0000 a
#define AXFOLD_LETTER_0001 b
#define AXFOLD_LETTER_0010 c
#define AXFOLD_LETTER_0011 d
#define AXFOLD_LETTER_0100 e
#define AXFOLD_LETTER_0101 f
#define AXFOLD_LETTER_0110 g
#define AXFOLD_LETTER_0111 h
#define AXFOLD_LETTER_1000 i
#define AXFOLD_LETTER_1001 j
#define AXFOLD_LETTER_1010 k
#define AXFOLD_LETTER_1011 l
#define AXFOLD_LETTER_1100 m
#define AXFOLD_LETTER_1101 n
#define AXFOLD_LETTER_1110 o
#define AXFOLD_LETTER_1111 p

// All code sits in an inline namespace whose name spells the extensions that the compiler may emit. Files built with
// different flags then share no function, so the linker cannot hand one of them the other's instructions.
#define AXFOLD_ISA                                                                            \
  AXFOLD_JOIN(AXFOLD_BACK_END, AXFOLD_LETTER(__SSE3__, __SSSE3__, __SSE4_1__, __SSE4_2__),    \
              AXFOLD_LETTER(__POPCNT__, __AVX__, __F16C__, __FMA__),                          \
              AXFOLD_LETTER(__AVX2__, __BMI__, __BMI2__, __LZCNT__),                          \
              AXFOLD_LETTER(__MOVBE__, __GFNI__, __AVXVNNI__, __APX_F__),                     \
              AXFOLD_LETTER(__AVX512F__, __AVX512BW__, __AVX512DQ__, __AVX512VL__),           \
              AXFOLD_LETTER(__AVX512VBMI__, __AVX512VBMI2__, __AVX512VNNI__, __AVX512FP16__), \
              AXFOLD_LETTER(__ARM_FEATURE_SVE, __ARM_FEATURE_SVE2, __ARM_FEATURE_DOTPROD, __FINITE_MATH_ONLY__))

// For the member functions of types that pass between such files, and so stay outside that namespace.
#define AXFOLD_PER_ISA [[gnu::abi_tag(AXFOLD_QUOTE(AXFOLD_ISA))]]

// A file has one back end: that for a GPU if nvcc compiles it, since xsimd does not pass nvcc. What is inline is then
// for the host and for the device.
#ifdef __CUDACC__
#define AXFOLD_BACK_END gpu_
#define AXFOLD_HOST_DEVICE __host__ __device__
#else
#define AXFOLD_BACK_END isa_
#define AXFOLD_HOST_DEVICE
#endif

// AXFOLD_KERNEL is a loop that is compiled once, with all that it calls inside it. Clang flattens only one level of
// calls, and so must force the rest inline. g++ flattens all, but stops at a forced function.
#if defined(__SANITIZE_ADDRESS__) && !defined(__clang__)
// Its AddressSanitizer marks the scope of every temporary, and takes minutes over a function with so many.
#define AXFOLD_INLINE [[gnu::noinline]] inline
#define AXFOLD_FLATTEN
#elif defined(__OPTIMIZE__) && defined(__clang__)
#define AXFOLD_INLINE [[gnu::always_inline]] inline
#define AXFOLD_FLATTEN [[gnu::flatten]]
#else
#define AXFOLD_INLINE AXFOLD_HOST_DEVICE inline
#define AXFOLD_FLATTEN [[gnu::flatten]]
#endif

// AXFOLD_AT_CALL is a step that becomes part of its caller, so that an operand's extents and strides stay in registers
// or are constants. AXFOLD_FORCED is the same for a lambda.
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
#define AXFOLD_FORCED __attribute__((always_inline))
#else
#define AXFOLD_FORCED
#endif
#define AXFOLD_AT_CALL AXFOLD_FORCED inline

// Before a loop. nvcc knows best for a GPU.
#ifdef __CUDACC__
#define AXFOLD_UNROLL(times)
#else
#define AXFOLD_UNROLL(times) _Pragma(AXFOLD_QUOTE(GCC unroll times))
#endif

// In a shared library, a call of a function that is not hidden goes through a table.
#define AXFOLD_OUT_OF_LINE [[gnu::noinline, gnu::visibility("hidden")]]

// AXFOLD_SETUP is code that runs once for a call or a tile. The passes of g++ that it and the kernels do without take
// a tenth of the time to compile a reduction, and gain next to nothing.
#if defined(__OPTIMIZE__) && !defined(__clang__)
#define AXFOLD_FEWER_PASSES(more) [[gnu::optimize("no-gcse,no-schedule-insns2,no-thread-jumps" more)]]
#else
#define AXFOLD_FEWER_PASSES(more)
#endif
#define AXFOLD_KERNEL AXFOLD_FLATTEN [[gnu::noinline]] AXFOLD_FEWER_PASSES("")
#define AXFOLD_SETUP \
  AXFOLD_OUT_OF_LINE \
  AXFOLD_FEWER_PASSES(",no-tree-pre,no-tree-vrp,no-tree-loop-optimize,no-tree-vectorize,no-expensive-optimizations")

namespace axfold {

using index_t = std::int64_t;

inline constexpr int max_rank = 8;

}  // namespace axfold

namespace axfold::detail::inline AXFOLD_ISA {

inline constexpr bool runs_on_gpu = AXFOLD_HAS(__CUDACC__);

// Under -ffast-math or a part of it, the compiler may assume that there is no NaN, and may rewrite arithmetic.
inline constexpr bool fast_math = AXFOLD_HAS(__FINITE_MATH_ONLY__) + AXFOLD_HAS(__ASSOCIATIVE_MATH__) +
                                      AXFOLD_HAS(__RECIPROCAL_MATH__) + AXFOLD_HAS(__NO_SIGNED_ZEROS__) >
                                  0;

// Lets a static_assert wait until its template is used.
template <class...>
inline constexpr bool never = false;

}  // namespace axfold::detail::inline AXFOLD_ISA
