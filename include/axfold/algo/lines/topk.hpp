// topk: the best few elements of each line along an axis.
#pragma once

#include <axfold/algo/lines/along_lines.hpp>
#include <axfold/cpu/lines/topk_kernel.hpp>

namespace axfold::detail::kind {

struct smallest;

}  // namespace axfold::detail::kind

namespace axfold {

struct smallest_t : detail::option_of<detail::kind::smallest> {};
inline constexpr smallest_t smallest{};

}  // namespace axfold

namespace axfold::inline AXFOLD_ISA {

// The k greatest, or `smallest`, with their indices. The best comes first, and equal ones keep their order.
template <int Axis, operand X, option... Options>
auto topk(X&& source, index_t k, const Options&... options) {
  using namespace detail;
  line_options<void, kind::smallest>::check<Options...>();
  using binding = slot_binding<op::max, own_element_t<X>, with_index_t, Options...>;
  if constexpr (has_option<kind::where, Options...>) check_empty_slots<binding>();
  const auto x = to_expression(source);
  constexpr int axis = resolve_axis<Axis, x.rank>();
  const index_t length = x.extent(axis);
  if (k < 0 || k > length) {
    raise(status::failure(errc::invalid_argument, "topk: k is %lld; it must be from 0 to %lld, the extent of axis %d",
                          printed(k), printed(length), axis));
  }
  using T = typename binding::work;
  const auto walk = [&]<class Results>(auto masked, const Results& results, const auto& run) {
    run(topk_kernel<T, masked, has_option<kind::smallest, Options...>, Results>{results, k, length}.table());
  };
  return along_lines<op::max, binding, axis, X>(x, k, length, ranked_element<T>{}, walk, with_index, options...);
}

}  // namespace axfold::inline AXFOLD_ISA
