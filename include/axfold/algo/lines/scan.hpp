// scan, cumsum and cumprod.
#pragma once

#include <axfold/algo/lines/along_lines.hpp>
#include <axfold/cpu/lines/scan_kernel.hpp>

namespace axfold::detail::kind {

struct exclusive;

}  // namespace axfold::detail::kind

namespace axfold {

// Each result is that of the elements before its own.
struct exclusive_t : detail::option_of<detail::kind::exclusive> {};
inline constexpr exclusive_t exclusive{};

}  // namespace axfold

namespace axfold::inline AXFOLD_ISA {

// Result i along the axis is the reduction of elements 0 to i.
template <reduction_op Op, int Axis, operand Given, option... Options>
auto scan(Given&& given, const Options&... options) {
  using namespace detail;
  line_options<Op, kind::index, kind::accumulate_as, kind::exclusive>::template check<Options...>();
  decltype(auto) source = widened_operand<Op, Options...>(std::forward<Given>(given));
  using binding = slot_binding<Op, own_element_t<decltype(source)>, Options...>;
  constexpr bool is_exclusive = has_option<kind::exclusive, Options...>;
  if constexpr (is_exclusive || has_option<kind::where, Options...>) check_empty_slots<binding>();
  const auto x = to_expression(source);
  constexpr int axis = resolve_axis<Axis, x.rank>();
  const auto walk = []<class Results>(auto masked, const Results& results, const auto& run) {
    run(scan_kernel<typename binding::work, masked, is_exclusive, Results>::of(results));
  };
  return along_lines<Op, binding, axis, decltype(source)>(x, x.extent(axis), x.extent(axis),
                                                          counting_reducer<binding>(options...), walk, options...);
}

template <int Axis, operand X, option... Options>
auto cumsum(X&& x, Options&&... options) {
  return axfold::scan<op::sum, Axis>(std::forward<X>(x), std::forward<Options>(options)...);
}

template <int Axis, operand X, option... Options>
auto cumprod(X&& x, Options&&... options) {
  return axfold::scan<op::prod, Axis>(std::forward<X>(x), std::forward<Options>(options)...);
}

}  // namespace axfold::inline AXFOLD_ISA
