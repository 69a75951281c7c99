// The loop that combines the ranks element by element, a pack of elements at a time.
#pragma once

#include <axfold/comm/rank_job.hpp>
#include <axfold/comm/tuning.hpp>
#include <axfold/kernel/source.hpp>
#include <axfold/ops/tally.hpp>

#include <new>

namespace axfold::detail::comm::inline AXFOLD_ISA {

// The block that an op sees: N slices, with one element from each of a window of ranks, folded in rank order.
template <class Source, int N>
struct rank_block {
  static constexpr int slices = N;
  static constexpr bool masked = Source::masked;

  const std::byte* const* ranks;
  int size;
  int first_rank;
  index_t offset;
  doubles<N> count;

  template <class Fold>
  AXFOLD_INLINE auto fold(const Fold& f) const {
    const auto lift = [&](int i) {
      const auto [value, valid] = at(i);
      return f.lift(value, valid);
    };
    auto sum = lift(0);
    for (int i = 1; i < size; ++i) sum = f.combine(sum, lift(i));
    return seal(f, sum);
  }

  template <class Predicate>
  AXFOLD_INLINE doubles<N> find(const Predicate& matches) const {
    doubles<N> found = infinity<double>;
    for (int i = size; i-- > 0;) {
      const auto [value, valid] = at(i);
      found = select(intersect(matches(value), valid), doubles<N>(first_rank + i), found);
    }
    return found;
  }

 private:
  [[nodiscard]] AXFOLD_INLINE auto at(int i) const { return Source{}.template at<N>(std::array{ranks[i] + offset}); }
};

// A step's results are one dense array for each writer, end to end.
template <class Reducer, class Source, class... Writers>
struct rank_fold {
  using tallied = tallying<Reducer, Source::masked>;
  static constexpr int width = tallied::width;
  using state = typename tallied::template state<width>;
  static constexpr index_t element_bytes = sizeof(typename Source::leaves::template at<0>);
  static constexpr index_t result_bytes = (sizeof(typename Writers::type) + ...);

  tallied op;
  std::tuple<Writers...> writers;

  void operator()(const fold_step& step) const {
    const index_t rest = step.count % width;
    whole_packs(step, step.count - rest);
    if (rest > 0) last_pack(step, step.count - rest, rest);
  }

 private:
  using block_type = rank_block<Source, width>;

  AXFOLD_KERNEL void whole_packs(const fold_step& given, index_t count) const {
    rank_fold self = *this;  // no store can change these copies
    fold_step step{given.ranks, given.first_rank, given.count, given.states, given.results};
    const int size = static_cast<int>(step.ranks.size());
    const bool only_block = step.first_rank == 0 && step.results != nullptr;
    for (index_t i = 0; i < count; i += width) {
      // Two ranks are worth a loop that knows their number.
      if (only_block) i = size == 2 ? self.write_alone(step, 2, i, count) : self.write_alone(step, size, i, count);
      if (i == count) return;
      state folded = step.first_rank > 0 ? *std::launder(reinterpret_cast<state*>(state_of(step, i)))
                                         : self.op.template identity<width>();
      self.op.absorb(folded, block_type{step.ranks.data(), size, step.first_rank, i * element_bytes, size});
      if (step.results == nullptr) {
        new (state_of(step, i)) state(folded);
      } else {
        const auto counts = self.op.count_of(folded, step.first_rank + size);
        self.write(finish_all(self.op.reducer, folded.state, counts), counts, step, i);
      }
    }
  }

  // Goes round the state for as long as the op allows that, and returns where it stopped.
  AXFOLD_INLINE index_t write_alone(const fold_step& step, int size, index_t i, index_t count) const {
    if constexpr (finishes_alone<Reducer, block_type, typename type_list<typename Writers::type...>::template at<0>> &&
                  requires(const block_type& block) {
                    op.reducer.stands_alone(block.fold(op.reducer.scan()), block);
                  }) {
      std::array<const std::byte*, tuning::window> ranks;  // a copy, which no store can change
      for (int rank = 0; rank < size; ++rank) ranks.data()[rank] = step.ranks.data()[rank];
      for (; i < count; i += width) {
        const block_type block{ranks.data(), size, 0, i * element_bytes, size};
        auto scanned = block.fold(op.reducer.scan());
        if (!op.reducer.stands_alone(scanned, block)) [[unlikely]]
          break;
        write(std::tuple{op.reducer.alone(scanned, block)}, size, step, i);
      }
    }
    return i;
  }

  // Fills the pack by repeating its elements, so that the same loop serves it and an op sees only real values.
  void last_pack(const fold_step& step, index_t first, index_t count) const {
    std::byte elements[tuning::window][width * element_bytes];
    std::byte results[width * result_bytes];
    std::array<const std::byte*, tuning::window> ranks{};
    for (std::size_t rank = 0; rank < step.ranks.size(); ++rank) {
      for (index_t i = 0; i < width; ++i) {
        std::memcpy(elements[rank] + i * element_bytes,
                    step.ranks[rank] + (first + std::min(i, count - 1)) * element_bytes, element_bytes);
      }
      ranks[rank] = elements[rank];
    }
    whole_packs({std::span(ranks).first(step.ranks.size()), step.first_rank, width,
                 step.states != nullptr ? state_of(step, first) : nullptr, step.results != nullptr ? results : nullptr},
                width);
    if (step.results == nullptr) return;
    index_t before = 0;
    for (const index_t size : {index_t{sizeof(typename Writers::type)}...}) {
      std::copy_n(results + width * before, count * size, step.results + step.count * before + first * size);
      before += size;
    }
  }

  static std::byte* state_of(const fold_step& step, index_t i) {
    return step.states + i / width * index_t{sizeof(state)};
  }

  AXFOLD_INLINE void write(auto results, const doubles<width>& counts, const fold_step& step, index_t i) const {
    std::byte* array = step.results;
    const auto write_one = [&]<class Writer>(const Writer& writer, const auto& result) {
      constexpr index_t size = sizeof(typename Writer::type);
      store(array + i * size, writer(result, counts, lanes_t<typename Writer::type, width>{}));
      array += step.count * size;
    };
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (write_one(std::get<I>(writers), std::get<I>(results)), ...);
    }(std::index_sequence_for<Writers...>{});
  }
};

}  // namespace axfold::detail::comm::inline AXFOLD_ISA
