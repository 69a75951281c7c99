// Which kernels serve each op on integers and bool. Those of one width serve both signs, and min as well as max.
#pragma once

#include <axfold/runtime/floating_routines.hpp>
#include <axfold/runtime/unwrapped.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

// The bits that order an integer of either signedness as T, and for `min` backwards.
template <class T>
flipping<T> ordering(bool is_signed, bool backwards) {
  using bits = typename flipping<T>::bits;
  return {static_cast<bits>((is_signed == std::is_signed_v<T> ? 0 : flipping<T>::sign) ^ (backwards ? -1 : 0))};
}

// sum or mean of the integers that are as wide as T.
template <std::signed_integral T>
[[gnu::cold]] reduce_routine integer_sum_routine(reduce_op op, dtype input) {
  const dtype total = is_unsigned_integer(input) ? dtype::u64 : dtype::i64;
  using lane = typename loaded<reducer_t<op::sum, T>, T>::type;
  if constexpr (sizeof(T) < 8 && sizeof(lane) == sizeof(T)) {
    // Where the loads do not widen, signed elements are added as unsigned ones, each half their range too high.
    using U = std::make_unsigned_t<T>;
    const bool is_signed = is_signed_integer(input);
    const auto from = recoded<U>(ordering<U>(is_signed, false));
    const auto unbiased = [lowered = is_signed ? 1.0 : 0.0](const auto& sum, const auto& count) {
      return signed_bits(sum) - (small_integer(count * lowered) << std::numeric_limits<T>::digits);
    };
    if constexpr (sizeof(T) < 4) {
      if (op == reduce_op::mean) {
        return routine_for<U, op::sum>(
            from, [unbiased](const auto& sum, const auto& count) { return averaging{}(unbiased(sum, count), count); });
      }
    }
    return giving(total, routine_for<U, op::sum>(from, unbiased));
  } else {
    constexpr auto own_bits = static_cast<lane>(std::numeric_limits<std::make_unsigned_t<T>>::max());
    const source<recoded_input<T, clearing<lane>, lane>, unmasked, false> from{
        {{is_signed_integer(input) ? lane{-1} : own_bits}}, {}};
    if constexpr (sizeof(T) < 4) {
      if (op == reduce_op::mean) return routine_for<T, op::sum>(from, averaging{});
    }
    return giving(total, routine_for<T, op::sum>(from));
  }
}

// Also min and max, as the max of T, whose signedness is the one that every instruction set compares at that width.
template <class T>
[[gnu::cold]] reduce_routine direct_integer_routine(reduce_op op, dtype input) {
  if (!needs_order(op)) return integer_sum_routine<std::make_signed_t<T>>(op, input);
  const flipping<T> flip = ordering<T>(is_signed_integer(input), op == reduce_op::min);
  return giving(input, routine_for<T, op::max>(recoded<T>(flip), flip));
}

// The other ops whose results are integers, on elements that were widened.
template <std::same_as<std::int64_t> T>
[[gnu::cold]] reduce_routine wide_integer_routine(const reduce_desc& desc, dtype input) {
  const bool is_signed = is_signed_integer(input);
  const dtype total = is_unsigned_integer(input) ? dtype::u64 : dtype::i64;
  if (desc.op == reduce_op::prod)
    return giving(total, routine_for<T, op::prod, no_index_t, in_scalars>(plain_source<T>{}));
  const reduce_routine sum = integer_sum_routine<T>(reduce_op::sum, total);
  if (desc.op == reduce_op::sum_squares) return adjusted<T, integer_square>(true, sum);
  if (desc.op == reduce_op::norm1) return adjusted<T, size_of>(is_signed, sum);

  const bool by_size = desc.op == reduce_op::amax;
  const flipping<T> flip = ordering<T>(is_signed && !by_size, desc.op == reduce_op::min);
  const reduce_routine extremum = desc.indices
                                      ? routine_for<T, op::max, with_index_t, in_scalars>(recoded<T>(flip), flip)
                                      : routine_for<T, op::max>(recoded<T>(flip), flip);
  return adjusted<T, size_of>(is_signed && by_size, giving(is_signed && !by_size ? dtype::i64 : dtype::u64, extremum));
}

// The ops in which terms cancel, or that may have to fill an integer output, on elements that a double cannot hold.
template <long_integer T>
[[gnu::cold]] reduce_routine exact_routine(reduce_op op) {
  const plain_source<T> from{};
  if (op == reduce_op::logsumexp) return routine_for<T, op::logsumexp, no_index_t, in_scalars>(from);
  if (op == reduce_op::prod) return make_routine(unwrapped<true>{}, unwrapped<true>{}, from);
  if (op == reduce_op::sum_squares) return make_routine(unwrapped<false>{}, unwrapped<false>{}, from);
  const auto sum = exact_total<T, false>{};
  if (op == reduce_op::mean) return make_routine(sum, exact_total<T, true>{}, from);
  return make_routine(sum, sum, from);
}

template <class Lazy>
[[gnu::cold]] reduce_routine integer_routine(reduce_desc desc, dtype input, dtype output) {
  const reduce_op op = desc.op;
  const index_t size = bytes_per(input);
  const integer_work work = work_on_integers(desc, input, output);
  if ((needs_order(op) && !desc.indices) || (op == reduce_op::sum && work == integer_work::wrapping) ||
      (op == reduce_op::mean && size < 4)) {
    return size == 1   ? widened<std::uint8_t>(input, direct_integer_routine<std::uint8_t>(op, input))
           : size == 2 ? direct_integer_routine<std::int16_t>(op, input)
           : size == 4 ? direct_integer_routine<std::int32_t>(op, input)
                       : direct_integer_routine<std::int64_t>(op, input);
  }
  if (is_extremum(op) ? size == 8 : work == integer_work::wrapping) {
    return widened<std::int64_t>(input, wide_integer_routine<std::int64_t>(desc, input));
  }
  if (work == integer_work::exact) {
    const bool is_signed = is_signed_integer(input);
    if (is_signed && op != reduce_op::norm1) return widened<std::int64_t>(input, exact_routine<std::int64_t>(op));
    return widened<std::int64_t>(input, adjusted<std::int64_t, size_of>(is_signed, exact_routine<std::uint64_t>(op)));
  }
  // The other results are fractions, or extremes that a floating type holds exactly.
  desc.nan = nan_mode::propagate;
  if (is_extremum(op) && size < 4) return widened<float>(input, floating_routine<float>(desc));
  return widened<double>(input, floating_routine<double>(desc));
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
