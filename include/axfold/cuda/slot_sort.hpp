// Lists the rows of a scatter's source by their slot, so that each slot has one owner and needs no atomics.
#pragma once

#include <axfold/cuda/nest.hpp>
#include <axfold/cuda/session.hpp>

#include <cub/device/device_radix_sort.cuh>

namespace axfold::detail::inline AXFOLD_ISA::gpu {

// The rows of slot s are entries offsets[s] to offsets[s + 1] - 1, in the order of their positions along the axis.
struct sorted_rows {
  const std::uint64_t* entries;  // the slot, above `position_bits` of the position
  const index_t* offsets;
  int position_bits;

  [[nodiscard]] __device__ index_t position(index_t entry) const {
    return static_cast<index_t>(entries[entry] & ((std::uint64_t{1} << position_bits) - 1));
  }
};

// An index that is outside the axis goes to one more slot, which nobody reads.
template <class Index>
struct entry_kernel {
  Index index;
  numbered<Index::leaves::size> indices;
  nest<2> numbers;  // of the first slot of an index's line, and of its position
  index_t count, lowest, extent, slots;
  int position_bits;
  std::uint64_t* entries;

  __device__ void operator()(index_t thread) const {
    if (thread >= count) return;
    const index_t value = resize<index_t>(index.template at<0, 1>(indices.at(thread))).v;
    const steps<2> own = numbers.offsets(thread);
    const index_t slot = value < lowest || value >= extent ? slots : own[0] + (value < 0 ? value + extent : value);
    entries[thread] = static_cast<std::uint64_t>(slot) << position_bits | static_cast<std::uint64_t>(own[1]);
  }
};

struct offset_kernel {
  const std::uint64_t* entries;
  index_t count, slots;
  int position_bits;
  index_t* offsets;

  __device__ void operator()(index_t slot) const {
    if (slot > slots) return;
    index_t low = 0;
    for (index_t high = count; low < high;) {
      const index_t middle = low + (high - low) / 2;
      if (static_cast<index_t>(entries[middle] >> position_bits) < slot)
        low = middle + 1;
      else
        high = middle;
    }
    offsets[slot] = low;
  }
};

// Slots are numbered along `slots`, whose first loop is the axis. The index has these extents, and elements.
template <class Index, std::size_t Count>
sorted_rows sort_by_slot(session& call, const Index& index, const std::array<strided, Count>& leaves,
                         index_span extents, const loop_nest& slots, index_t lowest) {
  const int axis = slots[0].axis;
  const index_t count = product(extents), all = slots.steps_from(0), length = extents[static_cast<std::size_t>(axis)];
  const int position_bits = divisor::order_of(length), bits = position_bits + divisor::order_of(all + 1);
  if (bits > 64) {
    call.fail(status::failure(errc::invalid_argument,
                              "scatter: %lld rows into %lld slots; on a GPU their product must be below 2^62",
                              printed(length), printed(all)));
  }
  std::array<strided, 2> numbers{};
  numbers[1].stride[axis] = 1;
  for (index_t i = 1, step = slots[0].extent; i < slots.count; step *= slots.loops[i++].extent)
    numbers[0].stride[slots.loops[i].axis] = step;
  std::array<strided, Count + 2> operands;
  std::copy(leaves.begin(), leaves.end(), std::copy(numbers.begin(), numbers.end(), operands.begin()));
  loop_nest loops;
  make_loops(loops, operands, {}, extents, ~0U);

  cub::DoubleBuffer<std::uint64_t> entries(call.allocate<std::uint64_t>(count), call.allocate<std::uint64_t>(count));
  call.launch(count, entry_kernel<Index>{index, numbered<Count>::of(loops, leaves), nest<2>::of(loops, numbers), count,
                                         lowest, slots[0].extent, all, position_bits, entries.Current()});
  // The sort is stable, so it can leave the positions out.
  std::size_t bytes = 0;
  const auto sort = [&](void* room) {
    call.step("sorting", [&] {
      return cub::DeviceRadixSort::SortKeys(room, bytes, entries, count, position_bits, bits, call.stream().get());
    });
  };
  sort(nullptr);
  sort(call.allocate<std::byte>(static_cast<index_t>(bytes)));
  auto* const offsets = call.allocate<index_t>(all + 1);
  call.launch(all + 1, offset_kernel{entries.Current(), count, all, position_bits, offsets});
  return {entries.Current(), offsets, position_bits};
}

}  // namespace axfold::detail::inline AXFOLD_ISA::gpu
