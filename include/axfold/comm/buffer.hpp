// The scratch memory of a rank.
#pragma once

#include <axfold/core/config.hpp>

#include <cstddef>
#include <memory>

namespace axfold::detail::comm {

// Uninitialised bytes that are kept from call to call, and only grow.
class buffer {
 public:
  static constexpr std::size_t alignment = 64;

  AXFOLD_PER_ISA static constexpr std::size_t whole_lines(std::size_t size) {
    return (size + alignment - 1) / alignment * alignment;
  }

  // Growing drops the contents.
  AXFOLD_PER_ISA std::byte* reserve(std::size_t size) {
    if (size > lines_ * alignment) {
      const std::size_t lines = whole_lines(size) / alignment;
      storage_ = std::make_unique_for_overwrite<line[]>(lines);
      lines_ = lines;
    }
    return reinterpret_cast<std::byte*>(storage_.get());
  }

 private:
  struct alignas(alignment) line {
    std::byte content[alignment];
  };
  std::unique_ptr<line[]> storage_;
  std::size_t lines_ = 0;
};

}  // namespace axfold::detail::comm
