// A scatter of one value, for ranks that are known only at run time.
#pragma once

#include <axfold/algo/scatter/scatter_driver.hpp>
#include <axfold/ops/product.hpp>
#include <axfold/ops/sum.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

// The shapes have passed check_scatter_shapes. Nothing overlaps, except that `out` may be `self`.
struct scatter_value_work {
  index_span extents, index_extents;
  int axis;
  strided self;
  strided index;  // signed, of 4 or 8 bytes
  strided out;
};

// Calls use(the driver). The scratch that it needs does not depend on addresses, and has a bound for all threads.
template <class Op, class T, class Use>
auto with_scatter_value(const scatter_value_work& given, T value, index_t threads, const Use& use) {
  using step = typename definition<Op>::step;
  using work = std::conditional_t<step::overwrites, T, computed_t<T>>;
  constexpr bool direct = std::same_as<work, T> && steps_in_place<step, T>;
  constexpr bool has_states = !direct || !is_exact_step<step, T>;
  using reducer = decltype(step_reducer<Op, work, true>());
  using results_type = result_writer<reducer, true, value_writer<T>>;
  const results_type results{};
  const scatter_kernels<std::conditional_t<direct, step, void>, reducer,
                        std::conditional_t<has_states, results_type, void>, work, void>
      kernels(results.op);

  const int rank = static_cast<int>(given.extents.size());
  const auto wide_index = erased_leaf<input<index_t>>(given.index, rank);
  const auto narrow_index = erased_leaf<input<std::int32_t>>(given.index, rank);
  const auto values = erased_as<work>(to_expression(value), rank);
  const auto self = erased_leaf<input<T>>(given.self, rank);
  const auto old =
      erased_leaf<decltype(converted<work, converting>(input<T>{}))>(direct ? given.out : given.self, rank);
  const scatter_work erased{
      .rule = {"scatter", given.axis, given.extents[static_cast<std::size_t>(given.axis)], false,
               given.index.size == 8 ? index_kernels_of<index_t>() : index_kernels_of<std::int32_t>()},
      .extents = given.index_extents,
      .index_extents = given.index_extents,
      .out_extents = given.extents,
      .outputs = {&given.out, 1},
      .direct = kernels.direct(),
      .states = kernels.states(),
      .results = &results,
      .index = given.index.size == 8 ? static_cast<const erased_operand*>(&wide_index) : &narrow_index,
      .values = &values,
      .start = self.is(given.out, given.extents.size()) ? nullptr : &self,
      .keeps = true,
      .old = has_states ? &old : nullptr};
  using driver = scatter_driver<std::enable_if_t<element<T>, scatter_work>>;
  // Each thread needs states of its own.
  if (const index_t each = has_states && threads > 1 ? driver(erased, 1).tile_bytes() : 0; each > 0)
    threads = std::clamp<index_t>(tuning::shared_state_bytes / each, 1, threads);
  return use(driver(erased, threads));
}

// Enough for these shapes and strides at any addresses, in place or not, on any executor.
template <class Op, class T>
index_t scatter_value_scratch(const scatter_value_work& erased) {
  const auto on = [&](index_t threads) {
    return with_scatter_value<Op>(erased, T{}, threads, [](const auto& driver) { return driver.scratch_bytes(); });
  };
  return std::max(on(1), on(INT32_MAX));
}

// Checks the indices, copies `self` to `out` unless they are the same, and updates it. `scratch` is aligned to 64.
template <class Op, class T>
status scatter_value(const scatter_value_work& erased, T value, std::byte* scratch, const executor_ref& executor) {
  return with_scatter_value<Op>(erased, value, executor.concurrency(),
                                [&](const auto& driver) { return driver.template run<T>(scratch, executor); });
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
