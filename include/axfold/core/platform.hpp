// Refuses a compiler or a CPU that is not supported.
#pragma once

// A missing file ends the build with one message, where an #error would be followed by a flood of others.
#if !defined(__GNUC__) && !defined(__clang__)
#include "axfold needs GCC or Clang"
#elif defined(__clang__) ? __clang_major__ < 16 : __GNUC__ < 12
#include "axfold needs GCC 12 or Clang 16, or a later one"
#elif __cplusplus < 202002L
#include "axfold needs C++20, so compile with -std=c++20"
#elif !(defined(__x86_64__) || defined(__AARCH64EL__)) || __SIZEOF_POINTER__ != 8
#include "axfold needs x86-64 or little-endian 64-bit Arm"
#elif defined(__NVCC__) && !defined(__CUDACC_RELAXED_CONSTEXPR__)
#include "axfold needs nvcc's --expt-relaxed-constexpr, which the CMake target axfold::cuda adds"
#endif
