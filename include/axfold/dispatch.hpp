// One binary for every x86-64 CPU: `axfold_dispatch` in CMake compiles a file once for each level of the instruction
// set, and AXFOLD_DISPATCH defines a function that calls the best version that the CPU can run.
#pragma once

#include <axfold/axfold.hpp>
#include <axfold/core/cpu_level.hpp>

// AXFOLD_DISPATCH(scale, (x, by), (view<float, 1> x, float by) -> void) { body }
//
// The build defines AXFOLD_LEVEL as 1, 3 or 4. Without it this is an ordinary function.
#ifndef AXFOLD_LEVEL
#define AXFOLD_DISPATCH(name, arguments, ...) auto name __VA_ARGS__
#elif AXFOLD_LEVEL == 1
#define AXFOLD_DISPATCH(name, arguments, ...)                                           \
  auto name##_axfold_v1 __VA_ARGS__;                                                    \
  auto name##_axfold_v3 __VA_ARGS__;                                                    \
  auto name##_axfold_v4 __VA_ARGS__;                                                    \
  auto name __VA_ARGS__ {                                                               \
    const int axfold_level = ::axfold::detail::cpu_level();                             \
    if (axfold_level == 4) return name##_axfold_v4 arguments;                           \
    return axfold_level == 3 ? name##_axfold_v3 arguments : name##_axfold_v1 arguments; \
  }                                                                                     \
  auto name##_axfold_v1 __VA_ARGS__
#elif AXFOLD_LEVEL == 3
#define AXFOLD_DISPATCH(name, arguments, ...) auto name##_axfold_v3 __VA_ARGS__
#else
#define AXFOLD_DISPATCH(name, arguments, ...) auto name##_axfold_v4 __VA_ARGS__
#endif
