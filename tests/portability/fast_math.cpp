// Built with -ffast-math. Each case must give the right value, or refuse to compile and name that flag.
#include <axfold/axfold.hpp>
#include <bit>
#include <cstdint>
#include <vector>

namespace ax = axfold;

int main(int argc, char**) {
  std::vector<float> x(100, 1);
  x[70] = std::bit_cast<float>(0x7fc0'0000 + argc);  // A NaN that the compiler cannot see.
  [[maybe_unused]] const auto is_nan = [](float v) { return (std::bit_cast<std::uint32_t>(v) << 1) > 0xff00'0000; };
#if defined(OMIT)
  const bool right = ax::sum(x, ax::nan::omit) == 99 && ax::max(x, ax::nan::omit) == 1 &&
                     is_nan(ax::max(ax::slice<0>(x, 70, 71), ax::nan::omit));
#elif defined(PROPAGATE)
  const bool right = is_nan(ax::max(x, ax::nan::propagate)) && ax::argmin(x, ax::nan::propagate) == 70;
#elif defined(COMPENSATED)
  const std::vector<double> cancelling{1, 0x1p60 * argc, 1, -0x1p60};
  const bool right = ax::sum(cancelling, ax::compensated) == 2;
#else
  x[70] = 3;
  const bool right = ax::sum(x) == 102 && ax::argmax(x) == 70 && ax::min(x) == 1;
#endif
  return right ? 0 : 1;
}
