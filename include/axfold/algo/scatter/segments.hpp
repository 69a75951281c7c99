// segment_reduce: checks its operands and options, and turns them into work without types.
#pragma once

#include <axfold/algo/reduce/reduce.hpp>
#include <axfold/algo/scatter/output_backup.hpp>
#include <axfold/algo/scatter/segment_driver.hpp>
#include <axfold/algo/scatter/slot_binding.hpp>

namespace axfold::inline AXFOLD_ISA {

// Reduces positions offsets[k] to offsets[k + 1] - 1 of the axis, for each k.
template <reduction_op Op, int Axis, operand Given, operand Offsets, option... Options>
auto segment_reduce(Given&& given, Offsets&& offsets, const Options&... options) {
  using namespace detail;
  accepted<Op, kind::nan, kind::index, kind::index_as, kind::into, kind::where, kind::if_empty, kind::accumulate_as,
           kind::result_as, kind::on>::template check<Options...>();
  static_assert(rank_of<Offsets&> == 1 && integer<element_t<Offsets&>>, "axfold: offsets are integers of rank 1");
  decltype(auto) source = widened_operand<Op, Options...>(std::forward<Given>(given));
  using Source = decltype(source);
  using binding = slot_binding<Op, own_element_t<Source>, Options...>;
  check_empty_slots<binding>();
  require(binding::check(apart_from_where(options)...));
  constexpr int rank = rank_of<Source&>;
  constexpr int axis = resolve_axis<Axis, rank>();
  const executor_ref executor = executor_among(options...);
  const auto x = with_checked_gathers(to_expression(source));
  const auto bounds = computed_whole(to_expression(offsets), executor);
  const auto chosen = chosen_among(x.shape, options...);
  if (bounds.size() == 0)
    raise(status::failure(errc::shape_mismatch, "segment_reduce: offsets is empty; n segments need n + 1 offsets"));
  auto starts = erased_as<index_t, promoting>(bounds, 1);
  require(check_offsets(starts, bounds.size(), std::is_unsigned_v<element_t<Offsets&>>, x.extent(axis)));
  dims<rank> extents = x.shape;
  extents.at(axis) = bounds.size() - 1;

  const auto fill = [&]<class... Views>(const Views&... views) {
    const auto outputs = checked_outputs<binding>(extents, x.extent(axis), views...);
    auto values = erased_as<typename binding::work>(x, rank);
    auto valid = erased_as<bool>(taking_part<binding::omits_nan>(x, chosen), rank);
    constexpr bool masked = !std::same_as<decltype(valid), not_given>;
    using op = counted_if<typename binding::reducer, masked && binding::needs_count>;
    const auto results = make_slot_writer<binding, false, typename Views::value_type...>(
        op{binding::make_reducer(apart_from_where(options)...)}, options...);
    using driver =
        segment_driver<segment_loops<typename binding::work, masked, std::remove_const_t<decltype(results)>>>;
    const segment_work erased{&values, address_of(valid), &starts, outputs, &results, x.shape, axis, extents.at(axis)};
    const std::array sources{address_of(values), address_of(valid)};
    starts.keep_clear_of(outputs, extents, bounds.shape);
    [[maybe_unused]] const auto guard =
        guard_of<Op, decltype(x), decltype(chosen), Options...>(outputs, extents, views...);
    const auto at_once = [&] {
      keep_each_clear_of(sources, outputs, extents, x.shape);
      if (product(extents) > 0) driver(erased, executor).run();
    };
    if constexpr (any_defers<decltype(x), decltype(chosen)>) {
      windows_for<decltype(x), decltype(chosen)> windows(sources, x.shape, axis, executor);
      if (windows.suit(outputs, extents)) return driver(erased, executor).run_in(windows);
      windows.show_all();
      at_once();
    } else {
      at_once();
    }
  };
  return deliver_slots<binding, Source>(extents, fill, options...);
}

}  // namespace axfold::inline AXFOLD_ISA
