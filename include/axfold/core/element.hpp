// The element types, and the types that are derived from them.
#pragma once

#include <axfold/core/float16.hpp>

#include <complex>
#include <concepts>
#include <type_traits>

namespace axfold::detail {

template <class T, class... Ts>
concept one_of = (std::same_as<T, Ts> || ...);

template <std::size_t Bytes>
using signed_of_size = std::conditional_t<
    Bytes == 1, std::int8_t,
    std::conditional_t<Bytes == 2, std::int16_t, std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>>;

template <std::size_t Bytes>
using unsigned_of_size = std::make_unsigned_t<signed_of_size<Bytes>>;

template <std::size_t Bytes, bool Signed>
using integer_of_size = std::conditional_t<Signed, signed_of_size<Bytes>, unsigned_of_size<Bytes>>;

template <class T>
concept integer = std::integral<T> && !std::same_as<T, bool>;

template <class T>
concept half_float = one_of<T, float16, bfloat16>;

template <class T>
concept complex_number = one_of<T, std::complex<float>, std::complex<double>>;

// Kernels know one type for each representation, its `canonical` one. interop/ adds its neighbours' 16-bit floats.
template <class T>
struct element_traits {};

template <class T>
  requires one_of<T, bool, float, double> || half_float<T> || complex_number<T>
struct element_traits<T> {
  using canonical = T;
};

template <integer T>
  requires(sizeof(T) <= 8)
struct element_traits<T> {
  using canonical = integer_of_size<sizeof(T), std::is_signed_v<T>>;
};

template <class T>
using canonical_t = typename element_traits<std::remove_cv_t<T>>::canonical;

template <class T>
struct real_part {
  using type = T;
};

template <class T>
struct real_part<std::complex<T>> {
  using type = T;
};

template <class T>
using real_t = typename real_part<T>::type;

// Real, made complex if Like is.
template <class Real, class Like>
using complex_like_t = std::conditional_t<complex_number<Like>, std::complex<Real>, Real>;

// What arithmetic on T is done in.
template <class T>
using computed_t = std::conditional_t<half_float<T>, float, T>;

// The type of a mean of T.
template <class T>
using fractional_t = std::conditional_t<std::integral<T>, double, computed_t<T>>;

// The type of a sum of T.
template <class T>
using summed_t = std::conditional_t<std::integral<T>, integer_of_size<8, std::is_signed_v<T> || std::same_as<T, bool>>,
                                    computed_t<T>>;

}  // namespace axfold::detail

namespace axfold {

// bool, an integer of 8 to 64 bits, float16, bfloat16, float, double, or std::complex of the last two.
template <class T>
concept element = requires { typename detail::canonical_t<T>; };

}  // namespace axfold
