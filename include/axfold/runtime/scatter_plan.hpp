// What plan_scatter and plan_scatter_value return, and what that runs on.
#pragma once

#include <axfold/runtime/basic_plan.hpp>
#include <axfold/runtime/scalar.hpp>

namespace axfold::runtime {

enum class scatter_op : int { replace = 0, add = 1, mul = 2, min = 3, max = 4 };

// As the options in `bounds::`.
enum class bounds_mode : int { check, wrap, drop, unchecked };

// The pointers are to the elements at position 0 of every axis. In place, `output` is `self`, with the same strides.
struct scatter_args {
  const void* self = nullptr;
  const void* index = nullptr;
  void* output = nullptr;
  std::span<std::byte> workspace = {};
  const void* updates = nullptr;  // not read by a plan that has one value
};

class scatter_plan : public detail::basic_plan<scatter_args> {
 public:
  AXFOLD_PER_ISA scatter_plan() : basic_plan("plan_scatter or plan_scatter_value") {}

  // For the functions that make one.
  template <class Runner>
  AXFOLD_PER_ISA scatter_plan(const runtime::status& checked, const Runner& runner) : basic_plan(checked, runner) {}
};

}  // namespace axfold::runtime
