// segment_reduce: checks its operands and options.
#pragma once

#include <axfold/algo/reduce/reduce.hpp>
#include <axfold/algo/scatter/slot_binding.hpp>

#ifdef __CUDACC__
#include <axfold/algo/gpu/segments.hpp>
#else
#include <axfold/algo/scatter/segment_lowering.hpp>
#endif

namespace axfold::inline AXFOLD_ISA {

// Reduces positions offsets[k] to offsets[k + 1] - 1 of the axis, for each k.
template <reduction_op Op, int Axis, operand Given, operand Offsets, option... Options>
auto segment_reduce(Given&& given, Offsets&& offsets, const Options&... options) {
  using namespace detail;
  accepted<Op, kind::nan, kind::index, kind::index_as, kind::into, kind::where, kind::if_empty, kind::accumulate_as,
           kind::result_as, kind::on>::template check<Options...>();
  static_assert(suits_back_end<has_option<kind::into, Options...>, Options...>());
  static_assert(rank_of<Offsets&> == 1 && integer<element_t<Offsets&>>, "axfold: offsets are integers of rank 1");
  decltype(auto) source = widened_operand<Op, Options...>(std::forward<Given>(given));
  using Source = decltype(source);
  using binding = slot_binding<Op, own_element_t<Source>, Options...>;
  check_empty_slots<binding>();
  require(binding::check(apart_from_where(options)...));
  constexpr int rank = rank_of<Source&>;
  constexpr int axis = resolve_axis<Axis, rank>();
  const call_executor executor = executor_among(options...);
  const auto x = with_checked_gathers(to_expression(source), executor);
  const auto bounds = computed_whole(to_expression(offsets), executor);
  const auto chosen = chosen_among(x.shape, options...);
  if (bounds.size() == 0)
    raise(status::failure(errc::shape_mismatch, "segment_reduce: offsets is empty; n segments need n + 1 offsets"));
  checked_segments segments(bounds, x.extent(axis), executor);
  dims<rank> extents = x.shape;
  extents.at(axis) = bounds.size() - 1;

  const auto fill = [&](const auto&... views) {
    const auto outputs = checked_outputs<binding>(extents, x.extent(axis), views...);
    const auto valid = taking_part<binding::omits_nan>(x, chosen);
    constexpr bool masked = !std::same_as<decltype(valid.formula), unmasked>;
    using op = counted_if<typename binding::reducer, masked && binding::needs_count>;
    const auto results = make_slot_writer<binding, false, own_element_t<decltype(views)>...>(
        op{binding::make_reducer(apart_from_where(options)...)}, options...);
    segments.template reduce<Op, typename binding::work, Options...>(x, valid, axis, results, outputs, views...);
  };
  return deliver_slots<binding, Source>(extents, fill, options...);
}

}  // namespace axfold::inline AXFOLD_ISA
