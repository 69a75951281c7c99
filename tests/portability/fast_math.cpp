// Built with -ffast-math. NaN policies must work. `compensated` must work, or refuse to compile and name that flag.
#include <axfold/axfold.hpp>
#include <bit>
#include <cstdint>
#include <vector>

namespace ax = axfold;

// The exit status is the number of the first check that fails. Values depend on argc, which the compiler cannot see.
int main(int argc, char**) {
#ifdef COMPENSATED
  const std::vector<double> cancelling{1, 0x1p60 * argc, 1, -0x1p60};
  return ax::sum(cancelling, ax::compensated) == 2 ? 0 : 1;
#else
  const auto is_nan = [](float v) { return (std::bit_cast<std::uint32_t>(v) << 1) > 0xff00'0000; };
  std::vector<float> x(100, 1);
  x[70] = 3;
  if (ax::sum(x) != 102 || ax::argmax(x) != 70 || ax::min(x) != 1) return 1;
  x[70] = std::bit_cast<float>(0x7fc0'0000 + argc);
  if (ax::sum(x, ax::nan::omit) != 99 || ax::max(x, ax::nan::omit) != 1) return 2;
  if (!is_nan(ax::max(ax::slice<0>(x, 70, 71), ax::nan::omit))) return 3;
  if (!is_nan(ax::max(x, ax::nan::propagate)) || ax::argmin(x, ax::nan::propagate) != 70) return 4;
  const ax::view<const float, 2> table(x.data(), {25, 4});
  if (ax::argmin<1>(table)(17) != 2 || ax::argmin<0>(table)(2) != 17 || ax::argmin<1>(table)(16) != 0) return 5;
#endif
}
