#include <unsupported/Eigen/CXX11/Tensor>

void row_sums(const float* data, long rows, long columns, float* out) {
  const Eigen::TensorMap<const Eigen::Tensor<float, 2, Eigen::RowMajor>> x(data, rows, columns);
  Eigen::TensorMap<Eigen::Tensor<float, 1, Eigen::RowMajor>>(out, rows) = x.sum(Eigen::array<int, 1>{1});
}
