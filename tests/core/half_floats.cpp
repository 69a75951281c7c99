#include <axfold/axfold.hpp>
#include <bit>
#include <catch2/catch_template_test_macros.hpp>
#include <cmath>
#include <cstdint>

namespace {

using axfold::bfloat16;
using axfold::float16;

template <class Half>
constexpr int fraction_bits = std::is_same_v<Half, float16> ? 10 : 7;

template <class Half>
constexpr int infinity_bits = 0x7fff >> fraction_bits<Half> << fraction_bits<Half>;

// By the definition of the format. The pattern of infinity gives the power of two that would follow the largest value.
template <class Half>
double value_of(int bits) {
  constexpr int one = 1 << fraction_bits<Half>, bias = infinity_bits<Half> / one / 2;
  const int exponent = bits / one, fraction = bits % one;
  return std::ldexp(exponent == 0 ? fraction : one + fraction, std::max(exponent, 1) - bias - fraction_bits<Half>);
}

template <class Half>
float decode(int bits) {
  return std::bit_cast<Half>(static_cast<std::uint16_t>(bits));
}

template <class Half>
int encode(float x) {
  return std::bit_cast<std::uint16_t>(Half(x));
}

TEMPLATE_TEST_CASE("a 16-bit float widens exactly and narrows to the nearest, ties to even", "", float16, bfloat16) {
  using Half = TestType;
  static_assert(sizeof(Half) == 2 && std::is_trivially_copyable_v<Half>);
  static_assert(std::is_convertible_v<Half, float> && !std::is_convertible_v<float, Half>);

  for (int bits = 0; bits < infinity_bits<Half>; ++bits) {
    const auto value = static_cast<float>(value_of<Half>(bits));
    const auto tie = static_cast<float>((value_of<Half>(bits) + value_of<Half>(bits + 1)) / 2);
    const bool right = decode<Half>(bits) == value && decode<Half>(bits | 0x8000) == -value &&
                       encode<Half>(value) == bits && encode<Half>(-value) == (bits | 0x8000) &&
                       encode<Half>(tie) == bits + bits % 2 && encode<Half>(std::nextafter(tie, 0.0F)) == bits &&
                       encode<Half>(std::nextafter(tie, INFINITY)) == bits + 1;
    if (!right) FAIL("bits " << bits);
  }

  CHECK(decode<Half>(infinity_bits<Half>) == INFINITY);
  CHECK(encode<Half>(INFINITY) == infinity_bits<Half>);
  CHECK(encode<Half>(std::numeric_limits<float>::max()) == infinity_bits<Half>);
  CHECK(std::isnan(decode<Half>(infinity_bits<Half> + 1)));
  for (const std::uint32_t nan : {0x7f800001U, 0x7fc00000U, 0xffffffffU})
    CHECK(std::isnan(static_cast<float>(Half(std::bit_cast<float>(nan)))));
}

}  // namespace
