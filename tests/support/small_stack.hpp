#pragma once

// A thread with the 128 KiB of stack that musl gives. A call that needs more crashes the test.

#include <pthread.h>

#include <catch2/catch_test_macros.hpp>
#include <cstddef>

namespace support {

// Sanitisers enlarge every frame, so under them the stack is not small.
template <class F>
void on_small_stack(F f) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
#ifndef AXFOLD_SANITIZED
  REQUIRE(pthread_attr_setstacksize(&attributes, std::size_t{128} << 10U) == 0);
  // A large frame could step over a guard of one page.
  REQUIRE(pthread_attr_setguardsize(&attributes, std::size_t{1} << 20U) == 0);
#endif
  pthread_t thread{};
  const auto start = [](void* erased) -> void* {
    (*static_cast<F*>(erased))();
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, start, &f) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace support
