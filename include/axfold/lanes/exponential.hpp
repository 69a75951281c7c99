// exp, log and pow. Every rounding is spelled out, so that a result depends neither on the width nor on the optimiser.
// With Fused = false it does not depend on the instruction set either.
#pragma once

#include <axfold/lanes/math.hpp>

#include <numbers>

namespace axfold::detail::inline AXFOLD_ISA {

inline constexpr bool has_fma = runs_on_gpu || AXFOLD_HAS(__FMA__) * AXFOLD_HAS(__AVX2__) + AXFOLD_HAS(__aarch64__) > 0;

// a * b + c
template <bool Fused, class T, int N>
AXFOLD_INLINE pack<T, N> multiply_add(const pack<T, N>& a, const std::type_identity_t<pack<T, N>>& b,
                                      const std::type_identity_t<pack<T, N>>& c) {
  if constexpr (Fused)
    return raw_fma(a, b, c);
  else
    return a * b + c;
}

// Exactly a - b, but on the multipliers, which some processors have apart from their adders.
template <class T, int N>
AXFOLD_INLINE pack<T, N> minus_by_fma(const pack<T, N>& a, const pack<T, N>& b) {
  if constexpr (has_fma && std::floating_point<T> && N > 1)
    return multiply_add<true>(opaque(pack<T, N>(-1)), b, a);
  else
    return a - b;
}

template <class T, int N>
AXFOLD_INLINE pack<T, N> plus_by_fma(const pack<T, N>& a, const pack<T, N>& b) {
  if constexpr (has_fma && std::floating_point<T> && N > 1)
    return multiply_add<true>(opaque(pack<T, N>(1)), b, a);
  else
    return a + b;
}

// The coefficients start with the constant term.
template <bool Fused, const auto& Coefficients, std::size_t From = 0, class T, int N>
AXFOLD_INLINE pack<T, N> polynomial(const pack<T, N>& x) {
  constexpr T coefficient = Coefficients[From];
  if constexpr (From + 1 == Coefficients.size())
    return coefficient;
  else
    return opaque(multiply_add<Fused>(polynomial<Fused, Coefficients, From + 1>(x), x, coefficient));
}

template <std::floating_point T>
struct floating_format {
  using bits = unsigned_of_size<sizeof(T)>;
  static constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  static constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr T whole = 1 / std::numeric_limits<T>::epsilon();
  // Adding this rounds a small number to an integer, and leaves that, biased, in the low bits.
  static constexpr T rounder = T(1.5) * whole + bias;
  // ln 2 in two parts; the first is short enough to multiply by any exponent exactly.
  static constexpr T ln2_high = sizeof(T) == 4 ? T(0x1.62e4p-1) : T(0x1.62e42feep-1);
  static constexpr T ln2_low = sizeof(T) == 4 ? T(0x1.7f7d1cf79abcap-20) : T(0x1.a39ef35793c76p-33);

  // Taylor's series for double. For float, minimax fits with relative errors below 2e-8 and 1e-7.
  static constexpr auto exp_series = [] {
    if constexpr (sizeof(T) == 4) {
      return std::array{1.F, 1.F, 0x1.fffffcp-2F, 0x1.55541ap-3F, 0x1.555822p-5F, 0x1.1267a4p-7F, 0x1.6ae71p-10F};
    } else {
      std::array<T, 14> terms{};
      double factorial = 1;
      for (std::size_t i = 0; i < terms.size(); factorial *= static_cast<double>(++i)) terms[i] = 1 / factorial;
      return terms;
    }
  }();

  static constexpr auto short_exp_series = [] {
    if constexpr (sizeof(T) == 4)
      return std::array{1.F, 0x1.fffff6p-1F, 0x1.fffdc4p-2F, 0x1.555a6cp-3F, 0x1.573a86p-5F, 0x1.0fa80ep-7F};
    else
      return exp_series;
  }();

