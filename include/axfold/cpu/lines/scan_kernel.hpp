// The loops of a scan. Each line has one state, which takes the elements in sequence.
#pragma once

#include <axfold/cpu/lines/line_chunk.hpp>
#include <axfold/cpu/tuning.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class T, bool Masked, bool Exclusive, class Results>
class scan_kernel {
  using op = decltype(Results::op);
  static constexpr int width = op::traits.width;
  static constexpr index_t own = Exclusive ? 0 : 1;  // what a result's own element adds to its count

 public:
  static line_kernels of(const Results& results) {
    line_kernels table{&results, &in_rows, nullptr, width, sizeof(state_t<op, 1>)};
    if constexpr (width > 1) {
      table.in_columns = &in_columns;
      table.transposers = transposers_of<typename Results::outputs>;
    }
    return table;
  }

 private:
  static constexpr bool adds = has_add<op> && !Masked;

  // Takes `count` elements of a row from `first` on, if they change only the leading member of its state.
  AXFOLD_INLINE static bool add_batch(const Results& results, const line_chunk& chunk, index_t line, index_t first,
                                      index_t count, state_t<op, 1>& total, const state_array& states) {
    for (index_t k = 0; k < count; k += width) {
      if (any_lane(needs_whole_state(results.op, chunk.at<T, false, width>(first + k, line).value))) return false;
    }
    auto leading = results.op.leading(total);
#pragma GCC unroll 4
    for (index_t k = 0; k < count; ++k) {
      const auto before = std::exchange(leading, results.op.add(leading, chunk.at<T, false, 1>(first + k, line).value));
      store_state<width>(states, k, Exclusive ? before : leading);
    }
    field<0>(total) = leading;
    state_t<op, width> shown;
    each_pack([](auto& all, const auto& one) { all = one.v; }, shown, total);
    const auto to = chunk.along<Results>(line);
    for (index_t k = 0; k < count; k += width) {
      field<0>(shown) = load_state<width, decltype(results.op.leading(shown))>(states, k);
      results.write(shown, lane_numbers<double, width>() + (chunk.first + first + k + own), to, first + k);
    }
    return true;
  }

  // Only the combining is done one element at a time. What comes before and after it is done in packs.
  AXFOLD_KERNEL static void in_rows(const void* erased, const line_chunk& given) {
    using state = state_t<op, 1>;
    Results results = *static_cast<const Results*>(erased);  // no store can change these copies
    line_chunk chunk = given;
    constexpr index_t batch = tuning::scan_batch;
    alignas(64) std::byte room[(width > 1 ? batch : 1) * sizeof(state)];
    [[maybe_unused]] const state_array states{room, batch};
    for (index_t line = 0; line < chunk.lines; ++line) {
      const auto to = chunk.along<Results>(line);
      state total = chunk.first > 0 ? load_state<1, state>({chunk.scratch, 1}, 0) : identity_at<1>(results.op);
      const auto take = [&](const state& next) {
        const state before = std::exchange(total, results.op.combine(total, next));
        return Exclusive ? before : total;
      };
      index_t i = 0;
      if constexpr (width > 1) {
        for (index_t count = 0; (count = std::min(batch, (chunk.count - i) & -index_t{width})) > 0; i += count) {
          if constexpr (adds) {
            if (add_batch(results, chunk, line, i, count, total, states)) continue;
          }
          const auto numbers = [&]<class P>(P, index_t k) {
            return lane_numbers<value_t<P>, width>() + (chunk.first + i + k);
          };
          for (index_t k = 0; k < count; k += width) {
            store_state<width>(states, k,
                               lift_sample(results.op, chunk.at<T, Masked, width>(i + k, line),
                                           [&](auto type) { return numbers(type, k); }));
          }
#pragma GCC unroll 4
          for (index_t k = 0; k < count; ++k) store_state<width>(states, k, take(load_state<width, state>(states, k)));
          for (index_t k = 0; k < count; k += width) {
            const auto shown = load_state<width, state_t<op, width>>(states, k);
            results.write(shown, count_of<width>(shown, numbers(doubles<width>{}, k + own)), to, i + k);
          }
        }
      }
      for (; i < chunk.count; ++i) {
        const state shown = take(chunk.lifted<T, Masked, 1>(results.op, i, line));
        results.write(shown, count_of<1>(shown, chunk.first + i + own), to, i);
      }
      store_state<1>({chunk.scratch, 1}, 0, total);
    }
  }

  AXFOLD_KERNEL static void in_columns(const void* erased, const line_chunk& given) {
    Results results = *static_cast<const Results*>(erased);
    line_chunk chunk = given;
    auto* const states = reinterpret_cast<state_t<op, width>*>(chunk.scratch);
    const index_t packs = over_up(chunk.lines, width);
    for (index_t p = 0; p < packs && chunk.first == 0; ++p)
      copy_state<width>(states[p], identity_at<width>(results.op));
    for (index_t i = 0; i < chunk.count; ++i) {
      const auto to = chunk.across<Results>(i);
      for (index_t p = 0; p < packs; ++p) {
        const index_t line = std::min(p * width, chunk.lines - width);
        if constexpr (adds) {
          const auto x = chunk.at<T, false, width>(i, line).value;
          if (!any_lane(needs_whole_state(results.op, x))) [[likely]] {
            const auto leading = results.op.add(results.op.leading(states[p]), x);
            if constexpr (!Exclusive) copy_state<width>(field<0>(states[p]), leading);
            results.write(states[p], doubles<width>(chunk.first + i + own), to, line);
            if constexpr (Exclusive) copy_state<width>(field<0>(states[p]), leading);
            continue;
          }
        }
        const auto next = results.op.combine(states[p], chunk.lifted<T, Masked, width>(results.op, i, line));
        const auto& shown = Exclusive ? states[p] : next;
        results.write(shown, count_of<width>(shown, chunk.first + i + own), to, line);
        copy_state<width>(states[p], next);
      }
    }
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
