// Sources for plans on a GPU, whose type of element is known only at run time. One kernel then serves many types.
#pragma once

#include <axfold/expr/source.hpp>
#include <axfold/runtime/dtype.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

// Each load has only a test before it, and no branch after it, so that many can be in flight.
AXFOLD_INLINE pack<std::int64_t, 1> load_any_integer(dtype type, const std::byte* from) {
  const bool is_signed = is_signed_integer(type);
  const int doublings =
      type == dtype::boolean ? 0 : static_cast<int>(type) - static_cast<int>(is_signed ? dtype::i8 : dtype::u8);
  const std::uint64_t bits = doublings == 0   ? load<std::uint8_t, 1>(from).v
                             : doublings == 1 ? load<std::uint16_t, 1>(from).v
                             : doublings == 2 ? load<std::uint32_t, 1>(from).v
                                              : load<std::uint64_t, 1>(from).v;
  const int spare = is_signed ? 64 - (8 << doublings) : 0;
  return type == dtype::boolean ? std::int64_t{bits != 0} : static_cast<std::int64_t>(bits << spare) >> spare;
}

AXFOLD_INLINE pack<float, 1> load_any_float(dtype type, const std::byte* from) {
  const pack<std::uint32_t, 1> bits =
      type == dtype::f32 ? load<std::uint32_t, 1>(from).v : load<std::uint16_t, 1>(from).v;
  if (type == dtype::f16) return to_float(pack<float16, 1>{resize<std::uint16_t>(bits)});
  return reinterpret<float>(bits << (type == dtype::bf16 ? 16 : 0));
}

// The type must be of the kind of Work, except that a double takes any real one.
template <class Work>
AXFOLD_INLINE pack<Work, 1> load_any(dtype type, const std::byte* from) {
  if constexpr (integer<Work>) {
    return resize<Work>(load_any_integer(type, from));
  } else if constexpr (std::same_as<Work, float>) {
    return load_any_float(type, from);
  } else if constexpr (complex_number<Work>) {
    return type == dtype::c64 ? load_as<Work, std::complex<float>, 1>(from)
                              : load_as<Work, std::complex<double>, 1>(from);
  } else {
    if (type == dtype::f64) return load<double, 1>(from);
    if (type == dtype::u64) return load_as<double, std::uint64_t, 1>(from);
    return is_integral(type) ? convert<double>(load_any_integer(type, from))
                             : convert<double>(load_any_float(type, from));
  }
}

// The elements as Work or, with `Sizes`, their magnitudes. Only floats are worth the compiler's time for unrolled
// loops.
template <class Work, bool Sizes = false>
struct any_source {
  using leaves = type_list<Work>;
  static constexpr bool masked = !integer<Work>;
  static constexpr bool unrolled = std::same_as<Work, float> && !Sizes;

  dtype type;
  bool omits_nan;

  [[nodiscard]] AXFOLD_INLINE bool holds_leaves() const { return type == dtype::f32; }

  template <int N>
  AXFOLD_INLINE auto at(const auto& place) const {
    if constexpr (integer<Work>) {
      const auto x = load_any_integer(type, place[0]);
      return sample<pack<Work, 1>, all_lanes>{resize<Work>(Sizes && type != dtype::u64 ? abs(x) : x), {}};
    } else if constexpr (Sizes) {
      const auto x = load_any<std::complex<Work>>(type, place[0]);
      return sample<pack<Work, 1>, mask<1, 1>>{abs(x), {!omits_nan || !isnan(x).v}};
    } else {
      const auto x = load_any<Work>(type, place[0]);
      return sample<pack<Work, 1>, mask<1, 1>>{x, {!omits_nan || !isnan(x).v}};
    }
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
