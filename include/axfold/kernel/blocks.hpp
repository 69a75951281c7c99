// What all shapes of block share. Their order of operations is the same on every instruction set.
#pragma once

#include <axfold/kernel/reader.hpp>
#include <axfold/ops/model.hpp>
#include <axfold/simd/fields.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Element i of a block is at `first + i * step` within its slice.
struct positions {
  index_t first, step;
};

template <int N, class Fold, class Source>
AXFOLD_INLINE auto empty_fold(const Fold& fold, const Source& from) {
  using sample = decltype(from.template at<N>(place<typename Source::leaves>{}));
  return fold.lift(decltype(sample::value){}, no_lanes{});
}

template <int N, class Fold, class Source>
AXFOLD_INLINE auto lift_at(const Fold& fold, const Source& from, const auto& where) {
  const auto [value, valid] = from.template at<N>(where);
  return fold.lift(value, valid);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
