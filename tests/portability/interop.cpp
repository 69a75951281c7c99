// The interop headers, under each compiler, standard and exception setting.
#define EIGEN_USE_THREADS
#include <axfold/eigen.hpp>
#include <axfold/mdspan.hpp>
#include <experimental/mdspan>

int main() {
  const Eigen::MatrixXf ones = Eigen::MatrixXf::Ones(3, 2);
  const Eigen::VectorXf sums = axfold::sum<0>(ones);
  const std::experimental::mdspan<const float, std::experimental::dextents<int, 1>> again(sums.data(), 2);
  return axfold::sum(again) == 6 ? 0 : 1;
}
