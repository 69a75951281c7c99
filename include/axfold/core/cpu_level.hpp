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

// The linker marks the ends of the sections to which the build has moved the initialisers of the higher levels.
using initialiser = void (*)();
[[gnu::weak, gnu::visibility("hidden")]] extern const initialiser first_of_v3[] asm("__start_axfold_init_v3"),
    end_of_v3[] asm("__stop_axfold_init_v3"),
    first_of_v4[] asm("__start_axfold_init_v4"), end_of_v4[] asm("__stop_axfold_init_v4");

[[gnu::visibility("hidden")]] inline const bool is_level_initialised = [] {
  const auto run = [](initialiser each) { each(); };
  if (cpu_level() == 3) std::for_each(first_of_v3, end_of_v3, run);
  if (cpu_level() == 4) std::for_each(first_of_v4, end_of_v4, run);
  return true;
}();

}  // namespace axfold::detail
#endif
