// What users of NumPy and Eigen try first.
#include <axfold/eigen.hpp>

namespace ax = axfold;

void calls(ax::view<float, 2> x, ax::view<const std::uint8_t, 2> bytes, const Eigen::VectorXf& v) {
#ifdef BYTE_MASK  // error: where takes a mask of bool
  (void)ax::sum<1>(x, ax::where(bytes));
#endif

#ifdef BITWISE_AND  // error: for masks write a && b
  (void)ax::sum(x, ax::where((x > 0) & (x < 1)));
#else
  (void)ax::sum(x, ax::where(x > 0 && x < 1 && bytes != 0));
#endif

#ifdef BITWISE_NOT  // error: for a mask write !mask
  (void)ax::count(x, ax::where(~(x > 0)));
#endif

#ifdef WHERE_OF_THREE  // error: select(mask, a, b)
  (void)ax::sum(ax::where(x > 0, x, 0));
#endif

#ifdef FUNCTION_OF_AN_EIGEN_VECTOR  // error: pass as_view(x)
  (void)ax::sum(ax::abs(v));
#else
  using namespace axfold;
  static_assert(std::derived_from<decltype(abs(v.array())), Eigen::ArrayBase<std::decay_t<decltype(abs(v.array()))>>>);
  (void)ax::abs(ax::as_view(v));
#endif

#ifdef AXIS_AS_AN_ARGUMENT  // error: write an axis as mean<1>(x) or along({1})
  (void)ax::mean(x, 1);
#endif

#ifdef MAX_OF_TWO  // error: maximum(x, y)
  (void)ax::max(x, x * 2);
#endif

#ifdef AXIS_AS_A_NUMBER  // error: reduce takes its axes as a type
  (void)ax::reduce<ax::op::sum, 1>(x);
#endif
}
