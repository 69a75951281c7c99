// var and stddev: two passes over each block while it is in cache, and Chan's formula between blocks.
#pragma once

#include <axfold/ops/adding.hpp>
#include <axfold/simd/exponential.hpp>

namespace axfold::op::inline AXFOLD_ISA {

// Divides by the count less ddof.
struct var {
  detail::parameter ddof = 0;
};

struct stddev {
  detail::parameter ddof = 0;
};

}  // namespace axfold::op::inline AXFOLD_ISA

namespace axfold::detail::inline AXFOLD_ISA {

template <class Work, int N>
struct moments {
  doubles<N> count;
  total_t<Work, N> mean;             // in twice the precision, since differences between large means must be accurate
  total_t<real_t<Work>, N> squares;  // of the distances from the mean
};

template <class T, class Policy>
struct variance {
  using work = work_t<T, Policy>;
  using wide = in_double_t<T>;
  using results = type_list<real_t<fractional_t<T>>>;
  static constexpr int width = width_for<work>;
  static constexpr bool merges_dearly = true;

  double ddof;
  bool takes_root;

  template <int N>
  moments<work, N> identity() const {
    return {};
  }

  template <int N>
  moments<work, N> combine(const moments<work, N>& a, const moments<work, N>& b) const {
    const doubles<N> count = a.count + b.count;
    const doubles<N> share = b.count / raw_max(count, 1);
    const auto gap = difference(b.mean, a.mean);
    const auto step = gap * share;
    const auto between = dot(step, gap * a.count);
    if constexpr (is_single_precision<work>)
      return {count, a.mean + step, a.squares + b.squares + between};
    else
      return {count, select(a.count == 0, b.mean, a.mean + step), a.squares + b.squares + between};
  }

  auto scan() const { return adding(in_work{}); }

  template <int N>
  void absorb(moments<work, N>& state, const auto& sum, const auto& block) const {
    const doubles<N> inverse = 1 / raw_max(block.count, 1);
    const auto centre = sum * convert<real_t<work>>(inverse);
    const auto [offsets, squares] = deviations(block, centre);
    auto part = about(centre, offsets, squares, block.count, inverse);
    if constexpr (is_single_precision<work>) {
      const auto trusted = isfinite(squares) & (squares >= convert<float>(block.count) * 0x1p-126F);
      if (!every_lane(trusted)) [[unlikely]] {
        // Rounded to float, so that equal elements are all at one small, exact distance.
        const auto safe = convert<wide>(convert<work>(sum_in_range(sum, block, in_work{}) * inverse));
        const auto [wide_offsets, wide_squares] = deviations(block, safe);
        const auto redone = about(safe, wide_offsets, wide_squares, block.count, inverse);
        part.mean = select(trusted, part.mean, redone.mean);
        part.squares = select(trusted, part.squares, redone.squares);
      }
    }
    state = combine(state, part);
  }

  template <int N>
  doubles<N> finish(const moments<work, N>& state, const doubles<N>& /*count*/) const {
    const doubles<N> freedom = state.count - ddof;
    const auto value = keep((freedom > 0) & (state.count > 0), collapse(state.squares) / freedom, not_a_number<double>);
    return takes_root ? sqrt(value) : value;
  }

  static auto mean_of(const auto& state) {
    if constexpr (is_single_precision<work>)
      return twofold<decltype(state.mean)>{state.mean, {}};
    else
      return state.mean;
  }

 private:
  struct in_work {
    auto operator()(const auto& x) const { return convert<work>(x); }
  };

  // The sums of x - centre and of its square.
  template <class Centre>
  static auto deviations(const auto& block, const Centre& centre) {
    const auto offset = [&](const auto& x) {
      return minus_by_fma(convert<value_t<Centre>>(x), beside(block, centre, x));
    };
    const auto squared = [&](const auto& x) { return squared_size(offset(x)); };
    return block.fold(heavy{both_folds{adding(offset), adding<carries_error<T, Policy>>(squared)}});
  }

  // The centre is a rounded mean, and the sum of the offsets tells by how much it misses.
  template <int N>
  static moments<work, N> about(const auto& centre, const auto& offsets, const auto& squares, const doubles<N>& count,
                                const doubles<N>& inverse) {
    const auto total = convert<wide>(offsets);
    const auto miss = total * inverse;
    const auto rest = raw_max(convert<double>(collapse(squares)) - dot(miss, total), 0);
    if constexpr (is_single_precision<work>)
      return {count, convert<wide>(centre) + miss, rest};
    else
      return {count, {centre, miss}, {rest, 0}};
  }

  static auto difference(const auto& a, const auto& b) {
    if constexpr (is_single_precision<work>)
      return a - b;
    else
      return (a.high - b.high) + (a.low - b.low);
  }

  static auto dot(const auto& a, const auto& b) {
    if constexpr (complex_number<T>)
      return a.re * b.re + a.im * b.im;
    else
      return a * b;
  }
};

template <class Op, bool Root>
struct variance_definition : single_op<Op> {
  static constexpr bool adds = true;
  static constexpr bool resumes = false;
  static constexpr bool widens = true;

  template <class T, class Policy>
  static variance<T, Policy> bind(const Op& op) {
    return {op.ddof, Root};
  }
};

template <>
struct definition<op::var> : variance_definition<op::var, false> {};
template <>
struct definition<op::stddev> : variance_definition<op::stddev, true> {};

}  // namespace axfold::detail::inline AXFOLD_ISA
