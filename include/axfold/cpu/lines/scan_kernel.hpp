// The loops of a scan. Each line has one state, which takes the elements in sequence.
#pragma once

#include <axfold/cpu/lines/line_chunk.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class T, bool Masked, bool Exclusive, class Results>
class scan_kernel {
  using op = decltype(Results::op);
  static constexpr int width = op::traits.width;

 public:
  static line_kernels of(const Results& results) {
    line_kernels table{&results, &in_rows, nullptr, width, sizeof(state_t<op, 1>)};
    if constexpr (width > 1) table.in_columns = &in_columns;
    return table;
  }

 private:
  template <int N>
  AXFOLD_INLINE static void step(const Results& results, state_t<op, N>& state, const line_chunk& chunk, index_t i,
                                 index_t line, const typename Results::targets& to, index_t place) {
    const state_t<op, N> next = results.op.combine(state, chunk.lifted<T, Masked, N>(results.op, i, line));
    const state_t<op, N>& shown = Exclusive ? state : next;
    results.write(shown, count_of<N>(shown, chunk.first + i + (Exclusive ? 0 : 1)), to, place);
    copy_state<N>(state, next);
  }

  AXFOLD_KERNEL static void in_rows(const void* erased, const line_chunk& given) {
    Results results = *static_cast<const Results*>(erased);  // no store can change these copies
    line_chunk chunk = given;
    for (index_t line = 0; line < chunk.lines; ++line) {
      const auto to = chunk.along<Results>(line);
      auto state = identity_at<1>(results.op);
      if (chunk.first > 0) state = load_state<1, state_t<op, 1>>({chunk.scratch, 1}, 0);
#pragma GCC unroll 2
      for (index_t i = 0; i < chunk.count; ++i) step<1>(results, state, chunk, i, line, to, chunk.first + i);
      store_state<1>({chunk.scratch, 1}, 0, state);
    }
  }

  AXFOLD_KERNEL static void in_columns(const void* erased, const line_chunk& given) {
    Results results = *static_cast<const Results*>(erased);
    line_chunk chunk = given;
    auto* const states = reinterpret_cast<state_t<op, width>*>(chunk.scratch);
    const index_t packs = over_up(chunk.lines, width);
    for (index_t p = 0; p < packs && chunk.first == 0; ++p) copy_state<width>(states[p], identity_at<width>(results.op));
    for (index_t i = 0; i < chunk.count; ++i) {
      const auto to = chunk.across<Results>(chunk.first + i);
      for (index_t p = 0; p < packs; ++p) {
        const index_t line = std::min(p * width, chunk.lines - width);
        step<width>(results, states[p], chunk, i, line, to, line);
      }
    }
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
