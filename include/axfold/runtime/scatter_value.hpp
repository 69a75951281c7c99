// A scatter of one value, for ranks that are known only at run time.
#pragma once

#include <axfold/algo/scatter/scatter_driver.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

// The shapes have passed check_scatter_shapes. Nothing overlaps, except that `out` may be `self`.
struct scatter_value_job {
  index_span extents, index_extents;
  int axis;
  strided self;
  strided index;  // signed, of 4 or 8 bytes
  strided out;
};

// Calls use(the driver, the executor that it is for). The scratch that it needs does not depend on addresses or on the
// executor, except that it may be less.
template <class Op, class T, class Use>
auto with_scatter_value(const scatter_value_job& given, T value, const executor_ref& executor, const Use& use) {
  using step = typename definition<Op>::step;
  using work = std::conditional_t<step::overwrites, T, computed_t<T>>;
  constexpr bool direct = std::same_as<work, T>;
  using reducer = plain_loop<step, work, !direct>;
  using cell_type = std::conditional_t<direct, direct_cell<reducer, false>, state_cell<reducer, work, false>>;
  using results_type = result_writer<reducer, true, value_writer<T>>;
  const cell_type cell{};
  const results_type results{};

  const int rank = static_cast<int>(given.extents.size());
  const auto wide_index = leaf_feed<input<index_t>>(given.index, rank);
  const auto narrow_index = leaf_feed<call<index_t, promoting<index_t>, input<std::int32_t>>>(given.index, rank);
  const auto values = feed_of<work>(to_expression(value), rank);
  const auto self = leaf_feed<input<T>>(given.self, rank);
  const auto old = leaf_feed<decltype(converted<work, converting>(input<T>{}))>(given.self, rank);
  const scatter_job job{.rule = {"scatter", given.axis, given.extents[static_cast<std::size_t>(given.axis)], false},
                        .extents = given.index_extents,
                        .index_extents = given.index_extents,
                        .out_extents = given.extents,
                        .outputs = {&given.out, 1},
                        .kernels = &slot_kernels_of<cell_type, 0, std::conditional_t<direct, void, results_type>>,
                        .cell = &cell,
                        .results = &results,
                        .index = given.index.size == 8 ? static_cast<const feed*>(&wide_index) : &narrow_index,
                        .values = &values,
                        .starts = {self.is(given.out, given.extents.size()) ? nullptr : &self},
                        .keeps = true,
                        .old = direct ? nullptr : &old};
  // Each thread would need states of its own.
  const executor_ref used = direct ? executor : executor_ref{};
  return use(scatter_driver<std::enable_if_t<element<T>, scatter_job>>(job, used.concurrency()), used);
}

// Enough for these shapes and strides at any addresses, in place or not, on any executor.
template <class Op, class T>
index_t scatter_value_scratch(scatter_value_job job) {
  std::byte other{};
  job.self.data = nullptr;
  index_t most = 0;
  for (std::byte* const out : {&other, job.self.data}) {
    job.out.data = out;
    most = std::max(most, with_scatter_value<Op>(job, T{}, {}, [](const auto& driver, const executor_ref& /*used*/) {
                      return driver.scratch_bytes();
                    }));
  }
  return most;
}

// Checks the indices, copies `self` to `out` unless they are the same, and updates it. `scratch` is aligned to 64.
template <class Op, class T>
status scatter_value(const scatter_value_job& job, T value, std::byte* scratch, const executor_ref& executor) {
  return with_scatter_value<Op>(job, value, executor, [&](const auto& driver, const executor_ref& used) {
    return driver.template run<T>(scratch, used);
  });
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
