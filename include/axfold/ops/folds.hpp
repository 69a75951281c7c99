// What a kernel may ask of a fold, and the wrappers that join or mark folds. See model.hpp.
#pragma once

#include <axfold/core/config.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Fold, class Lanes>
AXFOLD_INLINE auto seal(const Fold& fold, const Lanes& lanes) {
  if constexpr (requires { fold.seal(lanes); })
    return fold.seal(lanes);
  else
    return lanes;
}

// The fold for packs whose lanes all belong to one slice, and so may mix.
template <class Fold>
AXFOLD_INLINE auto along_row(const Fold& fold) {
  if constexpr (requires { fold.along_row(); })
    return fold.along_row();
  else
    return fold;
}

// std::pair is not trivially copyable.
template <class A, class B>
struct both {
  A first;
  B second;
};

template <class A, class B>
both(A, B) -> both<A, B>;

// Two folds in one loop.
template <class A, class B>
struct both_folds {
  A first;
  B second;

  auto lift(const auto& x, const auto& valid) const { return both{first.lift(x, valid), second.lift(x, valid)}; }

  auto combine(const auto& a, const auto& b) const {
    return both{first.combine(a.first, b.first), second.combine(a.second, b.second)};
  }

  auto seal(const auto& lanes) const {
    return both{detail::seal(first, lanes.first), detail::seal(second, lanes.second)};
  }
};

template <class A, class B>
both_folds(A, B) -> both_folds<A, B>;

// An op's header may overload this for two folds that have work in common.
template <class A, class B>
both_folds<A, B> in_one_loop(const A& a, const B& b) {
  return {a, b};
}

// The fold that every block gets, and that finds it in memory. Only this one is worth more than one loop.
template <class Fold>
struct opening : Fold {
  static constexpr bool is_opening = true;
};

template <class Fold>
opening(Fold) -> opening<Fold>;

// A second fold of a block, with much to compute. A row gives it fewer packs at a time, which then fit the registers,
// and meanwhile fetches what comes later.
template <class Fold>
struct heavy : Fold {
  static constexpr bool is_heavy = true;
};

template <class Fold>
heavy(Fold) -> heavy<Fold>;

}  // namespace axfold::detail::inline AXFOLD_ISA
