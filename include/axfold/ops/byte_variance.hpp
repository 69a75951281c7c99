// var and stddev of bytes, from the exact sums of the elements and of their squares.
#pragma once

#include <axfold/ops/integer_sum.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class T>
struct byte_variance {
  using results = type_list<double>;
  static constexpr op_traits traits{.width = width_for<T>, .exact = true, .count = count_use::value};

  template <int N>
  using state = both<doubles<N>, twofold<doubles<N>>>;

  double ddof;
  bool takes_root;

  template <class V>
  AXFOLD_INLINE static state<V::width> identity() {
    return {};
  }
  AXFOLD_INLINE static auto lift(const auto& x) { return as_state(both{x, integer_square{}(x)}); }
  template <int N>
  AXFOLD_INLINE static state<N> combine(const state<N>& a, const state<N>& b) {
    return {a.first + b.first, a.second + b.second};
  }

  // About the whole number nearest to the mean the sums are still exact, and what is left takes at most half.
  template <int N>
  AXFOLD_INLINE doubles<N> finish(const state<N>& sums, const doubles<N>& count) const {
    const doubles<N> centre = round(sums.first / count);
    const doubles<N> sum = sums.first - centre * count;
    const doubles<N> squares = collapse(sums.second + exact_product(-centre, sums.first)) - centre * sum;
    const doubles<N> freedom = count - ddof;
    const auto value = keep((freedom > 0) & (count > 0), (squares - sum * sum / count) / freedom, not_a_number<double>);
    return takes_root ? sqrt(value) : value;
  }

  AXFOLD_INLINE static auto fast_fold() {
    return fold_pair<integer_fold_t<T, itself>, integer_fold_t<T, integer_square>>{};
  }
  AXFOLD_INLINE auto finish_fast(const auto& sums, const auto& count) const { return finish(as_state(sums), count); }
  AXFOLD_INLINE static auto reduce_block(const auto& block, const auto& sums) {
    return block.map([](const auto& each) { return as_state(each); }, sums);
  }

 private:
  template <class Sum, class Squares>
  AXFOLD_INLINE static state<Sum::width> as_state(const both<Sum, Squares>& sums) {
    return {convert<double>(sums.first), {convert<double>(sums.second), 0}};
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
