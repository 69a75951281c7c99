// What an op takes of an element.
#pragma once

#include <axfold/ops/op.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

struct itself {
  AXFOLD_INLINE auto operator()(const auto& x) const { return x; }
};

// |x|, in a type that holds it.
struct size_of {
  template <class Lanes>
  AXFOLD_INLINE auto operator()(const Lanes& x) const {
    using T = value_t<Lanes>;
    if constexpr (std::same_as<T, bool>)
      return convert<std::uint8_t>(x);
    else if constexpr (integer<T>)
      return reinterpret<std::make_unsigned_t<T>>(abs(x));
    else
      return abs(convert<computed_t<T>>(x));
  }
};

// In the narrowest lanes that hold it, or modulo 2^64.
struct integer_square {
  template <class Lanes>
  AXFOLD_INLINE auto operator()(const Lanes& x) const {
    using T = value_t<Lanes>;
    if constexpr (sizeof(T) == 1)
      return reinterpret<std::uint16_t>(square(promote<std::int16_t>(x)));
    else if constexpr (sizeof(T) == 2)
      return reinterpret<std::uint32_t>(square(promote<std::int32_t>(x)));
    else
      return square(promote<summed_t<T>>(x));
  }
};

template <class Term, class T>
using term_t = value_t<std::invoke_result_t<Term, lanes_t<T, 1>>>;

// x - origin as a double, for an origin that is no smaller. The difference is taken before anything is rounded.
struct measuring_from {
  template <integer T, int N>
  AXFOLD_INLINE doubles<N> operator()(const pack<T, N>& x, const pack<T, N>& origin) const {
    return doubles<N>(0) - convert<double>(reinterpret<std::uint64_t>(origin - x));
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
