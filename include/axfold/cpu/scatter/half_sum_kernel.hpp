// Adds rows onto 16-bit floats. It takes all the rows of a slot at once, so that their sums stay in registers until
// they are rounded.
#pragma once

#include <axfold/cpu/scatter/update_kernels.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

inline constexpr int half_sum_lanes = 16;

// Each pick is the last row of its slot. `next` leads from there to the first, and on through the others in order. Rows
// have at least `half_sum_lanes` elements of type T.
template <half_float Half, class T>
AXFOLD_KERNEL void add_listed_rows(const picked_rows& block, const index_t* next) {
  constexpr int width = half_sum_lanes;
  constexpr index_t size = sizeof(T);
  picked_rows in = block;  // no store can then change it
  for (index_t i = 0; i < in.count; ++i) {
    const pick own = in.picks[i], later = in.picks[i + in.ahead];
    const index_t first = next[own.row];
    const std::byte* const later_first = in.values.data + next[later.row] * in.values.stride;
    const std::byte* const later_last = in.values.data + later.row * in.values.stride;
    std::byte* const slot = in.slots + own.offset;
    const auto old = [&](index_t lane) { return load_as<float, Half, width>(slot + lane * 2); };
    const auto element = [&](index_t row, index_t lane) {
      return load_as<float, T, width>(in.values.data + row * in.values.stride + lane * size);
    };
    // The last pack may overlap the one before, so it is read before that is written.
    const auto write = [&](const auto& sum_at) {
      const pack<Half, width> last = convert<Half>(sum_at(in.lanes - width));
      for (index_t lane = 0; lane < in.lanes - width; lane += width) {
        prefetch(in.slots, later.offset + lane * 2);
        prefetch(later_first, lane * size);
        prefetch(later_last, lane * size);
        store(slot + lane * 2, convert<Half>(sum_at(lane)));
      }
      prefetch(in.slots, later.offset + in.lanes * 2 - 1);
      store(slot + (in.lanes - width) * 2, last);
    };
    if (std::same_as<T, Half> && first == own.row) {
      // A float has more than twice the digits, so to round a single sum twice is to round it once.
      write([&](index_t lane) { return old(lane) + element(first, lane); });
    } else {
      write([&](index_t lane) {
        auto sum = convert<double>(old(lane));
        index_t row = own.row;
        do {
          row = next[row];
          sum = sum + convert<double>(element(row, lane));
        } while (row != own.row);
        return sum;
      });
    }
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
