#include <axfold/collective.hpp>

#include <vector>

namespace ax = axfold;
namespace op = axfold::op;

void calls(const ax::communicator& comm, ax::batch& batch, std::vector<float>& x, std::vector<float>& out,
           std::vector<int>& index) {
  const std::vector<float>& constant = x;

#ifdef CONST_IN_PLACE  // error: in place needs a writable operand
  ax::all_reduce<op::sum>(comm, constant);
#else
  ax::all_reduce<op::sum>(comm, constant, ax::into(out));
#endif

#ifdef TEMPORARY_IN_PLACE  // error: in place needs a writable operand
  batch.all_reduce<op::sum>(std::vector<float>(3));
#else
  batch.all_reduce<op::sum>(std::vector<float>(3), ax::into(out));
#endif

#ifdef INDEX_IN_PLACE  // error: in place there is room for one value
  ax::reduce_to<op::max>(comm, 0, x, ax::with_index);
#else
  ax::reduce_to<op::max>(comm, 0, x, ax::with_index, ax::into(out, index));
#endif

#ifdef TOO_FEW_OUTPUTS  // error: into needs one output for each result
  ax::reduce_to<op::max>(comm, 0, x, ax::with_index, ax::into(out));
#endif

#ifdef FUSION_OUTSIDE_A_BATCH  // error: does not take one of these options
  ax::all_reduce<op::sum>(comm, x, ax::fusion_id(1));
#else
  batch.all_reduce<op::sum>(x, ax::fusion_id(1));
#endif

#ifdef DEFERRED_ACROSS  // error: cannot be deferred
  (void)ax::sum(x, ax::across(comm), ax::defer);
#else
  (void)ax::sum(x, ax::across(comm));
#endif
}
