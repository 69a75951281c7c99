#include "calls.hpp"

#include <axfold/dispatch.hpp>

#ifdef NATIVE
namespace native {
#else
namespace dispatched {
#endif

AXFOLD_DISPATCH(row_sums, (x, out), (matrix x, line out)->void) { axfold::sum<1>(x, axfold::into(out)); }

AXFOLD_DISPATCH(column_norms, (x, out), (matrix x, line out)->void) { axfold::norm2<0>(x, axfold::into(out)); }

AXFOLD_DISPATCH(byte_means, (x, out), (axfold::view<const std::uint8_t, 2> x, line out)->void) {
  axfold::mean<1>(x, axfold::into(out));
}

AXFOLD_DISPATCH(nothing, (), ()->void) {}
}
