// MIOpen's miopenReduceTensor as a run-time plan: the largest magnitude of each channel and where it is, blended into a
// running value as a quantiser would keep it.
#include <axfold/runtime.hpp>
#include <cstdio>
#include <vector>

namespace rt = axfold::runtime;

int main() {
  const std::vector<float> a{1, -8, 3, 2, 0, NAN, 5, -1, 4, 4, 7, 4, -6, 2, 1, 0};  // N = 2, C = 2, H = 2, W = 2
  std::vector<float> c{4, 2};

  // miopenSetReduceTensorDescriptor and miopenSetTensorDescriptor. The extents of 1 mark the reduced axes.
  const rt::reduce_desc amax{
      .op = rt::reduce_op::amax, .compute = rt::dtype::f32, .nan = rt::nan_mode::omit, .indices = rt::dtype::u32};
  const auto plan = rt::plan_reduce(amax, {rt::dtype::f32, {2, 2, 2, 2}}, {rt::dtype::f32, {1, 2, 1, 1}});

  // miopenGetReductionIndicesSize and miopenGetReductionWorkspaceSize
  std::vector<std::uint32_t> indices(plan.indices_size() / sizeof(std::uint32_t));
  std::vector<std::byte> workspace(plan.workspace_size());

  // miopenReduceTensor. A plan that could not be made returns its own status here.
  const rt::status status = plan.run({.input = a.data(),
                                      .output = c.data(),
                                      .indices = std::as_writable_bytes(std::span(indices)),
                                      .workspace = workspace,
                                      .alpha = 0.25,
                                      .beta = 0.75});
  if (!status.ok()) {
    std::fprintf(stderr, "%s\n", status.message());
    return 1;
  }
  for (std::size_t i = 0; i < c.size(); ++i) std::printf("channel %zu: %g, peak at %u\n", i, c[i], indices[i]);
  return c == std::vector<float>{5, 3} && indices == std::vector<std::uint32_t>{1, 4} ? 0 : 1;
}
