// Which instructions the kernels of a file were built for.
#pragma once

#include <axfold/cpu/simd/packs.hpp>

namespace axfold::inline AXFOLD_ISA {

// The vector instructions that the calling file's kernels use, as xsimd names them: "fma3+avx2", "arm64+neon".
constexpr const char* instruction_set() {
  return detail::storage_of<float, detail::register_bytes / sizeof(float)>::numbers::arch_type::name();
}

}  // namespace axfold::inline AXFOLD_ISA
