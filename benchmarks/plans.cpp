// A run-time plan beside the typed call, at 2^16 elements, where the plan's own work shows most.
#include <axfold/runtime.hpp>

#include "support/harness.hpp"

namespace {

namespace ax = axfold;
namespace op = ax::op;
namespace rt = ax::runtime;
using ax::index_t;
using rt::reduce_op;

constexpr index_t size = 1 << 16;

struct shape {
  const char* name;
  index_t rows, columns;
  int axis;
};

constexpr std::array shapes{shape{"all", 1, size, 1}, shape{"rows of 256", 256, 256, 1},
                            shape{"rows of 4", size / 4, 4, 1}, shape{"256 columns", 256, 256, 0},
                            shape{"4 columns", size / 4, 4, 0}};

alignas(64) std::array<std::uint64_t, size> values;
alignas(64) std::array<std::uint32_t, size> indices;
alignas(64) std::array<std::byte, 1 << 22> workspace;

// Short repetitions, since there are hundreds of cases.
void add(const std::string& name, const std::function<void()>& run) {
  const auto loop = [run](benchmark::State& state) {
    for ([[maybe_unused]] const auto iteration : state) {
      run();
      benchmark::ClobberMemory();
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), loop)->UseRealTime()->MinTime(0.002)->Repetitions(9);
}

void add_plan(const std::string& name, const rt::reduce_plan& plan, const void* input) {
  add(name, [=] {
    const rt::reduce_args args{input, values.data(), std::as_writable_bytes(std::span(indices)), workspace};
    if (!plan.run(args).ok()) std::abort();
  });
}

// Both write the type that the typed call would return.
template <class T, class Op, class... Options>
void add_op(const rt::reduce_desc& desc, Options... options) {
  const T* data = harness::random_data<T, size>();
  using result = decltype(ax::reduce<Op>(T{}));
  const std::string job = std::string(name_of(rt::dtype_of<T>)) + " " + name_of(desc.op) +
                          (desc.indices ? " with indices" : "") +
                          (desc.nan == rt::nan_mode::omit ? " omitting NaN" : "");
  for (const shape& s : shapes) {
    const ax::view<const T, 2> x(data, {s.rows, s.columns});
    const ax::view<result, 2> y(reinterpret_cast<result*>(values.data()),
                                {s.axis == 0 ? 1 : s.rows, s.axis == 1 ? 1 : s.columns});
    const auto into = [&] {
      if constexpr ((std::same_as<Options, ax::with_index_t> || ...))
        return ax::into(y, ax::view<std::uint32_t, 2>(indices.data(), y.extents()));
      else
        return ax::into(y);
    }();
    add(job + ", " + s.name + "/typed", [=, axes = ax::along({s.axis})] { ax::reduce<Op>(x, axes, into, options...); });
    add_plan(job + ", " + s.name + "/plan",
             rt::plan_reduce(desc, {rt::dtype_of<T>, x.extents()}, {rt::dtype_of<result>, y.extents()}), data);
  }
}

template <class... Nan>
void add_float_ops(rt::nan_mode nan, Nan... policy) {
  add_op<float, op::sum>({.op = reduce_op::sum, .nan = nan}, policy...);
  add_op<float, op::mean>({.op = reduce_op::mean, .nan = nan}, policy...);
  add_op<float, op::norm1>({.op = reduce_op::norm1, .nan = nan}, policy...);
  add_op<float, op::norm2>({.op = reduce_op::norm2, .nan = nan}, policy...);
  add_op<float, op::norm_lp>({.op = reduce_op::norm_lp, .nan = nan, .p = 3}, op::norm_lp{.p = 3}, policy...);
  add_op<float, op::prod>({.op = reduce_op::prod, .nan = nan}, policy...);
  add_op<float, op::logsumexp>({.op = reduce_op::logsumexp, .nan = nan}, policy...);
  add_op<float, op::min>({.op = reduce_op::min, .nan = nan}, policy...);
  add_op<float, op::max>({.op = reduce_op::max, .nan = nan}, policy...);
  add_op<float, op::amax>({.op = reduce_op::amax, .nan = nan}, policy...);
  add_op<float, op::max>({.op = reduce_op::max, .nan = nan, .indices = rt::dtype::u32}, ax::with_index, policy...);
  add_op<float, op::amax>({.op = reduce_op::amax, .nan = nan, .indices = rt::dtype::u32}, ax::with_index, policy...);
}

template <class... T>
void add_other_types() {
  (add_op<T, op::sum>({.op = reduce_op::sum}), ...);
  (add_op<T, op::min>({.op = reduce_op::min}), ...);
  (add_op<T, op::max>({.op = reduce_op::max}), ...);
}

}  // namespace

int main(int argc, char** argv) {
  add_float_ops(rt::nan_mode::propagate);
  add_float_ops(rt::nan_mode::omit, ax::nan::omit);
  add_other_types<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                  std::int64_t, std::uint64_t, ax::float16, ax::bfloat16, double>();
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
