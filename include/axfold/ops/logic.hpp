// count, any and all.
#pragma once

#include <axfold/ops/model.hpp>

namespace axfold::op::inline AXFOLD_ISA {

struct count {};
struct any {};
struct all {};

}  // namespace axfold::op::inline AXFOLD_ISA

namespace axfold::detail::inline AXFOLD_ISA {

// The kernels count for every op, so this one has nothing to do. It is its own fold.
struct counter {
  struct nothing {};
  using results = type_list<index_t>;
  static constexpr int width = 16;

  template <int N>
  nothing identity() const {
    return {};
  }

  static nothing lift(const auto& /*x*/, const auto& /*valid*/) { return {}; }
  static nothing combine(nothing /*a*/, nothing /*b*/) { return {}; }
  static counter scan() { return {}; }
  static void absorb(nothing /*state*/, nothing /*scanned*/, const auto& /*block*/) {}
  static auto finish(nothing /*state*/, const auto& count) { return small_integer(count); }
};

// Whether some element is true or, for `all`, whether none is false. It is its own fold.
template <class T, bool Sought>
struct search {
  using flag = signed_of_size<sizeof(real_t<T>)>;
  using results = type_list<bool>;
  static constexpr int width = width_for<flag>;

  template <int N>
  pack<flag, N> identity() const {
    return 0;
  }

  auto lift(const auto& x, const auto& valid) const {
    const auto truth = resize<sizeof(flag)>(convert<bool>(x));
    return keep(valid, signed_bits(Sought ? truth : !truth));
  }

  auto combine(const auto& a, const auto& b) const { return a | b; }
  search scan() const { return {}; }
  void absorb(auto& found, const auto& part, const auto& /*block*/) const { found = found | part; }
  auto finish(const auto& found, const auto& /*count*/) const { return Sought ? as_mask(found) : !as_mask(found); }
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
