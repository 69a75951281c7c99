// CUB's sort of keys, on the host.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

namespace cub {

template <class T>
struct DoubleBuffer {
  DoubleBuffer(T* first, T* second) : current(first), other(second) {}
  [[nodiscard]] T* Current() const { return current; }

  T *current, *other;
};

struct DeviceRadixSort {
  // The keys end in the other buffer, and the first is spoilt.
  template <class T>
  static cudaError_t SortKeys(void* room, std::size_t& bytes, DoubleBuffer<T>& keys, std::int64_t count, int first_bit,
                              int end_bit, cudaStream_t stream) {
    bytes = 1;
    if (room == nullptr) return cudaSuccess;
    std::swap(keys.current, keys.other);
    return emulation::enqueue(stream, [=, to = keys.current, from = keys.other] {
      std::multimap<T, T> sorted;  // which keeps equal digits in their order
      for (const T key : std::span(from, from + count))
        sorted.emplace(key << (64 - end_bit) >> (64 - end_bit + first_bit), key);
      std::ranges::transform(sorted, to, [](const auto& entry) { return entry.second; });
      std::fill_n(from, count, ~T{0});
    });
  }
};

}  // namespace cub
