#include <axfold/axfold.hpp>

void row_sums(const float* data, long rows, long columns, float* out) {
  axfold::sum<1>(axfold::view<const float, 2>(data, {rows, columns}),
                 axfold::into(axfold::view<float, 1>(out, {rows})));
}
