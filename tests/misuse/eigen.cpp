#include <axfold/eigen.hpp>

namespace ax = axfold;

void calls(Eigen::Matrix3f& points, Eigen::Vector3f& q, Eigen::Tensor<float, 2>& t, ax::view<float, 1> x) {
#ifdef COLUMN_AS_A_ROW  // error: write new_axis<1>(q) for a column, or q.transpose() for a row
  (void)(ax::as_view(points) - q);
#else
  (void)(ax::as_view(points) - q.transpose());
#endif

#ifdef EXPRESSION_OF_A_COLUMN  // error: column vector q does not broadcast
  (void)ax::maximum(points, ax::slice<0>(ax::as_view(q) * 2, 0, 3));
#else
  (void)ax::maximum(points, ax::new_axis<1>(ax::as_view(q) * 2));
#endif

#ifdef COLUMN_AS_A_MASK  // error: column vector q does not broadcast
  ax::assign(points, 0, ax::where(q.array() > 0));
#else
  ax::assign(points, 0, ax::where(q.transpose().array() > 0));
#endif

#ifdef HELD_PRODUCT  // error: make it from as_view(block) or expression.eval()
  const auto residual = x - points * q;
  (void)ax::sum(residual);
#else
  const auto residual = x - (points * q).eval();
  (void)ax::sum(residual);
#endif

#ifdef HELD_CHIP  // error: may be out of date
  auto shifted = ax::new_axis<0>(t.chip<0>(0)) + 1;
  (void)-shifted;
#else
  auto shifted = ax::new_axis<0>(ax::as_view(t.chip<0>(0))) + 1;
  (void)-shifted;
#endif

#ifdef HELD_MASK  // error: may be out of date
  const auto positive = ax::where(q.array() > 0);
  (void)ax::sum(x, positive);
#else
  const auto positive = ax::where(ax::as_view(q) > 0);
  (void)ax::sum(x, positive);
#endif
}
