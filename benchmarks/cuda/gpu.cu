// Times axfold on a GPU beside CUB and a bare read of the same GiB, and a small call beside an empty launch.
#include <axfold/cuda.hpp>

#include <chrono>
#include <cstdio>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <functional>

namespace {

namespace ax = axfold;
using ax::index_t;

constexpr index_t elements = index_t{1} << 28;

void must(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  std::exit(1);
}

template <class T>
T* allocate(index_t count) {
  T* made = nullptr;
  must(cudaMalloc(&made, static_cast<std::size_t>(count) * sizeof(T)));
  return made;
}

// The best of five rounds, in seconds for each call.
double seconds_for(const std::function<void()>& call, int calls = 10) {
  double best = 1e9;
  for (int round = 0; round < 5; ++round) {
    must(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) call();
    must(cudaDeviceSynchronize());
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls);
  }
  return best;
}

// Each thread takes 128 bytes. The store is there so that the loads stay.
__global__ void bare_read(const uint4* x, float* out) {
  unsigned all = 0;
  for (unsigned i = 0; i < 8; ++i) {
    const uint4 words = x[(blockIdx.x * 8 + i) * blockDim.x + threadIdx.x];
    all |= words.x | words.y | words.z | words.w;
  }
  if (all == 1) *out = 0;
}

__global__ void empty() {}

}  // namespace

int main() {
  cudaDeviceProp device{};
  must(cudaGetDeviceProperties(&device, 0));
  float *const x = allocate<float>(elements), *const out = allocate<float>(elements);
  int* const offsets = allocate<int>(elements / 3 + 1);
  std::size_t room = 1 << 26;
  auto* const scratch = allocate<std::byte>(1 << 26);
  const auto gpu = ax::on(ax::cuda::stream());
  const auto line = [](auto* data, index_t count) {
    return ax::view<std::remove_pointer_t<decltype(data)>, 1>(data, {count});
  };
  ax::assign(line(x, elements), ax::iota(elements) * 7919 % 1009, gpu);

  const double read = seconds_for([&] { bare_read<<<elements / 32 / 256, 256>>>(reinterpret_cast<uint4*>(x), out); });
  std::printf("%s reads %.0f GB/s. Speeds are shares of that.\n", device.name, elements * 4e-9 / read);
  const auto report = [&](const char* name, index_t length, const std::function<void()>& ours,
                          const std::function<void()>& cub = {}) {
    std::printf("%-22s %10lld  axfold %.2f", name, static_cast<long long>(length), read / seconds_for(ours));
    if (cub) std::printf("  CUB %.2f", read / seconds_for(cub));
    std::puts("");
  };

  for (const index_t length : {index_t{3}, index_t{49}, index_t{1024}, index_t{16'384}, elements}) {
    const index_t count = elements / length;
    const ax::view<const float, 2> rows(x, {count, length}), columns(x, {length, count});
    const auto each = into(line(out, count));
    ax::assign(line(offsets, count + 1), ax::iota(count + 1) * length, gpu);
    report(
        "sum of rows of", length, [&] { ax::sum<1>(rows, each, gpu); },
        [&] {
          must(count == 1 ? cub::DeviceReduce::Sum(scratch, room, x, out, elements)
                          : cub::DeviceSegmentedReduce::Sum(scratch, room, x, out, count, offsets, offsets + 1));
        });
    report("sum of columns of", length, [&] { ax::sum<0>(columns, each, gpu); });
    report("var of rows of", length, [&] { ax::var<1>(rows, each, gpu); });
    report("softmax of rows of", length,
           [&] { ax::softmax<1>(rows, into(ax::view<float, 2>(out, rows.extents())), gpu); });
  }

  const ax::view<const float, 2> small(x, {1, 1000});
  std::printf("a sum of 1,000 takes %.1f us, and an empty launch %.1f\n",
              1e6 * seconds_for([&] { ax::sum<1>(small, into(line(out, 1)), gpu); }, 1000),
              1e6 * seconds_for([] { empty<<<1, 1>>>(); }, 1000));
}
