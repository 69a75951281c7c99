#pragma once

// A thread with the 128 KiB of stack that musl gives. A call that needs more crashes the test.

#include <pthread.h>

#include <catch2/catch_test_macros.hpp>
#include <cstddef>
#include <functional>
#include <utility>

namespace support {

// Sanitisers enlarge every frame, so under them the stack is not small.
class small_thread {
 public:
  explicit small_thread(std::function<void()> work) : work_(std::move(work)) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
#ifndef AXFOLD_SANITIZED
    REQUIRE(pthread_attr_setstacksize(&attributes, std::size_t{128} << 10U) == 0);
    // A large frame could step over a guard of one page.
    REQUIRE(pthread_attr_setguardsize(&attributes, std::size_t{1} << 20U) == 0);
#endif
    const auto run = [](void* self) -> void* {
      static_cast<small_thread*>(self)->work_();
      return nullptr;
    };
    REQUIRE(pthread_create(&thread_, &attributes, run, this) == 0);
    pthread_attr_destroy(&attributes);
  }

  ~small_thread() { pthread_join(thread_, nullptr); }

 private:
  std::function<void()> work_;
  pthread_t thread_{};
};

inline void on_small_stack(std::function<void()> work) { const small_thread thread(std::move(work)); }

}  // namespace support
