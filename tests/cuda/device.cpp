// The calls whose outcome only a GPU has.
#include <axfold/cuda.hpp>

#include <cuda/side.hpp>

namespace gpu_side {
namespace {

void total_of_rows(const ax::view<const float, 2>& x, const ax::view<float, 1>& out) {
  ax::sum<1>(x, into(out), here());
}

long double pool_bytes(cudaMemPoolAttr which) {
  cudaMemPool_t pool = nullptr;
  std::uint64_t bytes = 0, zero = 0;
  must(cudaStreamSynchronize(stream()));
  must(cudaDeviceGetDefaultMemPool(&pool, 0));
  must(cudaMemPoolGetAttribute(pool, which, &bytes));
  must(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &zero));
  return static_cast<long double>(bytes);
}

struct dividing {
  ax::detail::gpu::divisor by;
  index_t number;
  index_t* out;

  __device__ void operator()(index_t thread) const {
    if (thread == 0) *out = by.divide(number).quotient;
  }
};

}  // namespace

bool has_device() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

record missing_device() {
  std::vector<float> x(3);
  return recorded("", same_bits, [&] {
    ax::sum<1>(ax::view<const float, 2>(x.data(), {1, 2}), into(ax::view<float, 1>(&x[2], {1})),
               ax::on(ax::cuda::stream()));
  });
}

record unreachable_memory() {
  const std::vector<float> on_host(6);
  const buffer<float> out(sevens<float>(2));
  return recorded("", same_bits, [&] { total_of_rows({on_host.data(), {2, 3}}, out.shaped(2)); }, out);
}

// The inner results would take 2^47 bytes.
record exhausted_memory() {
  const buffer<float> x(sevens<float>(2)), out(sevens<float>(0));
  const auto rows = ax::broadcast_to(x.line(), index_t{1} << 45, 3);
  record made = recorded("", same_bits, [&] { ax::sum(ax::sum<1>(rows, ax::defer), into(out.shaped()), here()); }, out);
  must(cudaGetLastError());
  return made;
}

// Sums of ones and, after those have been doubled, of twos. Each goes to two slots.
record replayed_graph() {
  constexpr index_t length = 20'000;
  const buffer<float> x(std::vector<float>(length, 1)), sum(sevens<float>(0)), slots(std::vector<float>(3));
  const buffer<int> index({0, 2, 9});
  cudaGraph_t graph = nullptr;
  must(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal));
  total_of_rows(x.shaped(1, length), sum.line());
  ax::scatter_reduce<op::sum, 0>(ax::broadcast_to(sum.line(), 3), index.line(), ax::bounds::drop, onto(slots.line()),
                                 here());
  ax::assign(x.line(), x.line() + ax::sum(x.line(), ax::defer) / length, here());
  must(cudaStreamEndCapture(stream(), &graph));

  cudaGraphExec_t runnable = nullptr;
  must(cudaGraphInstantiate(&runnable, graph));
  const auto twice = [&] {
    for (int run = 0; run < 2; ++run) must(cudaGraphLaunch(runnable, stream()));
  };
  record made = recorded("", same_bits, twice, sum, slots);
  must(cudaGraphExecDestroy(runnable));
  must(cudaGraphDestroy(graph));
  return made;
}

// That many bytes of 1, of which the last but one is made 9. The results are their sum and its place.
record many_elements(index_t count) {
  const std::unique_ptr<void, void (*)(void*)> memory(allocate(count), &release);
  const ax::view<std::uint8_t, 1> x(static_cast<std::uint8_t*>(memory.get()), {count});
  const buffer<index_t> sum(sevens<index_t>(0)), place(sevens<index_t>(0));
  const auto call = [&] {
    ax::assign(x, 1, here());
    ax::assign(ax::slice<0>(x, -2, -1), 9, here());
    ax::sum(x, into(sum.shaped()), here());
    ax::argmax(x, into(place.shaped()), here());
  };
  return recorded("", same_bits, call, sum, place);
}

// The most that sums of 4 × 16,385 floats take, and what is still taken afterwards.
record scratch_bytes() {
  const buffer<float> x(noise<float>(4 * 16'385, 1)), out(sevens<float>(4));
  pool_bytes(cudaMemPoolAttrUsedMemHigh);
  total_of_rows(x.shaped(4, 16'385), out.shaped(4));
  return {"", "", {pool_bytes(cudaMemPoolAttrUsedMemHigh), pool_bytes(cudaMemPoolAttrUsedMemCurrent)}};
}

// Triples of a number, a divisor and the quotient that a kernel finds.
record quotients() {
  record made;
  const buffer<index_t> out(sevens<index_t>(0));
  for (const index_t by : {1L, 3L, 7L, 4096L, (1L << 32) + 1, (1L << 62) + 1, INT64_MAX}) {
    for (const index_t number : {0L, by - 1, by, (1L << 32) + 5, INT64_MAX / by * by - 1, INT64_MAX}) {
      ax::detail::gpu::session(ax::cuda::stream(stream()))
          .launch(1, dividing{ax::detail::gpu::divisor(by), number, out.data()});
      made.values.insert(made.values.end(), {static_cast<long double>(number), static_cast<long double>(by)});
      out.append_to(made.values);
    }
  }
  return made;
}

}  // namespace gpu_side
