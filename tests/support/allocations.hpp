#pragma once

// Replaces the global operator new to count its calls, and links it weakly so that many files may include this.

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

namespace support {

struct allocations {
  std::size_t count = 0, bytes = 0;
};

inline std::atomic<std::size_t> allocation_count = 0, allocated_bytes = 0;

// What `f` allocates, on any thread.
template <class F>
allocations allocations_of(F&& f) {
  const std::size_t count = allocation_count, bytes = allocated_bytes;
  f();
  return {allocation_count - count, allocated_bytes - bytes};
}

inline void* counted_allocate(std::size_t bytes, std::size_t alignment = alignof(std::max_align_t)) noexcept {
  allocation_count.fetch_add(1, std::memory_order_relaxed);
  allocated_bytes.fetch_add(bytes, std::memory_order_relaxed);
  void* block = nullptr;
  return posix_memalign(&block, std::max(alignment, sizeof(void*)), bytes) == 0 ? block : nullptr;
}

inline void* or_bad_alloc(void* block) {
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

}  // namespace support

// Every form is replaced, since a sanitiser supplies its own for any that is not, and then reports a mismatch.
// NOLINTBEGIN(misc-definitions-in-headers, readability-inconsistent-declaration-parameter-name)
#define SUPPORT_REPLACE_ALLOCATION(NEW, DELETE)                                                                   \
  [[gnu::weak]] void* NEW(std::size_t n) { return support::or_bad_alloc(support::counted_allocate(n)); }          \
  [[gnu::weak]] void* NEW(std::size_t n, const std::nothrow_t&) noexcept { return support::counted_allocate(n); } \
  [[gnu::weak]] void* NEW(std::size_t n, std::align_val_t a) {                                                    \
    return support::or_bad_alloc(support::counted_allocate(n, static_cast<std::size_t>(a)));                      \
  }                                                                                                               \
  [[gnu::weak]] void* NEW(std::size_t n, std::align_val_t a, const std::nothrow_t&) noexcept {                    \
    return support::counted_allocate(n, static_cast<std::size_t>(a));                                             \
  }                                                                                                               \
  [[gnu::weak]] void DELETE(void* p) noexcept { std::free(p); }                                                   \
  [[gnu::weak]] void DELETE(void* p, std::size_t) noexcept { std::free(p); }                                      \
  [[gnu::weak]] void DELETE(void* p, std::align_val_t) noexcept { std::free(p); }                                 \
  [[gnu::weak]] void DELETE(void* p, std::size_t, std::align_val_t) noexcept { std::free(p); }
SUPPORT_REPLACE_ALLOCATION(operator new, operator delete)
SUPPORT_REPLACE_ALLOCATION(operator new[], operator delete[])
// NOLINTEND(misc-definitions-in-headers, readability-inconsistent-declaration-parameter-name)
