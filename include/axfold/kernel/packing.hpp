// Where the state of each slice lies in a tile.
#pragma once

#include <axfold/core/config.hpp>

#include <algorithm>

namespace axfold::detail::inline AXFOLD_ISA {

// The states of one layer of a tile are packs of N slices. The last pack ends with the last slice, so that loads and
// stores are whole, and may repeat slices of the one before.
template <int N>
struct packing {
  index_t width;

  [[nodiscard]] index_t packs() const { return pack_of(width + N - 1); }
  [[nodiscard]] index_t start_of(index_t pack) const { return std::max<index_t>(std::min(pack * N, width - N), 0); }
  [[nodiscard]] static index_t pack_of(index_t slice) {
    return static_cast<index_t>(static_cast<std::uint64_t>(slice) / N);
  }
  [[nodiscard]] index_t lane_of(index_t slice) const {
    return slice - std::min(slice & -N, std::max<index_t>(width - N, 0));
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
