// `if_empty` for a reduction plan. Most kernels keep no count, so a slice is searched for an element that is not NaN.
// That nearly always ends at its first.
#pragma once

#include <axfold/algo/common/checks.hpp>
#include <axfold/runtime/conversion.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

struct empty_routine {
  scalar value = 0;                            // in the widest type of its kind
  narrowing to_output = nullptr;               // null if no slice can be empty
  bool (*is_nan)(const std::byte*) = nullptr;  // null if all are
};

template <class Lazy>
[[gnu::cold]] empty_routine choose_empty_routine(const scalar& value, dtype input, dtype output, bool are_all_empty) {
  empty_routine routine =
      with_widest(value, [&]<class Wide>(Wide wide) { return empty_routine{wide, narrowing_to<Wide>(output)}; });
  if (are_all_empty) return routine;
  routine.is_nan = with_element(input, []<class T>() -> decltype(empty_routine::is_nan) {
    if constexpr (std::integral<T>)
      return nullptr;
    else
      return [](const std::byte* x) { return any_lane(isnan(load_as<computed_t<T>, T, 1>(x))); };
  });
  return routine;
}

class empty_slices {
 public:
  empty_slices(const empty_routine& routine, const strided& input, const reduction_shape& shape)
      : routine_(routine), input_(input), shape_(shape) {}

  // The first element of each slice, laid out as an output is.
  [[nodiscard]] strided starts() const {
    strided first = input_;
    for (int axis = 0; axis < shape_.rank(); ++axis) {
      if (contains(shape_.reduced, axis) || routine_.is_nan == nullptr) first.stride[axis] = 0;
    }
    return first;
  }

  [[nodiscard]] bool is_empty(const std::byte* start) const { return routine_.is_nan == nullptr || all_nan(start, 0); }

  // `old` is the output's element, which only a beta reads. `by` may be null.
  void write(std::byte* to, const std::byte* old, std::size_t size, const scaling* by) const {
    std::array<std::byte, conversion_lanes * sizeof(double)> value{}, result{};
    std::memcpy(value.data(), routine_.value.data(), runtime::size_of(routine_.value.type()));
    if (by != nullptr && by->beta != 0) std::memcpy(result.data(), old, size);
    routine_.to_output(result.data(), value.data(), nullptr, 1, by);
    std::memcpy(to, result.data(), size);
  }

 private:
  [[nodiscard]] bool all_nan(const std::byte* x, int axis) const {
    if (axis == shape_.rank()) return routine_.is_nan(x);
    const index_t extent = contains(shape_.reduced, axis) ? shape_.extent(axis) : 1;
    for (index_t i = 0; i < extent; ++i) {
      if (!all_nan(x + i * input_.stride[axis], axis + 1)) return false;
    }
    return true;
  }

  const empty_routine& routine_;
  strided input_;
  reduction_shape shape_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
