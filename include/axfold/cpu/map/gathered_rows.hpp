// A formula whose gathers pick whole, contiguous rows is read a row at a time: each gather then needs one index for
// all lanes, and can prefetch the row that a later index names.
#pragma once

#include <axfold/cpu/map/map_reader.hpp>
#include <axfold/plan/scatter_tuning.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Whether the leaves of a formula, which start at `leaves`, can be read so along an axis.
template <class Formula>
bool gathers_rows(const Formula& formula, const strided* leaves, int axis) {
  if constexpr (requires { formula.picks_rows(leaves, axis); }) {
    return formula.picks_rows(leaves, axis);
  } else if constexpr (composite<Formula>) {
    const auto next = [&]<class Inner>(const Inner& inner) {
      return gathers_rows(inner, std::exchange(leaves, leaves + Inner::leaves::size), axis);
    };
    return std::apply([&](const auto&... inner) { return (next(inner) && ...); }, formula.arguments);
  } else {
    return Formula::leaves::size == 0 || leaves->stride[axis] == 0 || leaves->stride[axis] == leaves->size;
  }
}

// As a place, it serves the leaves outside the gathers. Those use the other members.
template <class Leaves>
struct row_place {
  map_cursor<Leaves> lanes;
  map_cursor<Leaves> row, later_row;
  index_t lane;

  AXFOLD_INLINE const std::byte* operator[](std::size_t leaf) const { return lanes[leaf]; }
};

template <class Leaves, int N, class Each = std::make_index_sequence<Leaves::size>>
class gathered_rows;

template <class... T, int N, std::size_t... I>
class gathered_rows<type_list<T...>, N, std::index_sequence<I...>> {
  using leaves = type_list<T...>;

 public:
  // N copies of each leaf that is constant along a row.
  using buffers = std::array<std::array<std::byte, N * std::max({sizeof(T)...})>, sizeof...(T)>;

  gathered_rows(buffers& room, const strided* from, int rank, const work_box& box)
      : room_(room),
        origin_(map_cursor<leaves>::at(from, box, rank)),
        strides_(map_cursor<leaves>::along(from, box.run.axis)),
        masks_{(from[I].stride[box.width.axis] == 0 ? 0 : -1)...},
        last_(box.run.extent * box.copies - 1) {}

  AXFOLD_INLINE void move_to(index_t row) {
    at_.row = origin_.moved(strides_, row);
    at_.later_row = origin_.moved(strides_, std::min(row + tuning::gathered_rows_ahead, last_));
    at_.lanes = {
        {(masks_[I] == 0 && !std::same_as<T, lane_address> ? spread_to<sizeof(T)>(std::get<I>(room_).data(), at_.row[I])
                                                           : at_.row[I])...}};
  }

  [[nodiscard]] AXFOLD_INLINE row_place<leaves> lane(index_t i) const {
    return {at_.lanes.next_lanes(i, masks_), at_.row, at_.later_row, i};
  }

 private:
  template <std::size_t Size>
  AXFOLD_INLINE static const std::byte* spread_to(std::byte* to, const std::byte* from) {
    if constexpr (Size <= 8) {
      store(to, spread<N>(load<unsigned_of_size<Size>, 1>(from)));
    } else {
      for (std::size_t i = 0; i < N; ++i) std::memcpy(to + i * Size, from, Size);
    }
    return to;
  }

  buffers& room_;
  map_cursor<leaves> origin_;
  offsets<sizeof...(T)> strides_, masks_;
  index_t last_;
  row_place<leaves> at_{};
};

}  // namespace axfold::detail::inline AXFOLD_ISA
