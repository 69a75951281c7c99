// As much of CUDA as the library and its tests use, on the host. The build includes this before all else, as nvcc does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#define __CUDACC__ 1
#define __CUDA_ARCH__ 900
#define __host__
#define __device__
#define __global__
#define __grid_constant__
#define __launch_bounds__(threads)
#define __shared__ static  // Groups run one after the other.

struct dim3 {
  unsigned x, y, z;
};

// grid.cpp
extern dim3 threadIdx, blockIdx, gridDim;
void __syncthreads();
int __syncthreads_or(int holds);
int __any_sync(unsigned members, int holds);
unsigned __shfl_xor_sync(unsigned members, unsigned value, int distance);
float __fadd_rn(float a, float b);
double __dadd_rn(double a, double b);
float __fmul_rn(float a, float b);
double __dmul_rn(double a, double b);

inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline std::uint64_t __umul64hi(std::uint64_t a, std::uint64_t b) {
  return static_cast<std::uint64_t>(__uint128_t{a} * b >> 64);
}
inline void atomicMin(unsigned long long* least, unsigned long long value) { *least = value < *least ? value : *least; }

// runtime.cpp
enum cudaError_t { cudaSuccess, cudaErrorInvalidValue, cudaErrorMemoryAllocation, cudaErrorStreamCaptureUnsupported };
enum cudaMemcpyKind { cudaMemcpyDefault };
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeDevice };
enum cudaStreamCaptureMode { cudaStreamCaptureModeGlobal };
enum cudaMemPoolAttr { cudaMemPoolAttrUsedMemCurrent, cudaMemPoolAttrUsedMemHigh };
inline constexpr unsigned cudaStreamNonBlocking = 1;

using cudaStream_t = struct emulated_stream*;
using cudaGraph_t = cudaStream_t;
using cudaGraphExec_t = cudaStream_t;
using cudaMemPool_t = void*;

struct cudaPointerAttributes {
  cudaMemoryType type;
  int device;
  const void* devicePointer;
};

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  cudaStream_t stream;
};

const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetLastError();
cudaError_t cudaGetDevice(int* current);
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaMalloc(void** made, std::size_t bytes);
cudaError_t cudaFree(void* memory);
cudaError_t cudaMallocAsync(void** made, std::size_t bytes, cudaStream_t stream);
cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream);
cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* found, const void* address);
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device);
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr which, void* value);
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr which, void* value);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* made, unsigned flags);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph);
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* made, cudaGraph_t graph);
cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graph);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);

namespace emulation {

// The step runs when somebody waits for the stream, and no sooner.
cudaError_t enqueue(cudaStream_t stream, const std::function<void()>& step);
void run_grid(unsigned groups, unsigned threads, const std::function<void()>& kernel);

}  // namespace emulation

template <class... Parameters>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const auto&... arguments) {
  static_assert((sizeof(Parameters) + ...) <= 32764, "a kernel's parameters must fit");
  if (config->gridDim.x == 0) return cudaErrorInvalidValue;
  return emulation::enqueue(config->stream, [=, shape = *config] {
    emulation::run_grid(shape.gridDim.x, shape.blockDim.x, [&] { kernel(arguments...); });
  });
}
