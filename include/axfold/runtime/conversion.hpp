// Conversions of dense runs, behind function pointers. They let a few kernels serve every input and output type.
#pragma once

#include <axfold/cpu/reduce/leaf_reader.hpp>
#include <axfold/ops/writers.hpp>
#include <axfold/runtime/scalar.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

// These functions take whole packs of this many elements, so a run needs room up to the end of its last.
inline constexpr int conversion_lanes = 16;

constexpr index_t padded(index_t count) { return (count + conversion_lanes - 1) & -index_t{conversion_lanes}; }

template <class From, class Function>
AXFOLD_KERNEL void convert_run(std::byte* to, const std::byte* from, index_t count) {
  for (index_t i = 0; i < count; i += conversion_lanes) {
    auto lanes = Function{}(load<From, conversion_lanes>(from + i * index_t{sizeof(From)}));
    store(to + i * index_t{sizeof(value_t<decltype(lanes)>)}, lanes);
  }
}

// To uint8_t, int64_t, float, double or complex<double>. Null if the bits can stay as they are.
template <class Wide>
conversion widening(dtype from) {
  return with_element(from, []<class T>() -> conversion {
    constexpr bool is_of_its_kind =
        complex_number<T> == complex_number<Wide> && (std::integral<T> || !std::integral<Wide>);
    constexpr bool differs =
        sizeof(T) < sizeof(Wide) || std::same_as<T, bool> || (std::integral<T> && std::same_as<Wide, double>);
    if constexpr (is_of_its_kind && differs)
      return &convert_run<T, promoting<Wide>>;
    else
      return nullptr;
  });
}

// The other members of a run of unrounded results, each in an array of its own.
struct lost_parts {
  std::byte *rest, *mantissa, *exponent;
};

// Writes results as an output's elements. It reads those first if `by` is given and has a beta. `lost` may be null.
using narrowing = void (*)(std::byte* to, const std::byte* from, const lost_parts* lost, index_t count,
                           const scaling* by);

template <class Wide, int N>
AXFOLD_INLINE auto load_results(const std::byte* from, [[maybe_unused]] const lost_parts* lost, index_t first) {
  constexpr index_t size = sizeof(Wide);
  const auto value = load<Wide, N>(from + first * size);
  if constexpr (integer<Wide>) {
    return value;
  } else {
    if (lost == nullptr) return as_unrounded(value);
    return unrounded<Wide, N>{value, load<double, N>(lost->rest + first * 8),
                              load<Wide, N>(lost->mantissa + first * size),
                              load<double, N>(lost->exponent + first * 8)};
  }
}

// Shared by all outputs of one kind. Saturating first to the widest of them and then to their own changes nothing.
template <class Result, class Old>
AXFOLD_KERNEL Old scaled_widely(const scaling& by, const Result& result, const Old& old) {
  return scale_into<value_t<Old>>(by, result, old);
}

template <class Wide, class Out>
AXFOLD_KERNEL void narrow_run(std::byte* to, const std::byte* from, const lost_parts* lost, index_t count,
                              const scaling* by) {
  // Only floating types are common enough to be worth the compiler's time for packs.
  constexpr int lanes = std::same_as<Wide, double> && std::floating_point<computed_t<Out>> ? conversion_lanes : 1;
  using wide_out = std::conditional_t<integer<Out>, summed_t<Out>, complex_like_t<double, Out>>;
  for (index_t i = 0; i < count; i += lanes, to += lanes * sizeof(Out)) {
    auto result = load_results<Wide, lanes>(from, lost, i);
    const auto scaled = [&] {
      return scaled_widely(*by, result,
                           by->beta != 0 ? convert<wide_out>(load<Out, lanes>(to)) : pack<wide_out, lanes>{});
    };
    if constexpr (std::same_as<Wide, wide_out>)
      store(to, convert_result<Out>(by != nullptr ? scaled() : rounded(result)));
    else
      store(to, by != nullptr ? convert_result<Out>(scaled()) : round_into<Out>(result));
  }
}

template <class Wide>
narrowing narrowing_to(dtype output) {
  return with_element(output, []<class Out>() -> narrowing {
    if constexpr (complex_number<Out> || !complex_number<Wide>)
      return &narrow_run<Wide, Out>;
    else
      return nullptr;
  });
}

// Copies `count` elements of 1, 2, 4, 8 or 16 bytes. Strides are in bytes.
inline void copy_run(std::byte* to, index_t to_stride, const std::byte* from, index_t from_stride, index_t size,
                     index_t count) {
  const auto copy = [&]<std::size_t Size>() {
    for (index_t i = 0; i < count; ++i) std::memcpy(to + i * to_stride, from + i * from_stride, Size);
  };
  if (to_stride == size && from_stride == size && count >= conversion_lanes) {
    std::memcpy(to, from, static_cast<std::size_t>(count * size));
    return;
  }
  switch (size) {
    case 1: return copy.template operator()<1>();
    case 2: return copy.template operator()<2>();
    case 4: return copy.template operator()<4>();
    case 8: return copy.template operator()<8>();
    default: return copy.template operator()<16>();
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
