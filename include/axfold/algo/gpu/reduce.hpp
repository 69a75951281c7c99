// reduce on a GPU.
#pragma once

#include <axfold/algo/gpu/call.hpp>
#include <axfold/algo/reduce/reduction.hpp>
#include <axfold/cuda/reduce_kernel.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The outputs have the operand's axes.
template <call_facts Known, class Op, class Source, int Rank, class... Outputs>
void reduce_on_back_end(const reduction<Op, Source, Rank>& work, const auto& results, cuda::stream stream,
                        const Outputs&... given) {
  if (work.shape().slices() == 0) return;
  per_axis padded;
  const index_span out_extents = work.shape().result_extents(padded, true);
  auto outputs = erase(std::array{given...});
  require(check_outputs_apart(outputs, out_extents));

  gpu::call call(stream);
  auto inputs = erase(work.leaves);
  call.admit(typename Source::leaves{}, inputs, work.extents);
  call.admit_outputs(outputs, out_extents, gpu::clobbers(inputs, work.extents, outputs, out_extents));
  gpu::reduce(call, work.work.source, results, inputs, outputs, work.extents, work.reduced);
  require(call.finish());
}

// A deferred reduction. The operands are those of a job, whose outputs are scratch.
template <class Op, class Source, int Rank, class Results>
void reduce_box(const reduction<Op, Source, Rank>& work, const Results& results, std::span<strided> operands,
                index_span box, cuda::stream stream) {
  std::array<strided, Source::leaves::size> inputs;
  std::array<strided, Results::outputs::size> outputs;
  std::copy_n(operands.begin(), inputs.size(), inputs.begin());
  std::ranges::copy(operands.last(outputs.size()), outputs.begin());
  gpu::call call(stream);
  call.admit(typename Source::leaves{}, inputs, box);
  gpu::reduce(call, work.work.source, results, inputs, outputs, box, work.reduced);
  require(call.finish());
}

// The call that reads an operand computes what that waits for.
void compute_deferred(const auto& /*x*/, cuda::stream /*stream*/) {}

}  // namespace axfold::detail::inline AXFOLD_ISA
