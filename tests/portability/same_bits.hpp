#pragma once

// Each file in same_bits/ adds cases to one program, which prints a hash for each. CMakeLists.txt builds that program
// in many ways, some without exceptions, and compares what they print.

#include <axfold/parallel.hpp>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include "support/counted_pool.hpp"
#include "support/random_layout.hpp"

namespace same_bits {

using axfold::index_t;
using support::counted_pool;

inline std::vector<void (*)()> suites;

// Define one at namespace scope, from a function that calls `record`.
struct suite {
  explicit suite(void (*run)()) { suites.push_back(run); }
};

enum class data {
  ordinary,
  large,       // Ordinary values, and so many that threads must share them.
  not_finite,  // Ordinary values, and a few NaNs and infinities of either sign.
  zeros,       // Zeros of either sign.
};

// What the results have held. main() fails unless they have held each.
inline bool saw_nan = false, saw_infinity = false, saw_negative_zero = false;

// The same values under every compiler. About one in `rarity` is not finite.
template <class T>
std::vector<T> random_values(data kind, index_t count, index_t rarity) {
  constexpr double inf = std::numeric_limits<double>::infinity(), nan = std::numeric_limits<double>::quiet_NaN();
  constexpr double not_finite[] = {inf, -inf, nan, -nan};
  support::generator random(1);
  std::vector<T> values(static_cast<std::size_t>(count));
  for (T& next : values) {
    if constexpr (std::is_integral_v<T>) {
      next = static_cast<T>(random.bits());
    } else {
      double value = random.signed_unit();
      if (kind == data::zeros) value = value < 0.6 ? -0.0 : 0.0;
      if (kind == data::not_finite && random.between(1, rarity) == 1) value = not_finite[random.between(0, 3)];
      next = static_cast<T>(static_cast<std::conditional_t<std::is_same_v<T, double>, double, float>>(value));
    }
  }
  return values;
}

// A copy that starts `offset` elements into its storage.
template <class T>
std::vector<T> shifted(const std::vector<T>& values, index_t offset) {
  std::vector<T> copy(values.size() + static_cast<std::size_t>(offset));
  std::memcpy(copy.data() + offset, values.data(), values.size() * sizeof(T));
  return copy;
}

[[noreturn]] inline void fail(const std::string& name, const char* problem, index_t threads) {
  std::fprintf(stderr, "%s: %s on %" PRId64 " threads\n", name.c_str(), problem, threads);
  std::exit(1);
}

// FNV-1a, in which all NaNs count as one. Clears `finite` if a result is not.
template <class Results>
std::uint64_t hash(const Results& results, bool& finite) {
  std::uint64_t state = 0xcbf29ce484222325;
  for (const auto& value : std::span(results.data(), static_cast<std::size_t>(results.size()))) {
    const auto wide = static_cast<double>(value);
    finite = finite && std::isfinite(wide);
    saw_nan = saw_nan || std::isnan(wide);
    saw_infinity = saw_infinity || std::isinf(wide);
    saw_negative_zero = saw_negative_zero || (wide == 0 && std::signbit(wide));
    std::uint64_t bits = ~std::uint64_t{0};
    if (!std::isnan(wide)) std::memcpy(&bits, &value, sizeof value);
    for (int shift = 0; shift < 64; shift += 8) state = (state ^ (bits >> shift & 0xff)) * 0x100000001b3;
  }
  return state;
}

// `compute(pool, offset)` returns a tensor or a vector. Each call has other threads, and another offset for its data.
template <class Compute>
void record(std::string name, data kind, Compute compute) {
  constexpr const char* kinds[] = {"", ", large", ", not finite", ", zeros"};
  name += kinds[static_cast<int>(kind)];
  const index_t step = kind == data::ordinary ? 1 : 3;
  std::uint64_t first = 0;
  for (index_t threads = 1; threads <= 7; threads += step) {
    const counted_pool pool(threads);
    bool finite = true;
    const std::uint64_t bits = hash(compute(pool, threads - 1), finite);
    if (threads == 1) first = bits;
    if (bits != first) fail(name, "differs", threads);
    // An overflow would hide a difference.
    if (!finite && (kind == data::ordinary || kind == data::large)) fail(name, "not finite", threads);
    if (kind == data::large && threads > 1 && !pool.was_used()) fail(name, "not shared", threads);
  }
  std::printf("%016" PRIx64 " %s\n", first, name.c_str());
}

inline constexpr data small_kinds[] = {data::ordinary, data::not_finite, data::zeros};

}  // namespace same_bits
