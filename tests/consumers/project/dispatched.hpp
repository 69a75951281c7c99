#pragma once

#include <axfold/axfold.hpp>
#include <string>

namespace shipped {

std::string chosen_set();
int calls_so_far();
axfold::tensor<float, 1> scaled_norms(axfold::view<const float, 2> x, axfold::index_t axis);

}  // namespace shipped
