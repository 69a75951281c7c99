// The one copy of the kernels of run-time plans that the project's own programs share.
#include <axfold/runtime/kernels.hpp>
