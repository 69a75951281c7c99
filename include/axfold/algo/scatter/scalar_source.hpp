// Converts the scalar source of a scatter to its destination's type.
#pragma once

#include <axfold/core/error.hpp>
#include <axfold/ops/definition.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// A fraction is truncated. Fails for a value that To cannot hold.
template <class From, class To>
status convert_scalar(From value, To& to) {
  if constexpr (complex_number<From> && !complex_number<To>) {
    return status::failure(errc::invalid_argument,
                           "scatter: the scalar (%g, %g) is complex, but the destination is real", double{value.real()},
                           double{value.imag()});
  } else if constexpr (complex_number<To>) {
    const std::complex<double> wide = to_array(convert<std::complex<double>>(splat<1>(value)))[0];
    real_t<To> re{}, im{};
    if constexpr (!complex_number<From>) {
      if (status checked = convert_scalar(value, re); !checked.ok()) return checked;
    } else {
      if (status checked = convert_scalar(wide.real(), re); !checked.ok()) return checked;
      if (status checked = convert_scalar(wide.imag(), im); !checked.ok()) return checked;
    }
    to = {re, im};
    return {};
  } else {
    const doubles<1> wide = convert<double>(splat<1>(value));
    bool fits = true;
    if constexpr (std::integral<To>) {
      using limits = std::numeric_limits<To>;
      using whole = integer_of_size<8, limits::is_signed>;
      if constexpr (std::integral<From>) {
        fits = std::cmp_greater_equal(+value, +limits::min()) && std::cmp_less_equal(+value, +limits::max());
      } else {
        const double cut = std::trunc(wide.v);
        fits = isfinite(wide).v && cut >= static_cast<double>(limits::min()) && cut < std::ldexp(1.0, limits::digits);
      }
      to = static_cast<To>(convert<whole>(splat<1>(value)).v);
    } else {
      to = to_array(convert<To>(splat<1>(value)))[0];
      fits = !isfinite(wide).v || isfinite(convert<double>(splat<1>(to))).v;
    }
    if (fits) return {};
    return status::failure(errc::invalid_argument,
                           "scatter: the scalar %.20Lg does not fit the destination's type, %s of %zu bits",
                           static_cast<long double>(static_cast<computed_t<From>>(value)),
                           std::same_as<To, bool>   ? "a bool"
                           : std::is_unsigned_v<To> ? "an unsigned integer"
                           : integer<To>            ? "a signed integer"
                                                    : "a float",
                           8 * sizeof(To));
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
