// What plan_scatter and plan_scatter_value return, and what that runs on.
#pragma once

#include <axfold/runtime/basic_plan.hpp>
#include <axfold/runtime/scalar.hpp>

#include <optional>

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

}  // namespace axfold::runtime

namespace axfold::detail {

// One value is a tensor of updates whose strides are 0.
struct scatter_request {
  runtime::tensor_desc self, index, updates, output;
  runtime::scatter_op op = runtime::scatter_op::replace;
  runtime::bounds_mode bounds = runtime::bounds_mode::check;
  std::optional<runtime::scalar> value = std::nullopt;
  int axis = 0;
};

}  // namespace axfold::detail

namespace axfold::runtime {

class scatter_plan : public detail::basic_plan<scatter_args> {
 public:
  AXFOLD_PER_ISA scatter_plan() : basic_plan("plan_scatter or plan_scatter_value") {}

  // For the functions that make one.
  template <class Runner>
  AXFOLD_PER_ISA scatter_plan(const runtime::status& checked, const Runner& runner)
      : basic_plan(checked, runner), request_(runner) {}

  using basic_plan::run;

  // Enqueues it on a GPU's stream. A file that calls this compiles the kernels for all types.
  template <detail::gpu_executor Executor>
  runtime::status run(const scatter_args& args, const detail::execution_on<Executor>& where) const {
    return status().ok() ? enqueue(request_, args, where.executor) : status();
  }

 private:
  detail::scatter_request request_;
};

}  // namespace axfold::runtime
