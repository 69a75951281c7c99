// bincount and histogram, over all elements of an operand. The totals stay apart until every index has been seen.
#pragma once

#include <axfold/algo/reduce/weights.hpp>
#include <axfold/algo/scatter/index_check.hpp>
#include <axfold/algo/scatter/operand_windows.hpp>
#include <axfold/algo/scatter/slot_binding.hpp>

#include <vector>

namespace axfold::detail::inline AXFOLD_ISA {

// Adds a row of indices of type I to the totals, and returns whether all were inside. Weight is void to count.
template <class I, class Weight, bool Masked, bool Wraps, class Total>
AXFOLD_KERNEL bool add_to_bins(Total* totals, index_t lowest, index_t bins, const std::byte* indices,
                               const std::byte* weights, const std::byte* valid, index_t count) {
  bool inside = true;
#pragma GCC unroll 4
  for (index_t i = 0; i < count; ++i) {
    if (Masked && valid[i] == std::byte{}) continue;
    index_t bin = resize<index_t>(load<I, 1>(indices + i * index_t{sizeof(I)})).v;
    if (Wraps && bin < 0) bin -= lowest;
    if (static_cast<std::uint64_t>(bin) >= static_cast<std::uint64_t>(bins)) [[unlikely]] {
      inside = false;
    } else if constexpr (std::is_void_v<Weight>) {
      totals[bin] = totals[bin] + 1;
    } else {
      const reducer_t<op::sum, Weight> op;
      totals[bin] = op.combine(totals[bin], op.lift(load<Weight, 1>(weights + i * index_t{sizeof(Weight)})));
    }
  }
  return inside;
}

// Calls add(task, indices, weights, valid, count) for rows that cover the operands, of which the last two may be null.
// One task takes them in row-major order.
template <class Add>
void for_each_row(const std::array<const erased_operand*, 3>& operands, index_span extents, index_t tasks,
                  const executor_ref& executor, const Add& add) {
  std::vector<strided> leaves;
  for (const erased_operand* each : operands) {
    if (each != nullptr) leaves.insert(leaves.end(), each->leaves().begin(), each->leaves().end());
  }
  loop_nest nest;
  make_loops(nest, leaves, operands[1] == nullptr ? operands[0]->leaves() : std::span<const strided>{}, extents, ~0U);
  constexpr index_t most = tuning::block_bytes / 8;
  const pieces columns{nest[0].extent, std::min(nest[0].extent, most), 1};
  const pieces rows{nest[1].extent, columns.size < tuning::short_run ? most / columns.size : 1, 1};
  const index_t total = columns.count() * rows.count() * nest.steps_from(2);
  executor.parallel_for(tasks, [&](index_t task) {
    alignas(64) std::byte buffers[3][tuning::block_bytes];
    for (index_t i = share_start(total, tasks, task); i < share_start(total, tasks, task + 1); ++i) {
      const index_t left = i % columns.count() * columns.size, top = i / columns.count() % rows.count() * rows.size;
      row_box box{{},
                  static_cast<int>(extents.size()),
                  {rows.extent_at(top), nest[1].axis},
                  {columns.extent_at(left), nest[0].axis}};
      nest.locate(2, i / columns.count() / rows.count(), box.start);
      box.start[box.rows.axis] = top;
      box.start[box.lanes.axis] = left;
      const auto read = [&](std::size_t k) {
        return operands[k] != nullptr ? operands[k]->read(box, buffers[k], true).data : nullptr;
      };
      add(task, read(0), read(1), read(2), box.rows.extent * box.lanes.extent);
    }
  });
}

// X is the operand that the index came from.
template <class X, class Index, int Rank, class... Options>
auto count_bins(const expression<Index, Rank>& given, const index_rule& rule, const Options&... options) {
  constexpr bool weighs = has_option<kind::weights, Options...>;
  const executor_ref executor = executor_among(options...);
  const auto index = computed_whole(given, executor);
  const auto chosen = computed_whole(chosen_among(index.shape, options...), executor);
  const auto weights = [&] {
    if constexpr (weighs)
      return computed_whole(widened<false>(weights_among(index.shape, options...)), executor);
    else
      return no_operand{};
  }();
  using W = std::conditional_t<weighs, value_t<decltype(weights)>, index_t>;
  using binding = slot_binding<op::sum, W, Options...>;
  using total = state_t<typename binding::reducer, 1>;
  const dims<1> extents{rule.extent};
  const auto fill = [&]<class View>(const View& view) {
    const auto outputs = checked_outputs<binding>(extents, 0, view);
    auto indices = erased_as<value_t<Index>>(index, Rank);
    auto amounts = erased_as<W>(weights, Rank);
    auto valid = erased_as<bool>(chosen, Rank);
    // Floating totals keep one order, and so one thread.
    const index_t tasks = std::integral<W>
                              ? std::clamp<index_t>(index.size() / std::max(rule.extent, tuning::parallel_elements), 1,
                                                    executor.concurrency())
                              : 1;
    std::vector<total> totals(static_cast<std::size_t>(tasks * rule.extent),
                              identity_at<1>(typename binding::reducer{}));
    std::atomic<bool> inside = true;
    const auto add = [&](index_t task, auto... row) {
      constexpr bool wraps = one_of<bounds::wrap_t, Options...>;
      if (!add_to_bins<value_t<Index>, std::conditional_t<weighs, W, void>, has_option<kind::where, Options...>, wraps>(
              totals.data() + task * rule.extent, rule.lowest(), rule.extent, row...))
        inside.store(false, std::memory_order_relaxed);
    };
    if (index.size() > 0)
      for_each_row({&indices, address_of(amounts), address_of(valid)}, index.shape, tasks, executor, add);
    if (!inside) require(check_indices(reader_of<Index>(rule), indices, address_of(valid), index.shape));
    const auto results =
        make_slot_writer<binding, false, typename View::value_type>(typename binding::reducer{}, options...);
    for (index_t bin = 0; bin < rule.extent; ++bin) {
      total sum = totals.data()[bin];
      for (index_t task = 1; task < tasks; ++task)
        sum = results.op.combine(sum, totals.data()[task * rule.extent + bin]);
      results.write(sum, doubles<1>(1), {lane_target{outputs[0].data, outputs[0].stride[0]}}, bin);
    }
  };
  return deliver_slots<binding, X>(extents, fill, options...);
}

// The bin of a number, or -1. Edges are of type Edge, and a bin holds its lower one; the last holds both.
template <class Edge>
struct binning {
  double low, high, bins, step, density;
  double clear_of_edges;  // how far from the middle of a bin, in bins, no rounding of an edge matters

