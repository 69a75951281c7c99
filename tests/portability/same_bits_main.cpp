#include "portability/same_bits.hpp"

int main() {
  for (const auto run : same_bits::suites) run();
  if (same_bits::saw_nan && same_bits::saw_infinity && same_bits::saw_negative_zero) return 0;
  std::fputs("the results lack a NaN, an infinity or a negative zero\n", stderr);
  return 1;
}
