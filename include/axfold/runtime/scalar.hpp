// One element of any type, held exactly.
#pragma once

#include <axfold/runtime/dtype.hpp>

#include <cstring>

namespace axfold::runtime {

class scalar {
 public:
  template <element T>
  AXFOLD_PER_ISA scalar(T value) : scalar(dtype_of<T>, &value) {}

  // Copies the element at `value`. The plan that gets it refuses a null pointer or a bad type.
  AXFOLD_PER_ISA scalar(dtype type, const void* value) : type_(type), has_value_(value != nullptr) {
    if (has_value_) std::memcpy(bytes_.data(), value, size_of(type));
  }

  [[nodiscard]] AXFOLD_PER_ISA dtype type() const { return type_; }
  [[nodiscard]] AXFOLD_PER_ISA const void* data() const { return has_value_ ? bytes_.data() : nullptr; }

 private:
  alignas(double) std::array<std::byte, sizeof(std::complex<double>)> bytes_{};
  dtype type_;
  bool has_value_;
};

}  // namespace axfold::runtime
