// A tensor converts to, and assigns to, a Matrix, an Array or a Tensor of its rank and element type.
#pragma once

#include <axfold/algo/elementwise/assign.hpp>
#include <axfold/interop/eigen_dense.hpp>
#include <axfold/interop/eigen_tensor.hpp>

namespace axfold::detail {

template <class Target>
  requires derives_from<Target, Eigen::PlainObjectBase>
struct tensor_target<Target> {
  template <class T, int Rank>
    requires(Rank == (Target::IsVectorAtCompileTime ? 1 : 2) &&
             std::same_as<canonical_t<T>, canonical_t<typename Target::Scalar>>)
  AXFOLD_PER_ISA static Target from(const view<const T, Rank>& x) {
    const bool is_row = Rank == 1 && Target::ColsAtCompileTime != 1;
    const index_t rows = is_row ? 1 : x.extent(0), columns = is_row || Rank == 2 ? x.extent(-1) : 1;
    const auto fits = [](index_t extent, int fixed, int most) {
      return (fixed == Eigen::Dynamic || extent == fixed) && (most == Eigen::Dynamic || extent <= most);
    };
    if (!fits(rows, Target::RowsAtCompileTime, Target::MaxRowsAtCompileTime) ||
        !fits(columns, Target::ColsAtCompileTime, Target::MaxColsAtCompileTime)) {
      raise(status::failure(errc::shape_mismatch,
                            "a tensor of shape %s does not fit an Eigen type of %d x %d at most, where -1 is any size",
                            list_text(x.extents()).c_str(), int{Target::MaxRowsAtCompileTime},
                            int{Target::MaxColsAtCompileTime}));
    }
    Target made;
    made.resize(rows, columns);
    for (index_t row = 0; row < rows; ++row) {
      for (index_t column = 0; column < columns; ++column)
        made(row, column) = std::bit_cast<typename Target::Scalar>(x.data()[row * columns + column]);
    }
    return made;
  }
};

template <class Scalar, int Rank, int Options, class Index>
struct tensor_target<Eigen::Tensor<Scalar, Rank, Options, Index>> {
  template <class T>
    requires std::same_as<canonical_t<T>, canonical_t<Scalar>>
  AXFOLD_PER_ISA static auto from(const view<const T, Rank>& x) {
    Eigen::array<Index, std::size_t{Rank}> sizes{};
    for (std::size_t axis = 0; axis != std::size_t{Rank}; ++axis) sizes[axis] = static_cast<Index>(x.extents()[axis]);
    Eigen::Tensor<Scalar, Rank, Options, Index> made(sizes);
    axfold::assign(made, x);
    return made;
  }
};

template <class Target>
struct converted_tensor {
  Target copy;
};

}  // namespace axfold::detail

// Tensor's operator= takes anything for an expression, and so no conversion reaches it. These make that assignment one
// from a converted copy.
namespace Eigen {

template <class Target, class T, int Rank>
class TensorAssignOp<Target, const axfold::tensor<T, Rank>> : private axfold::detail::converted_tensor<Target>,
                                                              public TensorAssignOp<Target, const Target> {
 public:
  AXFOLD_PER_ISA TensorAssignOp(Target& target, const axfold::tensor<T, Rank>& values)
      : axfold::detail::converted_tensor<Target>{values.operator Target()},
        TensorAssignOp<Target, const Target>(target, this->copy) {}
};

template <class Target, class T, int Rank>
struct internal::traits<TensorAssignOp<Target, const axfold::tensor<T, Rank>>>
    : traits<TensorAssignOp<Target, const Target>> {};

template <class Target, class T, int Rank, class Device>
struct TensorEvaluator<const TensorAssignOp<Target, const axfold::tensor<T, Rank>>, Device>
    : TensorEvaluator<const TensorAssignOp<Target, const Target>, Device> {
  using TensorEvaluator<const TensorAssignOp<Target, const Target>, Device>::TensorEvaluator;
};

}  // namespace Eigen
