// A strided window on memory that something else owns.
#pragma once

#include <axfold/core/element.hpp>
#include <axfold/tensor/shape.hpp>

namespace axfold {

template <element T, int Rank>
class view {
 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;
  static constexpr int rank = Rank;

  // No elements. A view of rank 0 always has one, and so has no default.
  view()
    requires(Rank > 0)
  = default;

  // Row-major.
  [[gnu::always_inline]] AXFOLD_PER_ISA view(T* data, const dims<Rank>& extents)
      : view(data, extents, detail::row_major_strides(extents)) {}

  // Strides are in elements, and may be zero or negative.
  [[gnu::always_inline]] AXFOLD_PER_ISA view(T* data, const dims<Rank>& extents, const dims<Rank>& strides)
      : data_(data), extents_(extents), strides_(strides) {
    if (!detail::extents_fit(extents) || !detail::strides_fit(extents, strides, sizeof(T)) ||
        (data == nullptr && size() > 0)) {
      detail::raise_bad_view(extents, strides, sizeof(T));
    }
  }

  AXFOLD_PER_ISA explicit view(T* data)
    requires(Rank == 0)
      : view(data, {}) {}

  template <class U>
    requires(std::same_as<const U, T> && !std::same_as<U, T>)
  AXFOLD_PER_ISA view(const view<U, Rank>& writable)
      : data_(writable.data()), extents_(writable.extents()), strides_(writable.strides()) {}

  view(const view&) = default;
  view(view&&) = default;
  ~view() = default;

  // Points this view elsewhere. On a temporary that would do nothing: `assign` copies elements.
  view& operator=(const view&) & = default;
  view& operator=(view&&) & = default;

  [[nodiscard]] AXFOLD_PER_ISA T* data() const { return data_; }
  [[nodiscard]] AXFOLD_PER_ISA const dims<Rank>& extents() const { return extents_; }
  [[nodiscard]] AXFOLD_PER_ISA const dims<Rank>& strides() const { return strides_; }
  [[nodiscard]] AXFOLD_PER_ISA index_t extent(int axis) const { return extents_.at(axis); }
  [[nodiscard]] AXFOLD_PER_ISA index_t stride(int axis) const { return strides_.at(axis); }
  [[nodiscard]] AXFOLD_PER_ISA index_t size() const { return detail::product(extents_); }

  // Unchecked, like a pointer.
  template <std::integral... I>
  AXFOLD_PER_ISA T& operator()(I... position) const {
    return data_[detail::offset_of(strides_, position...)];
  }

 private:
  T* data_ = nullptr;
  dims<Rank> extents_ = dims<Rank>::filled(0);
  dims<Rank> strides_ = dims<Rank>::filled(0);
};

}  // namespace axfold
