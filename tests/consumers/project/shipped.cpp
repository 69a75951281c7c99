// shipped NAME: a program built without -march, which must run on an instruction set with that in its name.
#include <axfold/parallel.hpp>
#include <axfold/runtime.hpp>
#include <string_view>
#include <vector>

#include "dispatched.hpp"

namespace {

namespace ax = axfold;

bool refuses_bad_axis(ax::view<const float, 2> x) {
  try {
    shipped::scaled_norms(x, 2);
  } catch (const ax::error& refusal) {
    return refusal.code() == ax::errc::invalid_argument;
  }
  return false;
}

bool plans_work([[maybe_unused]] ax::view<const float, 2> x, [[maybe_unused]] std::string_view wanted) {
#ifdef WITHOUT_PLANS
  return true;
#else
  using namespace ax::runtime;
  const auto plan = plan_reduce({.op = reduce_op::norm2}, {dtype::f32, {400, 256}}, {dtype::f64, {1, 256}});
  std::vector<double> norms(256);
  std::vector<std::byte> workspace(plan.workspace_size());
  const ax::thread_pool pool(2);
  return plan.run({.input = x.data(), .output = norms.data(), .workspace = workspace}, ax::on(pool)).ok() &&
         norms.back() == 60 && std::string_view(ax::runtime::instruction_set()).find(wanted) != std::string_view::npos;
#endif
}

}  // namespace

int main(int /*count*/, char** arguments) {
  const std::vector<float> threes(std::size_t{400} * 256, 3);
  const ax::view<const float, 2> x(threes.data(), {400, 256});
  if (shipped::chosen_set().find(arguments[1]) == std::string::npos) return 1;
  if (shipped::scaled_norms(x, 0)[255] != 120 || shipped::scaled_norms(x, 1)[399] != 96) return 2;
  if (!refuses_bad_axis(x) || shipped::calls_so_far() != 3) return 3;
  return plans_work(x, arguments[1]) ? 0 : 4;
}
