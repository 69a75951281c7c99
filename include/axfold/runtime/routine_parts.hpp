// The pieces that routines are put together from. Each distinct pair of reducer and source takes about a second to
// compile, so ops and types share them wherever that costs little speed.
#pragma once

#include <axfold/runtime/recoding.hpp>
#include <axfold/runtime/reduce_desc.hpp>
#include <axfold/runtime/routine.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

template <class T, class Index = no_index_t, class Op>
auto reducer_for(const Op& op) {
  return definition<Op>::template bind<T, policy<false, Index>>(op);
}

inline constexpr bool in_packs = false, in_scalars = true;

template <class T, class Op, class Index = no_index_t, bool Scalar = in_packs, class Source, class After = as_it_is>
[[gnu::cold]] reduce_routine routine_for(const Source& from, const After& after = {}) {
  const auto reducer = reducer_for<T, Index>(Op{});
  return make_routine<Scalar>(reducer, reducer, from, after);
}

template <class T, bool OmitNan = false>
using plain_source = source<input<T>, unmasked, OmitNan>;

template <class T, bool OmitNan = false, class Recoding, class Mask = unmasked>
source<recoded_input<T, Recoding>, Mask, OmitNan> recoded(const Recoding& recode, const Mask& mask = {}) {
  return {{recode}, mask};
}

template <class T, class Adjustment>
[[gnu::cold]] reduce_routine adjusted(bool is_needed, reduce_routine routine) {
  if (is_needed) routine.input.adjust = &convert_run<T, Adjustment>;
  return routine;
}

template <class Wide>
[[gnu::cold]] reduce_routine widened(dtype input, reduce_routine routine) {
  routine.input.widen = widening<Wide>(input);
  routine.input.size = sizeof(Wide);
  return routine;
}

inline reduce_routine giving(dtype result, reduce_routine routine) {
  routine.result = result;
  return routine;
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
