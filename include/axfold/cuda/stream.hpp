// The executor of a call on a GPU.
#pragma once

#include <axfold/core/config.hpp>

#include <cuda_runtime.h>

namespace axfold::cuda {

// It does not own the stream, which must belong to the current device.
class stream {
 public:
  stream() = default;
  explicit stream(cudaStream_t handle) : handle_(handle) {}

  [[nodiscard]] cudaStream_t get() const { return handle_; }

 private:
  cudaStream_t handle_ = nullptr;
};

}  // namespace axfold::cuda
