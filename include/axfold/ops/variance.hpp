// var and stddev: one pass over each block, about the mean of its first elements, and Chan's formula between blocks.
#pragma once

#include <axfold/ops/byte_variance.hpp>
#include <axfold/ops/deviations.hpp>

namespace axfold::op {

// Divides by the count less ddof.
struct var {
  detail::parameter ddof = 0;
};

struct stddev {
  detail::parameter ddof = 0;
};

}  // namespace axfold::op

namespace axfold::detail::inline AXFOLD_ISA {

// Of the elements as they are measured in the frame, if there is one.
template <class Work, class Frame, int N>
struct moments {
  doubles<N> count;
  total_t<Work, N> mean;             // in twice the precision, since differences between large means must be accurate
  total_t<real_t<Work>, N> squares;  // of the distances from the mean
  Frame frame;
};

template <class T, class Policy>
struct variance {
  using work = work_t<T, Policy>;
  using wide = in_double_t<T>;
  using results = type_list<real_t<fractional_t<T>>>;
  static constexpr op_traits traits{.rereads = true};

  // The moments of floats fit a double as they are. Doubles keep their scale, and 64-bit integers their origin.
  static constexpr bool is_scaled = std::same_as<real_t<T>, double>;
  template <int N>
  using frame = std::conditional_t<is_scaled || long_integer<T>, pack<real_t<T>, N>, no_fold::nothing>;
  template <int N>
  using state = moments<work, frame<N>, N>;

  double ddof;
  bool takes_root;

  template <class V>
  AXFOLD_INLINE static state<V::width> identity() {
    state<V::width> none{};
    if constexpr (is_scaled) none.frame = rescaling<double>::up;
    if constexpr (long_integer<T>) none.frame = std::numeric_limits<T>::min();
    return none;
  }

  template <class V>
  AXFOLD_INLINE static state<V::width> lift(const V& x) {
    state<V::width> one{1, {}, {}, {}};
    if constexpr (long_integer<T>) {
      one.frame = x;
    } else {
      auto value = convert<work>(x);
      if constexpr (is_scaled) value = value * (one.frame = rescaling<double>::scale_for(squared_size(value)));
      one.mean = as_total<work>(value);
      one.squares = as_total<real_t<work>>(keep(!isfinite(value), like<real_t<work>, V>(not_a_number<real_t<work>>)));
    }
    return one;
  }

  template <class State>
  AXFOLD_INLINE static State combine(State a, State b) {
    to_one_frame(a, b);
    const auto count = a.count + b.count;
    const auto gap = difference(b.mean, a.mean);
    const auto step = gap * (b.count / raw_max(count, 1));
    const auto squares = a.squares + b.squares + dot(step, gap * a.count);
    return {count, select(a.count == 0, b.mean, a.mean + step), squares, a.frame};
  }

  AXFOLD_INLINE auto finish(const auto& all) const {
    const auto value = takes_root ? sqrt(in_frame(all)) : in_frame(all);
    if constexpr (is_scaled)
      return as_unrounded(value, rescaling<double>::exponent_of(all.frame) * (takes_root ? 1 : 2));
    else
      return value;
  }

  template <class Block>
  AXFOLD_INLINE static auto reduce_block(const Block& block) {
    return deviations<T, Policy>::of(block, [](const auto& sums, const auto& origin, const auto& elements) {
      const auto count = resize<double>(elements);
      const auto total = convert<wide>(sums.first);
      const auto miss = divided(total, raw_max(count, 1));
      const auto left = convert<double>(collapse(sums.second)) - dot(miss, total);  // never -0
      const auto rest = fast_math ? maximum(left, 0) : raw_max(left, 0);
      state<Block::width> part{count, {}, {}, {}};
      if constexpr (is_single_precision<work>) {
        part.mean = convert<wide>(origin.centre) + miss;
        part.squares = rest;
        if constexpr (needs_rescaling<T, Policy>) {
          if (any_lane(origin.frame != 1)) [[unlikely]] {
            const auto undo = 1 / convert<double>(origin.frame);
            part.mean = part.mean * undo;
            part.squares = rest * undo * undo;
          }
        }
      } else {
        part.mean = {origin.centre, miss};
        part.squares = {rest, 0};
        if constexpr (is_scaled || long_integer<T>) part.frame = origin.frame;
      }
      return Block::masked ? choose(count == 0, identity<decltype(count)>(), part) : part;
    });
  }

 protected:
  // The variance of the elements as they are measured.
  AXFOLD_INLINE auto in_frame(const auto& all) const {
    const auto freedom = all.count - ddof;
    return keep((freedom > 0) & (all.count > 0), divided(collapse(all.squares), freedom), not_a_number<double>);
  }

 private:
  // Floats have digits to spare in a double, and slices of one length then share the division.
  AXFOLD_INLINE static auto divided(const auto& x, const auto& count) {
    return is_single_precision<work> ? x * (1 / count) : x / count;
  }

  template <class State>
  AXFOLD_INLINE static void to_one_frame([[maybe_unused]] State& a, [[maybe_unused]] State& b) {
    if constexpr (is_scaled || long_integer<T>) {
      const auto shared = is_scaled ? minimum(a.frame, b.frame) : maximum(a.frame, b.frame);
      for (State* each : {&a, &b}) {
        if (!any_lane(each->frame != shared)) continue;
        if constexpr (is_scaled) {
          const auto factor = shared / each->frame;
          *each = {each->count, each->mean * factor, each->squares * factor * factor, shared};
        } else {
          *each = {each->count, each->mean + measuring_from{}(each->frame, shared), each->squares, shared};
        }
      }
    }
  }

  AXFOLD_INLINE static auto difference(const auto& a, const auto& b) {
    if constexpr (is_single_precision<work>)
      return a - b;
    else
      return (a.high - b.high) + (a.low - b.low);
  }

  AXFOLD_INLINE static auto dot(const auto& a, const auto& b) {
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
  static auto bind(const Op& op) {
    return std::conditional_t<integer<T> && sizeof(T) == 1, byte_variance<T>, variance<T, Policy>>{op.ddof, Root};
  }
};

template <>
struct definition<op::var> : variance_definition<op::var, false> {};
template <>
struct definition<op::stddev> : variance_definition<op::stddev, true> {};

}  // namespace axfold::detail::inline AXFOLD_ISA
