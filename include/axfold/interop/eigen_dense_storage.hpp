// Where the coefficients of Eigen's matrices, arrays and their views lie. DirectAccessBit does not vouch for the
// strides that a view reports, so each one is derived from the object that it is a view of. Any type that is not named
// here is evaluated instead.
#pragma once

#include <axfold/interop/eigen_types.hpp>
#include <axfold/tensor/view.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Derived>
Derived dense_type_of(const Eigen::DenseBase<Derived>* object);

// Eigen's own type, where X is const or a class derived from one.
template <class X>
using eigen_dense_t = decltype(dense_type_of(static_cast<const X*>(nullptr)));

// A specialisation has
//   grid(x)          the coefficients, by row and column
//   reports_strides  whether x.data() and its strides are right
//   is_map           whether the memory belongs to no Eigen object, and so cannot die with a temporary one
template <class X>
struct dense_storage {};

template <class X>
using dense_storage_of = dense_storage<eigen_dense_t<X>>;

template <class X>
concept has_grid = element<typename X::Scalar> && requires { dense_storage_of<X>::is_map; };

template <class X>
concept claims_direct_access = (X::Flags & Eigen::DirectAccessBit) != 0;

template <class X>
using grid_t = view<const typename X::Scalar, 2>;

template <class X>
grid_t<X> reported_grid(const X& x) {
  return {x.data(), {x.rows(), x.cols()}, {x.rowStride(), x.colStride()}};
}

template <bool IsMap>
struct root_storage {
  static constexpr bool reports_strides = true;
  static constexpr bool is_map = IsMap;

  static auto grid(const auto& x) { return reported_grid(x); }
};

template <derives_from<Eigen::PlainObjectBase> X>
struct dense_storage<X> : root_storage<false> {};

template <class Plain, int Options, class Stride>
struct dense_storage<Eigen::Ref<Plain, Options, Stride>> : root_storage<false> {};

template <class Plain, int Options, class Stride>
struct dense_storage<Eigen::Map<Plain, Options, Stride>> : root_storage<true> {};

template <class Inner, bool KeepsStrides = false>
struct nested_storage {
  static constexpr bool reports_strides = KeepsStrides && dense_storage_of<Inner>::reports_strides;
  static constexpr bool is_map = dense_storage_of<Inner>::is_map;

  static auto whole_of(const auto& x) { return dense_storage_of<Inner>::grid(x.nestedExpression()); }
};

// The part of a grid that starts at this row and column.
template <class T>
view<T, 2> subgrid(const view<T, 2>& whole, const dims<2>& start, const dims<2>& extents, const dims<2>& strides) {
  return {product(extents) > 0 ? &whole(start[0], start[1]) : whole.data(), extents, strides};
}

template <has_grid Inner>
struct dense_storage<Eigen::ArrayWrapper<Inner>> : nested_storage<Inner, true> {
  static auto grid(const auto& x) { return dense_storage::whole_of(x); }
};

template <has_grid Inner>
struct dense_storage<Eigen::MatrixWrapper<Inner>> : nested_storage<Inner, true> {
  static auto grid(const auto& x) { return dense_storage::whole_of(x); }
};

template <has_grid Inner>
struct dense_storage<Eigen::Transpose<Inner>> : nested_storage<Inner, true> {
  static grid_t<Inner> grid(const auto& x) {
    const auto whole = dense_storage::whole_of(x);
    return {whole.data(), {x.rows(), x.cols()}, {whole.stride(1), whole.stride(0)}};
  }
};

template <has_grid Inner, int Rows, int Columns, bool IsPanel>
struct dense_storage<Eigen::Block<Inner, Rows, Columns, IsPanel>> : nested_storage<Inner, true> {
  static auto grid(const auto& x) {
    // A block may outlive the Ref that it was cut from, so it is asked itself where that is safe.
    if constexpr (dense_storage::reports_strides) {
      return reported_grid(x);
    } else {
      const auto whole = dense_storage::whole_of(x);
      return subgrid(whole, {x.startRow(), x.startCol()}, {x.rows(), x.cols()}, whole.strides());
    }
  }
};

