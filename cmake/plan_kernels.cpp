// The kernels of run-time plans, for the programs that link to them.
#include <axfold/runtime/kernels.hpp>
