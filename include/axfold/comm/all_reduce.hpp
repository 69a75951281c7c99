// all_reduce and reduce_to: each element is combined over the ranks, in rank order.
#pragma once

#include <axfold/comm/typed_job.hpp>

namespace axfold::inline AXFOLD_ISA {

// Every rank gets the results, in x or else in the outputs of `into`.
template <reduction_op Op, operand X, option... Options>
void all_reduce(const communicator& comm, X&& x, const Options&... options) {
  detail::comm::job_options<Op>::template check<Options...>();
  auto& group = detail::comm::access::session_of(comm);
  detail::comm::make_job<Op>(group, std::nullopt, std::forward<X>(x), options...).run_alone(group);
}

// Only the root gets them. The other ranks' outputs are left alone, and may be empty.
template <reduction_op Op, operand X, option... Options>
void reduce_to(const communicator& comm, index_t root, X&& x, const Options&... options) {
  detail::comm::job_options<Op>::template check<Options...>();
  auto& group = detail::comm::access::session_of(comm);
  detail::comm::make_job<Op>(group, root, std::forward<X>(x), options...).run_alone(group);
}

}  // namespace axfold::inline AXFOLD_ISA