  static constexpr auto atanh_series = [] {
    std::array<T, sizeof(T) == 4 ? 4 : 10> terms{};
    for (std::size_t i = 0; i < terms.size(); ++i) terms[i] = T(2) / static_cast<T>(2 * i + 3);
    return terms;
  }();
};

// 2^k, for a normal result.
template <class T, int N>
AXFOLD_INLINE pack<T, N> two_to_the(const pack<T, N>& k) {
  using format = floating_format<T>;
  return reinterpret<T>(signed_bits(k + format::rounder) << format::fraction_bits);
}

// x * 2^k for a whole k of at most twice the largest exponent, in two steps so that subnormals and infinity are
// reached.
template <class T, int N>
AXFOLD_INLINE pack<T, N> times_two_to_the(const pack<T, N>& x, const pack<T, N>& k) {
  using format = floating_format<T>;
  const auto half = opaque(k * T(0.5) + format::rounder) - format::rounder;
  return x * two_to_the(half) * two_to_the(k - half);
}

template <class T, int N>
struct scientific {
  pack<T, N> mantissa, exponent;
};

// x = mantissa * 2^exponent, with |mantissa| in [sqrt(1/2), sqrt(2)). Zero, infinity and NaN are their own mantissa.
template <class T, int N>
AXFOLD_INLINE scientific<T, N> split_exponent(const pack<T, N>& x) {
  using format = floating_format<T>;
  using bits = typename format::bits;
  constexpr auto one = std::bit_cast<bits>(T(1));
  constexpr auto root_half = std::bit_cast<bits>(std::numbers::sqrt2_v<T> / 2);
  const auto subnormal = abs(x) < std::numeric_limits<T>::min();
  const auto normal = select(subnormal, x * format::whole, x);
  const auto biased = (reinterpret<bits>(abs(normal)) + (one - root_half)) >> format::fraction_bits;
  const auto mantissa = reinterpret<T>(reinterpret<bits>(normal) + one - (biased << format::fraction_bits));
  const auto exponent = reinterpret<T>(biased | std::bit_cast<bits>(format::whole)) - (format::whole + format::bias);
  return {select(isfinite(x) & (x != 0), mantissa, x), exponent - keep(subnormal, pack<T, N>(format::fraction_bits))};
}

// Each step is taken for up to four registers before the next, or the processor would wait on one long chain.
template <class Lanes>
inline constexpr bool too_wide_to_interleave = Lanes::registers > 4;

template <bool Fused = has_fma, std::floating_point T, int N>
AXFOLD_INLINE pack<T, N> exp(const pack<T, N>& x) {
  if constexpr (too_wide_to_interleave<pack<T, N>>) {
    return {from_storage{}, {exp<Fused>(x.v.lo), exp<Fused>(x.v.hi)}};
  } else {
    using format = floating_format<T>;
    constexpr T normal = sizeof(T) == 4 ? 86 : 707;  // up to this size the result is a normal number
    constexpr T limit = sizeof(T) == 4 ? 105 : 746;  // past this it is 0 or infinity
    const bool tame = !any_lane(magnitude_bits(x) > std::bit_cast<signed_of_size<sizeof(T)>>(normal));
    auto inside = x;
    if (!tame) [[unlikely]]
      inside = fast_math ? maximum(minimum(x, limit), -limit) : raw_max(raw_min(x, limit), -limit);
    constexpr T rounder = format::rounder - format::bias;  // leaves k itself in the low bits
    const auto rounded = opaque(multiply_add<Fused>(inside, std::numbers::log2e_v<T>, rounder));
    const auto k = rounded - rounder;
    const auto rest = multiply_add<Fused>(k, -format::ln2_low, multiply_add<Fused>(k, -format::ln2_high, inside));
    const auto mantissa = polynomial<Fused, format::exp_series>(rest);
    if (!tame) [[unlikely]]
      return times_two_to_the(mantissa, k);
    return reinterpret<T>(signed_bits(mantissa) + (signed_bits(rounded) << format::fraction_bits));
  }
}

// A shorter exp for x <= 1 or NaN, as after taking out a maximum. Results below the normal range become 0.
template <std::floating_point T, int N>
AXFOLD_INLINE pack<T, N> exp_below_peak(const pack<T, N>& x) {
  using format = floating_format<T>;
  if constexpr (too_wide_to_interleave<pack<T, N>>) {
    return {from_storage{}, {exp_below_peak(x.v.lo), exp_below_peak(x.v.hi)}};
  } else {
    constexpr T ln2 = std::numbers::ln2_v<T>;
    constexpr T lowest = -format::bias * ln2;  // where the exponent's bits are all 0
    const auto above = opaque(fast_math ? maximum(x, lowest) : raw_max(x, lowest));
    const auto biased = opaque(multiply_add<has_fma>(above, std::numbers::log2e_v<T>, format::rounder));
    const auto k = opaque(biased - format::rounder);
    // For a float, ln 2 in one part errs by less than x itself was rounded by.
    const auto rest =
        opaque(has_fma && sizeof(T) == 4
                   ? multiply_add<has_fma>(k, -ln2, above)
                   : multiply_add<has_fma>(k, -format::ln2_low, multiply_add<has_fma>(k, -format::ln2_high, above)));
    const auto mantissa = polynomial<has_fma, format::short_exp_series>(rest);
    return mantissa * reinterpret<T>(signed_bits(biased) << format::fraction_bits);
  }
}

template <bool Fused = has_fma, std::floating_point T, int N>
AXFOLD_INLINE pack<T, N> log(const pack<T, N>& x) {
  using format = floating_format<T>;
  if constexpr (pack<T, N>::registers > 1) {
    return {from_storage{}, {log<Fused>(x.v.lo), log<Fused>(x.v.hi)}};
  } else {
    // log(1 + f) = 2 atanh(s) with s = f / (2 + f), arranged so that f itself is the leading term.
    const auto [mantissa, k] = split_exponent(x);
    const auto f = mantissa - 1;
    const auto s = f / (f + 2);
    const auto tail = square(s) * polynomial<Fused, format::atanh_series>(square(s));
    const auto small = multiply_add<Fused>(s, tail - f, k * format::ln2_low) + f;
    const auto special = select(x == 0, pack<T, N>(-infinity<T>), select(x < 0, pack<T, N>(not_a_number<T>), x));
    return select(isfinite(x) & (x > 0), multiply_add<Fused>(k, format::ln2_high, small), special);
  }
}

template <std::floating_point T, int N>
AXFOLD_HOST_DEVICE pack<T, N> pow(const pack<T, N>& x, const std::type_identity_t<pack<T, N>>& y) {
  const auto library = [&] { return each_lane<T>([](T base, T power) { return std::pow(base, power); }, x, y); };
  if constexpr (std::same_as<T, double>) {
    return library();  // exp(y log x) would need a wider type to keep all the digits
  } else {
    const auto whole_power = floor(y) == y;
    const auto ordinary = isfinite(x) & isfinite(y) & ((x > 0) | (whole_power & (x < 0)) | ((x == 0) & (y > 0)));
    const auto size = resize<float>(exp(resize<double>(y) * log(resize<double>(abs(x)))));
    const auto negative = (signed_bits(x) < 0) & whole_power & (floor(y * 0.5F) * 2 != y);
    const auto result = select(negative, -size, size);
    return every_lane(ordinary) ? result : select(ordinary, result, library());
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
