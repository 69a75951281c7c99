// Plans as C functions of DLPack tensors, for numpy_plans.py. Each returns an error's message, or else an empty one.
#include <axfold/dlpack.hpp>

#include <vector>

using namespace axfold::runtime;
using tensor = const DLManagedTensorVersioned*;

namespace {

// The message stays until this thread's next call.
const char* message_of(const status& outcome) {
  thread_local status last;
  last = outcome;
  return last.message();
}

// A real binding would keep its plans and their workspaces.
template <class Plan, class Args>
const char* run(const Plan& plan, Args args) {
  std::vector<std::byte> workspace(plan.workspace_size());
  args.workspace = workspace;
  return message_of(plan.run(args));
}

}  // namespace

extern "C" const char* example_reduce(int op, tensor input, tensor output) {
  const described_tensor x = describe(input), y = describe(output);
  if (!x || !y) return message_of((x ? y : x).status());
  return run(plan_reduce({.op = reduce_op{op}}, x.desc(), y.desc()),
             reduce_args{.input = x.data(), .output = y.writable_data()});
}

extern "C" const char* example_softmax(int axis, tensor input, tensor output) {
  const described_tensor x = describe(input), y = describe(output);
  if (!x || !y) return message_of((x ? y : x).status());
  return run(plan_softmax({.axis = axis}, x.desc(), y.desc()),
             softmax_args{.input = x.data(), .output = y.writable_data()});
}

extern "C" const char* example_scatter_add(int axis, tensor self, tensor index, tensor updates) {
  const described_tensor x = describe(self), at = describe(index), u = describe(updates);
  if (!x || !at || !u) return message_of((!x ? x : !at ? at : u).status());
  return run(plan_scatter(x.desc(), axis, at.desc(), u.desc(), scatter_op::add, bounds_mode::wrap),
             scatter_args{.self = x.data(), .index = at.data(), .output = x.writable_data(), .updates = u.data()});
}
