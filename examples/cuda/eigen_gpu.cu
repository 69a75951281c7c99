// Eigen fills a tensor on the GPU, and axfold reduces it on the same stream.
#define EIGEN_USE_GPU
#include <axfold/cuda.hpp>
#include <axfold/eigen.hpp>

#include <iostream>

namespace ax = axfold;

int main() {
  constexpr Eigen::Index rows = 10'000, cols = 3;
  float* memory = nullptr;
  if (const cudaError_t error = cudaMallocManaged(&memory, (rows + 1) * cols * sizeof(float))) {
    std::cout << "skipped: " << cudaGetErrorString(error) << '\n';
    return 4;
  }
  Eigen::TensorMap<Eigen::Tensor<float, 2>> points(memory, rows, cols);
  Eigen::TensorMap<Eigen::Tensor<float, 1>> lengths(memory + rows * cols, cols);

  const Eigen::GpuStreamDevice stream;
  const Eigen::GpuDevice device(&stream);
  points.device(device) = points.constant(5);
  ax::norm2<0>(ax::as_view(points) - 2, ax::into(lengths), ax::on(device));
  device.synchronize();

  std::cout << ax::as_view(lengths) << '\n';
  const bool is_right = lengths(0) == 300 && lengths(2) == 300;
  cudaFree(memory);
  return is_right ? 0 : 1;
}
