#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <new>

namespace support {

// Zeroed memory between two pages that fault when touched.
class guarded_buffer {
 public:
  explicit guarded_buffer(std::size_t bytes) : bytes_((bytes + page_ - 1) / page_ * page_) {
    void* mapping = mmap(nullptr, bytes_ + 2 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    begin_ = static_cast<std::byte*>(mapping) + page_;
    if (mprotect(begin_, bytes_, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  }
  guarded_buffer(const guarded_buffer&) = delete;
  guarded_buffer& operator=(const guarded_buffer&) = delete;
  ~guarded_buffer() { munmap(begin_ - page_, bytes_ + 2 * page_); }

  // Elements that start right after a guard page.
  template <class T>
  T* first() const {
    return reinterpret_cast<T*>(begin_);
  }

  // `count` elements that end right before a guard page.
  template <class T>
  T* last(std::int64_t count) const {
    return reinterpret_cast<T*>(begin_ + bytes_) - count;
  }

 private:
  std::size_t page_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::size_t bytes_;
  std::byte* begin_ = nullptr;
};

}  // namespace support
