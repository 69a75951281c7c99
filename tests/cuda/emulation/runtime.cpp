// The memory, streams and graphs of the emulated device. Under AddressSanitizer, the host may not touch its memory.
#include <cuda_runtime.h>
#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <utility>
#include <vector>

// Also a graph, which keeps its steps and its scratch.
struct emulated_stream {
  std::vector<std::function<void()>> steps;
  std::vector<void*> scratch;
  emulated_stream* graph = nullptr;  // while it is captured
};

namespace {

constexpr std::size_t capacity = std::size_t{1} << 32;

std::map<const char*, std::size_t, std::greater<>> allocations;
std::deque<emulated_stream> streams;
std::uint64_t pool_bytes = 0, most_pool_bytes = 0;
cudaError_t last_error = cudaSuccess;

cudaError_t failed(cudaError_t error) { return last_error = error; }

bool is_on_device(const void* address) {
  const auto* const byte = static_cast<const char*>(address);
  const auto found = allocations.lower_bound(byte);
  return found != allocations.end() && std::less<>{}(byte, found->first + found->second);
}

}  // namespace

cudaError_t emulation::enqueue(cudaStream_t stream, const std::function<void()>& step) {
  if (stream == nullptr) return failed(cudaErrorInvalidValue);  // The tests have a stream of their own.
  (stream->graph != nullptr ? stream->graph : stream)->steps.push_back(step);
  return cudaSuccess;
}

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorMemoryAllocation ? "out of memory" : "operation not permitted";
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

cudaError_t cudaGetDevice(int* current) {
  *current = 0;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** made, std::size_t bytes) {
  if (bytes > capacity || posix_memalign(made, 256, bytes) != 0) return failed(cudaErrorMemoryAllocation);
  std::memset(*made, 0xab, bytes);
  allocations[static_cast<const char*>(*made)] = bytes;
  ASAN_POISON_MEMORY_REGION(*made, bytes);
  return cudaSuccess;
}

cudaError_t cudaFree(void* memory) {
  allocations.erase(static_cast<const char*>(memory));
  std::free(memory);
  return cudaSuccess;
}

cudaError_t cudaMallocAsync(void** made, std::size_t bytes, cudaStream_t stream) {
  if (const cudaError_t error = cudaMalloc(made, bytes)) return error;
  if (stream->graph != nullptr)
    stream->graph->scratch.push_back(*made);
  else
    most_pool_bytes = std::max(most_pool_bytes, pool_bytes += bytes);
  return cudaSuccess;
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  if (stream->graph != nullptr) return cudaSuccess;
  return emulation::enqueue(stream, [memory] {
    pool_bytes -= allocations.at(static_cast<const char*>(memory));
    cudaFree(memory);
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  if (is_on_device(from)) return emulation::enqueue(stream, [=] { std::memcpy(to, from, bytes); });
  const auto* const first = static_cast<const char*>(from);
  return emulation::enqueue(
      stream, [to, staged = std::vector(first, first + bytes)] { std::ranges::copy(staged, static_cast<char*>(to)); });
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream) {
  return emulation::enqueue(stream, [=] { std::memset(to, value, bytes); });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* found, const void* address) {
  *found = is_on_device(address) ? cudaPointerAttributes{cudaMemoryTypeDevice, 0, address} : cudaPointerAttributes{};
  return cudaSuccess;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int /*device*/) {
  *pool = nullptr;
  return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr which, void* value) {
  *static_cast<std::uint64_t*>(value) = which == cudaMemPoolAttrUsedMemHigh ? most_pool_bytes : pool_bytes;
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*which*/, void* /*value*/) {
  most_pool_bytes = 0;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* made, unsigned /*flags*/) {
  *made = &streams.emplace_back();
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  if (stream->graph != nullptr) return failed(cudaErrorStreamCaptureUnsupported);
  for (const auto& [memory, bytes] : allocations) ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
  for (const auto& step : std::exchange(stream->steps, {})) step();
  for (const auto& [memory, bytes] : allocations) ASAN_POISON_MEMORY_REGION(memory, bytes);
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  stream->graph = &streams.emplace_back();
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  *graph = std::exchange(stream->graph, nullptr);
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* made, cudaGraph_t graph) {
  *made = graph;
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream) {
  for (const auto& step : graph->steps) emulation::enqueue(stream, step);
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t /*graph*/) { return cudaSuccess; }

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  for (void* each : graph->scratch) cudaFree(each);
  return cudaSuccess;
}
