// Compares operands by value, also where no type holds the values of both.
#pragma once

#include <axfold/expr/promotion.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// An integer with one of its size and the other signedness, or a 64-bit one with a double or a complex double.
template <class Compare>
struct by_value {
  AXFOLD_INLINE auto operator()(const auto& a, const auto& b) const {
    using A = value_t<decltype(a)>;
    using B = value_t<decltype(b)>;
    if constexpr (!integer<A> || (integer<B> && std::is_signed_v<B>))
      return compare([](const auto& x, const auto& y) { return Compare{}(y, x); }, b, a);
    else
      return compare(Compare{}, a, b);
  }

 private:
  template <integer A, class B, int N>
  AXFOLD_INLINE static auto compare(const auto& holds, const pack<A, N>& a, const pack<B, N>& b) {
    if constexpr (integer<B>) {
      return select(a < 0, holds(a, pack<A, N>(0)), holds(reinterpret<B>(a), b));
    } else if constexpr (complex_number<B>) {
      return select(b.im == 0, compare(holds, a, b.re), holds(b.im, pack<double, N>(0)));
    } else {
      // A double next to a, and within A's range. Unless b is that very double, both are on the same side of b.
      constexpr double highest = std::is_signed_v<A> ? 0x1p63 - 0x1p10 : 0x1p64 - 0x1p11;
      const auto near = raw_min(convert<double>(a), highest);
      return select(near == b, holds(a, resize<A>(near)), holds(near, b));
    }
  }
};

// The values that a formula can give as it stands.
template <class Formula>
inline constexpr integer_range given_range = may_wrap<Formula> ? range_of_type<value_t<Formula>>() : range_of<Formula>;

// Whether T holds those values, or else is what a formula that is not an integer meets others in.
template <class T, class Formula>
concept holds_values = !integer<value_t<Formula>> || given_range<Formula>.template fits<real_t<T>>();

template <class Compare, class A, int RankA, class B, int RankB>
auto compare_values(expression<A, RankA> a, expression<B, RankB> b) {
  using met = meeting<int, expression<A, RankA>, expression<B, RankB>>;
  using T = typename met::type;
  const auto in = [&]<class U, class V>(auto function, type_list<U, V>) {
    return make_call<bool>(function, converted<U, promoting>(std::move(a)), converted<V, promoting>(std::move(b)));
  };
  using wide = complex_like_t<double, T>;
  constexpr bool rounds_number = std::floating_point<typename met::tensors> && RankA * RankB == 0;
  if constexpr (rounds_number || (holds_values<T, A> && holds_values<T, B>)) {
    return in(Compare{}, type_list<T, T>{});
  } else if constexpr (integer<T>) {
    return in(by_value<Compare>{}, type_list<integer_of_size<sizeof(T), std::is_signed_v<value_t<A>>>,
                                             integer_of_size<sizeof(T), std::is_signed_v<value_t<B>>>>{});
  } else if constexpr (holds_values<wide, A> && holds_values<wide, B>) {
    return in(Compare{}, type_list<wide, wide>{});
  } else {
    return in(by_value<Compare>{}, type_list<std::conditional_t<integer<value_t<A>>, value_t<A>, wide>,
                                             std::conditional_t<integer<value_t<B>>, value_t<B>, wide>>{});
  }
}

// Integer arithmetic below 64 bits is compared by its true value. Met is only named so that complex can be refused.
template <class Met, class Compare, class A, class B>
auto comparison(Compare /*function*/, A&& a, B&& b) {
  const auto side = []<class Formula, int Rank>(expression<Formula, Rank> e) {
    if constexpr (sizeof(value_t<Formula>) < 8)
      return widened<false>(std::move(e));
    else
      return e;
  };
  return made_from<A, B>(
      compare_values<Compare>(side(to_expression(std::forward<A>(a))), side(to_expression(std::forward<B>(b)))));
}

}  // namespace axfold::detail::inline AXFOLD_ISA
