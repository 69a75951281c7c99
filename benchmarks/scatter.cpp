// scatter_reduce, gather and segment_reduce beside the unchecked loops that one would write by hand. The counter
// `speedup` is the other's best time over axfold's, from turns that they take within one run.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <axfold/parallel.hpp>
#include <chrono>
#include <random>
#include <vector>

namespace {

namespace ax = axfold;
using ax::index_t;

ax::tensor<float, 2> random_matrix(index_t rows, index_t width) {
  std::minstd_rand engine(1);
  ax::tensor<float, 2> x({rows, width});
  std::generate_n(x.data(), x.size(), [&] { return static_cast<float>(engine()) * 0x1p-31F; });
  return x;
}

std::vector<index_t> random_index(index_t count, index_t slots, unsigned seed = 2) {
  std::mt19937_64 engine(seed);
  std::vector<index_t> index(static_cast<std::size_t>(count));
  std::ranges::generate(index, [&] { return std::uniform_int_distribution<index_t>(0, slots - 1)(engine); });
  return index;
}

// Repeats the work for some milliseconds, so that it finds the caches and the threads as it leaves them.
double best_seconds(const auto& work) {
  double best = 1e9;
  for (double total = 0; total < 0.015;) {
    const auto start = std::chrono::steady_clock::now();
    work();
    benchmark::ClobberMemory();
    const double taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    best = std::min(best, taken);
    total += taken;
  }
  return best;
}

void compare(benchmark::State& state, const auto& ours, const auto& other) {
  double our_best = 1e9;
  double other_best = 1e9;
  for ([[maybe_unused]] const auto turn : state) {
    other_best = std::min(other_best, best_seconds(other));
    const double taken = best_seconds(ours);
    our_best = std::min(our_best, taken);
    state.SetIterationTime(taken);
  }
  state.counters["speedup"] = other_best / our_best;
}

// Its name differs between releases of the library.
using registration = decltype(benchmark::RegisterBenchmark("", static_cast<void (*)(benchmark::State&)>(nullptr)));

void in_turns(registration cases) { cases->UseManualTime()->Iterations(5)->Unit(benchmark::kMicrosecond); }

template <class Op>
[[gnu::noinline]] void plain_scatter(const float* source, const index_t* index, index_t count, index_t width,
                                     float* out) {
  const auto step = [](float old, float x) { return std::same_as<Op, ax::op::sum> ? old + x : x > old ? x : old; };
  if (width == 1) {
    for (index_t i = 0; i < count; ++i) out[index[i]] = step(out[index[i]], source[i]);
    return;
  }
  for (index_t i = 0; i < count; ++i) {
    float* __restrict to = out + index[i] * width;
    const float* __restrict from = source + i * width;
    for (index_t j = 0; j < width; ++j) to[j] = step(to[j], from[j]);
  }
}

// Arguments: rows of the source, their width, slots.
struct scatter_case {
  explicit scatter_case(const benchmark::State& state)
      : source(random_matrix(state.range(0), state.range(1))),
        index(random_index(state.range(0), state.range(2))),
        out({state.range(2), state.range(1)}) {}

  template <class Op>
  void run(const auto&... options) {
    ax::scatter_reduce<Op, 0>(source, index, ax::onto(out), options...);
  }

