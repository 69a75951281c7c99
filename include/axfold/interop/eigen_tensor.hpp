// Eigen's tensors as operands, and axfold's as Eigen's.
#pragma once

#include <axfold/interop/eigen_types.hpp>
#include <axfold/tensor/operand.hpp>
#include <unsupported/Eigen/CXX11/Tensor>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Derived>
Derived tensor_type_of(const Eigen::TensorBase<Derived, Eigen::ReadOnlyAccessors>* object);

// Eigen's own type, where X is a user's class derived from one.
template <class X>
using eigen_tensor_t = decltype(tensor_type_of(static_cast<const X*>(nullptr)));

template <class X>
concept eigen_tensor = requires { typename eigen_tensor_t<X>; };

template <int Rank>
Eigen::DSizes<Eigen::Index, Rank> eigen_sizes(const dims<Rank>& extents) {
  Eigen::DSizes<Eigen::Index, Rank> sizes;
  if constexpr (Rank > 0) std::copy(extents.begin(), extents.end(), &sizes[0]);
  return sizes;
}

// Eigen's lists are subscripted by a signed or an unsigned type, and a byte converts to both.
index_t entry(const auto& list, int axis) { return static_cast<index_t>(list[static_cast<std::uint8_t>(axis)]); }

// Has view_of if the elements of X lie in memory at fixed strides.
template <class X>
struct tensor_storage {};

template <bool Owns>
struct dense_tensor_storage {
  static constexpr bool owns_storage = Owns;
  static constexpr bool may_view_temporary = false;

  template <class Self>
  static auto view_of(Self& x) {
    constexpr int rank = Self::NumIndices;
    auto extents = dims<rank>::filled(0);
    auto strides = extents;
    index_t stride = 1;
    for (int k = 0; k < rank; ++k) {
      const int axis = int{Self::Layout} == int{Eigen::RowMajor} ? rank - 1 - k : k;
      if constexpr (rank > 0) extents.at(axis) = entry(x.dimensions(), axis);
      strides.at(axis) = stride;
      stride *= extents.at(axis);
    }
    return view<std::remove_pointer_t<decltype(x.data())>, rank>(x.data(), extents, strides);
  }
};

template <class T, int Rank, int Options, class Index>
struct tensor_storage<Eigen::Tensor<T, Rank, Options, Index>> : dense_tensor_storage<true> {};

template <class T, class Sizes, int Options, class Index>
struct tensor_storage<Eigen::TensorFixedSize<T, Sizes, Options, Index>> : dense_tensor_storage<true> {};

template <class Plain, int Options, template <class> class Pointer>
struct tensor_storage<Eigen::TensorMap<Plain, Options, Pointer>> : dense_tensor_storage<false> {};

// A chip, slice or shuffle of Inner. It holds Inner as const, and only its type tells whether that may be written.
template <class Inner>
struct tensor_part_storage {
  static constexpr bool owns_storage = false;
  static constexpr bool may_view_temporary = traits_of<Inner>::owns_storage || traits_of<Inner>::may_view_temporary;

  static auto whole_of(const auto& part) { return traits_of<Inner>::view_of(const_cast<Inner&>(part.expression())); }

  static void check_range(const char* what, int axis, index_t start, index_t count, index_t extent) {
    if (start >= 0 && count >= 0 && start <= extent - count) return;
    raise(status::failure(errc::index_out_of_range, "an Eigen %s takes %lld from %lld on axis %d, whose extent is %lld",
                          what, printed(count), printed(start), axis, printed(extent)));
  }
};

template <Eigen::DenseIndex Axis, stored Inner>
struct tensor_storage<Eigen::TensorChippingOp<Axis, Inner>> : tensor_part_storage<Inner> {
  static auto view_of(const Eigen::TensorChippingOp<Axis, Inner>& chip) {
    const auto whole = tensor_storage::whole_of(chip);
    const auto dropped = static_cast<int>(chip.dim());
    tensor_storage::check_range("chip", dropped, chip.offset(), 1, whole.extent(dropped));
    constexpr int rank = decltype(whole)::rank - 1;
    auto extents = dims<rank>::filled(0);
    auto strides = extents;
    for (int axis = 0; axis < rank; ++axis) {
      extents.at(axis) = whole.extent(axis < dropped ? axis : axis + 1);
      strides.at(axis) = whole.stride(axis < dropped ? axis : axis + 1);
    }
    const index_t offset = whole.size() > 0 ? chip.offset() * whole.stride(dropped) : 0;
    return view<typename decltype(whole)::element_type, rank>(whole.data() + offset, extents, strides);
  }
};

