// Refuses a transient `where` or `initial` that is held in a variable. The calls take options by const reference, and
// cannot tell. These overloads can, and are never chosen: their constraint is false, or else does not compile.
#pragma once

#include <axfold/tensor/marks.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class... Arguments>
concept any_held = (!refuse_held<Arguments...>());

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

#define AXFOLD_REFUSE_HELD(name, ...)       \
  template <__VA_ARGS__ class... Arguments> \
    requires detail::any_held<Arguments...> \
  void name(Arguments&&...) = delete;
AXFOLD_REFUSE_HELD(assign, )
AXFOLD_REFUSE_HELD(reduce, class Op, class Axes = void, )
AXFOLD_REFUSE_HELD(scatter_reduce, class Op, int Axis, )
AXFOLD_REFUSE_HELD(segment_reduce, class Op, int Axis, )
AXFOLD_REFUSE_HELD(softmax, int Axis, )
AXFOLD_REFUSE_HELD(log_softmax, int Axis, )
AXFOLD_REFUSE_HELD(layer_norm, int Axis, )
AXFOLD_REFUSE_HELD(rms_norm, int Axis, )
AXFOLD_REFUSE_HELD(scatter_softmax, int Axis, )
AXFOLD_REFUSE_HELD(scan, class Op, int Axis, )
AXFOLD_REFUSE_HELD(moving, class Op, int Axis, )
AXFOLD_REFUSE_HELD(topk, int Axis, )
AXFOLD_REFUSE_HELD(quantile, int... Axes, )
AXFOLD_REFUSE_HELD(bincount, )
AXFOLD_REFUSE_HELD(histogram, )
#undef AXFOLD_REFUSE_HELD

}  // namespace axfold::inline AXFOLD_ISA
