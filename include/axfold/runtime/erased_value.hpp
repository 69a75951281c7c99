// Room for an object whose type only the function that reads it knows.
#pragma once

#include <axfold/core/config.hpp>

#include <array>
#include <cstring>
#include <type_traits>

namespace axfold::detail {

template <std::size_t Bytes>
class erased_value {
 public:
  AXFOLD_PER_ISA erased_value() = default;

  template <class T>
  AXFOLD_PER_ISA explicit erased_value(const T& value) {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= Bytes && alignof(T) <= 16);
    std::memcpy(bytes_.data(), &value, sizeof(T));
  }

  [[nodiscard]] AXFOLD_PER_ISA const void* get() const { return bytes_.data(); }

 private:
  alignas(16) std::array<std::byte, Bytes> bytes_{};
};

}  // namespace axfold::detail