template <class Starts, class Sizes, stored Inner>
struct tensor_storage<Eigen::TensorSlicingOp<Starts, Sizes, Inner>> : tensor_part_storage<Inner> {
  static auto view_of(const Eigen::TensorSlicingOp<Starts, Sizes, Inner>& slice) {
    const auto whole = tensor_storage::whole_of(slice);
    auto extents = whole.extents();
    index_t offset = 0;
    for (int axis = 0; axis < decltype(whole)::rank; ++axis) {
      const auto start = entry(slice.startIndices(), axis);
      extents.at(axis) = entry(slice.sizes(), axis);
      tensor_storage::check_range("slice", axis, start, extents.at(axis), whole.extent(axis));
      offset += start * whole.stride(axis);
    }
    return view<typename decltype(whole)::element_type, decltype(whole)::rank>(
        whole.data() + (product(extents) > 0 ? offset : 0), extents, whole.strides());
  }
};

template <class Order, stored Inner>
struct tensor_storage<Eigen::TensorShufflingOp<Order, Inner>> : tensor_part_storage<Inner> {
  static auto view_of(const Eigen::TensorShufflingOp<Order, Inner>& shuffle) {
    const auto whole = tensor_storage::whole_of(shuffle);
    auto extents = whole.extents();
    auto strides = whole.strides();
    for (int axis = 0; axis < decltype(whole)::rank; ++axis) {
      const auto from = static_cast<int>(entry(shuffle.shufflePermutation(), axis));
      extents.at(axis) = whole.extent(from);
      strides.at(axis) = whole.stride(from);
    }
    return view<typename decltype(whole)::element_type, decltype(whole)::rank>(whole.data(), extents, strides);
  }
};

template <eigen_tensor X>
struct operand_traits<X> : tensor_storage<eigen_tensor_t<X>> {
  using traits = Eigen::internal::traits<eigen_tensor_t<X>>;

  static auto evaluate(const X& x)
    requires(!requires { tensor_storage<eigen_tensor_t<X>>::owns_storage; })
  {
    using T = std::remove_const_t<typename traits::Scalar>;
    return Eigen::Tensor<T, traits::NumDimensions, traits::Layout, typename traits::Index>(x);
  }

  template <class T, int Rank>
  static auto make_result(const dims<Rank>& extents) {
    return Eigen::Tensor<eigen_scalar_t<T>, Rank, traits::Layout>(eigen_sizes(extents));
  }
};

template <class T, int Rank>
auto row_major_map(T* data, const dims<Rank>& extents) {
  using scalar = eigen_scalar_t<std::remove_const_t<T>>;
  using plain = Eigen::Tensor<scalar, Rank, Eigen::RowMajor>;
  using map = Eigen::TensorMap<std::conditional_t<std::is_const_v<T>, const plain, plain>>;
  return map(reinterpret_cast<typename map::StoragePointerType>(data), eigen_sizes(extents));
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// A row-major TensorMap of the tensor's elements.
template <element T, int Rank>
auto to_eigen(tensor<T, Rank>& t) {
  return detail::row_major_map(t.data(), t.extents());
}

template <element T, int Rank>
auto to_eigen(const tensor<T, Rank>& t) {
  return detail::row_major_map(t.data(), t.extents());
}

template <element T, int Rank>
auto to_eigen(const tensor<T, Rank>&& t) {
  static_assert(detail::never<T>, "axfold: a map of a temporary would dangle; give the temporary a name");
  return to_eigen(t);
}

}  // namespace axfold::inline AXFOLD_ISA
