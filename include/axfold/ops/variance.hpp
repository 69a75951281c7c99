// var and stddev: two passes over each block while it is in cache, and Chan's formula between blocks.
#pragma once

#include <axfold/ops/reframed.hpp>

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

template <class Work, int N>
AXFOLD_INLINE moments<Work, N> moved(const moments<Work, N>& state, const doubles<N>& offset) {
  return {state.count, state.mean + offset, state.squares};
}

// For elements whose squares are in the range of double.
template <class T, class Policy>
struct plain_variance {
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
    state = combine(state, of_block<N>(sum, block));
  }

  template <int N>
  moments<work, N> of_block(const auto& sum, const auto& block) const {
    const doubles<N> inverse = 1 / raw_max(block.count, 1);
    const auto centre = sum * convert<real_t<work>>(inverse);
    const auto [offsets, squares] = deviations(block, centre);
    auto part = about(centre, offsets, squares, block.count);
    if constexpr (is_single_precision<work>) {
      const auto trusted = isfinite(squares) & (squares >= convert<float>(block.count) * 0x1p-100F);
      if (!every_lane(trusted)) [[unlikely]] {
        // Rounded to float, so that equal elements are all at one small, exact distance.
        const auto safe = convert<wide>(convert<work>(sum_in_range(sum, block, in_work{}) * inverse));
        const auto [wide_offsets, wide_squares] = deviations(block, safe);
        const auto redone = about(safe, wide_offsets, wide_squares, block.count);
        part.mean = select(trusted, part.mean, redone.mean);
        part.squares = select(trusted, part.squares, redone.squares);
      }
    }
    return part;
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
  static moments<work, N> about(const auto& centre, const auto& offsets, const auto& squares, const doubles<N>& count) {
    const auto total = convert<wide>(offsets);
    const auto miss = total / raw_max(count, 1);  // exact if all elements are equal, which then leaves no rest
    const auto rest = maximum(convert<double>(collapse(squares)) - dot(miss, total), 0);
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

// The moments of the elements times 2^-exponent.
template <class Work, int N>
struct scaled_moments {
  moments<Work, N> inner;
  doubles<N> exponent;
};

// Blocks of doubles above 2^400 or below 2^-400 are measured in a unit of 2^600 or 2^-600.
template <class T, class Policy>
struct scaled_variance {
  using results = type_list<double>;
  static constexpr int width = width_for<T>;
  static constexpr bool merges_dearly = true;

  plain_variance<T, Policy> inner;

  template <int N>
  scaled_moments<T, N> identity() const {
    return {};
  }

  template <int N>
  scaled_moments<T, N> combine(scaled_moments<T, N> a, scaled_moments<T, N> b) const {
    if (any_lane(a.exponent != b.exponent)) [[unlikely]] {
      const auto larger = select(b.inner.count == 0, a.exponent, raw_max(a.exponent, b.exponent));
      const auto exponent = select(a.inner.count == 0, b.exponent, larger);
      a = in_unit(a, exponent);
      b = in_unit(b, exponent);
    }
    return {inner.combine(a.inner, b.inner), a.exponent};
  }

  auto scan() const { return inner.scan(); }

  template <int N>
  void absorb(scaled_moments<T, N>& state, const auto& sum, const auto& block) const {
    scaled_moments<T, N> part{inner.template of_block<N>(sum, block), 0};
    const doubles<N> size = squared_size(part.inner.mean.high) + part.inner.squares.high;
    const auto trusted = ((size > 0x1p-800) & (size < 0x1p800)) | (block.count == 0);
    if (!every_lane(trusted)) [[unlikely]] {
      using sizes = extreme<T, seeking::largest>;
      const doubles<N> largest = sizes::value(block.fold(sizes{}));
      part.exponent =
          keep(!trusted, select(largest < 0x1p-400, doubles<N>(-600), keep(largest > 0x1p400, doubles<N>(600))));
      if (any_lane((part.exponent != 0) & (largest > 0))) {
        const doubles<N> factor = two_to_the(-part.exponent);
        const auto in_range = [&](const auto& x) { return x * beside(block, factor, x); };
        const mapped_block<std::remove_cvref_t<decltype(block)>, decltype(in_range)> scaled{block, in_range,
                                                                                            block.count};
        part.inner = inner.template of_block<N>(scaled.fold(scan()), scaled);
      }
    }
    state = combine(state, part);
  }

  auto finish(const auto& state, const auto& count) const {
    return as_unrounded(inner.finish(state.inner, count), state.exponent * (inner.takes_root ? 1 : 2));
  }

 private:
  template <int N>
  static scaled_moments<T, N> in_unit(const scaled_moments<T, N>& x, const doubles<N>& exponent) {
    const doubles<N> factor = with_exponent(doubles<N>(1), raw_min(x.exponent - exponent, 0));
    return {{x.inner.count, x.inner.mean * factor, x.inner.squares * factor * factor}, exponent};
  }
};

template <class T, class Policy>
auto variance_of(double ddof, bool takes_root) {
  if constexpr (long_integer<T>)
    return from_largest<T, plain_variance<double, Policy>>{{ddof, takes_root}};
  else if constexpr (std::same_as<real_t<T>, double>)
    return scaled_variance<T, Policy>{{ddof, takes_root}};
  else
    return plain_variance<T, Policy>{ddof, takes_root};
}

template <class Op, bool Root>
struct variance_definition : single_op<Op> {
  static constexpr bool adds = true;
  static constexpr bool resumes = false;
  static constexpr bool widens = true;

  template <class T, class Policy>
  static auto bind(const Op& op) {
    return variance_of<T, Policy>(op.ddof, Root);
  }
};

template <>
struct definition<op::var> : variance_definition<op::var, false> {};
template <>
struct definition<op::stddev> : variance_definition<op::stddev, true> {};

}  // namespace axfold::detail::inline AXFOLD_ISA
