// A strided window on memory that something else owns.
#pragma once

#include <axfold/core/element.hpp>
#include <axfold/tensor/shaped.hpp>

namespace axfold::detail {
struct fitting {};
}  // namespace axfold::detail

namespace axfold {

template <element T, int Rank>
class view : public detail::bases::shaped<T*, Rank> {
  using shaped = detail::bases::shaped<T*, Rank>;

 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;

  // No elements. A view of rank 0 always has one, and so has no default.
  AXFOLD_PER_ISA constexpr view() noexcept
    requires(Rank > 0)
      : shaped(nullptr, dims<Rank>::filled(0), dims<Rank>::filled(0)) {}

  // Row-major.
  [[gnu::always_inline]] AXFOLD_PER_ISA view(T* data, const dims<Rank>& extents)
      : view(data, extents, detail::row_major_strides(extents)) {}

  // Strides are in elements, and may be zero or negative.
  [[gnu::always_inline]] AXFOLD_PER_ISA view(T* data, const dims<Rank>& extents, const dims<Rank>& strides)
      : shaped(data, extents, strides) {
    if (!detail::extents_fit(extents) || !detail::strides_fit(extents, strides, sizeof(T)) ||
        (data == nullptr && this->size() > 0)) {
      detail::raise_bad_view(extents, strides, sizeof(T));
    }
  }

  // For the library, where a container has vouched for the extents and strides.
  [[gnu::always_inline]] AXFOLD_PER_ISA view(detail::fitting /*tag*/, T* data, const dims<Rank>& extents,
                                             const dims<Rank>& strides)
      : shaped(data, extents, strides) {
    if (data == nullptr) [[unlikely]]
      detail::check_null_view(extents);
  }

  AXFOLD_PER_ISA explicit view(T* data)
    requires(Rank == 0)
      : view(detail::fitting{}, data, {}, {}) {}

  template <class U>
    requires(std::same_as<const U, T> && !std::same_as<U, T>)
  AXFOLD_PER_ISA view(const view<U, Rank>& writable)
      : shaped(writable.data(), writable.extents(), writable.strides()) {}

  view(const view&) = default;
  view(view&&) = default;
  ~view() = default;

  // Points this view elsewhere. On a temporary that would do nothing: `assign` copies elements.
  view& operator=(const view&) & = default;
  view& operator=(view&&) & = default;

  [[nodiscard]] AXFOLD_PER_ISA T* data() const { return this->storage_; }

  // Unchecked, like a pointer.
  template <std::integral... I>
  AXFOLD_PER_ISA T& operator()(I... position) const {
    return data()[detail::offset_of(this->strides_, position...)];
  }
  AXFOLD_PER_ISA T& operator[](std::integral auto i) const { return (*this)(i); }
};

}  // namespace axfold
