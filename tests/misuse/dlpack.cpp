#include <axfold/dlpack.hpp>

namespace ax = axfold;

DLManagedTensorVersioned* hand_over(ax::tensor<float, 1> t) {
#ifdef NAMED_TENSOR  // error: to_dlpack takes over what owns its storage
  return ax::to_dlpack(t);
#else
  return ax::to_dlpack(std::move(t));
#endif
}
