// Eigen's matrices and arrays as operands.
#pragma once

#include <axfold/interop/eigen_types.hpp>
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

template <eigen_matrix_like X>
struct operand_traits<X> {
  static constexpr bool has_own_functions = true;
  static constexpr bool owns_storage = derives_from<X, Eigen::PlainObjectBase>;
  static constexpr bool has_storage = eigen_dense<X> && requires { requires(X::Flags & Eigen::DirectAccessBit) != 0; };

  template <class Self>
    requires has_storage
  static auto view_of(Self& x) {
    using T = std::remove_pointer_t<decltype(x.data())>;
    if constexpr (X::IsVectorAtCompileTime)
      return view<T, 1>(x.data(), {x.size()}, {x.innerStride()});
    else
      return view<T, 2>(x.data(), {x.rows(), x.cols()}, {x.rowStride(), x.colStride()});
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
};

}  // namespace axfold::detail::inline AXFOLD_ISA
