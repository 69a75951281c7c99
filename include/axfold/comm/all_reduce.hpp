// all_reduce and reduce_to: each element is combined over the ranks, in rank order.
#pragma once

#include <axfold/comm/typed_contribution.hpp>

namespace axfold::detail::comm::inline AXFOLD_ISA {

template <class Op, class Root, class X, class... Options>
void run_job(const communicator& comm, Root root, X&& x, const Options&... options) {
  turn call(access::session_of(comm));
  on_own(call, [&] {
    return make_job<Op>(call.group(), root, widened_operand<Op, Options...>(std::forward<X>(x)), options...);
  }).run_alone(call);
}

}  // namespace axfold::detail::comm::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// Every rank gets the results, in x or else in the outputs of `into`.
template <reduction_op Op, operand X, option... Options>
void all_reduce(const communicator& comm, X&& x, const Options&... options) {
  detail::comm::check_call<Op, X, void, Options...>();
  detail::comm::run_job<Op>(comm, detail::comm::to_all{}, std::forward<X>(x), options...);
}

// Only the root gets them. The other ranks' outputs are left alone, and may be empty.
template <reduction_op Op, operand X, option... Options>
void reduce_to(const communicator& comm, index_t root, X&& x, const Options&... options) {
  detail::comm::check_call<Op, X, void, Options...>();
  detail::comm::run_job<Op>(comm, root, std::forward<X>(x), options...);
}

}  // namespace axfold::inline AXFOLD_ISA
