// Turn finished lanes into the elements of an output. Only they know its type, `scaled` and `if_empty`.
#pragma once

#include <axfold/ops/unrounded.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

using int128 = __int128_t;

template <integer Out>
AXFOLD_INLINE Out saturated(int128 exact) {
  return static_cast<Out>(std::clamp<int128>(exact, std::numeric_limits<Out>::min(), std::numeric_limits<Out>::max()));
}

// A result as an output's elements. An integer also gets the digits that a double has no room for.
template <class Out, class Lanes>
AXFOLD_INLINE auto round_into(const Lanes& result) {
  if constexpr (integer<Out> && is_unrounded<Lanes>) {
    const auto whole = round(result.value);
    const auto rest = keep(abs(whole) <= 0x1p64, round((result.value - whole) + result.rest));
    if (!any_lane(rest != 0)) return convert<Out>(whole);
    const auto add = [](double a, double b) {
      return saturated<Out>(static_cast<int128>(a) + static_cast<index_t>(b));
    };
    return select(rest != 0, each_lane<Out>(add, keep(rest != 0, whole), rest), convert<Out>(whole));
  } else {
    return convert_result<Out>(rounded(result));
  }
}

// alpha * mantissa * 2^exponent + beta * old, where either term may be beyond the range of double.
template <class T, int N>
[[gnu::cold, gnu::noinline]] AXFOLD_HOST_DEVICE pack<T, N> scale_out_of_range(const scaling& by,
                                                                              const pack<T, N>& mantissa,
                                                                              const doubles<N>& exponent,
                                                                              const pack<T, N>& old) {
  if constexpr (complex_number<T>) {
    return {scale_out_of_range(by, mantissa.re, exponent, old.re),
            scale_out_of_range(by, mantissa.im, exponent, old.im)};
  } else {
    const auto term = [](const doubles<N>& x, double factor, const doubles<N>& shift) {
      const auto a = split_exponent(x);
      const auto b = split_exponent(doubles<N>(factor));
      const doubles<N> product = a.mantissa * b.mantissa;
      return scientific<double, N>{product, keep(product != 0, a.exponent + b.exponent + shift, -0x1p60)};
    };
    const auto a = term(mantissa, by.alpha, exponent);
    const auto b = term(old, by.beta, 0);
    const doubles<N> top = raw_max(a.exponent, b.exponent);
    return with_exponent(with_exponent(a.mantissa, a.exponent - top) + with_exponent(b.mantissa, b.exponent - top),
                         top);
  }
}

// `plain`, mended where the terms are so large that a double has few digits left for their fractions, or none.
template <int N>
[[gnu::noinline]] AXFOLD_HOST_DEVICE unrounded<double, N> scale_exactly(const scaling& by,
                                                                        const twofold<doubles<N>>& result,
                                                                        const twofold<doubles<N>>& old,
                                                                        const doubles<N>& plain) {
  const auto large = (abs(result.high * by.alpha) >= 0x1p32) | (abs(old.high * by.beta) >= 0x1p32);
  if (!any_lane(large)) return as_unrounded(plain);
  const auto sum = (exact_product(result.high, by.alpha) + exact_product(old.high, by.beta)) +
                   (exact_product(result.low, by.alpha) + exact_product(old.low, by.beta));
  return as_unrounded(select(large & isfinite(sum.low), sum, twofold<doubles<N>>{plain, 0}));
}

// alpha * result + beta * old, converted once. `old` is 0 if beta is.
template <class Out, class Lanes, class Old>
AXFOLD_HOST_DEVICE auto scale_into(const scaling& by, const Lanes& result, const Old& old) {
  if constexpr (integer<Out> && integer<value_t<Lanes>> && std::max(sizeof(Out), sizeof(value_t<Lanes>)) == 8) {
    const auto is_whole = [](doubles<1> factor) {
      return every_lane((factor == floor(factor)) & (abs(factor) < 0x1p62));
    };
    if (is_whole(by.alpha) && is_whole(by.beta)) {
      return each_lane<Out>(
          [&](int128 value, int128 before) {
            return saturated<Out>(static_cast<index_t>(by.alpha) * value + static_cast<index_t>(by.beta) * before);
          },
          result, old);
    }
  }
  using wide = complex_like_t<double, Out>;
  const auto value = convert<wide>(rounded(result));
  auto total = by.beta == 0 ? value * by.alpha : value * by.alpha + convert<wide>(old) * by.beta;
  if constexpr (is_unrounded<Lanes>) {
    const auto lost = (!isfinite(total)) | ((result.exponent < 0) & (squared_size(value) == 0));
    if (any_lane(lost)) [[unlikely]]
      total = select(lost, scale_out_of_range(by, convert<wide>(result.mantissa), result.exponent, convert<wide>(old)),
                     total);
  } else if (!every_lane(isfinite(total))) [[unlikely]] {
    total = select(isfinite(total), total, scale_out_of_range(by, value, doubles<Lanes::width>(0), convert<wide>(old)));
  }
  if constexpr (integer<Out>)
    return round_into<Out>(scale_exactly(by, in_two(result), in_two(old), total));
  else
    return convert_result<Out>(total);
}

struct absent {};

// Turns finished lanes into an output's elements. Scaling is `scaling` and Empty an element, unless they are absent.
template <class Out, class Scaling = absent, class Empty = absent>
struct value_writer {
  using type = Out;
  static constexpr bool may_read = !std::same_as<Scaling, absent>;

  Scaling by;
  Empty if_empty;

  [[nodiscard]] AXFOLD_HOST_DEVICE bool reads() const {
    if constexpr (may_read)
      return by.beta != 0;
    else
      return false;
  }

  template <int N>
  AXFOLD_HOST_DEVICE auto operator()(const auto& result, const doubles<N>& count, const lanes_t<Out, N>& old) const {
    const auto output = [&](const auto& value) {
      if constexpr (may_read)
        return scale_into<Out>(by, value, old);
      else
        return round_into<Out>(value);
    };
    if constexpr (std::same_as<Empty, absent>)
      return output(result);
    else
      return select(count == 0, output(splat<N>(if_empty)), output(result));
  }
};

// The checks have made sure that every index fits, and -1 wraps.
template <class Out>
struct index_writer {
  using type = Out;
  static constexpr bool may_read = false;

  [[nodiscard]] AXFOLD_HOST_DEVICE static bool reads() { return false; }
  AXFOLD_HOST_DEVICE auto operator()(const auto& index, const auto& /*count*/, const auto& /*old*/) const {
    return resize<Out>(index);
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
