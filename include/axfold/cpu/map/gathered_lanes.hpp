// Reads the lanes of a gather, whose table has leaves of the types T.
#pragma once

#include <axfold/cpu/map/gathered_rows.hpp>
#include <axfold/cpu/simd/indirect.hpp>
#include <axfold/expr/table_leaf.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// A kernel gives the lanes' own place, or a list of their addresses.
template <int N>
AXFOLD_INLINE pack<index_t, N> lane_addresses(const table_leaf& table, const std::byte* place) {
  const auto own = std::bit_cast<index_t>(place);
  if (static_cast<std::uint64_t>(own - table.range.first) >
      static_cast<std::uint64_t>(table.range.last - table.range.first))
    return load<index_t, N>(place);
  return (lane_numbers<index_t, N>() << std::countr_zero(sizeof(lane_address))) + own;
}

// Whether all lanes read from one line of the table, and where that starts.
template <int N>
AXFOLD_INLINE bool share_line(const table_leaf& table, const std::byte* place, index_t& start) {
  start = table.range.first;
  if (table.is_one_line) return true;
  const auto starts = lane_addresses<N>(table, place);
  start = first_lane(starts);
  return every_lane(starts == start);
}

// The gathered lanes: where they lie if they are one run, as in a row that has one index, or else a copy.
// `index_as(I{})` gives the index in lanes of that type. `index_of(lane)` is null, or else reads one from memory, which
// takes half as long as by way of a pack.
template <class Leaf, int N, class IndexOf>
AXFOLD_INLINE const std::byte* find_lanes(const table_leaf& table, [[maybe_unused]] index_t extent,
                                          const std::byte* place, const auto& index_as,
                                          [[maybe_unused]] const IndexOf& index_of, std::byte* copy) {
  constexpr int shift = std::countr_zero(sizeof(Leaf));
  if constexpr (N > 1 && !std::same_as<Leaf, lane_address>) {
    if (index_t start = 0; table.stride == sizeof(Leaf) && share_line<N>(table, place, start)) [[likely]] {
      const auto* const line = std::bit_cast<const std::byte*>(start);
      if constexpr (can_look_up<sizeof(Leaf), N>) {
        if (extent <= look_up_bytes >> shift) {
          look_up<sizeof(Leaf)>(copy, line, extent << shift, index_as(signed_of_size<sizeof(Leaf)>{}));
          return copy;
        }
      }
      if constexpr (!std::is_null_pointer_v<IndexOf>) {
        copy_from_each<sizeof(Leaf), N>(copy, [&](int lane) { return line + (index_of(lane) << shift); });
        return copy;
      }
    }
  }
  const pack<index_t, N> index = index_as(index_t{});
  // Few instruction sets multiply 64-bit lanes quickly.
  const auto addresses =
      lane_addresses<N>(table, place) + (table.stride == sizeof(Leaf) ? index << shift : table.offset(index));
  const index_t first = first_lane(addresses);
  if (every_lane(addresses - (lane_numbers<index_t, N>() << shift) == first))
    return std::bit_cast<const std::byte*>(first);
  if constexpr (std::same_as<Leaf, lane_address>)
    store(copy, addresses);
  else
    copy_from_each<sizeof(Leaf)>(copy, addresses);
  return copy;
}

template <std::size_t First, int N, class Place, class... T, std::size_t... I>
AXFOLD_INLINE auto gathered_lanes(const auto& gather, const Place& place, type_list<T...> /*types*/,
                                  std::index_sequence<I...> /*leaves*/) {
  using addresses = std::array<const std::byte*, sizeof...(T)>;
  const auto& table = std::get<0>(gather.arguments);
  if constexpr (requires { place.later_row; }) {
    const auto row_at = [&](const auto& indices) {
      [[maybe_unused]] const auto index = gather.template index_at<First, 1>(indices);
      return addresses{place.row[First + I] + place.lane * index_t{sizeof(T)} + gather.tables[I].offset(index).v...};
    };
    // A row need not start where a cache line does.
    auto later = row_at(place.later_row);
    (prefetch_lines(later[I], N * sizeof(T)), ...);
    if constexpr (N > 1) (prefetch(later[I], N * sizeof(T) - 1), ...);
    return table.template at<0, N>(row_at(place.row));
  } else {
    const auto from_table = [&](const auto& index_as, const auto& index_of) AXFOLD_FORCED {
      std::array<std::array<std::byte, N * sizeof(std::complex<double>)>, sizeof...(T)> copies;
      return table.template at<0, N>(addresses{find_lanes<T, N>(gather.tables[I], gather.rule.extent, place[First + I],
                                                                index_as, index_of, std::get<I>(copies).data())...});
    };
    using index = std::tuple_element_t<1, decltype(gather.arguments)>;
    using given = value_t<index>;
    if constexpr (std::same_as<index, input<given>>) {
      const std::byte* const stored = place[First + sizeof...(T)];
      const auto index_as = [&]<class Lane>(Lane)
                                AXFOLD_FORCED { return gather.template index_as<Lane>(load<given, N>(stored)); };
      const auto index_of = [&](int lane) AXFOLD_FORCED {
        return gather.template index_as<index_t>(load<given, 1>(stored + lane * index_t{sizeof(given)})).v;
      };
      return from_table(index_as, index_of);
    } else {
      const auto lanes = gather.template given_index_at<First, N>(place);
      return from_table([&]<class Lane>(Lane) AXFOLD_FORCED { return gather.template index_as<Lane>(lanes); }, nullptr);
    }
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
