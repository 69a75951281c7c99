// A reduction of so few elements that planning it would cost more than doing it.
#pragma once

#include <axfold/algo/checks.hpp>
#include <axfold/kernel/store.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Takes an axis into a loop, if the two make one in either order of storage.
template <bool RowMajorOnly>
AXFOLD_INLINE bool extend(loop& merged, loop next, const auto& each_operand) {
  if (next.extent == 1) return true;
  const auto encloses = [&](loop outer, loop inner) {
    return each_operand([&](const strided& x) { return x.stride[outer.axis] == x.stride[inner.axis] * inner.extent; });
  };
  if (merged.extent == 1 || encloses(merged, next))
    merged.axis = next.axis;
  else if (RowMajorOnly || !encloses(next, merged))
    return false;
  merged.extent *= next.extent;
  return true;
}

// False for a formula with a leaf that must first be computed or checked.
template <class Leaves>
inline constexpr bool only_elements = false;

template <element... T>
inline constexpr bool only_elements<type_list<T...>> = true;

template <axis_bits Reduced, bool WithPositions>
bool reduce_tiny(const auto& /*work*/, const auto& /*writer*/, const auto& /*output*/) {
  return false;
}

// Does the work, with the bits that a plan would give, if it is one short column block for each of a few slices.
// Anything else, errors included, is left to the plan.
template <axis_bits Reduced, bool WithPositions, class Reduction, class Writer, class Out, int OutRank>
  requires only_elements<typename decltype(Reduction::accumulate)::leaves>
[[gnu::flatten]] bool reduce_tiny(const Reduction& work, const Writer& writer, const view<Out, OutRank>& output) {
  constexpr int rank = std::tuple_size_v<typename decltype(work.extents)::base>;
  if (const index_t size = product(work.extents); size == 0 || size > tuning::tiny_elements) return false;
  if (OutRank != rank && OutRank != rank - std::popcount(Reduced)) return false;
  const auto each_leaf = [&](const auto& holds) { return std::all_of(work.leaves.begin(), work.leaves.end(), holds); };
  strided out;
  out.stride[unit_axis] = 0;
  const auto each_operand = [&](const auto& holds) { return holds(out) && each_leaf(holds); };
  loop kept = no_loop;
  loop run = no_loop;
  int out_axis = 0;
#pragma GCC unroll 8
  for (int axis = 0; axis < rank; ++axis) {
    const loop next{work.extents.at(axis), axis};
    if (contains(Reduced, axis)) {
      if ((OutRank == rank && output.extent(out_axis++) != 1) || !extend<WithPositions>(run, next, each_leaf))
        return false;
    } else {
      out.stride[axis] = next.extent > 1 ? output.stride(out_axis) * index_t{sizeof(Out)} : 0;
      if (output.extent(out_axis++) != next.extent || !extend<false>(kept, next, each_operand)) return false;
    }
  }
  const bool forwards = each_leaf([&](const strided& x) { return x.stride[run.axis] >= 0; });
  const bool near = pitch_of(work.leaves, run.axis) <= tuning::near_bytes;
  if (!forwards || run.extent > (near ? tuning::short_row : tuning::far_block)) return false;
  if (kept.extent > 1 && out.stride[kept.axis] == 0) return false;

  using kernels = decltype(work.accumulate);
  using cursor = typename kernels::cursor;
  const auto& [op, from] = work.accumulate;
  const cursor origin = cursor::first_of(work.leaves.data());
  // All are finished before any is stored, so the output may overlap an input.
  typename kernels::single finished[tuning::tiny_elements];
  for (index_t i = 0; i < kept.extent; ++i) {
    auto state = op.template identity<1>();
    op.absorb(state, column_block<std::remove_const_t<decltype(from)>, 1>{
                         from,
                         origin.moved(cursor::along(work.leaves.data(), kept.axis), i),
                         cursor::along(work.leaves.data(), run.axis),
                         run.extent,
                         {0, 1},
                         run.extent});
    finished[i] = state;
  }
  for (index_t i = 0; i < kept.extent; ++i) {
    std::byte* const to = bytes_of(output.data()) + i * out.stride[kept.axis];
    const auto count = op.count_of(finished[i], run.extent);
    using stored_type = typename Writer::type;
    const auto old = writer.reads() ? load<stored_type, 1>(to) : lanes_t<stored_type, 1>{};
    store(to, writer(op.reducer.finish(finished[i].state, count), count, old));
  }
  return true;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
