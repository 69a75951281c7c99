// Choosing lanes by a mask, and asking about masks.
#pragma once

#include <axfold/simd/resize.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <std::size_t Bytes, class T, int N>
AXFOLD_INLINE pack<T, N> select(const mask<Bytes, N>& m, const pack<T, N>& yes,
                                const std::type_identity_t<pack<T, N>>& no) {
  if constexpr (complex_number<T>) {
    return {select(m, yes.re, no.re), select(m, yes.im, no.im)};
  } else if constexpr (half_float<T>) {
    return {select(m, yes.bits, no.bits)};
  } else if constexpr (N == 1) {
    return m.v ? yes.v : no.v;
  } else if constexpr (Bytes != sizeof(T)) {
    return select(resize<sizeof(T)>(m), yes, no);
  } else if constexpr (pack<T, N>::split) {
    return {from_storage{}, {select(m.v.lo, yes.v.lo, no.v.lo), select(m.v.hi, yes.v.hi, no.v.hi)}};
  } else {
    return {from_storage{}, xsimd::select(xsimd::batch_bool_cast<T>(m.v), yes.v, no.v)};
  }
}

template <std::size_t Bytes, std::size_t Yes, std::size_t No, int N>
AXFOLD_INLINE mask<Yes, N> select(const mask<Bytes, N>& m, const mask<Yes, N>& yes, const mask<No, N>& no) {
  return (resize<Yes>(m) & yes) | (resize<Yes>(!m) & resize<Yes>(no));
}

// Masks that are known at compile time, and so cost nothing.
struct all_lanes {};
struct no_lanes {};

// A mask that is known to leave out the NaNs of the lanes that it comes with, and nothing else.
template <class Mask>
struct without_nans : Mask {};

// The lanes of x that are `valid`, and `neutral` in the others.
template <class Valid, class Lanes>
AXFOLD_INLINE Lanes keep(const Valid& valid, const Lanes& x, const std::type_identity_t<Lanes>& neutral) {
  if constexpr (std::same_as<Valid, all_lanes>)
    return x;
  else if constexpr (std::same_as<Valid, no_lanes>)
    return neutral;
  else
    return select(valid, x, neutral);
}

// The same with zero, by a bitwise and.
template <class Valid, class T, int N>
AXFOLD_INLINE pack<T, N> keep(const Valid& valid, const pack<T, N>& x) {
  if constexpr (one_of<Valid, all_lanes, no_lanes> || register_bytes == 64)
    return keep(valid, x, pack<T, N>{});
  else if constexpr (complex_number<T>)
    return {keep(valid, x.re), keep(valid, x.im)};
  else
    return reinterpret<T>(signed_bits(x) & signed_bits(resize<sizeof(T)>(valid)));
}

template <std::size_t A, std::size_t B, int N>
AXFOLD_INLINE mask<A, N> intersect(const mask<A, N>& a, const mask<B, N>& b) {
  return a & resize<A>(b);
}

AXFOLD_INLINE auto intersect(const auto& a, all_lanes /*b*/) { return a; }

template <std::size_t A, std::size_t B, int N>
AXFOLD_INLINE mask<A, N> unite(const mask<A, N>& a, const mask<B, N>& b) {
  return a | resize<A>(b);
}

template <std::size_t Bytes, int N>
AXFOLD_INLINE bool any_lane(const mask<Bytes, N>& m) {
  if constexpr (mask<Bytes, N>::split)
    return any_lane(m.v.lo | m.v.hi);
  else if constexpr (N == 1)
    return m.v;
  else
    return xsimd::any(m.v);
}

template <std::size_t Bytes, int N>
AXFOLD_INLINE bool every_lane(const mask<Bytes, N>& m) {
  if constexpr (mask<Bytes, N>::split)
    return every_lane(m.v.lo & m.v.hi);
  else if constexpr (N == 1)
    return m.v;
  else
    return xsimd::all(m.v);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
