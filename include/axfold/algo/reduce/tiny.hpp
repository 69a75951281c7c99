// A reduction of so few elements that planning it would cost more than doing it.
#pragma once

#include <axfold/algo/common/binding.hpp>
#include <axfold/kernel/column_block.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Axes as one loop, with its strides in elements.
struct tiny_loop {
  index_t extent = 1, stride = 0, out_stride = 0;

  // False unless the next axis makes one loop with those before, in row-major order or if allowed in the other.
  bool take(const tiny_loop& next, bool either_order) {
    if (next.extent == 1) return true;
    if (extent == 1 || encloses(next)) {
      stride = next.stride;
      out_stride = next.out_stride;
    } else if (!either_order || !next.encloses(*this)) {
      return false;
    }
    extent *= next.extent;
    return true;
  }

  [[nodiscard]] bool encloses(const tiny_loop& inner) const {
    return stride == inner.stride * inner.extent && out_stride == inner.out_stride * inner.extent;
  }
};

// Does the work, with the bits that a plan would give, if it is one short column block for each of a few slices.
// Anything else, errors included, is left to the plan.
template <class Binding, axis_bits Reduced, class T, int Rank, class Out, int OutRank, class... Options>
AXFOLD_FLATTEN inline bool reduce_tiny(const view<T, Rank>& x, const view<Out, OutRank>& out,
                                       const Options&... options) {
  if (x.size() == 0 || x.size() > tuning::tiny_elements) return false;
  if (OutRank != Rank && OutRank != Rank - std::popcount(Reduced)) return false;
  tiny_loop kept;
  tiny_loop run{.stride = 1};  // unused at extent 1, but the stride of a dense run is then a constant
  bool fits = Binding::check(options...).ok();
#pragma GCC unroll 8
  for (int axis = 0, out_axis = 0; axis < Rank; ++axis) {
    if (contains(Reduced, axis)) {
      fits &= OutRank != Rank || out.extent(out_axis++) == 1;
      fits &= run.take({x.extent(axis), x.stride(axis)}, !Binding::with_positions);
    } else {
      fits &= out.extent(out_axis) == x.extent(axis) &&
              kept.take({x.extent(axis), x.stride(axis), out.stride(out_axis)}, true);
      ++out_axis;
    }
  }
  constexpr index_t size = sizeof(T);
  const bool near = run.stride > 0 && run.stride <= tuning::near_bytes / size;
  if (!fits || run.stride < 0 || run.extent > (near ? tuning::short_row : tuning::far_block)) return false;
  if (kept.extent > 1 && kept.out_stride == 0) return false;

  using elements = source<input<canonical_t<T>>, unmasked, Binding::omits_nan, typename Binding::loaded_as>;
  const tallying<typename Binding::reducer, Binding::counted> op{Binding::make_reducer(options...)};
  const auto writer = Binding::template make_writer<0, Out>(options...);
  // All are finished before any is stored, so the output may overlap the input.
  using stored_type = canonical_t<Out>;
  std::byte finished[tuning::tiny_elements][sizeof(Out)];
  for (index_t i = 0; i < kept.extent; ++i) {
    auto slice = op.template identity<1>();
    op.absorb(slice,
              column_block<elements, 1>{
                  {}, {bytes_of(x.data() + i * kept.stride)}, {run.stride * size}, run.extent, {0, 1}, run.extent});
    const auto count = op.count_of(slice, run.extent);
    const auto old =
        writer.reads() ? load<stored_type, 1>(bytes_of(out.data() + i * kept.out_stride)) : lanes_t<stored_type, 1>{};
    store(finished[i], writer(op.reducer.finish(slice.state, count), count, old));
  }
  for (index_t i = 0; i < kept.extent; ++i)
    std::memcpy(bytes_of(out.data() + i * kept.out_stride), finished[i], sizeof(Out));
  return true;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
