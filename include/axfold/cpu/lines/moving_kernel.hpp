// The loops of a moving reduction, by the method of van Herk, Gil and Werman. A line is cut into pieces of the window's
// size, so that a window is a suffix of one piece and a prefix of the next. Nothing is ever taken out of a state.
#pragma once

#include <axfold/cpu/lines/line_chunk.hpp>
#include <axfold/cpu/tuning.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class T, bool Masked, class Results>
struct moving_kernel {
  using op = decltype(Results::op);
  static constexpr int width = op::traits.width;

  Results results;
  index_t size;

  [[nodiscard]] line_kernels table() const {
    line_kernels made{this, &in_rows, nullptr, width, (2 * size + 1) * index_t{sizeof(state_t<op, 1>)}, size, size - 1};
    if constexpr (width > 1) made.in_columns = &in_columns;
    return made;
  }

 private:
  // Each sum waits for the one before, so the next piece's suffixes are made beside this one's windows. Those are
  // finished in packs.
  AXFOLD_KERNEL static void in_rows(const void* erased, const line_chunk& given) {
    using state = state_t<op, 1>;
    const auto& self = *static_cast<const moving_kernel*>(erased);
    op reducer = self.results.op;  // no store can change these copies
    line_chunk chunk = given;
    const index_t size = self.size;
    constexpr index_t batch =
        std::max<index_t>(tuning::moving_batch_bytes / index_t{sizeof(state)} & -index_t{width}, width);
    alignas(64) std::byte room[batch * sizeof(state)];
    const state_array windows{room, batch};
    for (index_t line = 0; line < chunk.lines; ++line) {
      const auto element = [&](index_t i) { return chunk.lifted<T, Masked, 1>(reducer, i, line); };
      auto to = chunk.along<Results>(line);
      index_t waiting = 0;
      const auto flush = [&] {
        for (index_t i = waiting; i % width != 0; ++i) store_state<width>(windows, i, identity_at<1>(reducer));
        write_array<Results, width>(&self.results, windows, waiting, size, to.data());
        for (lane_target& each : to) each.data += waiting * each.stride;
        waiting = 0;
      };
      auto* suffixes = reinterpret_cast<state*>(chunk.scratch);
      state* next_suffixes = suffixes + size;
      state suffix = identity_at<1>(reducer);
      for (index_t j = size; j-- > 0;) suffixes[j] = suffix = reducer.combine(element(j), suffix);
      for (index_t start = 0; start < chunk.count; start += size, std::swap(suffixes, next_suffixes)) {
        // The last window of the chunk has no element after it.
        const index_t steps = std::min(size, chunk.count - 1 - start);
        state prefix = suffix = identity_at<1>(reducer);
        const auto emit = [&](index_t j) {
          store_state<width>(windows, waiting++,
                             renumbered(reducer.combine(suffixes[j], prefix), -(chunk.first + start + j)));
        };
        for (index_t j = 0; j < steps;) {
          for (const index_t end = std::min(steps, j + batch - waiting); j < end; ++j) {
            emit(j);
            prefix = reducer.combine(prefix, element(start + size + j));
            next_suffixes[steps - 1 - j] = suffix = reducer.combine(element(start + size + steps - 1 - j), suffix);
          }
          if (waiting == batch) flush();
        }
        if (steps < size) emit(steps);
      }
      flush();
    }
  }

  AXFOLD_KERNEL static void in_columns(const void* erased, const line_chunk& given) {
    using state = state_t<op, width>;
    Results results = static_cast<const moving_kernel*>(erased)->results;
    line_chunk chunk = given;
    const index_t size = static_cast<const moving_kernel*>(erased)->size;
    const index_t packs = over_up(chunk.lines, width);
    const auto line_of = [&](index_t p) { return std::min(p * width, chunk.lines - width); };
    const auto element = [&](index_t i, index_t p) {
      return chunk.lifted<T, Masked, width>(results.op, i, line_of(p));
    };
    auto* const suffixes = reinterpret_cast<state*>(chunk.scratch);
    state* const prefixes = suffixes + size * packs;  // also the suffix of no element
    for (index_t start = 0; start < chunk.count; start += size) {
      for (index_t p = 0; p < packs; ++p) copy_state<width>(prefixes[p], identity_at<width>(results.op));
      for (index_t j = size; j-- > 0;) {
        state* const row = suffixes + j * packs;
        for (index_t p = 0; p < packs; ++p)
          copy_state<width>(row[p], results.op.combine(element(start + j, p), row[packs + p]));
      }
      for (index_t j = 0; j < std::min(size, chunk.count - start); ++j) {
        const index_t position = chunk.first + start + j;
        const auto to = chunk.across<Results>(start + j);
        for (index_t p = 0; p < packs; ++p) {
          if (j > 0) copy_state<width>(prefixes[p], results.op.combine(prefixes[p], element(start + size + j - 1, p)));
          const state window = renumbered(results.op.combine(suffixes[j * packs + p], prefixes[p]), -position);
          results.write(window, count_of<width>(window, size), to, line_of(p));
        }
      }
    }
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
