// Eigen's ThreadPoolDevice as an executor.
#pragma once

#include <algorithm>
#include <atomic>
#include <axfold/exec/doorbell.hpp>
#include <axfold/exec/executor.hpp>
#include <axfold/exec/first_exception.hpp>
#include <memory>
#include <unsupported/Eigen/CXX11/Tensor>

namespace axfold::detail::inline AXFOLD_ISA {

// The device's own parallelFor blocks until its pool has run every block, which hangs inside that pool's tasks. Here
// the caller takes tasks too, and waits only for those that a helper has begun.
template <class Device>
class eigen_executor {
 public:
  explicit eigen_executor(const Device& device) : device_(&device) {}

  [[nodiscard]] index_t concurrency() const { return device_->numThreads(); }

  void parallel_for(index_t count, task_ref task) const {
    const auto shared = std::make_shared<loop>(count, task);  // A late helper may outlive this call.
    for (index_t helper = 1; helper < std::min(count, concurrency()); ++helper)
      device_->getPool()->Schedule([shared] { shared->take_tasks(); });
    shared->take_tasks();
    shared->done.wait([&] { return shared->finished == count; });
    shared->failure.rethrow();
  }

 private:
  struct loop {
    loop(index_t tasks, task_ref call) : count(tasks), task(call) {}

    void take_tasks() {
      for (index_t i = next++; i < count; i = next++) {
        failure.run(task, i);
        if (++finished == count) done.ring();
      }
    }

    index_t count;
    task_ref task;
    std::atomic<index_t> next = 0, finished = 0;
    first_exception failure;
    doorbell done;
  };

  const Device* device_;
};

// A template, since the device is only declared unless EIGEN_USE_THREADS is defined.
template <std::same_as<Eigen::ThreadPoolDevice> Device>
struct executor_traits<Device> {
  static eigen_executor<Device> adapt(const Device& device) { return eigen_executor<Device>(device); }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
