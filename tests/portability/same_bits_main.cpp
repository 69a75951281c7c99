#include "portability/same_bits.hpp"

int main() {
  for (const auto run : same_bits::suites) run();
}
