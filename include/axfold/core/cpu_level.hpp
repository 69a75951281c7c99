// Which level of x86-64 a dispatched function runs at: 1, 3 or 4.
#pragma once

#if defined(AXFOLD_LEVEL) && AXFOLD_LEVEL == 1
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace axfold::detail {

// A value that is not understood gets the level that is always safe.
[[gnu::cold]] inline int highest_allowed_level() {
  const char* const given = std::getenv("AXFOLD_MAX_ISA");
  const std::string_view name = given != nullptr ? given : "";
  if (name.empty() || name == "x86-64-v4" || name == "avx512") return 4;
  if (name == "x86-64-v3" || name == "avx2") return 3;
  if (name != "x86-64" && name != "x86-64-v2" && name != "sse2")
    std::fprintf(stderr, "axfold: AXFOLD_MAX_ISA is '%s', not x86-64, x86-64-v3 or x86-64-v4; using x86-64\n", given);
  return 1;
}

inline int cpu_level() {
  static const int level = [] {
    __builtin_cpu_init();  // since a static initialiser may ask
    const int supported = __builtin_cpu_supports("x86-64-v4") ? 4 : __builtin_cpu_supports("x86-64-v3") ? 3 : 1;
    return std::min(supported, highest_allowed_level());
  }();
  return level;
}

}  // namespace axfold::detail
#endif
