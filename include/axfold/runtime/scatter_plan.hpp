// What plan_scatter_value returns, and what that runs on.
#pragma once

#include <axfold/runtime/basic_plan.hpp>
#include <axfold/runtime/scalar.hpp>

namespace axfold::runtime {

enum class scatter_op : int { replace = 0, add = 1, mul = 2 };

// The pointers are to the elements at position 0 of every axis. In place, `output` is `self`, with the same strides.
struct scatter_args {
  const void* self = nullptr;
  const void* index = nullptr;
  void* output = nullptr;
  std::span<std::byte> workspace = {};
};

class scatter_plan : public detail::basic_plan<scatter_args> {
 public:
  AXFOLD_PER_ISA scatter_plan() : basic_plan("plan_scatter_value") {}

  // For the functions that make one.
  template <class Runner>
  AXFOLD_PER_ISA scatter_plan(const runtime::status& checked, const Runner& runner) : basic_plan(checked, runner) {}
};

}  // namespace axfold::runtime
