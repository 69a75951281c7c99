// Cuts the reduced axis into parts for threads. The host does not know the lengths of segments, so each thread works
// out its own part.
#pragma once

#include <axfold/cuda/nest.hpp>

namespace axfold::detail::inline AXFOLD_ISA::gpu {

// Part `number` of a segment, which has `length` elements from `begin` on.
struct part {
  index_t segment, begin, length, number;
  bool exists;

  // Where it starts within the segment, and what it has, if parts are of 2^bits elements.
  [[nodiscard]] __device__ index_t start(int bits) const { return number << bits; }
  [[nodiscard]] __device__ index_t size(int bits) const {
    return exists ? std::min(length - start(bits), index_t{1} << bits) : 0;
  }
};

// A segment is long at some number of bits if it has more than 2^bits elements. It then numbers its parts from twice
// its start over 2^bits on, and those of the next one come later.
struct cuts {
  const index_t* offsets;  // null for one segment that has all elements
  index_t segments, length;
  int block_bits;

  [[nodiscard]] AXFOLD_INLINE bool is_long(index_t elements, int bits) const { return (elements - 1) >> bits > 0; }

  [[nodiscard]] AXFOLD_INLINE index_t short_parts() const {
    return offsets != nullptr ? segments : is_long(length, block_bits) ? 0 : 1;
  }

  // For parts of 2^part_bits elements, of the segments that are long at `bits`. Some may not exist.
  [[nodiscard]] index_t long_parts(int bits, int part_bits) const {
    if (!is_long(length, bits)) return 0;
    return offsets != nullptr ? 2 * (length >> bits) : ((length - 1) >> part_bits) + 1;
  }

  [[nodiscard]] index_t blocks() const { return short_parts() + long_parts(block_bits, block_bits); }

  // Each short segment, then each block of the long ones.
  [[nodiscard]] __device__ part block(index_t number) const {
    if (number >= short_parts()) return long_part(number - short_parts(), block_bits, block_bits);
    part found = whole(number);
    found.exists = !is_long(found.length, block_bits);
    return found;
  }

  [[nodiscard]] __device__ part long_part(index_t number, int bits, int part_bits) const {
    // The last segment that starts early enough.
    index_t low = 0;
    for (index_t high = offsets != nullptr ? segments : 1; high - low > 1;) {
      const index_t middle = low + (high - low) / 2;
      (offsets[middle] >> bits <= number / 2 ? low : high) = middle;
    }
    part found = whole(low);
    found.number = number - first_number(found, bits);
    found.exists = is_long(found.length, bits) && found.number >= 0 && found.number <= (found.length - 1) >> part_bits;
    return found;
  }

  [[nodiscard]] __device__ static index_t first_number(const part& some, int bits) { return 2 * (some.begin >> bits); }

 private:
  [[nodiscard]] __device__ part whole(index_t segment) const {
    if (offsets == nullptr) return {0, 0, length, 0, true};
    return {segment, offsets[segment], offsets[segment + 1] - offsets[segment], 0, true};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA::gpu