  template <int N>
  AXFOLD_INLINE pack<std::int32_t, N> operator()(const doubles<N>& x) const {
    const auto rounded = [](const doubles<N>& edge) { return convert<double>(convert<Edge>(edge)); };
    const doubles<N> place = (x - low) * density, whole = floor(place);
    if (!fast_math && !any_lane(abs(place - whole - 0.5) >= clear_of_edges)) [[likely]]
      return resize<std::int32_t>(keep((whole >= 0) & (whole < bins), whole, -1));
    const auto inside = is_number(x) & (x >= rounded(low)) & (x <= rounded(high));
    const doubles<N> guess = raw_max(raw_min(keep(inside, whole), bins - 1), 0);
    const auto is_above = (x >= rounded((guess + 1) * step + low)) & (guess < bins - 1);
    return resize<std::int32_t>(keep(
        inside, guess + select(x < rounded(guess * step + low), doubles<N>(-1), keep(is_above, doubles<N>(1))), -1));
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// How often each of 0 to bins - 1 occurs, or the sum of its `weights`.
template <operand X, option... Options>
auto bincount(X&& x, index_t bins, const Options&... options) {
  using namespace detail;
  accepted<void, kind::bounds, kind::weights, kind::where, kind::into, kind::result_as, kind::on>::check<Options...>();
  if (bins < 0)
    raise(status::failure(errc::invalid_argument, "bincount: bins is %lld; it must be at least 0", printed(bins)));
  const auto index = as_index(to_expression(x));
  index_rule rule = rule_for<expression_t<X&>, Options...>("bincount", 0, bins);
  rule.is_line = false;
  return count_bins<X&>(index, rule, options...);
}

// The same for `bins` equal bins from `low` to `high`. What is outside, or NaN, is left out.
template <operand X, option... Options>
auto histogram(X&& x, index_t bins, detail::parameter low, detail::parameter high, const Options&... options) {
  using namespace detail;
  accepted<void, kind::weights, kind::where, kind::into, kind::result_as, kind::on>::check<Options...>();
  using edge = ordered_t<fractional_t<element_t<X&>>>;
  if (bins < 1 || bins > INT32_MAX)
    raise(status::failure(errc::invalid_argument, "histogram: bins is %lld; it must be from 1 to 2^31 - 1",
                          printed(bins)));
  const double step = (high - low) / static_cast<double>(bins);
  const double size =
      std::max({std::abs(double{low}), std::abs(double{high}), double{std::numeric_limits<edge>::min()}});
  const double spacing = size * std::numeric_limits<edge>::epsilon();
  if (!isfinite(doubles<1>(step)).v || !isfinite(doubles<1>(1 / step)).v || step < 2 * spacing) {
    raise(status::failure(
        errc::invalid_argument,
        "histogram: the range is %g to %g; it must be finite, rise, and have distinct edges for %lld bins", double{low},
        double{high}, printed(bins)));
  }
  const auto index = make_call<std::int32_t>(
      binning<edge>{low, high, static_cast<double>(bins), step, 1 / step, 0.5 - 8 * spacing / step},
      converted<double, promoting>(to_expression(x)));
  return count_bins<X&>(index, rule_for<decltype(index), bounds::drop_t>("histogram", 0, bins), options...);
}

}  // namespace axfold::inline AXFOLD_ISA
