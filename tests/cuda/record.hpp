// The files in cases/ are compiled once for each back end, and each call leaves a record to compare.
#pragma once

#include <string>
#include <vector>

struct record {
  std::string name;
  std::string error;                // its code and message
  std::vector<long double> values;  // all that the outputs' buffers hold afterwards
  double tolerance = 0;             // of a value, or of 1 if that is more
};

using records = std::vector<record>;

#define AXFOLD_CASES \
  records reduce_cases(), option_cases(), compose_cases(), slot_cases(), layout_cases(), plan_cases();
namespace cpu_side {
AXFOLD_CASES
}
namespace gpu_side {
AXFOLD_CASES

// What only a GPU has. device.cpp makes these calls.
bool has_device();
record missing_device(), unreachable_memory(), exhausted_memory(), replayed_graph(), many_elements(long count),
    scratch_bytes(), quotients();
}  // namespace gpu_side
#undef AXFOLD_CASES
