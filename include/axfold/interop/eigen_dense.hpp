// Eigen's matrices and arrays as operands.
#pragma once

#include <axfold/interop/eigen_dense_storage.hpp>
#include <axfold/tensor/operand.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class X>
concept eigen_matrix_like = derives_from<X, Eigen::EigenBase>;

template <class X>
concept eigen_dense = derives_from<X, Eigen::DenseBase>;

template <class X>
concept eigen_row_major = (X::IsRowMajor != 0);

// The dynamic Matrix or Array that has the family of X and, at rank 2, its storage order.
template <class X, class T, int Rank, int Columns = Rank == 1 ? 1 : Eigen::Dynamic,
          int Order = Rank == 2 && eigen_row_major<X> ? Eigen::RowMajor : Eigen::ColMajor>
using dense_like_t =
    std::conditional_t<derives_from<X, Eigen::ArrayBase>, Eigen::Array<T, Eigen::Dynamic, Columns, Order>,
                       Eigen::Matrix<T, Eigen::Dynamic, Columns, Order>>;

// Zero(), Constant(), LinSpaced() and their like, whose functors refer to nothing.
template <class X>
inline constexpr bool is_eigen_constant = false;
template <class F, class Plain>
inline constexpr bool is_eigen_constant<Eigen::CwiseNullaryOp<F, Plain>> =
    std::is_empty_v<F> || one_of<F, Eigen::internal::scalar_constant_op<typename Plain::Scalar>,
                                 Eigen::internal::linspaced_op<typename Plain::Scalar>>;

template <eigen_matrix_like X>
struct operand_traits<X> {
  static constexpr bool owns_storage = derives_from<X, Eigen::PlainObjectBase>;
  static constexpr bool has_storage = eigen_dense<X> && has_grid<X>;
  static constexpr bool may_view_temporary =
      has_storage && !owns_storage && !requires { requires dense_storage_of<X>::is_map; };
  static constexpr bool is_constant = is_eigen_constant<X>;
  static constexpr bool is_column =
      eigen_dense<X> && requires { requires X::ColsAtCompileTime == 1 && X::RowsAtCompileTime != 1; };

  static constexpr mark_bits layout = [] {
    if constexpr (!has_storage)
      return 0U;
    else if constexpr (X::IsVectorAtCompileTime)
      return extent_marks(0, X::SizeAtCompileTime);
    else
      return (eigen_row_major<X> ? mark::row_major : mark::column_major) | extent_marks(0, X::ColsAtCompileTime) |
             extent_marks(1, X::RowsAtCompileTime);
  }();

  template <class Self>
    requires has_storage
  AXFOLD_AT_CALL static auto view_of(Self& x) {
    constexpr bool is_writable = !std::is_const_v<Self> && (X::Flags & Eigen::LvalueBit) != 0;
    using T = std::conditional_t<is_writable, typename X::Scalar, const typename X::Scalar>;
    if constexpr (owns_storage && X::SizeAtCompileTime > 0) {
      if (x.data() == nullptr) __builtin_unreachable();
    }
    if constexpr (owns_storage && X::IsVectorAtCompileTime)
      return view<T, 1>(fitting{}, const_cast<T*>(x.data()), {x.size()}, {1});
    if constexpr (owns_storage && !X::IsVectorAtCompileTime)
      return view<T, 2>(fitting{}, const_cast<T*>(x.data()), {x.rows(), x.cols()}, {x.rowStride(), x.colStride()});
    const auto grid = dense_storage_of<X>::grid(static_cast<const eigen_dense_t<X>&>(x));
    T* const first = const_cast<T*>(grid.data());
    if constexpr (X::IsVectorAtCompileTime)
      return view<T, 1>(first, {grid.size()}, {grid.stride(X::ColsAtCompileTime == 1 ? 0 : 1)});
    else
      return view<T, 2>(first, grid.extents(), grid.strides());
  }

  static auto evaluate(const X& x)
    requires(!has_storage)
  {
    if constexpr (eigen_dense<X>)
      return dense_like_t<X, typename X::Scalar, X::IsVectorAtCompileTime ? 1 : 2>(x);
    else
      return dense_like_t<X, typename X::Scalar, 2>(x);
  }

  template <class T, int Rank>
    requires(Rank <= 2)
  static auto make_result(const dims<Rank>& extents) {
    dense_like_t<X, eigen_scalar_t<T>, Rank> made;
    made.resize(extents[0], Rank == 1 ? 1 : extents[Rank - 1]);
    return made;
  }

  // A small matrix of a fixed size gives a vector of one, as Eigen's own reductions do, and so needs no heap.
  template <class T, int Kept>
  static auto make_fixed_result() {
    constexpr int size = Kept == 0 ? int{X::RowsAtCompileTime} : int{X::ColsAtCompileTime};
    return std::conditional_t<derives_from<X, Eigen::ArrayBase>, Eigen::Array<eigen_scalar_t<T>, size, 1>,
                              Eigen::Matrix<eigen_scalar_t<T>, size, 1>>();
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
