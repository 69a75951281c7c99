// The steps that one call enqueues on a stream, and its scratch. After a failure it enqueues no more, so a call asks
// for the outcome once, at its end.
#pragma once

#include <axfold/core/error.hpp>
#include <axfold/cuda/stream.hpp>
#include <axfold/cuda/tuning.hpp>
#include <axfold/tensor/strided.hpp>

#include <vector>

namespace axfold::detail::inline AXFOLD_ISA::gpu {

// Calls kernel(thread) for each thread of that many groups.
template <class Kernel>
__global__ void __launch_bounds__(group_threads) run_groups(const __grid_constant__ Kernel kernel, index_t groups) {
  for (index_t group = blockIdx.x; group < groups; group += gridDim.x) kernel(group * group_threads + threadIdx.x);
}

class session {
 public:
  explicit session(cuda::stream stream) : stream_(stream) {}
  session(const session&) = delete;
  session& operator=(const session&) = delete;

  // The stream frees it after the steps that use it.
  ~session() {
    for (void* each : scratch_) cudaFreeAsync(each, stream_.get());
  }

  [[nodiscard]] cuda::stream stream() const { return stream_; }
  [[nodiscard]] bool ok() const { return outcome_.ok(); }
  [[nodiscard]] const status& outcome() const { return outcome_; }

  void fail(const status& cause) {
    if (ok()) outcome_ = cause;
  }

  // Makes a call of CUDA's, which returns its error.
  void step(const char* name, const auto& call) {
    if (!ok()) return;
    const cudaError_t error = call();
    if (error == cudaSuccess) return;
    cudaGetLastError();  // It is reported here, and must not be again by the program's next call.
    fail(status::failure(errc::device_failure, "CUDA, in %s: %s", name, cudaGetErrorString(error)));
  }

  // Null after a failure, or for no elements.
  template <class T>
  T* allocate(index_t count) {
    if (!ok() || count == 0) return nullptr;
    const auto bytes = static_cast<std::size_t>(std::min(count, INT64_MAX / index_t{sizeof(T)})) * sizeof(T);
    void*& made = scratch_.emplace_back();
    step("allocating scratch", [&] { return cudaMallocAsync(&made, bytes, stream_.get()); });
    if (ok()) return static_cast<T*>(made);
    scratch_.pop_back();
    return nullptr;
  }

  // The kernel also gets the threads that fill the last group.
  template <class Kernel>
  void launch(index_t threads, const Kernel& kernel) {
    if (threads == 0) return;
    const index_t groups = divide_up(threads, group_threads);
    cudaLaunchConfig_t config{};
    config.gridDim.x = static_cast<unsigned>(std::min<index_t>(groups, INT32_MAX));
    config.gridDim.y = config.gridDim.z = config.blockDim.y = config.blockDim.z = 1;
    config.blockDim.x = group_threads;
    config.stream = stream_.get();
    step("launching a kernel", [&] { return cudaLaunchKernelEx(&config, run_groups<Kernel>, kernel, groups); });
  }

  void copy(void* to, const void* from, index_t bytes) {
    step("copying",
         [&] { return cudaMemcpyAsync(to, from, static_cast<std::size_t>(bytes), cudaMemcpyDefault, stream_.get()); });
  }

  // Waits for the stream.
  template <class T>
  T fetch(const T* from) {
    T value{};
    copy(&value, from, sizeof(T));
    step("waiting for the stream", [&] { return cudaStreamSynchronize(stream_.get()); });
    return value;
  }

  // Plain host memory is refused even where the device could page it in, since it may be gone before the kernel runs.
  void check_reach(const char* name, const void* address) {
    cudaPointerAttributes found{};
    step("looking up an address", [&] { return cudaPointerGetAttributes(&found, address); });
    int current = 0;
    step("asking for the device", [&] { return cudaGetDevice(&current); });
    const bool is_foreign =
        found.type == cudaMemoryTypeDevice && found.device != current && found.devicePointer == nullptr;
    if (found.type != cudaMemoryTypeUnregistered && !is_foreign) return;
    fail(status::failure(errc::invalid_argument,
                         "%s is at %p, which the device cannot reach; use memory from cudaMalloc, cudaMallocManaged or "
                         "cudaMallocHost",
                         name, address));
  }

 private:
  cuda::stream stream_;
  status outcome_;
  std::vector<void*> scratch_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA::gpu
