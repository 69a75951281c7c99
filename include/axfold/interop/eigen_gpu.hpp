// Eigen's GpuDevice as an executor.
#pragma once

#include <axfold/algo/common/options.hpp>

#include <unsupported/Eigen/CXX11/Tensor>

namespace axfold::inline AXFOLD_ISA {

// A template, since the device is only declared unless EIGEN_USE_GPU is defined.
template <std::same_as<Eigen::GpuDevice> Device>
detail::execution on(const Device& device) {
  return on(cuda::stream(device.stream()));
}

}  // namespace axfold::inline AXFOLD_ISA
