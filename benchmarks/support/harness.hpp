#pragma once

// Benchmarks are named "case/contender". report.py compares each case's first contender with the others.

#include <benchmark/benchmark.h>

#include <axfold/axfold.hpp>
#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

namespace harness {

using axfold::index_t;

// Times what `prepare()` returns. Preparing is left until then, so that a filtered run does only its own.
inline void add_prepared(const std::string& name, index_t bytes, std::function<std::function<void()>()> prepare) {
  const auto loop = [bytes, prepare = std::move(prepare)](benchmark::State& state) {
    const std::function<void()> run = prepare();
    run();  // A first call may touch new pages, and be so slow that it is the only one timed.
    for ([[maybe_unused]] const auto iteration : state) {
      run();
      benchmark::ClobberMemory();
    }
    state.SetBytesProcessed(state.iterations() * bytes);
  };
  benchmark::RegisterBenchmark(name.c_str(), loop)->UseRealTime()->MinTime(0.02)->Repetitions(10);
}

inline void add(const std::string& name, index_t bytes, const std::function<void()>& run) {
  add_prepared(name, bytes, [run] { return run; });
}

// Loads each byte once, from an address that is aligned to a cache line.
inline void bare_read(const void* data, index_t bytes) {
#ifdef __AVX512F__
  constexpr index_t width = 64;
#elif defined(__AVX2__)
  constexpr index_t width = 32;
#else
  constexpr index_t width = 16;
#endif
  using words [[gnu::vector_size(width), gnu::may_alias]] = std::int64_t;
  const auto* p = static_cast<const words*>(data);
  const index_t n = bytes / width / 4;
  words a{}, b{}, c{}, d{};
  for (index_t i = 0; i < n; ++i) a ^= p[i], b ^= p[n + i], c ^= p[2 * n + i], d ^= p[3 * n + i];
  a ^= b ^ c ^ d;
  std::int64_t folded = 0;
  for (index_t lane = 0; lane < width / 8; ++lane) folded ^= a[lane];
  benchmark::DoNotOptimize(folded);
}

// `Count` elements in [0, 1), or in [0, 100) for integers, aligned to a cache line and made on first use.
template <class T, index_t Count>
const T* random_data() {
  alignas(64) static T data[Count];
  [[maybe_unused]] static const bool filled = [] {
    std::minstd_rand random(1);
    const float scale = std::is_integral_v<T> ? 100 * 0x1p-31F : 0x1p-31F;
    for (T& x : data) x = static_cast<T>(static_cast<float>(random()) * scale);
    return true;
  }();
  return data;
}

}  // namespace harness
