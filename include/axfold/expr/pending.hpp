// The leaf of a result that is not computed yet. Kernels read it as any input, once it points at that result.
// Until then it `is_pending`: its `data` names the result, and each stride is 1 more than the axis of the result that
// it walks, or 0. Those survive broadcasting and a change of axes.
#pragma once

#include <axfold/expr/formula.hpp>
#include <axfold/tensor/strided.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Stands for T in a list of leaves.
template <class T>
struct pending {
  T value;
};

template <class T>
struct pending_input : input<T> {
  using leaves = type_list<pending<T>>;
};

template <class Leaves>
inline constexpr std::size_t pending_count = 0;
template <class T>
inline constexpr std::size_t pending_count<pending<T>> = 1;
template <class... T>
inline constexpr std::size_t pending_count<type_list<T...>> = (pending_count<T> + ... + 0);

template <class Formula>
concept defers = pending_count<typename Formula::leaves> > 0;

}  // namespace axfold::detail::inline AXFOLD_ISA
