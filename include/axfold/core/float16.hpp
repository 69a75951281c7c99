// The two 16-bit floating-point types. They only store: arithmetic on them is done in float.
#pragma once

#include <axfold/core/config.hpp>

#include <bit>

namespace axfold {

// IEEE 754 binary16.
class float16 {
 public:
  float16() = default;

  // Rounds to nearest, ties to even.
  AXFOLD_PER_ISA constexpr explicit float16(float value) noexcept {
    const auto all = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = all & 0x7fff'ffffU;
    std::uint32_t rounded = 0;
    if (magnitude >= 0x4780'0000U) {  // 2^16 and above
      rounded = magnitude > 0x7f80'0000U ? 0x7e00U : 0x7c00U;
    } else if (magnitude < 0x3880'0000U) {  // below 2^-14: adding 0.5 rounds to a multiple of the subnormal step
      rounded = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - 0x3f00'0000U;
    } else {
      rounded = (magnitude - 0x3800'0000U + 0xfffU + ((magnitude >> 13U) & 1U)) >> 13U;
    }
    bits_ = static_cast<std::uint16_t>(rounded | ((all >> 16U) & 0x8000U));
  }

  AXFOLD_PER_ISA constexpr operator float() const noexcept {
    const std::uint32_t magnitude = bits_ & 0x7fffU;
    const std::uint32_t rebias = magnitude >= 0x7c00U ? 0x7000'0000U : 0x3800'0000U;
    const std::uint32_t widened = magnitude < 0x400U
                                      ? std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F)
                                      : (magnitude << 13U) + rebias;
    return std::bit_cast<float>(widened | ((bits_ & 0x8000U) << 16U));
  }

 private:
  std::uint16_t bits_;
};

// The upper half of a float.
class bfloat16 {
 public:
  bfloat16() = default;

  // Rounds to nearest, ties to even.
  AXFOLD_PER_ISA constexpr explicit bfloat16(float value) noexcept {
    const auto all = std::bit_cast<std::uint32_t>(value);
    const bool is_nan = (all & 0x7fff'ffffU) > 0x7f80'0000U;
    bits_ = static_cast<std::uint16_t>((is_nan ? all | 0x40'0000U : all + 0x7fffU + ((all >> 16U) & 1U)) >> 16U);
  }

  AXFOLD_PER_ISA constexpr operator float() const noexcept {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits_) << 16U);
  }

 private:
  std::uint16_t bits_;
};

}  // namespace axfold
