// Choosing lanes by a mask, and asking about masks.
#pragma once

#include <axfold/lanes/pack.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <std::size_t Bytes, class T, int N>
AXFOLD_INLINE pack<T, N> select(const mask<Bytes, N>& m, const pack<T, N>& yes,
                                const std::type_identity_t<pack<T, N>>& no) {
  if constexpr (complex_number<T>) {
    return {select(m, yes.re, no.re), select(m, yes.im, no.im)};
  } else if constexpr (half_float<T>) {
    return {select(m, yes.bits, no.bits)};
  } else {
    return raw_select(resize<sizeof(T)>(m), yes, no);
  }
}

template <std::size_t Bytes, std::size_t Yes, std::size_t No, int N>
AXFOLD_INLINE mask<Yes, N> select(const mask<Bytes, N>& m, const mask<Yes, N>& yes, const mask<No, N>& no) {
  return (resize<Yes>(m) & yes) | (resize<Yes>(!m) & resize<Yes>(no));
}

// A mask that is known at compile time, and so costs nothing.
struct all_lanes {};

// The lanes of x that are `valid`, and `neutral` in the others.
template <class Valid, class Lanes>
AXFOLD_INLINE Lanes keep(const Valid& valid, const Lanes& x, const std::type_identity_t<Lanes>& neutral) {
  if constexpr (std::same_as<Valid, all_lanes>)
    return x;
  else
    return select(valid, x, neutral);
}

// The same with zero.
template <class Valid, class T, int N>
AXFOLD_INLINE pack<T, N> keep(const Valid& valid, const pack<T, N>& x) {
  if constexpr (complex_number<T>)
    return {keep(valid, x.re), keep(valid, x.im)};
  else
    return keep(valid, x, pack<T, N>{});
}

template <std::size_t A, std::size_t B, int N>
AXFOLD_INLINE mask<B, N> keep(const mask<A, N>& valid, const mask<B, N>& x) {
  return x & resize<B>(valid);
}

template <std::size_t A, std::size_t B, int N>
AXFOLD_INLINE mask<A, N> intersect(const mask<A, N>& a, const mask<B, N>& b) {
  return a & resize<A>(b);
}

AXFOLD_INLINE auto intersect(const auto& a, all_lanes /*b*/) { return a; }

template <std::size_t Bytes, int N>
AXFOLD_INLINE mask<Bytes, N> intersect(all_lanes /*a*/, const mask<Bytes, N>& b) {
  return b;
}

template <std::size_t A, std::size_t B, int N>
AXFOLD_INLINE mask<A, N> unite(const mask<A, N>& a, const mask<B, N>& b) {
  return a | resize<A>(b);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
