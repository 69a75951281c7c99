#include <axfold/eigen.hpp>
#include <catch2/catch_test_macros.hpp>
#include <vector>

namespace eigen_scatter {

namespace ax = axfold;

TEST_CASE("scatter, gather and segments take Eigen objects, and return their family") {
  const Eigen::MatrixXf x{{1, 2}, {3, 4}, {5, 6}};
  const Eigen::Vector3i to(1, 0, 1);
  auto sums = ax::scatter_reduce<ax::op::sum, 0>(x, to, ax::num_slots(2));
  static_assert(std::same_as<decltype(sums), Eigen::MatrixXf>);
  CHECK(sums == Eigen::MatrixXf{{3, 4}, {6, 8}});

  ax::scatter_reduce<ax::op::sum, 0>(ax::gather<0>(x.col(1), to), to, ax::onto(sums.col(0)));
  CHECK(sums == Eigen::MatrixXf{{5, 4}, {14, 8}});

  const Eigen::MatrixXf plus_one = ax::scatter_reduce<ax::op::sum, 1>(1, std::vector{1}, ax::initial(sums));
  CHECK(plus_one == Eigen::MatrixXf{{5, 5}, {14, 9}});

  const Eigen::MatrixXf parts = ax::segment_reduce<ax::op::sum, 0>(x * 2, std::vector{0, 2, 3});
  CHECK(parts == Eigen::MatrixXf{{8, 12}, {10, 12}});
}

}  // namespace eigen_scatter
