// A slot that holds the states of any reducer, apart from the destination.
#pragma once

#include <axfold/cpu/scatter/update_kernels.hpp>
#include <axfold/cpu/simd/indirect.hpp>
#include <axfold/cpu/store.hpp>
#include <axfold/plan/scatter_plan.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Reducer>
concept is_plain_loop = requires { typename Reducer::step; };

// A slot has the lanes of each member of the state in turn, so packs load from any lane, and then its counts: one for
// each lane if elements may be left out, else one for all. Unless it is `Counted`, it has none and passes for having
// received a row.
template <class Reducer, class T, bool Masked, bool OmitsNan, bool Counted>
struct state_cell {
  static constexpr bool leaves_out = Masked || OmitsNan;
  static constexpr int width = Reducer::traits.width;
  static constexpr index_t state_bytes = sizeof(state_t<Reducer, 1>);
  static constexpr index_t value_bytes = sizeof(T);
  static constexpr index_t lane_bytes = state_bytes + (Counted && leaves_out ? 8 : 0),
                           row_bytes = Counted && !leaves_out ? 8 : 0;
  // Whether slots that lie end to end are the same as one with all their lanes.
  static constexpr bool joins = !Counted && is_number_pack<state_t<Reducer, 1>>;
  // Whether an element costs so little that narrow rows gain from loops and packs of their own.
  static constexpr bool is_light = width > 1 && !Masked && lane_number<T> && Reducer::traits.position_bytes == 0 &&
                                   (is_number_pack<state_t<Reducer, 1>> || has_add<Reducer>) &&
                                   (has_fast_fold<Reducer> || is_plain_loop<Reducer>);

  Reducer reducer;

  void update(std::byte* slot, source_row row, index_t lanes, const auto& ask) const {
    index_t i = 0;
    for (; i + width <= lanes; i += width) {
      ask(i, width);
      add_row<width>(slot, row, i, lanes, load<T, width>(row.values + i * value_bytes));
    }
    if (i < lanes) ask(i, 1);
    if constexpr (takes_fours) {
#pragma GCC unroll 1
      for (; i + 4 <= lanes; i += 4) add_row<4>(slot, row, i, lanes, load<T, 4>(row.values + i * value_bytes));
      if constexpr (row_bytes > 0) {
        if (i + 3 == lanes) return add_last_three(slot, row, i, lanes);
      }
    }
    if constexpr (width > 1) {
#pragma GCC unroll 4
      for (; i < lanes; ++i) add_row<1>(slot, row, i, lanes, load<T, 1>(row.values + i * value_bytes));
    }
    add_to_count(slot, row, lanes);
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
      const auto write = [&]<int N>(index_t i) {
        results.write(get<N>(identity_at<N>(results.op), slot, i, lanes), count<N>(slot, i, lanes), to, i);
      };
      if constexpr (takes_fours && row_bytes > 0 && Results::overwrites && is_number_pack<state_t<Reducer, 1>> &&
                    std::floating_point<typename std::tuple_element_t<0, decltype(results.writers)>::type>) {
        // A pack may run on into the count, and write the first element of a row that is still to come.
        const bool runs_on = lanes % 4 == 3 && row + 1 < rows && first[0].stride == lanes * to[0].stride;
        if (lanes < width && (lanes % 4 == 0 || runs_on)) {
          for (index_t i = 0; i < lanes; i += 4) write.template operator()<4>(i);
          continue;
        }
      }
      each_step(lanes, write);
    }
  }

 private:
  static constexpr bool takes_fours = is_light && sizeof(T) >= 4 && state_bytes >= 4;

  AXFOLD_INLINE static void each_step(index_t lanes, const auto& visit) {
    index_t i = 0;
    for (; i + width <= lanes; i += width) visit.template operator()<width>(i);
    if constexpr (width > 1) {
      for (; i < lanes; ++i) visit.template operator()<1>(i);
    }
  }

  AXFOLD_INLINE static void add_to_count(std::byte* slot, const source_row& row, index_t lanes) {
    if constexpr (row_bytes > 0) store(count_at(slot, 0, lanes), count<1>(slot, 0, lanes) + row.weight);
  }

  // Points and pixels take a pack of 4, whose last lane puts back what follows each member. That may be the count.
  AXFOLD_INLINE void add_last_three(std::byte* slot, const source_row& row, index_t i, index_t lanes) const {
    const auto x = load_three<T>(row.values + i * value_bytes);
    if constexpr (std::same_as<state_t<Reducer, 1>, doubles<1>>) {
      const auto old = load<double, 4>(slot + i * 8);
      store(slot + i * 8, select(first_lanes<8, 4>(3), reducer.combine(old, reducer.lift(x)), old + row.weight));
    } else {
      add_valid<4>(slot, row, i, lanes, x, first_lanes<sizeof(T), 4>(3));
      add_to_count(slot, row, lanes);
    }
  }

  template <int N>
  AXFOLD_INLINE void add_row(std::byte* slot, const source_row& row, index_t i, index_t lanes,
                             const lanes_t<T, N>& x) const {
    const auto valid = [&] {
      if constexpr (Masked && OmitsNan)
        return intersect(is_number(x), load<bool, N>(row.valid + i));
      else if constexpr (Masked)
        return load<bool, N>(row.valid + i);
      else if constexpr (OmitsNan)
        return is_number(x);
      else
        return all_lanes{};
    }();
    if constexpr (leaves_out) {
      if ((Masked || N == 1) && !any_lane(valid)) return;
      if constexpr (Counted)
        store(count_at(slot, i, lanes), count<N>(slot, i, lanes) + keep(valid, doubles<N>(row.weight)));
    }
    add_valid<N>(slot, row, i, lanes, x, valid);
  }

  // A single lane is valid.
  template <int N, class Valid>
  AXFOLD_INLINE void add_valid(std::byte* slot, const source_row& row, index_t i, index_t lanes, const lanes_t<T, N>& x,
                               [[maybe_unused]] const Valid& valid) const {
    const auto change = [&](const auto& old, auto next) {
      if constexpr (N > 1 && !std::same_as<Valid, all_lanes>) next = choose(valid, next, old);
      put<N>(slot, i, lanes, next);
    };
    if constexpr (has_add<Reducer>) {
      if (!any_lane(intersect(needs_whole_state(reducer, x), valid))) [[likely]] {
        const auto part = get<N>(reducer.leading(identity_at<N>(reducer)), slot, i, lanes);
        return change(part, reducer.add(part, x));
      }
    }
    auto old = get<N>(identity_at<N>(reducer), slot, i, lanes);
    change(old, reducer.combine(old, lift_at(reducer, x, pack<index_t, N>(row.position))));
  }

  AXFOLD_INLINE static auto* count_at(auto* slot, index_t i, index_t lanes) {
    return slot + lanes * state_bytes + (leaves_out ? i * 8 : 0);
  }

  template <int N>
  AXFOLD_INLINE static doubles<N> count(const std::byte* slot, index_t i, index_t lanes) {
    if constexpr (!Counted) return 1;
    return spread<N>(load<double, (leaves_out ? N : 1)>(count_at(slot, i, lanes)));
  }

  // The leading members, as many as the state has.
  template <int N, class State>
  AXFOLD_INLINE static State get(State state, const std::byte* slot, index_t i, index_t lanes) {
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
  AXFOLD_INLINE static void put(std::byte* slot, index_t i, index_t lanes, auto& state) {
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
