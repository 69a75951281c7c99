// The element types as run-time values.
#pragma once

#include <axfold/core/element.hpp>
#include <axfold/core/error.hpp>
#include <axfold/core/type_list.hpp>

namespace axfold::runtime {

// The enums of this namespace are as wide as an int, so that a bad code from a binding stays bad when it is cast.
enum class dtype : int { boolean, i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64, c64, c128 };

using status = detail::status;

}  // namespace axfold::runtime

namespace axfold::detail::inline AXFOLD_ISA::plans {

using runtime::dtype;

// In the order of the enum.
using dtype_elements =
    type_list<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t, std::uint32_t,
              std::uint64_t, float16, bfloat16, float, double, std::complex<float>, std::complex<double>>;

constexpr bool is_between(dtype type, dtype first, dtype last) { return type >= first && type <= last; }
constexpr bool is_known(dtype type) { return is_between(type, dtype::boolean, dtype::c128); }
constexpr bool is_integer(dtype type) { return is_between(type, dtype::i8, dtype::u64); }
constexpr bool is_integral(dtype type) { return is_between(type, dtype::boolean, dtype::u64); }
constexpr bool is_signed_integer(dtype type) { return is_between(type, dtype::i8, dtype::i64); }
constexpr bool is_unsigned_integer(dtype type) { return is_between(type, dtype::u8, dtype::u64); }
constexpr bool is_complex(dtype type) { return is_between(type, dtype::c64, dtype::c128); }

// f.operator()<T>() for the element type T of `type`, or an empty result if there is none.
template <class F>
constexpr auto with_element(dtype type, const F& f) {
  return [&]<class... T>(type_list<T...>) {
    decltype(f.template operator()<float>()) result {};
    int code = 0;
    ((static_cast<dtype>(code++) == type ? void(result = f.template operator()<T>()) : void()), ...);
    return result;
  }(dtype_elements{});
}

constexpr index_t bytes_per(dtype type) {
  return with_element(type, [&]<class T>() { return index_t{sizeof(T)}; });
}

inline status check_dtype(const char* argument, dtype type) {
  if (is_known(type)) return {};
  return status::failure(errc::unsupported_type, "%s: the type %d is no dtype; those are from 0 to %d", argument,
                         static_cast<int>(type), static_cast<int>(dtype::c128));
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans

namespace axfold::runtime::inline AXFOLD_ISA {

template <element T>
inline constexpr dtype dtype_of = []<class... All>(detail::type_list<All...>) {
  int code = 0;
  (void)((!std::same_as<All, detail::canonical_t<T>> && ++code > 0) && ...);
  return static_cast<dtype>(code);
}(detail::plans::dtype_elements{});

// The bytes of one element, or 0 for a value that is no dtype.
constexpr std::size_t size_of(dtype type) { return static_cast<std::size_t>(detail::plans::bytes_per(type)); }

// As the enum spells it.
constexpr const char* name_of(dtype type) {
  constexpr std::array names{"boolean", "i8",  "i16",  "i32", "i64", "u8",  "u16", "u32",
                             "u64",     "f16", "bf16", "f32", "f64", "c64", "c128"};
  return detail::plans::is_known(type) ? names[static_cast<std::size_t>(type)] : "unknown";
}

}  // namespace axfold::runtime::inline AXFOLD_ISA
