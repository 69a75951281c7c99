// Scratch memory that starts on a cache line.
#pragma once

#include <axfold/core/config.hpp>

#include <memory>
#include <new>

namespace axfold::detail::inline AXFOLD_ISA {

struct aligned_delete {
  void operator()(std::byte* bytes) const { ::operator delete(bytes, std::align_val_t{64}); }
};

using aligned_bytes = std::unique_ptr<std::byte, aligned_delete>;

inline aligned_bytes allocate_aligned(index_t size) {
  if (size == 0) return {};
  return aligned_bytes(static_cast<std::byte*>(::operator new(static_cast<std::size_t>(size), std::align_val_t{64})));
}

}  // namespace axfold::detail::inline AXFOLD_ISA
