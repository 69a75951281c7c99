#pragma once

#include <axfold/axfold.hpp>

using matrix = axfold::view<const float, 2>;
using line = axfold::view<float, 1>;

#define DECLARE_CALLS(space)                                        \
  namespace space {                                                 \
  void row_sums(matrix x, line out);                                \
  void column_norms(matrix x, line out);                            \
  void byte_means(axfold::view<const std::uint8_t, 2> x, line out); \
  void nothing();                                                   \
  }
DECLARE_CALLS(native)
DECLARE_CALLS(dispatched)
