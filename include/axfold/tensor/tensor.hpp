// A tensor that owns zero-filled, row-major storage.
#pragma once

#include <axfold/tensor/view.hpp>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

namespace axfold::detail {

// Lets `tensor<T, 0> t({})` choose a constructor.
enum class no_extents : std::uint8_t {};

// For a result, all of whose elements are about to be written.
struct unfilled {};

// interop/ specialises this, with from(view), for the types that a tensor converts to.
template <class Target>
struct tensor_target {};

}  // namespace axfold::detail

namespace axfold {

template <element T, int Rank>
class tensor : public detail::bases::shaped<std::conditional_t<Rank == 0, T, T*>, Rank> {
  using shaped = detail::bases::shaped<std::conditional_t<Rank == 0, T, T*>, Rank>;
  using shaped::storage_, shaped::extents_, shaped::strides_;

 public:
  static_assert(!std::is_const_v<T>, "axfold: write const tensor<T, Rank>, not tensor<const T, Rank>");
  using element_type = T;
  using value_type = T;
  using shaped::size;

  // No elements, or at rank 0 a single zero.
  AXFOLD_PER_ISA constexpr tensor() noexcept : shaped({}, dims<Rank>::filled(0), dims<Rank>::filled(1)) {}

  AXFOLD_PER_ISA explicit tensor(const dims<Rank>& extents) : tensor(detail::unfilled{}, extents) {
    std::fill_n(data(), size(), T{});
  }

  // Without these two, `t({n})` and `t({})` could also mean a copy of another tensor.
  template <std::integral I>
    requires(Rank == 1)
  AXFOLD_PER_ISA explicit tensor(const I (&extents)[1]) : tensor(dims<1>(extents[0])) {}

  AXFOLD_PER_ISA explicit tensor(detail::no_extents /*extents*/)
    requires(Rank == 0)
      : tensor() {}

  AXFOLD_PER_ISA tensor(detail::unfilled /*tag*/, const dims<Rank>& extents)
      : shaped({}, extents, detail::row_major_strides(extents)) {
    detail::require(detail::check_strides(extents_, strides_, sizeof(T)));
    if constexpr (Rank > 0) {
      if (size() > 0) storage_ = static_cast<T*>(::operator new(static_cast<std::size_t>(size()) * sizeof(T), line));
    }
  }

  AXFOLD_PER_ISA tensor(const tensor& other) : tensor(detail::unfilled{}, other.extents_) {
    std::copy_n(other.data(), size(), data());
  }

  // Leaves `other` with no elements.
  AXFOLD_PER_ISA tensor(tensor&& other) noexcept : tensor() { swap(other); }

  // Under the same shape the storage stays, so that views and expressions of this tensor see the new elements.
  AXFOLD_PER_ISA tensor& operator=(const tensor& other) & {
    if (extents_ != other.extents_)
      tensor(other).swap(*this);
    else if (this != &other)
      std::copy_n(other.data(), size(), data());
    return *this;
  }

  AXFOLD_PER_ISA tensor& operator=(tensor&& other) & noexcept {
    tensor taken(std::move(other));
    if (extents_ != taken.extents_)
      swap(taken);
    else
      std::copy_n(taken.data(), size(), data());
    return *this;
  }

  AXFOLD_PER_ISA ~tensor() {
    if constexpr (Rank > 0) ::operator delete(storage_, line);
  }

  [[nodiscard]] AXFOLD_PER_ISA T* data() { return const_cast<T*>(std::as_const(*this).data()); }

  [[nodiscard]] AXFOLD_PER_ISA const T* data() const {
    if constexpr (Rank == 0)
      return &storage_;
    else
      return storage_;
  }

  template <std::integral... I>
  AXFOLD_PER_ISA T& operator()(I... position) {
    return data()[detail::offset_of(strides_, position...)];
  }

  template <std::integral... I>
  AXFOLD_PER_ISA const T& operator()(I... position) const {
    return data()[detail::offset_of(strides_, position...)];
  }

  AXFOLD_PER_ISA T& operator[](std::integral auto i) { return (*this)(i); }
  AXFOLD_PER_ISA const T& operator[](std::integral auto i) const { return (*this)(i); }

  // All elements, in row-major order.
  [[nodiscard]] AXFOLD_PER_ISA T* begin() { return data(); }
  [[nodiscard]] AXFOLD_PER_ISA const T* begin() const { return data(); }
  [[nodiscard]] AXFOLD_PER_ISA T* end() { return data() + size(); }
  [[nodiscard]] AXFOLD_PER_ISA const T* end() const { return data() + size(); }

  template <class Target>
    requires requires(view<const T, Rank> x) { detail::tensor_target<Target>::from(x); }
  AXFOLD_PER_ISA operator Target() const {
    return detail::tensor_target<Target>::from(view<const T, Rank>(*this));
  }

  AXFOLD_PER_ISA operator view<T, Rank>() & { return {data(), extents_, strides_}; }
  AXFOLD_PER_ISA operator view<const T, Rank>() const& { return {data(), extents_, strides_}; }
  // A view of a temporary would dangle.
  operator view<const T, Rank>() const&& = delete;

 private:
  // No pack then straddles two cache lines.
  static constexpr std::align_val_t line{64};

  AXFOLD_PER_ISA void swap(tensor& other) noexcept {
    std::swap(extents_, other.extents_);
    std::swap(strides_, other.strides_);
    std::swap(storage_, other.storage_);
  }
};

}  // namespace axfold
