// The leaves of a formula, all together: where they are, and the blocks that a kernel reads them from.
#pragma once

#include <axfold/core/aligned_bytes.hpp>
#include <axfold/cpu/map/stager.hpp>
#include <axfold/expr/formula.hpp>
#include <axfold/plan/tuning.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// A distance in bytes for each leaf.
template <std::size_t Leaves>
using offsets = std::array<index_t, Leaves>;

// An address in each leaf.
template <class Leaves, class Each = std::make_index_sequence<Leaves::size>>
struct map_cursor;

template <class... T, std::size_t... I>
struct map_cursor<type_list<T...>, std::index_sequence<I...>> {
  using steps = offsets<sizeof...(T)>;

  mutable std::array<const std::byte*, sizeof...(T)> addresses;  // mutable as in `pack`, to stay in registers

  static map_cursor at([[maybe_unused]] const strided* leaves, [[maybe_unused]] const work_box& box,
                       [[maybe_unused]] int rank) {
    return {{leaves[I].data + offset_at(leaves[I].stride, box.start, rank)...}};
  }

  static steps along([[maybe_unused]] const strided* leaves, [[maybe_unused]] int axis) {
    return {leaves[I].stride[axis]...};
  }

  AXFOLD_INLINE const std::byte* operator[](std::size_t leaf) const { return addresses[leaf]; }

  AXFOLD_INLINE map_cursor moved([[maybe_unused]] const steps& step, [[maybe_unused]] index_t times = 1) const {
    return {{addresses[I] + step[I] * times...}};
  }

  // A single leaf is never left constant, so that its loop needs no mask.
  AXFOLD_INLINE map_cursor next_lanes([[maybe_unused]] index_t lanes, [[maybe_unused]] const steps& masks) const {
    return {{addresses[I] + (sizeof...(T) == 1 ? lanes : lanes & masks[I]) * index_t{sizeof(T)}...}};
  }
};

// Rows of lanes, each leaf's contiguous or constant.
template <class Leaves>
struct staged_rows {
  map_cursor<Leaves> first;
  offsets<Leaves::size> row_strides, lane_masks;

  AXFOLD_INLINE map_cursor<Leaves> lane(index_t i) const { return first.next_lanes(i, lane_masks); }
};

// Room for the leaves that are copied. It is apart from the reader, whose members can then stay in registers.
template <class Leaves, int N, index_t Packs>
struct stage_buffers;

template <class... T, int N, index_t Packs>
struct stage_buffers<type_list<T...>, N, Packs> {
  static constexpr index_t capacity = Packs * N;

  std::byte* of(std::size_t leaf) {
    std::size_t at = 0;
    std::size_t offset = 0;
    ((offset += at++ < leaf ? bytes_for<T> : 0), ...);
    if constexpr (on_stack)
      return bytes.data() + offset;
    else
      return bytes != nullptr ? bytes.get() + offset : nullptr;
  }

  void prepare() {
    if constexpr (!on_stack) bytes = allocate_aligned(total_bytes);
  }

  template <class U>
  static constexpr std::size_t bytes_for = (capacity * sizeof(U) + 63) / 64 * 64;

  static constexpr std::size_t total_bytes = (bytes_for<T> + ... + 0);
  static constexpr bool on_stack = total_bytes <= tuning::stage_stack_bytes;

  alignas(64) std::conditional_t<on_stack, std::array<std::byte, total_bytes>, aligned_bytes> bytes;
};

template <class T>
using stager_of = stager<sizeof(T), std::same_as<T, lane_address>>;

template <class Leaves, int N, index_t Packs, class Each = std::make_index_sequence<Leaves::size>>
class reader;

template <class... T, int N, index_t Packs, std::size_t... I>
class reader<type_list<T...>, N, Packs, std::index_sequence<I...>> {
  using leaves = type_list<T...>;

 public:
  using buffers = stage_buffers<leaves, N, Packs>;

  // A kernel reads `reach` lanes from each place that it takes from its rows.
  reader(buffers& room, [[maybe_unused]] const strided* from, [[maybe_unused]] const lane_loops& along,
         [[maybe_unused]] index_t width, [[maybe_unused]] index_t reach)
      : room_(room), stagers_{stager_of<T>(from[I], along, width, sizeof...(T) == 1 ? 0 : reach)...} {
    if (!(std::get<I>(stagers_).is_direct() && ...)) room.prepare();
  }

  // The widest block of that many rows that fits the buffers.
  [[nodiscard]] index_t widest(index_t rows) const {
    return (std::get<I>(stagers_).copies_lanes() || ...) ? buffers::capacity / rows : INT64_MAX / 2;
  }

  AXFOLD_INLINE staged_rows<leaves> block([[maybe_unused]] const map_cursor<leaves>& from,
                                          [[maybe_unused]] index_t rows, [[maybe_unused]] index_t width) {
    [[maybe_unused]] const std::array<staged, sizeof...(T)> each{
        std::get<I>(stagers_).block(room_.of(I), from[I], rows, width)...};
    return {{{each[I].data...}}, {each[I].row_stride...}, {each[I].lane_mask...}};
  }

 private:
  buffers& room_;
  std::tuple<stager_of<T>...> stagers_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
