// The plainest block: one slice in each lane of a pack, read in place.
#pragma once

#include <axfold/order/folds.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// For a block of so few slices that a value for each of them is a pack.
template <int N>
struct block_in_registers {
  static constexpr int width = N;

  AXFOLD_INLINE static auto map(const auto& f, const auto&... each) { return f(each...); }
  AXFOLD_INLINE static bool any(const auto& test, const auto&... each) { return any_lane(test(each...)); }
};

// Element i of its slices is `read(i)`, a `sample`. The loops for more than `Longest` of them are left out.
template <int N, index_t Longest, class Read>
struct column_block : block_in_registers<N> {
  static constexpr bool masked = decltype(std::declval<Read>()(0))::masked;

  Read read;
  index_t length;

  [[nodiscard]] AXFOLD_INLINE column_block<N, order::longest_sequence, Read> head() const {
    return {{}, read, length < order::longest_sequence ? length : order::longest_sequence};
  }

  template <class Fold, class... Argument>
  AXFOLD_INLINE auto fold(const Fold& f, const Argument&... argument) const {
    const auto add = [&](const state_t<Fold, N>& state, index_t i) {
      return f.combine(state, lift_sample(f, read(i), [i]<class P>(P) { return P(i); }, argument...));
    };
    constexpr index_t in_sequence = Fold::traits.exact ? order::round_length : order::longest_sequence;
    if constexpr (Longest > in_sequence) {
      constexpr bool by_fours = Fold::traits.unrolled && !Fold::traits.exact;
      if (length > in_sequence) {
        if constexpr (by_fours) {
          if (length <= order::round_length) return order::fold_low_columns<N>(f, length, add);
        }
        if constexpr (!by_fours || Longest > order::round_length) return order::fold_columns<N>(f, length, add);
        __builtin_unreachable();
      }
    }
    auto state = identity_at<N>(f);
    if constexpr (N <= 4) {
      for (index_t i = 0; i < length; ++i) state = add(state, i);  // unrolled where the length is a constant
    } else {
      AXFOLD_UNROLL(1)
      for (index_t i = 0; i < length; ++i) state = add(state, i);
    }
    return widen(f, state);
  }
};

template <int N, index_t Longest = order::block_length, class Read>
AXFOLD_INLINE column_block<N, Longest, Read> make_column_block(index_t length, const Read& read) {
  return {{}, read, length};
}

}  // namespace axfold::detail::inline AXFOLD_ISA
