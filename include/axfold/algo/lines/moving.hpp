// moving: a reduction of each window along an axis.
#pragma once

#include <axfold/algo/lines/along_lines.hpp>
#include <axfold/cpu/lines/moving_kernel.hpp>
#include <axfold/expr/windows.hpp>

namespace axfold::inline AXFOLD_ISA {

// Result i along the axis is the reduction of elements i to i + size - 1. An index counts from the window's start.
template <reduction_op Op, int Axis, operand Given, option... Options>
auto moving(Given&& given, index_t size, const Options&... options) {
  using namespace detail;
  line_options<Op, kind::index, kind::accumulate_as>::template check<Options...>();
  decltype(auto) source = widened_operand<Op, Options...>(std::forward<Given>(given));
  using binding = slot_binding<Op, own_element_t<decltype(source)>, Options...>;
  if constexpr (has_option<kind::where, Options...>) check_empty_slots<binding>();
  const auto x = to_expression(source);
  constexpr int axis = resolve_axis<Axis, x.rank>();
  require(check_window("moving", size, 1, axis, x.extent(axis)));
  const auto walk = [size]<class Results>(auto masked, const Results& results, const auto& run) {
    run(moving_kernel<typename binding::work, masked, Results>{results, size}.table());
  };
  return along_lines<Op, binding, axis, decltype(source)>(x, x.extent(axis) - size + 1, size,
                                                          counting_reducer<binding>(options...), walk, options...);
}

}  // namespace axfold::inline AXFOLD_ISA
