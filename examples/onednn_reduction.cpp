// oneDNN's reduction primitive as a run-time plan: the L2 norm over the height of an int8 image that is stored with
// its channels last, into floats whose layout the plan chooses.
#include <axfold/runtime.hpp>
#include <cstdio>
#include <vector>

namespace rt = axfold::runtime;

int main() {
  const std::vector<std::int8_t> src{3, 0, -5, 8, 4, 0, 12, -15};

  // memory::desc with format_tag::nhwc and with format_tag::any, and reduction::primitive_desc
  const rt::tensor_desc src_desc(rt::dtype::i8, {1, 2, 2, 2}, {8, 1, 4, 2});
  const rt::tensor_desc dst_desc(rt::dtype::f32, {1, 2, 1, 2}, rt::any_layout);
  const auto plan = rt::plan_reduce({.op = rt::reduce_op::norm_lp_max, .p = 2, .eps = 0.25}, src_desc, dst_desc);

  // dst_desc().get_size(), scratchpad_desc().get_size() and execute
  std::vector<float> dst(plan.output().size_bytes() / sizeof(float));
  std::vector<std::byte> scratchpad(plan.workspace_size());
  if (const rt::status status = plan.run({.input = src.data(), .output = dst.data(), .workspace = scratchpad});
      !status.ok()) {
    std::fprintf(stderr, "%s\n", status.message());
    return 1;
  }

  const auto strides = plan.output().strides();
  const axfold::view<const float, 2> norms(dst.data(), {2, 2}, {strides[1], strides[3]});
  for (int channel = 0; channel < 2; ++channel) {
    std::printf("channel %d: %g, %g\n", channel, norms(channel, 0), norms(channel, 1));
  }
  return dst == std::vector<float>{5, 0.5, 13, 17} ? 0 : 1;
}
