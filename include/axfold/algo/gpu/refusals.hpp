// The calls that have no kernels for a GPU. Each gets one message, where a compiler would not know its name.
#pragma once

#include <axfold/algo/reduce/reduce.hpp>

namespace axfold::inline AXFOLD_ISA {

constexpr const char* instruction_set() { return "cuda"; }

#define AXFOLD_REFUSAL(name)      \
  static_assert(detail::never<X>, \
                "axfold: " #name " does not run on a GPU; call it from a file that nvcc does not compile")
#define AXFOLD_CPU_ONLY(name, ...)           \
  template <__VA_ARGS__ class X>             \
  auto name(X&& /*x*/, auto&&... /*rest*/) { \
    AXFOLD_REFUSAL(name);                    \
  }
AXFOLD_CPU_ONLY(scan, class Op, int Axis, )
AXFOLD_CPU_ONLY(cumsum, int Axis, )
AXFOLD_CPU_ONLY(cumprod, int Axis, )
AXFOLD_CPU_ONLY(moving, class Op, int Axis, )
AXFOLD_CPU_ONLY(topk, int Axis, )
AXFOLD_CPU_ONLY(quantile, int... Axes, )
AXFOLD_CPU_ONLY(median, int... Axes, )
AXFOLD_CPU_ONLY(bincount, )
AXFOLD_CPU_ONLY(histogram, )
AXFOLD_CPU_ONLY(scatter_softmax, int Axis, )

template <class X, class Axes, class T, int Rank, class... Tags>
class accumulator {
  AXFOLD_REFUSAL(accumulator);
};
#undef AXFOLD_CPU_ONLY
#undef AXFOLD_REFUSAL

}  // namespace axfold::inline AXFOLD_ISA
