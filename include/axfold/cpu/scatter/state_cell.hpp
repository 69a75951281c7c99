// A slot that holds the states of any reducer, apart from the destination.
#pragma once

#include <axfold/cpu/scatter/update_kernels.hpp>
#include <axfold/cpu/store.hpp>
#include <axfold/plan/scatter_plan.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// What a slot's old value adds to its count. A slot that has received nothing else is then told by a count below 1.
inline constexpr double old_value_weight = 0.5;

// A slot has the lanes of each member of the state in turn, so packs load from any lane, and then its counts: one for
// each lane under a mask, else one for all. Unless it is `Counted`, it has none and passes for having received a row.
template <class Reducer, class T, bool Masked, bool Counted = true>
struct state_cell {
  static constexpr int width = Reducer::traits.width;
  static constexpr index_t state_bytes = sizeof(state_t<Reducer, 1>);
  static constexpr index_t value_bytes = sizeof(T);
  static constexpr index_t lane_bytes = state_bytes + (Counted && Masked ? 8 : 0),
                           row_bytes = Counted && !Masked ? 8 : 0;

  Reducer reducer;

  void update(std::byte* slot, source_row row, index_t lanes, const auto& ask) const {
    each_step(lanes, [&]<int N>(index_t i) {
      ask(i, N);
      add_row<N>(slot, row, i, lanes);
    });
    if constexpr (row_bytes > 0) store(count_at(slot, 0, lanes), count<1>(slot, 0, lanes) + row.weight);
  }

  // Empties slots that lie end to end.
  AXFOLD_KERNEL static void reset(const void* erased, std::byte* slots, index_t number, index_t lanes) {
    const index_t bytes = lanes * lane_bytes + row_bytes;
    const Reducer& op = static_cast<const state_cell*>(erased)->reducer;
    std::memset(slots, 0, static_cast<std::size_t>(bytes));
    each_step(lanes, [&]<int N>(index_t i) {
      auto identity = identity_at<N>(op);
      put<N>(slots, i, lanes, identity);
    });
    // Copies double in size until they would leave the cache.
    for (index_t done = 1, next = 0; done < number; done += next) {
      next = std::min({done, number - done, divide_up(tuning::block_bytes, bytes)});
      std::memcpy(slots + done * bytes, slots, static_cast<std::size_t>(next * bytes));
    }
  }

  // Writes the results of slots, `step` bytes apart, to a box of the outputs.
  template <class Results>
  AXFOLD_KERNEL static void finish(const void* erased, const std::byte* slots, index_t step, const strided* outputs,
                                   const row_box& box) {
    Results results = *static_cast<const Results*>(erased);
    auto to = Results::locate(outputs, box.start, box.rank, box.lanes.axis);
    auto first = Results::locate(outputs, box.start, box.rank, box.rows.axis);
    const index_t lanes = box.lanes.extent;
    for (index_t row = 0, rows = box.rows.extent; row < rows; ++row) {
      const std::byte* const slot = slots + row * step;
      for (std::size_t i = 0; i < to.size(); ++i) to[i].data = first[i].data + row * first[i].stride;
      each_step(lanes, [&]<int N>(index_t i) {
        results.write(get<N>(results.op, slot, i, lanes), count<N>(slot, i, lanes), to, i);
      });
    }
  }

 private:
  AXFOLD_INLINE static void each_step(index_t lanes, const auto& visit) {
    index_t i = 0;
    for (; i + width <= lanes; i += width) visit.template operator()<width>(i);
    if constexpr (width > 1) {
      for (; i < lanes; ++i) visit.template operator()<1>(i);
    }
  }

  template <int N>
  AXFOLD_INLINE void add_row(std::byte* slot, const source_row& row, index_t i, index_t lanes) const {
    [[maybe_unused]] lanes_t<bool, N> valid;
    if constexpr (Masked) {
      valid = load<bool, N>(row.valid + i);
      if (!any_lane(valid)) return;
      if constexpr (Counted)
        store(count_at(slot, i, lanes), count<N>(slot, i, lanes) + keep(valid, doubles<N>(row.weight)));
    }
    auto old = get<N>(reducer, slot, i, lanes);
    auto next = reducer.combine(
        old, lift_at(reducer, load<T, N>(row.values + i * value_bytes), pack<index_t, N>(row.position)));
    if constexpr (Masked && N > 1) each_pack([&](auto& to, auto& from) { to = select(valid, to, from); }, next, old);
    put<N>(slot, i, lanes, next);
  }

  AXFOLD_INLINE static auto* count_at(auto* slot, index_t i, index_t lanes) {
    return slot + lanes * state_bytes + (Masked ? i * 8 : 0);
  }

  template <int N>
  AXFOLD_INLINE static doubles<N> count(const std::byte* slot, index_t i, index_t lanes) {
    if constexpr (!Counted) return 1;
    return spread<N>(load<double, (Masked ? N : 1)>(count_at(slot, i, lanes)));
  }

  template <int N>
  AXFOLD_INLINE static state_t<Reducer, N> get(const Reducer& op, const std::byte* slot, index_t i, index_t lanes) {
    auto state = identity_at<N>(op);
    if constexpr (width == 1) {
      std::memcpy(static_cast<void*>(&state), slot + i * state_bytes, sizeof(state));
    } else {
      each_pack(
          [&]<class U>(pack<U, N>& member) {
            member = load<U, N>(slot + i * index_t{sizeof(U)});
            slot += lanes * index_t{sizeof(U)};
          },
          state);
    }
    return state;
  }

  template <int N>
  AXFOLD_INLINE static void put(std::byte* slot, index_t i, index_t lanes, state_t<Reducer, N>& state) {
    if constexpr (width == 1) {
      std::memcpy(slot + i * state_bytes, &state, sizeof(state));
    } else {
      each_pack(
          [&]<class U>(pack<U, N>& member) {
            store(slot + i * index_t{sizeof(U)}, member);
            slot += lanes * index_t{sizeof(U)};
          },
          state);
    }
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
