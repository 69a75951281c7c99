// The kernels that fold the blocks of slices and of segments.
#pragma once

#include <axfold/cuda/sink.hpp>
#include <axfold/cuda/team_block.hpp>
#include <axfold/plan/reduction_plan.hpp>

namespace axfold::detail::inline AXFOLD_ISA::gpu {

// A thread takes a slice of at most a round.
template <class Source, class Results>
struct short_kernel {
  static constexpr std::size_t inputs = Source::leaves::size;

  Source source;
  numbered<inputs> slices;
  nest<inputs> elements;
  sink<Results> to;

  __device__ void operator()(index_t slice) const {
    if (slice >= to.slices.value()) return;
    const block_reader<Source> read{source, elements, slices.at(slice), 0};
    const auto block = make_column_block<1, order::round_length>(to.cut.length, read);
    to.write(to.outputs.slices.at(slice),
             block.length > 0 ? reduce_block(to.results.op, block) : identity_at<1>(to.results.op), block.length);
  }
};

// A team takes a block.
template <class Source, class Results>
struct team_kernel {
  static constexpr std::size_t inputs = Source::leaves::size;

  Source source;
  numbered<inputs> slices;
  nest<inputs> elements;
  sink<Results> to;
  team crew;
  divisor blocks;     // of a slice
  bool slices_first;  // neighbouring teams take neighbouring slices, and not neighbouring blocks

  __device__ void operator()(index_t thread) const {
    const index_t item = crew.block_of(thread);
    const auto [outer, inner] = (slices_first ? to.slices : blocks).divide(item);
    const index_t slice = slices_first ? inner : outer;
    // A thread past the end still takes the steps of its group.
    const bool is_needed = item < blocks.value() * to.slices.value();
    const part some = is_needed ? to.cut.block(slices_first ? outer : inner) : part{};
    const index_t length = some.size(to.cut.block_bits),
                  first = some.exists ? some.begin + some.start(to.cut.block_bits) : 0;
    const block_reader<Source> read{source, elements, slices.at(is_needed ? slice : 0), first};
    const bool leads = crew.member() == 0, has_work = leads || length > order::longest_sequence;
    const auto state = reduce_block(to.results.op, team_block<Source>{{}, read, has_work ? length : 0, crew});
    if (some.exists && leads)
      to.take(some, to.cut.block_bits, slice, length > 0 ? renumbered(state, first) : identity_at<1>(to.results.op));
  }
};

inline constexpr int block_bits = std::countr_zero(std::uint64_t{order::block_length});

// Reduces the slices of the inputs, or with `offsets` their segments along the one reduced axis. The outputs have the
// inputs' axes, and elements. `Lean` leaves out the kernel for short slices.
template <bool Lean = false, class Source, class Results, std::size_t Inputs, std::size_t Outputs>
void reduce(session& call, const Source& source, const Results& results, const std::array<strided, Inputs>& inputs,
            const std::array<strided, Outputs>& outputs, index_span extents, axis_bits reduced,
            const index_t* offsets = nullptr, index_t segments = 1) {
  constexpr op_traits traits = decltype(results.op)::traits;
  std::array<strided, Inputs + Outputs> all;
  std::copy(outputs.begin(), outputs.end(), std::copy(inputs.begin(), inputs.end(), all.begin()));
  loop_nest elements, slices;
  const auto leader = leading_input(inputs, static_cast<int>(extents.size()), reduced);
  make_loops(elements, inputs, traits.position_bytes > 0 ? leader.first(0) : leader, extents, reduced);
  make_loops(slices, all, inputs, extents, ~reduced);

  const cuts cut{offsets, segments, elements.steps_from(0), block_bits};
  const loop along = offsets != nullptr ? loop{segments, std::countr_zero(reduced)} : no_loop;
  const auto to = sink<Results>::make(call, results, cut, slices, {1, {along}}, outputs);
  const bool in_columns = lies_closer(inputs, slices[0].axis, elements[0].axis);
  const index_t blocks = cut.blocks() * to.slices.value();
  const auto starts = numbered<Inputs>::of(slices, inputs);
  const auto along_slice = nest<Inputs>::of(elements, inputs);
  if constexpr (!Lean) {
    const bool are_many_columns = in_columns && blocks >= filling_threads / team::quads;
    if (offsets == nullptr && cut.length <= (are_many_columns ? order::round_length : longest_row_alone))
      return call.launch(blocks, short_kernel<Source, Results>{source, starts, along_slice, to});
  }
  // Without a first fold, such an op reads only a block's head twice.
  const team crew(blocks, std::min(cut.length / segments, order::block_length), in_columns ? slices[0].extent : 1,
                  traits.rereads && has_fast_fold<decltype(results.op)>);
  call.launch(crew.threads_for(blocks),
              team_kernel<Source, Results>{source, starts, along_slice, to, crew, divisor(cut.blocks()), in_columns});
  combine_blocks(call, to);
}

}  // namespace axfold::detail::inline AXFOLD_ISA::gpu
