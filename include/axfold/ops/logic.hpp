// count, any and all.
#pragma once

#include <axfold/ops/definition.hpp>

namespace axfold::op {

struct count {};
struct any {};
struct all {};

}  // namespace axfold::op

namespace axfold::detail::inline AXFOLD_ISA {

// Any op can have its elements counted, so this one has nothing to do.
struct counter : no_fold {
  using results = type_list<index_t>;
  static constexpr op_traits traits{.exact = true, .count = count_use::value};

  AXFOLD_INLINE static auto finish(nothing /*state*/, const auto& count) { return small_integer(count); }
};

// Whether some element is true or, for `all`, whether none is false.
template <class T, bool Sought>
struct search {
  using flag = signed_of_size<sizeof(real_t<T>)>;
  using results = type_list<bool>;
  static constexpr op_traits traits{.width = width_for<flag>, .exact = true, .long_runs = true};

  template <class V>
  AXFOLD_INLINE static like<flag, V> identity() {
    return 0;
  }
  AXFOLD_INLINE static auto lift(const auto& x) {
    const auto truth = resize<sizeof(flag)>(convert<bool>(x));
    return signed_bits(Sought ? truth : !truth);
  }
  AXFOLD_INLINE static auto combine(const auto& a, const auto& b) { return a | b; }
  AXFOLD_INLINE static auto is_settled(const auto& found) { return as_mask(found); }
  AXFOLD_INLINE static auto finish(const auto& found) { return Sought ? as_mask(found) : !as_mask(found); }
};

template <>
struct definition<op::count> : single_op<op::count> {
  static constexpr bool resumes = false;

  template <class T, class Policy>
  static counter bind(const op::count& /*op*/) {
    return {};
  }
};

template <class Op, bool Sought>
struct search_definition : single_op<Op> {
  template <class T, class Policy>
  static search<T, Sought> bind(const Op& /*op*/) {
    return {};
  }
};

template <>
struct definition<op::any> : search_definition<op::any, true> {};
template <>
struct definition<op::all> : search_definition<op::all, false> {};

}  // namespace axfold::detail::inline AXFOLD_ISA