template <has_grid Inner, int Offset>
struct dense_storage<Eigen::Diagonal<Inner, Offset>> : nested_storage<Inner> {
  static auto grid(const auto& x) {
    const auto whole = dense_storage::whole_of(x);
    const index_t offset = x.index();
    return subgrid(whole, {offset < 0 ? -offset : 0, offset > 0 ? offset : 0}, {x.rows(), 1},
                   {whole.stride(0) + whole.stride(1), 0});
  }
};

// The bit says that the inner coefficients are evenly spaced, in this order.
template <has_grid Inner, int Rows, int Columns, int Order>
  requires claims_direct_access<Eigen::Reshaped<Inner, Rows, Columns, Order>>
struct dense_storage<Eigen::Reshaped<Inner, Rows, Columns, Order>> : nested_storage<Inner> {
  static grid_t<Inner> grid(const auto& x) {
    const auto whole = dense_storage::whole_of(x);
    constexpr int inner = Order == Eigen::RowMajor ? 1 : 0;
    const index_t step = whole.stride(whole.extent(inner) > 1 ? inner : 1 - inner);
    return {
        whole.data(), {x.rows(), x.cols()}, {inner == 0 ? step : step * x.cols(), inner == 1 ? step : step * x.rows()}};
  }
};

// The bit says that both lists of indices are evenly spaced.
template <has_grid Inner, class Rows, class Columns>
  requires claims_direct_access<Eigen::IndexedView<Inner, Rows, Columns>>
struct dense_storage<Eigen::IndexedView<Inner, Rows, Columns>> : nested_storage<Inner> {
  static auto grid(const auto& x) {
    const auto whole = dense_storage::whole_of(x);
    const dims<2> extents{x.rows(), x.cols()};
    dims<2> start{0, 0};
    auto strides = whole.strides();
    const auto walk = [&](int axis, const auto& indices) {
      const index_t first = indices[0];
      const index_t last = indices[extents.at(axis) - 1];
      if (first < 0 || last < 0 || first >= whole.extent(axis) || last >= whole.extent(axis)) {
        raise(status::failure(errc::index_out_of_range,
                              "an Eigen indexed view runs from %lld to %lld on axis %d, whose extent is %lld",
                              printed(first), printed(last), axis, printed(whole.extent(axis))));
      }
      start.at(axis) = first;
      if (extents.at(axis) > 1) strides.at(axis) *= indices[1] - first;
    };
    if (product(extents) > 0) {
      walk(0, x.rowIndices());
      walk(1, x.colIndices());
    }
    return subgrid(whole, start, extents, strides);
  }
};

template <class Inner, int Part>
struct complex_part_storage : nested_storage<Inner> {
  static auto grid(const auto& x) {
    using T = real_t<typename Inner::Scalar>;
    const auto whole = complex_part_storage::whole_of(x);
    return view<const T, 2>(reinterpret_cast<const T*>(whole.data()) + (whole.size() > 0 ? Part : 0), whole.extents(),
                            {2 * whole.stride(0), 2 * whole.stride(1)});
  }
};

// real() and imag(). View is CwiseUnaryView, which has one more parameter in Eigen 5.
template <template <class...> class View, complex_number T, has_grid Inner, class... Stride>
struct dense_storage<View<Eigen::internal::scalar_real_ref_op<T>, Inner, Stride...>> : complex_part_storage<Inner, 0> {
};

template <template <class...> class View, complex_number T, has_grid Inner, class... Stride>
struct dense_storage<View<Eigen::internal::scalar_imag_ref_op<T>, Inner, Stride...>> : complex_part_storage<Inner, 1> {
};

}  // namespace axfold::detail::inline AXFOLD_ISA