  ax::tensor<float, 2> source;
  std::vector<index_t> index;
  ax::tensor<float, 2> out;
};

template <class Op>
void scatter(benchmark::State& state) {
  scatter_case c(state);
  compare(
      state, [&] { c.run<Op>(); },
      [&] { plain_scatter<Op>(c.source.data(), c.index.data(), state.range(0), state.range(1), c.out.data()); });
}

// Against one thread.
void scatter_on_two_threads(benchmark::State& state) {
  scatter_case c(state);
  const ax::thread_pool pool(2);
  compare(state, [&] { c.run<ax::op::sum>(ax::on(pool)); }, [&] { c.run<ax::op::sum>(); });
}

void sum_shapes(registration cases) {
  cases->Args({1 << 22, 1, 1024})->Args({1 << 22, 1, 1 << 23})->Args({500'000, 3, 50'000});
  cases->Args({20'000, 64, 2'000})->Args({200'000, 64, 20'000})->Args({500'000, 128, 250'000})->Apply(in_turns);
}

BENCHMARK(scatter<ax::op::sum>)->Apply(sum_shapes);
BENCHMARK(scatter<ax::op::max>)->Args({200'000, 64, 20'000})->Args({1 << 22, 1, 1 << 16})->Apply(in_turns);
BENCHMARK(scatter_on_two_threads)->Args({20'000, 128, 2'000})->Apply(sum_shapes);

// 100,000 rows, beside a loop that knows their width and adds in plain doubles. The argument is the number of slots.
template <class Op, class T, index_t Width>
void narrow(benchmark::State& state) {
  constexpr bool counts = std::same_as<Op, ax::op::mean>;
  constexpr index_t step = Width + (counts ? 1 : 0);
  const index_t slots = state.range(0);
  const auto source = ax::eval(ax::cast<T>(random_matrix(100'000, Width)));
  const auto index = random_index(source.extent(0), slots);
  ax::tensor<T, 2> out({slots, Width});
  const auto plain = [&] {
    std::vector<double> totals(static_cast<std::size_t>(slots * step));
    const T* row = source.data();
    for (const index_t slot : index) {
      double* const total = totals.data() + slot * step;
      for (index_t j = 0; j < step; ++j) total[j] += j < Width ? row[j] : 1;
      row += Width;
    }
    for (index_t slot = 0; slot < slots; ++slot) {
      const double* const total = totals.data() + slot * step;
      for (index_t j = 0; j < Width; ++j) out(slot, j) = static_cast<T>(counts ? total[j] / total[step - 1] : total[j]);
    }
  };
  compare(state, [&] { ax::scatter_reduce<Op, 0>(source, index, ax::into(out)); }, plain);
}

BENCHMARK(narrow<ax::op::mean, float, 3>)->Arg(8000)->Apply(in_turns);
BENCHMARK(narrow<ax::op::mean, float, 6>)->Arg(8000)->Apply(in_turns);
BENCHMARK(narrow<ax::op::mean, double, 3>)->Arg(8000)->Apply(in_turns);
BENCHMARK(narrow<ax::op::sum, double, 1>)->Arg(100)->Apply(in_turns);

// 100 updates in place. The argument is the number of slots, on which the time must not depend.
template <class Op, class T>
void few_updates(benchmark::State& state) {
  const auto index = random_index(100, state.range(0));
  const std::vector<T> source(index.size(), T(1.0F));
  ax::tensor<T, 1> out({state.range(0)});
  for ([[maybe_unused]] const auto turn : state) ax::scatter_reduce<Op, 0>(source, index, ax::onto(out));
}

void small_and_huge(registration cases) {
  cases->Arg(10'000)->Arg(100'000'000)->Iterations(1000)->Unit(benchmark::kMicrosecond);
}

BENCHMARK(few_updates<ax::op::sum, float>)->Apply(small_and_huge);
BENCHMARK(few_updates<ax::op::max, float>)->Apply(small_and_huge);
BENCHMARK(few_updates<ax::op::sum, ax::bfloat16>)->Apply(small_and_huge);

[[gnu::noinline]] void plain_messages(const float* h, const index_t* from, const index_t* to, const float* weight,
                                      index_t edges, index_t width, float* out) {
  for (index_t e = 0; e < edges; ++e) {
    float* __restrict target = out + to[e] * width;
    const float* __restrict message = h + from[e] * width;
    for (index_t j = 0; j < width; ++j) target[j] += message[j] * weight[e];
  }
}

// Arguments: edges, width, nodes.
void messages(benchmark::State& state) {
  const index_t edges = state.range(0), width = state.range(1), nodes = state.range(2);
  const auto h = random_matrix(nodes, width);
  const auto weight = random_matrix(edges, 1);
  const auto from = random_index(edges, nodes, 3), to = random_index(edges, nodes, 4);
  ax::tensor<float, 2> out({nodes, width});
  compare(
      state, [&] { ax::scatter_reduce<ax::op::sum, 0>(ax::gather<0>(h, from) * weight, to, ax::onto(out)); },
      [&] { plain_messages(h.data(), from.data(), to.data(), weight.data(), edges, width, out.data()); });
}

BENCHMARK(messages)->Args({1'000'000, 64, 100'000})->Apply(in_turns);

[[gnu::noinline]] void plain_segments(const float* source, const index_t* offsets, index_t segments, index_t width,
                                      float* out) {
  for (index_t k = 0; k < segments && width == 1; ++k) {
    float sum = 0;
    for (index_t i = offsets[k]; i < offsets[k + 1]; ++i) sum += source[i];
    out[k] = sum;
  }
  for (index_t k = 0; k < segments && width > 1; ++k) {
    float* __restrict sum = out + k * width;
    std::fill_n(sum, width, 0.0F);
    for (index_t i = offsets[k]; i < offsets[k + 1]; ++i) {
      for (index_t j = 0; j < width; ++j) sum[j] += source[i * width + j];
    }
  }
}

// Arguments: the mean length, the width, log2 of the number of elements, and whether lengths are geometric instead of
// uniform from 0 to twice the mean.
void segments(benchmark::State& state) {
  const index_t mean = state.range(0), width = state.range(1);
  std::mt19937_64 engine(5);
  std::uniform_int_distribution<index_t> uniform(0, 2 * mean);
  std::geometric_distribution<index_t> geometric(1 / static_cast<double>(mean + 1));
  std::vector<index_t> offsets{0};
  while (offsets.back() * width < index_t{1} << state.range(2))
    offsets.push_back(offsets.back() + (state.range(3) != 0 ? geometric(engine) : uniform(engine)));
  const auto source = random_matrix(offsets.back(), width);
  ax::tensor<float, 2> out({offsets.size() - 1, width});
  compare(
      state, [&] { ax::segment_reduce<ax::op::sum, 0>(source, offsets, ax::into(out)); },
      [&] { plain_segments(source.data(), offsets.data(), out.extent(0), width, out.data()); });
}

BENCHMARK(segments)->ArgsProduct({{3, 30, 3000}, {1}, {20, 23}, {0, 1}})->Apply(in_turns);
BENCHMARK(segments)->ArgsProduct({{3, 30, 3000}, {64}, {20, 24}, {0}})->Apply(in_turns);

}  // namespace
