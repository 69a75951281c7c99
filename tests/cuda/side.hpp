// Memory and an executor on the back end that this file is compiled for.
#pragma once

#include <axfold/runtime.hpp>

#include <cuda/record.hpp>
#include <memory>
#include <random>
#include <stdexcept>

#ifdef __CUDACC__
#define SIDE gpu_side
#else
#define SIDE cpu_side
#endif

namespace SIDE {

namespace ax = axfold;
namespace op = ax::op;
using ax::index_t;

#ifdef __CUDACC__
inline void must(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

// It does not wait for the default stream, so a step that is enqueued there shows.
inline cudaStream_t stream() {
  static cudaStream_t made = nullptr;
  if (made == nullptr) must(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking));
  return made;
}

inline auto here() { return ax::on(ax::cuda::stream(stream())); }

inline void* allocate(std::size_t bytes) {
  void* made = nullptr;
  must(cudaMalloc(&made, bytes));
  return made;
}

inline void release(void* memory) {
  cudaStreamSynchronize(stream());
  cudaFree(memory);
}

inline void copy_bytes(void* to, const void* from, std::size_t bytes) {
  must(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()));
  must(cudaStreamSynchronize(stream()));
}
#else
inline auto here() { return ax::detail::execution{}; }
inline void* allocate(std::size_t bytes) { return ::operator new(bytes); }
inline void release(void* memory) { ::operator delete(memory); }
inline void copy_bytes(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }
#endif

template <class T>
class buffer {
 public:
  // `shift` bytes past an aligned address.
  buffer(const std::vector<T>& values, std::size_t shift = 0)
      : size_(std::ssize(values)), memory_(allocate(shift + values.size() * sizeof(T)), &release), shift_(shift) {
    copy_bytes(address(), values.data(), values.size() * sizeof(T));
  }

  [[nodiscard]] std::byte* address() const { return static_cast<std::byte*>(memory_.get()) + shift_; }
  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(address()); }
  [[nodiscard]] ax::view<T, 1> line() const { return {data(), {size_}}; }
  [[nodiscard]] auto shaped(auto... extents) const { return ax::view<T, sizeof...(extents)>(data(), {extents...}); }

  void append_to(std::vector<long double>& all) const {
    std::vector<T> values(static_cast<std::size_t>(size_));
    copy_bytes(values.data(), address(), values.size() * sizeof(T));
    for (const T& value : values) {
      if constexpr (ax::detail::complex_number<T>)
        all.insert(all.end(), {value.real(), value.imag()});
      else
        all.push_back(static_cast<long double>(static_cast<ax::detail::computed_t<T>>(value)));
    }
  }

 private:
  index_t size_;
  std::unique_ptr<void, void (*)(void*)> memory_;
  std::size_t shift_;
};

// For an output, so that what a call leaves alone shows.
template <class T>
std::vector<T> sevens(index_t count) {
  return std::vector<T>(static_cast<std::size_t>(count) + 1, static_cast<T>(7.0F));
}

// Floating values of mixed signs and sizes, whose sums depend on their order. One in `rarity` is special.
template <class T>
std::vector<T> noise(index_t count, unsigned seed, std::initializer_list<double> specials = {}, unsigned rarity = 50) {
  std::mt19937_64 random(seed);
  const auto next = [&] {
    if (specials.size() > 0 && random() % rarity == 0) return std::data(specials)[random() % specials.size()];
    const auto digits = static_cast<double>(random() >> 11);
    return std::ldexp(digits - 0x1p52, -50 - static_cast<int>(random() % 4));
  };
  std::vector<T> values(static_cast<std::size_t>(count));
  for (T& value : values) {
    using real = ax::detail::real_t<ax::detail::computed_t<T>>;
    if constexpr (std::integral<T>)
      value = static_cast<T>(random());
    else if constexpr (ax::detail::complex_number<T>)
      value = {static_cast<real>(next()), static_cast<real>(next())};
    else
      value = static_cast<T>(static_cast<real>(next()));
  }
  return values;
}

template <class I>
std::vector<I> indices(index_t count, index_t lowest, index_t end, unsigned seed) {
  std::mt19937_64 random(seed);
  std::vector<I> values(static_cast<std::size_t>(count));
  for (I& value : values) value = static_cast<I>(lowest + static_cast<index_t>(random() >> 1) % (end - lowest));
  return values;
}

inline std::string describe(ax::errc code, const char* message) {
  return std::to_string(static_cast<int>(code)) + ": " + message;
}

// Makes the call, and reads the buffers afterwards.
record recorded(const std::string& name, double tolerance, const auto& call, const auto&... outputs) {
  record made{name, {}, {}, tolerance};
  try {
    call();
  } catch (const ax::error& failure) {
    made.error = describe(failure.code(), failure.what());
  }
  (outputs.append_to(made.values), ...);
  return made;
}

inline constexpr double same_bits = 0;

}  // namespace SIDE
