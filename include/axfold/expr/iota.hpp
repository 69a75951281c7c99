// iota: the numbers from 0, with no storage. Its leaf walks addresses that are never read, and its value is how far.
#pragma once

#include <axfold/expr/expression.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

struct counting {
  using value_type = index_t;
  using leaves = type_list<lane_address>;

  // No object has an address from here to there.
  static constexpr index_t origin = index_t{1} << 62, most = index_t{1} << 55;

  static bool walks(const std::byte* address) { return std::bit_cast<index_t>(address) >> 62 == 1; }

  static bool picks_rows(const auto* own) { return own->stride == sizeof(lane_address); }

  // A kernel gives the lanes' own place, or a list of their addresses.
  template <std::size_t First, int N>
  AXFOLD_INLINE pack<index_t, N> at(const auto& place) const {
    const index_t own = (std::bit_cast<index_t>(place[First]) ^ origin) >> 3;
    if (own >= 0 && own < most) return lane_numbers<index_t, N>() + own;
    return (load<index_t, N>(place[First]) ^ origin) >> 3;
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

template <std::integral I>
auto iota(I count) {
  using detail::counting;
  if (std::cmp_less(+count, 0) || std::cmp_greater(+count, counting::most)) {
    detail::raise(detail::status::failure(errc::invalid_argument, "iota: the count is %.0Lf; it must be from 0 to 2^55",
                                          static_cast<long double>(count)));
  }
  constexpr index_t size = sizeof(detail::lane_address);
  return detail::expression<counting, 1>{
      {}, {count}, {{{std::bit_cast<std::byte*>(counting::origin), size, {count > 1 ? size : 0}}}}, {}};
}

}  // namespace axfold::inline AXFOLD_ISA
