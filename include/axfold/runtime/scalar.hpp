// One element of any type, held exactly.
#pragma once

#include <axfold/lanes/memory.hpp>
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

  // The same type and bits.
  AXFOLD_PER_ISA bool operator==(const scalar&) const = default;

 private:
  alignas(double) std::array<std::byte, sizeof(std::complex<double>)> bytes_{};
  dtype type_;
  bool has_value_;
};

}  // namespace axfold::runtime

namespace axfold::detail::inline AXFOLD_ISA::plans {

using runtime::scalar;

// f(the value in the widest type of its kind).
template <class F>
auto with_widest(const scalar& x, const F& f) {
  return with_element(x.type(), [&]<class T>() {
    using wide = std::conditional_t<std::integral<T>, summed_t<T>, complex_like_t<double, T>>;
    const T value = to_array(load<T, 1>(static_cast<const std::byte*>(x.data())))[0];
    return f(static_cast<wide>(static_cast<computed_t<T>>(value)));
  });
}

inline status check_scalar(const char* name, const scalar& x) {
  if (x.data() == nullptr) return status::failure(errc::null_pointer, "%s: the pointer to it is null", name);
  return check_dtype(name, x.type());
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
