// What plan_softmax takes and returns, and what that runs on.
#pragma once

#include <axfold/runtime/basic_plan.hpp>

namespace axfold::runtime {

struct softmax_desc {
  index_t axis = -1;  // a negative one counts from the end
  bool log = false;   // log_softmax

  AXFOLD_PER_ISA bool operator==(const softmax_desc&) const = default;
};

// The pointers are to the elements at position 0 of every axis. In place, `output` is `input`, with the same strides.
struct softmax_args {
  const void* input = nullptr;
  void* output = nullptr;
  std::span<std::byte> workspace = {};
};

class softmax_plan : public detail::basic_plan<softmax_args> {
 public:
  AXFOLD_PER_ISA softmax_plan() : basic_plan("plan_softmax") {}

  // For plan_softmax.
  template <class Runner>
  AXFOLD_PER_ISA softmax_plan(const runtime::status& checked, const Runner& runner)
      : basic_plan(checked, runner), desc_(runner.desc), input_(runner.input) {}

  using basic_plan::run;

  template <detail::gpu_executor Executor>
  auto run(const softmax_args& /*args*/, const detail::execution_on<Executor>& /*where*/) const {
    static_assert(detail::never<Executor>, "axfold: a softmax plan does not run on a GPU; call softmax");
    return status();
  }

  [[nodiscard]] AXFOLD_PER_ISA const softmax_desc& desc() const { return desc_; }
  [[nodiscard]] AXFOLD_PER_ISA const tensor_desc& input() const { return input_; }

 private:
  softmax_desc desc_{};
  tensor_desc input_;
};

}  // namespace axfold::runtime
