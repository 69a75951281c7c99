// The leaves of a formula, all together: where they are, and the blocks that a kernel reads them from.
#pragma once

#include <axfold/core/aligned_bytes.hpp>
#include <axfold/expr/formula.hpp>
#include <axfold/kernel/stage.hpp>
#include <axfold/plan/tuning.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// A distance in bytes for each leaf.
template <std::size_t Leaves>
using offsets = std::array<index_t, Leaves>;

// An address in each leaf.
template <class Leaves, class Each = std::make_index_sequence<Leaves::size>>
struct place;

template <class... T, std::size_t... I>
struct place<type_list<T...>, std::index_sequence<I...>> {
  using steps = offsets<sizeof...(T)>;

  mutable std::array<const std::byte*, sizeof...(T)> addresses;  // mutable as in `pack`, to stay in registers

  static place at([[maybe_unused]] const strided* leaves, [[maybe_unused]] const slab& box, [[maybe_unused]] int rank) {
    return {{leaves[I].data + offset_at(leaves[I].stride, box.start, rank)...}};
  }

  static steps along([[maybe_unused]] const strided* leaves, [[maybe_unused]] int axis) {
    return {leaves[I].stride[axis]...};
  }

  AXFOLD_INLINE const std::byte* operator[](std::size_t leaf) const { return addresses[leaf]; }

  AXFOLD_INLINE const std::byte* of_first() const { return sizeof...(T) > 0 ? addresses[0] : nullptr; }

  AXFOLD_INLINE place moved([[maybe_unused]] const steps& step, [[maybe_unused]] index_t times = 1) const {
    return {{addresses[I] + step[I] * times...}};
  }

  AXFOLD_INLINE place next_lanes([[maybe_unused]] index_t lanes) const {
    return {{addresses[I] + lanes * index_t{sizeof(T)}...}};
  }

  AXFOLD_INLINE void forget_origins() { (forget_origin(addresses[I]), ...); }

  // Asks for that many lanes of the first leaf, further on in memory.
  AXFOLD_INLINE void prefetch_first([[maybe_unused]] index_t bytes_ahead, [[maybe_unused]] index_t lanes) const {
    if constexpr (sizeof...(T) > 0) {
      constexpr index_t size = sizeof(typename type_list<T...>::template at<0>);
      for (index_t line = 0; line < lanes * size; line += 64) prefetch(addresses[0], bytes_ahead + line);
    }
  }

  // A single leaf is never left constant, so that its loop needs no mask.
  AXFOLD_INLINE place next_lanes([[maybe_unused]] index_t lanes, [[maybe_unused]] const steps& masks) const {
    return {{addresses[I] + (sizeof...(T) == 1 ? lanes : lanes & masks[I]) * index_t{sizeof(T)}...}};
  }
};

// Rows of lanes, each leaf's contiguous or constant.
template <class Leaves>
struct window {
  place<Leaves> first;
  offsets<Leaves::size> row_strides, lane_masks;

  AXFOLD_INLINE place<Leaves> lane(index_t i) const { return first.next_lanes(i, lane_masks); }
  AXFOLD_INLINE void next_row() { first = first.moved(row_strides); }
};

// Room for the leaves that are copied. It is apart from the reader, whose members can then stay in registers.
template <class Leaves, int N, index_t Packs = tuning::stage_packs>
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

template <class Leaves, int N, index_t Packs = tuning::stage_packs, class Each = std::make_index_sequence<Leaves::size>>
class reader;

template <class... T, int N, index_t Packs, std::size_t... I>
class reader<type_list<T...>, N, Packs, std::index_sequence<I...>> {
  using leaves = type_list<T...>;

 public:
  using buffers = stage_buffers<leaves, N, Packs>;

  // A kernel reads `reach` lanes from each place that it takes from a window.
  reader(buffers& room, [[maybe_unused]] const strided* from, [[maybe_unused]] const lane_loops& along,
         [[maybe_unused]] index_t width, [[maybe_unused]] index_t reach)
      : room_(room), stagers_{stager_of<T>(from[I], along, width, sizeof...(T) == 1 ? 0 : reach)...} {
    if (!(std::get<I>(stagers_).is_direct() && ...)) room.prepare();
  }

  // The widest block of that many rows that fits the buffers.
  [[nodiscard]] index_t widest(index_t rows) const {
    return (std::get<I>(stagers_).copies_lanes() || ...) ? buffers::capacity / rows : INT64_MAX / 2;
  }

  // The most rows of that width that fit them.
  [[nodiscard]] index_t tallest(index_t width) const {
    return (std::get<I>(stagers_).is_direct() && ...) ? INT64_MAX / 2
                                                      : buffers::capacity / std::max<index_t>(width, 4 * N);
  }

  AXFOLD_INLINE window<leaves> block([[maybe_unused]] const place<leaves>& from, [[maybe_unused]] index_t rows,
                                     [[maybe_unused]] index_t width) {
    [[maybe_unused]] const std::array<staged, sizeof...(T)> each{
        std::get<I>(stagers_).block(room_.of(I), from[I], rows, width)...};
    return {{{each[I].data...}}, {each[I].row_stride...}, {each[I].lane_mask...}};
  }

 private:
  buffers& room_;
  std::tuple<stager_of<T>...> stagers_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
