// One rank's part of one reduction over the ranks, with its types erased.
#pragma once

#include <axfold/core/config.hpp>

#include <cstddef>
#include <span>

namespace axfold::detail::comm {

inline constexpr int every_rank = -1;

// One step of combining `count` elements of the ranks in rank order. Only `states` is aligned.
struct fold_step {
  std::span<const std::byte* const> ranks;  // the elements of consecutive ranks, at most a window of them
  int first_rank = 0;                       // above 0, the ranks before it are in `states`
  index_t count = 0;
  std::byte* states = nullptr;
  std::byte* results = nullptr;  // null while more ranks follow: the step then ends in `states`
};

// Elements are numbered in row-major order, and travel densely packed.
class contribution {
 public:
  contribution(const contribution&) = delete;
  contribution& operator=(const contribution&) = delete;
  virtual ~contribution() = default;

  virtual void fold(const fold_step& step) const = 0;

  // A contribution that is always dense needs neither.
  virtual void read(index_t /*first*/, index_t /*count*/, std::byte* /*elements*/) const {}
  virtual void write(index_t /*first*/, index_t /*count*/, const std::byte* /*results*/) const {}

  index_t size = 0;
  int root = every_rank;
  index_t element_bytes = 0;
  index_t result_bytes = 0;
  index_t lanes = 1;
  index_t state_bytes = 0;                 // of that many lanes
  const std::byte* dense_input = nullptr;  // where this is set, it replaces read()
  std::byte* dense_output = nullptr;       // and this write()

 protected:
  contribution() = default;
};

}  // namespace axfold::detail::comm
