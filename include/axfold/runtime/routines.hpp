// The routine of a reduction plan: its kernels, and the conversions to its outputs.
#pragma once

#include <axfold/runtime/integer_routines.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

// The descriptor and the types must have passed their checks. All that is slow to compile hangs on this function,
// which is a template so that none of it is compiled until it is called.
template <class Lazy>
[[gnu::cold]] reduce_routine choose_routine(const reduce_desc& desc, dtype input, dtype output) {
  reduce_routine routine = is_integral(input)  ? integer_routine<Lazy>(desc, input, output)
                           : is_complex(input) ? complex_routine<std::complex<double>>(desc, input)
                                               : real_routine<Lazy>(desc, input);
  const dtype result = routine.result;
  if (is_integral(result)) routine.widen_result = widening<std::int64_t>(result);
  if (is_between(result, dtype::f16, dtype::f32)) routine.widen_result = widening<double>(result);
  routine.to_output = is_complex(result)     ? narrowing_to<std::complex<double>>(output)
                      : result == dtype::u64 ? narrowing_to<std::uint64_t>(output)
                      : is_integral(result)  ? narrowing_to<std::int64_t>(output)
                                             : narrowing_to<double>(output);
  if (!desc.indices) return routine;
  routine.to_indices = with_element(*desc.indices, []<class I>() -> conversion {
    return &convert_run<std::int64_t, promoting<signed_of_size<std::min<std::size_t>(sizeof(I), 8)>>>;
  });
  return routine;
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
