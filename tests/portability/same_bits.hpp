#pragma once

// Each file in same_bits/ adds cases to one program, which prints a hash for each. CMakeLists.txt builds that program
// in many ways, some without exceptions, and compares what they print.

#include <axfold/parallel.hpp>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include "support/random_layout.hpp"

namespace same_bits {

using axfold::index_t;

inline std::vector<void (*)()> suites;
inline bool failed = false;

// Define one at namespace scope, from a function that calls `record`.
struct suite {
  explicit suite(void (*run)()) { suites.push_back(run); }
};

// The same values under every compiler, starting `offset` elements into their storage.
template <class T>
std::vector<T> random_values(index_t count, std::uint64_t seed, index_t offset = 0) {
  support::generator random(seed);
  std::vector<T> values(static_cast<std::size_t>(offset));
  for (index_t i = 0; i < count; ++i) {
    if constexpr (std::is_integral_v<T>)
      values.push_back(static_cast<T>(random.bits()));
    else if constexpr (std::is_same_v<T, double>)
      values.push_back(random.signed_unit());
    else
      values.push_back(static_cast<T>(static_cast<float>(random.signed_unit())));
  }
  return values;
}

// FNV-1a. NaNs may differ in their bits, and would hide a difference, so a result that is not finite fails.
template <class Tensor>
std::uint64_t hash(const Tensor& result) {
  std::uint64_t state = 0xcbf29ce484222325;
  for (index_t i = 0; i < result.size(); ++i) {
    const auto value = result.data()[i];
    if (!std::isfinite(static_cast<double>(value))) failed = true;
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    for (int shift = 0; shift < 64; shift += 8) state = (state ^ (bits >> shift & 0xff)) * 0x100000001b3;
  }
  return state;
}

// `compute(pool, offset)` returns a tensor. It is called with 1 to 7 threads, each with another offset for its data.
template <class Compute>
void record(const std::string& name, Compute compute) {
  std::uint64_t first = 0;
  for (index_t threads = 1; threads <= 7; ++threads) {
    const std::uint64_t bits = hash(compute(axfold::thread_pool(threads), threads - 1));
    if (threads == 1) first = bits;
    if (bits != first || failed) {
      std::fprintf(stderr, "%s: %s on %" PRId64 " threads\n", name.c_str(), failed ? "not finite" : "differs", threads);
      std::exit(1);
    }
  }
  std::printf("%016" PRIx64 " %s\n", first, name.c_str());
}

}  // namespace same_bits
