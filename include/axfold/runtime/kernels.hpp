// The kernels of run-time plans, for a program that defines AXFOLD_EXTERN_PLANS in its other files and so compiles them
// only here. Include this in exactly one file, built for the same instruction set.
#pragma once

#include <axfold/runtime/routines.hpp>
#include <axfold/runtime/scatter_routines.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

template reduce_routine choose_routine<void>(const reduce_desc&, dtype, dtype);
template status convert_to<void>(dtype, scalar&);
template scatter_routine choose_scatter_routine<void>(scatter_op, dtype);

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
