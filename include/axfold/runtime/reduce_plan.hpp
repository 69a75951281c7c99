// What plan_reduce returns, and what that runs on.
#pragma once

#include <axfold/runtime/basic_plan.hpp>
#include <axfold/runtime/reduce_desc.hpp>

namespace axfold::runtime {

// output = alpha * reduce(input) + beta * output. The two pointers are to the elements at position 0 of every axis.
// A plan with indices takes a null output, and then writes only those.
struct reduce_args {
  const void* input = nullptr;
  void* output = nullptr;
  std::span<std::byte> indices = {};
  std::span<std::byte> workspace = {};
  double alpha = 1;
  double beta = 0;
};

class reduce_plan : public detail::basic_plan<reduce_args> {
 public:
  AXFOLD_PER_ISA reduce_plan() : basic_plan("plan_reduce") {}

  // For plan_reduce.
  template <class Runner>
  AXFOLD_PER_ISA reduce_plan(const runtime::status& checked, const Runner& runner)
      : basic_plan(checked, runner), desc_(runner.desc), input_(runner.input), indices_size_(runner.indices_size) {}

  using basic_plan::run;

  // Enqueues it on a GPU's stream. A file that calls this compiles the kernels for all types.
  template <detail::gpu_executor Executor>
  runtime::status run(const reduce_args& args, const detail::execution_on<Executor>& where) const {
    return status().ok() ? enqueue(*this, args, where.executor) : status();
  }

  [[nodiscard]] AXFOLD_PER_ISA const reduce_desc& desc() const { return desc_; }
  [[nodiscard]] AXFOLD_PER_ISA const tensor_desc& input() const { return input_; }

  // In bytes.
  [[nodiscard]] AXFOLD_PER_ISA std::size_t indices_size() const { return static_cast<std::size_t>(indices_size_); }

 private:
  reduce_desc desc_{};
  tensor_desc input_;
  index_t indices_size_ = 0;
};

}  // namespace axfold::runtime
