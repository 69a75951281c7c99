// The kernel that folds the blocks of slices and of segments.
#pragma once

#include <axfold/cuda/sink.hpp>
#include <axfold/cuda/team_block.hpp>
#include <axfold/plan/reduction_plan.hpp>

namespace axfold::detail::inline AXFOLD_ISA::gpu {

// With `Alone`, each block is a sequence, and a thread takes it without a team.
template <class Source, class Results, bool Alone>
struct reduce_kernel {
  static constexpr std::size_t inputs = Source::leaves::size;

  Source source;
  numbered<inputs> slices;
  nest<inputs> elements;
  sink<Results> to;
  team crew;
  divisor blocks;     // of a slice
  bool slices_first;  // neighbouring teams take neighbouring slices, and not neighbouring blocks

  __device__ void operator()(index_t thread) const {
    const index_t item = Alone ? thread : crew.block_of(thread);
    const auto [outer, inner] = (slices_first ? to.slices : blocks).divide(item);
    const index_t slice = slices_first ? inner : outer;
    // A thread past the end still takes the steps of its group.
    const bool is_needed = item < blocks.value() * to.slices.value();
    const part some = is_needed ? to.cut.block(slices_first ? outer : inner) : part{};
    const index_t length = some.size(to.cut.block_bits), first = some.begin + some.start(to.cut.block_bits);
    const block_reader<Source> read{source, elements, slices.at(is_needed ? slice : 0), some.exists ? first : 0};
    const bool leads = Alone || crew.member() == 0;

    const auto& op = to.results.op;
    typename sink<Results>::state state;
    if constexpr (Alone)
      state = reduce_block(op, make_column_block<1, order::longest_sequence>(length, read));
    else
      state =
          reduce_block(op, team_block<Source>{{}, read, leads || length > order::longest_sequence ? length : 0, crew});
    if (some.exists && leads)
      to.take(some, to.cut.block_bits, slice, length > 0 ? renumbered(state, first) : identity_at<1>(op));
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
  const team crew(blocks, std::min(cut.length / segments, order::block_length), in_columns ? slices[0].extent : 1,
                  traits.rereads);
  const auto launch = [&]<bool Alone>(std::bool_constant<Alone>) {
    call.launch(Alone ? blocks : crew.threads_for(blocks),
                reduce_kernel<Source, Results, Alone>{source, numbered<Inputs>::of(slices, inputs),
                                                      nest<Inputs>::of(elements, inputs), to, crew,
                                                      divisor(cut.blocks()), in_columns});
  };
  if (Lean || cut.length > order::longest_sequence)
    launch(std::false_type{});
  else
    launch(std::bool_constant<!Lean>{});
  combine_blocks(call, to);
}

}  // namespace axfold::detail::inline AXFOLD_ISA::gpu
