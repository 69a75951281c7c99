// The cases of run-time plans. Their kernels are slow to compile, so they are a program of their own, in fewer builds.
#include <axfold/runtime.hpp>

#include "portability/same_bits.hpp"

namespace plan_bits {

namespace ax = axfold;
using namespace ax::runtime;
using ax::index_t;
using same_bits::data;

void expect_ok(const status& outcome) {
  if (!outcome.ok()) same_bits::fail("a plan", outcome.message(), 0);
}

// Rows, short rows or columns of a matrix, by which extent of the output is 1.
struct shape {
  index_t rows, columns, kept_rows, kept_columns;
};

template <class T>
void record_reduction(const reduce_desc& desc, const shape& s, data kind) {
  const auto plan = plan_reduce(desc, {dtype_of<T>, {s.rows, s.columns}}, {dtype::f64, {s.kept_rows, s.kept_columns}});
  expect_ok(plan.status());
  const index_t size = s.rows * s.columns, slices = s.kept_rows * s.kept_columns;
  const std::string name = std::string(name_of(desc.op)) + (desc.nan == nan_mode::omit ? " without NaNs of " : " of ") +
                           name_of(dtype_of<T>) + ' ' + std::to_string(s.rows) + 'x' + std::to_string(s.columns);
  const std::vector<T> given = same_bits::random_values<T>(kind, size, size / slices);
  same_bits::record(name, kind, [&](const same_bits::counted_pool& pool, index_t offset) {
    const std::vector<T> x = same_bits::shifted(given, offset);
    std::vector<double> results(static_cast<std::size_t>(slices));
    std::vector<std::int32_t> indices(plan.indices_size() / sizeof(std::int32_t));
    std::vector<std::byte> workspace(plan.workspace_size());
    expect_ok(plan.run({.input = x.data() + offset,
                        .output = results.data(),
                        .indices = std::as_writable_bytes(std::span(indices)),
                        .workspace = workspace},
                       ax::on(pool)));
    results.insert(results.end(), indices.begin(), indices.end());
    return results;
  });
}

template <class T>
void record_reductions() {
  std::vector<reduce_desc> descs{{.op = reduce_op::amax, .indices = dtype::i32}, {.op = reduce_op::norm_lp, .p = 3}};
  for (const reduce_op op : {reduce_op::sum, reduce_op::prod, reduce_op::min, reduce_op::mean, reduce_op::norm2})
    descs.push_back({.op = op});
  for (const reduce_op op : {reduce_op::max, reduce_op::mean, reduce_op::norm_lp})
    descs.push_back({.op = op, .nan = nan_mode::omit});
  for (const reduce_desc& desc : descs) {
    for (const shape& s : {shape{7, 301, 7, 1}, {40, 5, 40, 1}, {70, 21, 1, 21}}) {
      for (const data kind : same_bits::small_kinds) {
        if (kind == data::ordinary || !std::is_integral_v<T>) record_reduction<T>(desc, s, kind);
      }
    }
  }
}

template <class T>
void record_scatter(scatter_op op, double value, data kind) {
  constexpr index_t slots = 37, updates = 90;
  const auto plan = plan_scatter_value({dtype_of<T>, {slots}}, 0, {dtype::i32, {updates}}, scalar(value), op);
  expect_ok(plan.status());
  support::generator random(2);
  std::vector<std::int32_t> index(updates);
  for (std::int32_t& slot : index) slot = static_cast<std::int32_t>(random.between(0, slots - 1));
  const std::string name = std::string("scatter of ") + std::to_string(value) + " onto " + name_of(dtype_of<T>);
  const std::vector<T> given = same_bits::random_values<T>(kind, slots, 3);
  same_bits::record(name, kind, [&](const same_bits::counted_pool& pool, index_t offset) {
    const std::vector<T> self = same_bits::shifted(given, offset);
    std::vector<T> results(slots);
    std::vector<std::byte> workspace(plan.workspace_size());
    expect_ok(plan.run(
        {.self = self.data() + offset, .index = index.data(), .output = results.data(), .workspace = workspace},
        ax::on(pool)));
    return results;
  });
}

template <class T>
void record_tensor_scatter(scatter_op op, data kind) {
  constexpr index_t slots = 5, rows = 700, lanes = 6;
  const auto plan =
      plan_scatter({dtype_of<T>, {slots, lanes}}, 0, {dtype::i64, {rows}}, {dtype_of<T>, {rows, lanes}}, op);
  expect_ok(plan.status());
  support::generator random(4);
  std::vector<index_t> index(rows);
  for (index_t& slot : index) slot = random.one_in(2) ? 0 : random.between(0, slots - 1);
  const std::string name = "scatter op " + std::to_string(static_cast<int>(op)) + " of " + name_of(dtype_of<T>);
  const std::vector<T> given = same_bits::random_values<T>(kind, rows * lanes, rows);
  same_bits::record(name, kind, [&](const same_bits::counted_pool& pool, index_t offset) {
    const std::vector<T> updates = same_bits::shifted(given, offset);
    std::vector<T> results(slots * lanes);
    std::vector<std::byte> workspace(plan.workspace_size());
    expect_ok(plan.run({.self = results.data(),
                        .index = index.data(),
                        .output = results.data(),
                        .workspace = workspace,
                        .updates = updates.data() + offset},
                       ax::on(pool)));
    return results;
  });
}

// Softmax rests on exp, which may differ between instruction sets.
const same_bits::suite cases([] {
  record_reductions<float>();
  record_reductions<double>();
  record_reductions<ax::float16>();
  record_reductions<std::int8_t>();
  record_reduction<float>({.op = reduce_op::sum}, {2, 140'001, 2, 1}, data::large);
  for (const data kind : same_bits::small_kinds) {
    record_scatter<float>(scatter_op::add, 0.1, kind);
    record_scatter<ax::bfloat16>(scatter_op::mul, -1.3, kind);
    record_tensor_scatter<float>(scatter_op::add, kind);
    record_tensor_scatter<ax::float16>(scatter_op::max, kind);
  }
});

}  // namespace plan_bits
