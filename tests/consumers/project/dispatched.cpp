#include "dispatched.hpp"

#include <axfold/dispatch.hpp>
#include <vector>

namespace shipped {

namespace {

// Each level initialises its own, with its own instructions.
const std::vector<float> scales(64, static_cast<float>(std::sqrt(4.0)));

}  // namespace

// All levels share this one.
inline int calls = 0;

int calls_so_far() { return calls; }

AXFOLD_DISPATCH(chosen_set, (), ()->std::string) { return axfold::instruction_set(); }

AXFOLD_DISPATCH(scaled_norms, (x, axis),
                (axfold::view<const float, 2> x, axfold::index_t axis)->axfold::tensor<float, 1>) {
  ++calls;
  const auto norms = axfold::norm2(x * scales.back(), axfold::along({axis}));
  return axfold::eval(axfold::reshape(norms, -1));
}

}  // namespace shipped
