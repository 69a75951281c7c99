// Reads the elements of one block of one slice, where they lie.
#pragma once

#include <axfold/cuda/quad.hpp>
#include <axfold/order/order.hpp>

namespace axfold::detail::inline AXFOLD_ISA::gpu {

template <class Source>
struct block_reader {
  using leaves = typename Source::leaves;

  const Source& source;
  const nest<leaves::size>& elements;
  place<leaves::size> slice;
  index_t first;

  __device__ auto operator()(index_t i) const {
    return source.template at<1>(slice.moved(elements.offsets(first + i)));
  }

  // Calls visit(k, sample, position) for element k of that many quads, which start at i and lie a lane's step apart,
  // with many loads in flight. False, and nothing is read, if they do not lie in one line.
  __device__ bool visit_in_line(int i, int rows, const auto& visit) const {
    constexpr int step = order::lanes;
    const divisor& line = elements.extents[0];
    if (elements.count > 1 && line.divide(first + i).remainder + (rows - 1) * step + quad_length > line.value())
      return false;
    const place<leaves::size> start = slice.moved(elements.offsets(first + i));
    const steps<leaves::size> strides = elements.strides[0];
    if constexpr (!has_address_leaf<leaves>) {
      using quads = leaf_quads<leaves, false>;
      if (holds_leaves() && quads::lie_at(start, strides)) {
#pragma unroll 4
        for (int at = 0; at < rows * step; at += step) {
          quads x(start.moved(strides, at), strides);
#pragma unroll
          for (int k = 0; k < quad_length; ++k) visit(k, source.template at<1>(x[k]), i + at + k);
        }
        return true;
      }
    }
#pragma unroll 4
    for (int at = 0; at < rows * step; at += step) {
#pragma unroll
      for (int k = 0; k < quad_length; ++k) visit(k, source.template at<1>(start.moved(strides, at + k)), i + at + k);
    }
    return true;
  }

 private:
  // A plan's source learns only at run time whether its elements are of the type of its leaf.
  [[nodiscard]] __device__ bool holds_leaves() const {
    if constexpr (requires { source.holds_leaves(); })
      return source.holds_leaves();
    else
      return true;
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA::gpu
