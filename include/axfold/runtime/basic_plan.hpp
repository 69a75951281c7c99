// What all plans share. A plan may pass between files with different instruction sets, so it keeps its runner as bytes,
// and the whole of `run` happens in the code that made it.
#pragma once

#include <axfold/algo/common/options.hpp>
#include <axfold/runtime/erased_value.hpp>
#include <axfold/runtime/tensor_desc.hpp>

namespace axfold::detail {

// An immutable value, which many threads may run at once.
template <class Args>
class basic_plan {
 public:
  AXFOLD_PER_ISA explicit operator bool() const { return status_.ok(); }
  [[nodiscard]] AXFOLD_PER_ISA const runtime::status& status() const { return status_; }

  [[nodiscard]] AXFOLD_PER_ISA const runtime::tensor_desc& output() const { return output_; }

  // In bytes. The workspace may have any alignment, and suffices for any executor.
  [[nodiscard]] AXFOLD_PER_ISA std::size_t workspace_size() const { return static_cast<std::size_t>(workspace_size_); }

  // Allocates nothing, and writes no output unless it returns ok. The second argument is on(executor).
  AXFOLD_PER_ISA runtime::status run(const Args& args, const execution_on<executor_ref>& where = {}) const {
    return status_.ok() ? run_(runner_.get(), args, where.executor) : status_;
  }

 protected:
  AXFOLD_PER_ISA explicit basic_plan(const char* factory)
      : status_(runtime::status::failure(errc::invalid_argument, "the plan is empty; call %s", factory)) {}

  // A runner has `output`, `workspace_size` and `run(args, executor)`.
  template <class Runner>
  AXFOLD_PER_ISA basic_plan(const runtime::status& checked, const Runner& runner)
      : status_(checked),
        output_(runner.output),
        workspace_size_(runner.workspace_size),
        run_([](const void* erased, const Args& args, const executor_ref& executor) {
          return static_cast<const Runner*>(erased)->run(args, executor);
        }),
        runner_(runner) {}

 private:
  runtime::status status_;
  runtime::tensor_desc output_;
  index_t workspace_size_ = 0;
  runtime::status (*run_)(const void*, const Args&, const executor_ref&) = nullptr;
  erased_value<1024> runner_;
};

}  // namespace axfold::detail
