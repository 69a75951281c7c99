// The loop that combines the ranks element by element, a pack of elements at a time.
#pragma once

#include <axfold/comm/contribution.hpp>
#include <axfold/comm/tuning.hpp>
#include <axfold/cpu/store.hpp>
#include <axfold/expr/source.hpp>
#include <axfold/order/column_block.hpp>

#include <new>

namespace axfold::detail::comm::inline AXFOLD_ISA {

// A step's results are one dense array for each writer, end to end.
template <class Reducer, class Source, class... Writers>
struct rank_fold {
  using op = counted_if<Reducer, Source::masked>;
  static constexpr int width = op::traits.width;
  using state = state_t<op, width>;
  static_assert(tuning::window <= order::longest_sequence);
  static constexpr index_t element_bytes = sizeof(typename Source::leaves::template at<0>);
  static constexpr index_t result_bytes = (sizeof(typename Writers::type) + ...);

  result_writer<op, false, Writers...> results;

  void operator()(const fold_step& step) const {
    const index_t rest = step.count % width;
    whole_packs(step, step.count - rest);
    if (rest > 0) last_pack(step, step.count - rest, rest);
  }

 private:
  AXFOLD_KERNEL void whole_packs(const fold_step& given, index_t count) const {
    auto writer = results;  // no store can change these copies
    fold_step step{given.ranks, given.first_rank, given.count, given.states, given.results};
    const index_t size = std::ssize(step.ranks);
    std::array<const std::byte*, tuning::window> ranks;
    std::copy(step.ranks.begin(), step.ranks.end(), ranks.begin());
    typename decltype(writer)::targets to{lane_target{step.results, sizeof(typename Writers::type)}...};
    for (std::size_t i = 1; i < to.size() && step.results != nullptr; ++i)
      to[i].data = to[i - 1].data + step.count * to[i - 1].stride;

    for (index_t i = 0; i < count; i += width) {
      const auto block = make_column_block<width>(size, [&](index_t rank) {
        return Source{}.template at<width>(std::array{ranks.data()[rank] + i * element_bytes});
      });
      if (step.first_rank == 0 && step.results != nullptr) [[likely]] {
        writer.write_block(block, size, 0, to, i);
        continue;
      }
      state folded = renumbered(reduce_block(writer.op, block), step.first_rank);
      if (step.first_rank > 0)
        folded = writer.op.combine(*std::launder(reinterpret_cast<state*>(state_of(step, i))), folded);
      if (step.results == nullptr)
        new (state_of(step, i)) state(folded);
      else
        writer.write(folded, count_of<width>(folded, step.first_rank + size), to, i);
    }
  }

  // Fills the pack by repeating its elements, so that the same loop serves it and an op sees only real values.
  void last_pack(const fold_step& step, index_t first, index_t count) const {
    std::byte elements[tuning::window][width * element_bytes];
    std::byte finished[width * result_bytes];
    std::array<const std::byte*, tuning::window> ranks{};
    for (std::size_t rank = 0; rank < step.ranks.size(); ++rank) {
      for (index_t i = 0; i < width; ++i) {
        std::memcpy(elements[rank] + i * element_bytes,
                    step.ranks[rank] + (first + std::min(i, count - 1)) * element_bytes, element_bytes);
      }
      ranks[rank] = elements[rank];
    }
    whole_packs(
        {std::span(ranks).first(step.ranks.size()), step.first_rank, width,
         step.states != nullptr ? state_of(step, first) : nullptr, step.results != nullptr ? finished : nullptr},
        width);
    if (step.results == nullptr) return;
    index_t before = 0;
    for (const index_t size : {index_t{sizeof(typename Writers::type)}...}) {
      std::copy_n(finished + width * before, count * size, step.results + step.count * before + first * size);
      before += size;
    }
  }

  static std::byte* state_of(const fold_step& step, index_t i) {
    return step.states + i / width * index_t{sizeof(state)};
  }
};

}  // namespace axfold::detail::comm::inline AXFOLD_ISA
