// What scan, moving and topk share: they turn their operand and options into work without types, and run it.
#pragma once

#include <axfold/algo/lines/line_driver.hpp>
#include <axfold/algo/reduce/reduce.hpp>
#include <axfold/algo/scatter/operand_windows.hpp>
#include <axfold/algo/scatter/output_backup.hpp>
#include <axfold/algo/scatter/slot_binding.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Op, class... More>
using line_options = accepted<Op, kind::nan, kind::index_as, kind::into, kind::where, kind::if_empty, kind::result_as,
                              kind::on, More...>;

// The op of a binding, which counts its elements if they are masked.
template <class Binding, class... Options>
auto counting_reducer(const Options&... options) {
  require(Binding::check(apart_from_where(options)...));
  constexpr bool masked = Binding::omits_nan || has_option<kind::where, Options...>;
  return counted_if<typename Binding::reducer, masked && Binding::needs_count>{
      Binding::make_reducer(apart_from_where(options)...)};
}

// The results have the family of Source and `extent` places along the axis. An index names one of `positions`.
// walk(masked, result writer, run) calls run(its line_kernels).
template <class Op, class Binding, int Axis, class Source, class Reducer, class... Options>
auto along_lines(const auto& given, index_t extent, index_t positions, const Reducer& reducer, const auto& walk,
                 const Options&... options) {
  const executor_ref executor = executor_among(options...);
  const auto x = computed_whole(given, executor);
  const auto chosen = computed_whole(chosen_among(x.shape, options...), executor);
  auto extents = x.shape;
  extents.at(Axis) = extent;
  const auto fill = [&]<class... Views>(const Views&... views) {
    const auto outputs = checked_outputs<Binding>(extents, positions, views...);
    if (product(extents) == 0) return;
    auto values = erased_as<typename Binding::work>(x, x.rank);
    auto valid = erased_as<bool>(taking_part<Binding::omits_nan>(x, chosen), x.rank);
    keep_each_clear_of(std::array{address_of(values), address_of(valid)}, outputs, extents, x.shape);
    [[maybe_unused]] const auto guard =
        guard_of<Op, decltype(x), decltype(chosen), Options...>(outputs, extents, views...);
    walk(std::bool_constant<!std::same_as<decltype(valid), not_given>>{},
         make_slot_writer<Binding, false, typename Views::value_type...>(reducer, options...),
         [&](const line_kernels& kernels) {
           const line_work work{&values, address_of(valid), outputs, x.shape, Axis};
           line_driver(work, kernels, executor).run();
         });
  };
  return deliver_slots<Binding, Source>(extents, fill, options...);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
