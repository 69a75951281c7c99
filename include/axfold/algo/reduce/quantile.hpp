// quantile and median: they copy a few slices at a time, and so never change their operand.
#pragma once

#include <axfold/algo/reduce/short_forms.hpp>
#include <axfold/algo/scatter/operand_windows.hpp>
#include <axfold/algo/scatter/output_backup.hpp>
#include <axfold/algo/scatter/slot_binding.hpp>
#include <axfold/cpu/quantile_kernel.hpp>

#include <vector>

namespace axfold::detail::inline AXFOLD_ISA {

// The output has the operand's axes, and elements. Calls kernel(slice_copies).
template <class Kernel>
void copy_slices(const erased_operand& values, const erased_operand* valid, const reduction_shape& shape,
                 const strided& output, index_t output_step, const executor_ref& executor, const Kernel& kernel) {
  loop_nest kept;
  make_kept_loops(kept, values, valid, {&output, 1}, shape.extents, shape.reduced);
  const index_t length = shape.slice_size();
  const bool side_by_side = slice_copies::are_sorted_together(length);
  const index_t fitting = tuning::copied_slice_bytes / values.size() / std::max<index_t>(length, 1);
  const pieces groups{kept[0].extent,
                      std::min(kept[0].extent, side_by_side ? fitting & -16 : std::max<index_t>(fitting, 1)), 1};
  const auto padded = [&](index_t slices) { return side_by_side ? round_up(slices, 16) : slices; };
  const index_t elements = round_up(padded(groups.size) * length, cache_line);
  const index_t task_bytes = elements * (values.size() + (valid != nullptr ? 1 : 0));
  const index_t total = groups.count() * kept.steps_from(1);
  const index_t tasks = std::clamp<index_t>(shape.slices() * length / (tuning::parallel_elements / 8), 1,
                                            std::min(total, executor.concurrency()));
  const aligned_bytes scratch = allocate_aligned(tasks * task_bytes);
  executor.parallel_for(tasks, [&](index_t task) {
    std::byte* const room = scratch.get() + task * task_bytes;
    if (side_by_side) std::fill_n(room, task_bytes, std::byte{});  // for the lanes that are no slice
    for (index_t i = share_start(total, tasks, task); i < share_start(total, tasks, task + 1); ++i) {
      per_axis start{};
      kept.locate(1, i / groups.count(), start);
      const index_t count = groups.extent_at(start[kept[0].axis] = i % groups.count() * groups.size);
      const auto copy = [&](const erased_operand& x, std::byte* to) {
        per_axis extents;
        strided place{to, x.size(), {}};
        index_t stride = x.size() * (side_by_side ? padded(count) : 1);
        for (int axis = shape.rank(); axis-- > 0; stride *= extents[axis]) {
          extents[axis] = contains(shape.reduced, axis) ? shape.extent(axis) : 1;
          place.stride[axis] = extents[axis] > 1 ? stride : 0;
        }
        extents[kept[0].axis] = count;
        if (count > 1) place.stride[kept[0].axis] = side_by_side ? x.size() : stride;
        if (length > 0) x.write(place, {extents, shape.extents.size()}, {}, start);
      };
      copy(values, room);
      if (valid != nullptr) copy(*valid, room + elements * values.size());
      kernel(slice_copies{room,
                          room + elements * values.size(),
                          count,
                          length,
                          {address_at(output, start, shape.rank()), output.stride[kept[0].axis]},
                          output_step});
    }
  });
}

// With `IsList` the results have one more, first, axis.
template <class Axes, bool IsList, class Given, class... Options>
auto quantiles_of(Given&& given, std::span<const double> levels, const Options&... options) {
  accepted<void, kind::nan, kind::keepdims, kind::along, kind::into, kind::where, kind::if_empty, kind::result_as,
           kind::on>::check<Options...>();
  static_assert(!has_option<kind::along, Options...> || std::same_as<Axes, all_axes>,
                "axfold: give the axes either as a template argument or with along");
  for (const double level : levels) {
    if (isnan(doubles<1>(level)).v || level < 0 || level > 1)
      raise(status::failure(errc::invalid_argument, "quantile: q is %g; it must be from 0 to 1", level));
  }
  const executor_ref executor = executor_among(options...);
  const auto x = computed_whole(widened<true>(to_expression(given)), executor);
  const auto chosen = computed_whole(chosen_among(x.shape, options...), executor);
  using binding = slot_binding<op::mean, value_t<decltype(x)>, Options...>;
  using T =
      std::conditional_t<std::same_as<value_t<decltype(x)>, bool>, std::uint8_t, computed_t<value_t<decltype(x)>>>;
  constexpr axis_bits fixed = resolve_axes<x.rank>(Axes{});
  constexpr int rank = result_rank<fixed, x.rank, Options...>;
  const reduction_shape shape{x.shape, reduced_axes(fixed, x.rank, options...)};
  auto extents = dims<rank + IsList>::filled(std::ssize(levels));
  shape.result_extents(extents.data() + IsList, rank == x.rank);

  const auto fill = [&]<class View>(const View& view) {
    const std::array outputs{erase(view)};
    const index_span own = view.extents();
    if (IsList && (own.empty() || own[0] != std::ssize(levels))) require(check_output_shape(own, extents));
    strided first = outputs[0], output;
    if constexpr (IsList) std::copy_n(outputs[0].stride + 1, std::max(View::rank - 1, 0), first.stride);
    require(align_output(output, first, own.subspan(IsList), shape));
    if (view.size() == 0) return;
    require(check_outputs_apart(outputs, own));
    auto values = erased_as<T>(x, x.rank);
    auto valid = erased_as<bool>(taking_part<binding::omits_nan>(x, chosen), x.rank);
    keep_each_clear_of(std::array{address_of(values), address_of(valid)}, outputs, own, x.shape);
    [[maybe_unused]] const auto guard =
        guard_of<op::mean, decltype(x), decltype(chosen), Options...>(outputs, own, view);
    const auto results = make_slot_writer<binding, false, typename View::value_type>(interpolation<T>{}, options...);
    using kernel =
        quantile_kernel<T, !std::same_as<decltype(valid), not_given>, std::remove_const_t<decltype(results)>>;
    copy_slices(values, address_of(valid), shape, output, IsList ? outputs[0].stride[0] : 0, executor,
                kernel{results, levels});
  };
  if constexpr (IsList)
    return deliver_slots<binding, Given&>(extents, fill, options...);
  else
    return deliver<binding, Options...>(reduced_outputs<binding, Given&, rank, fixed>(shape, options...), fill);
}

template <class Axes, bool IsList, class Given, class... Options>
  requires complex_number<element_t<Given>>
void quantiles_of(Given&& /*given*/, std::span<const double> /*levels*/, const Options&... /*options*/) {
  static_assert(never<Given>, "axfold: complex numbers have no order; take their abs first");
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// Interpolates linearly between the two nearest elements. No axis named means all of them.
template <int... Axes, operand X, option... Options>
auto quantile(X&& x, detail::parameter q, const Options&... options) {
  const double level = q;
  return detail::quantiles_of<detail::short_axes<Axes...>, false>(x, {&level, 1}, options...);
}

// One more, first, axis has a result for each q.
template <int... Axes, operand X, class Levels, option... Options>
  requires requires(const Levels& q) { detail::parameter(*std::begin(q)); }
auto quantile(X&& x, const Levels& q, const Options&... options) {
  const std::vector<double> levels(std::begin(q), std::end(q));
  return detail::quantiles_of<detail::short_axes<Axes...>, true>(x, levels, options...);
}

template <int... Axes, operand X, option... Options>
auto quantile(X&& x, std::initializer_list<double> q, const Options&... options) {
  return detail::quantiles_of<detail::short_axes<Axes...>, true>(x, q, options...);
}

template <int... Axes, operand X, option... Options>
auto median(X&& x, Options&&... options) {
  return axfold::quantile<Axes...>(std::forward<X>(x), 0.5, std::forward<Options>(options)...);
}

}  // namespace axfold::inline AXFOLD_ISA
