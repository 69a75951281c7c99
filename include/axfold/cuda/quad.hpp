// A quad is four neighbouring elements, which one instruction moves if they are aligned.
#pragma once

#include <axfold/cuda/nest.hpp>

namespace axfold::detail::inline AXFOLD_ISA::gpu {

inline constexpr int quad_length = 4;

template <std::size_t Size>
struct alignas(Size < 4 ? quad_length * Size : 16) quad {
  std::byte bytes[quad_length * Size];

  __device__ static bool lies_at(const std::byte* address, index_t stride) {
    return stride == index_t{Size} && std::bit_cast<std::uintptr_t>(address) % alignof(quad) == 0;
  }

  __device__ std::byte* operator[](int element) { return bytes + element * int{Size}; }

  __device__ void read(const std::byte* from) {
    std::memcpy(bytes, aligned_on_gpu<alignof(quad)>(from), sizeof(bytes));
  }
  __device__ void write(std::byte* to) const { std::memcpy(aligned_on_gpu<alignof(quad)>(to), bytes, sizeof(bytes)); }

  __device__ void fill(const std::byte* from) {
    constexpr std::size_t alignment = Size < 8 ? Size : 8;
    for (int k = 0; k < quad_length; ++k) std::memcpy((*this)[k], aligned_on_gpu<alignment>(from), Size);
  }
};

// A quad of each leaf, in registers. With `Repeats`, a leaf may instead have one element for all four.
template <class Leaves, bool Repeats, class Each = std::make_index_sequence<Leaves::size>>
class leaf_quads;

template <class... T, bool Repeats, std::size_t... I>
class leaf_quads<type_list<T...>, Repeats, std::index_sequence<I...>> {
 public:
  __device__ static bool lie_at([[maybe_unused]] const auto& first, [[maybe_unused]] const auto& strides) {
    return ((quad<sizeof(T)>::lies_at(first[I], strides[I]) || (Repeats && strides[I] == 0)) && ...);
  }

  __device__ leaf_quads([[maybe_unused]] const auto& first, [[maybe_unused]] const auto& strides) {
    ((Repeats && strides[I] == 0 ? std::get<I>(copies_).fill(first[I]) : std::get<I>(copies_).read(first[I])), ...);
  }

  __device__ place<sizeof...(T)> operator[]([[maybe_unused]] int element) {
    return {{std::get<I>(copies_)[element]...}};
  }

 private:
  std::tuple<quad<sizeof(T)>...> copies_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA::gpu
