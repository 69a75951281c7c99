// segment_reduce on a GPU.
#pragma once

#include <axfold/algo/gpu/assign.hpp>
#include <axfold/algo/scatter/indices.hpp>
#include <axfold/cuda/check_kernels.hpp>
#include <axfold/cuda/reduce_kernel.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

class checked_segments {
 public:
  // The offsets are evaluated into scratch, where no output can change them.
  template <class Offsets>
  checked_segments(const expression<Offsets, 1>& offsets, index_t length, cuda::stream stream)
      : call_(stream), count_(offsets.size()) {
    const auto wide = converted<index_t, promoting>(offsets);
    auto operands = gpu::map_operands(call_, wide, wide.shape);
    offsets_ = call_.allocate<index_t>(count_);
    operands.back() = row_major(bytes_of(offsets_), sizeof(index_t), wide.shape);
    gpu::map(call_, wide.formula, operands, wide.shape);
    if (const auto found = gpu::find_first(call_, count_, gpu::is_bad_offset{offsets_, length})) {
      const index_t least = found->first > 0 ? call_.fetch(offsets_ + found->first - 1) : 0;
      call_.fail(bad_offset(found->first, found->second, std::is_unsigned_v<value_t<Offsets>>, least, length));
    }
    require(call_.outcome());
  }

  // The elements are taken as Work. `outputs` are the views without their types.
  template <class Op, class Work, class... Options, class Values, int Rank, std::size_t Count>
  void reduce(const expression<Values, Rank>& x, const auto& taking_part, int axis, const auto& results,
              std::array<strided, Count> outputs, const auto&... /*views*/) {
    dims<Rank> extents = x.shape;
    extents.at(axis) = count_ - 1;
    if (product(extents) == 0) return;
    auto elements = gpu::reading_of<Work>(converted<Work, converting>(x), taking_part, Rank);
    call_.admit(elements, x.shape);
    call_.admit_outputs(outputs, extents, gpu::clobbers(elements.leaves, x.shape, outputs, extents));
    gpu::reduce(call_, elements.source, results, elements.leaves, outputs, x.shape, axis_bit(axis), offsets_,
                count_ - 1);
    require(call_.finish());
  }

 private:
  gpu::call call_;
  index_t count_;
  index_t* offsets_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
