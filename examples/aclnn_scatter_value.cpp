// CANN's aclnnScatterValue and aclnnInplaceScatterValue as a run-time plan: add 1.2 wherever an index points.
#include <axfold/runtime.hpp>
#include <cstdio>
#include <vector>

namespace rt = axfold::runtime;

int main() {
  std::vector<float> self{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  std::vector<std::int64_t> index{0, 0, 2, 1, 0, 2};
  std::vector<float> out(self.size());

  // aclnnScatterValueGetWorkspaceSize
  const rt::tensor_desc matrix(rt::dtype::f32, {3, 4});
  const auto plan =
      rt::plan_scatter_value(matrix, 1, {rt::dtype::i64, {2, 3}}, rt::scalar(1.2), rt::scatter_op::add, matrix);
  std::vector<std::byte> workspace(plan.workspace_size());
  const auto run_into = [&](std::vector<float>& output) {
    const rt::status status =
        plan.run({.self = self.data(), .index = index.data(), .output = output.data(), .workspace = workspace});
    if (!status.ok()) std::printf("refused: %s\n", status.message());
    return status.ok();
  };

  // aclnnScatterValue, then aclnnInplaceScatterValue
  if (!run_into(out) || !run_into(self)) return 1;
  for (std::size_t i = 0; i < out.size(); ++i) std::printf("%g%c", out[i], i % 4 == 3 ? '\n' : ' ');

  // Unlike there, an index outside its axis is an error, and nothing is written.
  index.back() = 4;
  if (run_into(self)) return 1;
  return self == out && out == std::vector<float>{2.4F, 1, 3.2F, 3, 5.2F, 6.2F, 7.2F, 7, 8, 9, 10, 11} ? 0 : 1;
}
