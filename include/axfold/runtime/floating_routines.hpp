// Which kernels serve each op on floating-point and complex elements. Only `float` has its own for nearly every op.
#pragma once

#include <axfold/ops/logsumexp.hpp>
#include <axfold/ops/norm.hpp>
#include <axfold/ops/product.hpp>
#include <axfold/ops/sum.hpp>
#include <axfold/ops/variance.hpp>
#include <axfold/runtime/routine_parts.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

template <class T, class Source>
[[gnu::cold]] reduce_routine sum_or_mean(reduce_op op, const Source& from) {
  if (op == reduce_op::mean) return make_routine(reducer_for<T>(op::sum{}), reducer_for<T>(op::mean{}), from);
  return routine_for<T, op::sum>(from);
}

template <class T, class Source>
[[gnu::cold]] reduce_routine norm2_or_squares(reduce_op op, const Source& from) {
  if (op == reduce_op::norm2) return routine_for<T, op::norm2>(from);
  return make_routine(reducer_for<T>(op::norm2{}), reducer_for<T>(op::sum_squares{}), from);
}

template <class T>
auto lp_reducer(const reduce_desc& desc) {
  return with_lp_op(desc, [](const auto& op) { return reducer_for<T>(op); });
}

// min, max and amax as the min of x, -x and -|x|.
template <class T, class Index, bool Scalar = in_packs, class Mask = unmasked>
[[gnu::cold]] reduce_routine least_routine(reduce_op op, const Mask& mask = {}) {
  const signing<T> sign(op == reduce_op::amax, op != reduce_op::min);
  return routine_for<T, op::min, Index, Scalar>(recoded<T>(sign, mask), sign);
}

// x, or |x| for norm1.
template <class T>
clearing<T> terms_of(reduce_op op) {
  return {op == reduce_op::norm1 ? ~flipping<T>::sign : -1};
}

constexpr bool is_plain_sum(reduce_op op) {
  return op == reduce_op::sum || op == reduce_op::mean || op == reduce_op::norm1;
}

constexpr bool adds_squares(reduce_op op) { return op == reduce_op::norm2 || op == reduce_op::sum_squares; }

// prod, logsumexp and the Lp norms are the slowest to compile and to run, so they omit NaN in a pass of its own.
template <class T, bool Scalar>
[[gnu::cold]] reduce_routine costly_routine(const reduce_desc& desc) {
  const bool omits = desc.nan == nan_mode::omit;
  const plain_source<T> from{};
  if (desc.op == reduce_op::prod) {
    return adjusted<T, neutralising<op::prod>>(omits, routine_for<T, op::prod, no_index_t, Scalar>(from));
  }
  if (desc.op == reduce_op::logsumexp) {
    return adjusted<T, neutralising<op::logsumexp>>(omits, routine_for<T, op::logsumexp, no_index_t, Scalar>(from));
  }
  const auto lp = lp_reducer<T>(desc);
  // That pass would double a norm's time. Wide registers compile fast enough to afford float another kernel.
  if constexpr (Scalar == in_packs && register_bytes > 16) {
    if (omits) return make_routine(lp, lp, plain_source<T, true>{});
  }
  return adjusted<T, neutralising<op::sum>>(omits, make_routine(lp, lp, from));
}

// max is the min of -x.
template <class T, class Index, bool OmitNan>
[[gnu::cold]] reduce_routine extremum_routine(reduce_op op) {
  if (op == reduce_op::amax) return routine_for<T, op::amax, Index>(plain_source<T, OmitNan>{});
  const flipping<T> flip{op == reduce_op::max ? flipping<T>::sign : 0};
  return routine_for<T, op::min, Index>(recoded<T, OmitNan>(flip), flip);
}

template <class T, bool OmitNan>
[[gnu::cold]] reduce_routine cheap_routine(const reduce_desc& desc) {
  // A bare sum has no time to spare for a recoding.
  if constexpr (OmitNan) {
    if (desc.op == reduce_op::mean) return routine_for<T, op::mean>(plain_source<T, true>{});
    if (is_plain_sum(desc.op)) return routine_for<T, op::sum>(recoded<T, true>(terms_of<T>(desc.op)));
  } else {
    if (desc.op == reduce_op::norm1) return routine_for<T, op::norm1>(plain_source<T>{});
    if (is_plain_sum(desc.op)) return sum_or_mean<T>(desc.op, plain_source<T>{});
  }
  if (adds_squares(desc.op)) return norm2_or_squares<T>(desc.op, plain_source<T, OmitNan>{});
  if (desc.indices) return extremum_routine<T, with_index_t, OmitNan>(desc.op);
  return extremum_routine<T, no_index_t, OmitNan>(desc.op);
}

template <std::same_as<float> T>
[[gnu::cold]] reduce_routine floating_routine(const reduce_desc& desc) {
  if (!is_plain_sum(desc.op) && !adds_squares(desc.op) && !is_extremum(desc.op)) {
    return costly_routine<T, in_packs>(desc);
  }
  return desc.nan == nan_mode::omit ? cheap_routine<T, true>(desc) : cheap_routine<T, false>(desc);
}

template <std::same_as<double> T>
[[gnu::cold]] reduce_routine floating_routine(const reduce_desc& desc) {
  const reduce_op op = desc.op;
  const bool omits = desc.nan == nan_mode::omit;
  if (op == reduce_op::mean && omits) return routine_for<T, op::mean, no_index_t, in_scalars>(plain_source<T, true>{});
  if (is_plain_sum(op)) {
    return adjusted<T, neutralising<op::sum>>(omits, sum_or_mean<T>(op, recoded<T>(terms_of<T>(op))));
  }
  if (is_extremum(op)) {
    if (!omits && !desc.indices) return least_routine<T, no_index_t>(op);
    // The narrowest registers take the longest to compile for, and an extreme has the same bits in any lanes.
    return least_routine<T, with_index_t, (register_bytes == 16)>(op, nan_filter<T>{omits ? 1.0 : 0.0});
  }
  if (!adds_squares(op)) return costly_routine<T, in_scalars>(desc);
  return adjusted<T, neutralising<op::sum>>(omits, norm2_or_squares<T>(op, plain_source<T>{}));
}

template <half_float T>
[[gnu::cold]] reduce_routine half_routine(const reduce_desc& desc) {
  if (desc.nan == nan_mode::propagate && !desc.indices) {
    // Where no instruction widens a float16, that is nearly all of the work, in a kernel or before it.
    if constexpr (std::same_as<T, bfloat16> || AXFOLD_HAS(__F16C__)) {
      if (desc.op == reduce_op::sum || desc.op == reduce_op::mean) {
        return sum_or_mean<T>(desc.op, source<input<T>, unmasked, false, float>{});
      }
    }
    if (needs_order(desc.op)) {
      const half_ordering order{{static_cast<std::int16_t>(desc.op == reduce_op::min ? INT16_MIN : 0)},
                                static_cast<std::int16_t>(INT16_MAX - infinity_bits<T>)};
      return giving(runtime::dtype_of<T>, routine_for<std::int16_t, op::max>(recoded<std::int16_t>(order), order));
    }
  }
  return widened<float>(runtime::dtype_of<T>, floating_routine<computed_t<T>>(desc));
}

template <class Lazy>
[[gnu::cold]] reduce_routine real_routine(const reduce_desc& desc, dtype input) {
  if (works_in_double(desc, input)) return widened<double>(input, floating_routine<double>(desc));
  if (input == dtype::f16) return half_routine<float16>(desc);
  if (input == dtype::bf16) return half_routine<bfloat16>(desc);
  return widened<float>(input, floating_routine<float>(desc));
}

// The ops that look only at magnitudes are those of real numbers.
template <class T, class Real>
[[gnu::cold]] reduce_routine magnitude_routine(const reduce_desc& desc) {
  reduce_routine routine = floating_routine<Real>(desc);
  routine.input.widen = desc.nan == nan_mode::omit ? &convert_run<T, magnitude_as<Real, true>>
                                                   : &convert_run<T, magnitude_as<Real, false>>;
  routine.input.size = sizeof(Real);
  return routine;
}

template <complex_number T>
[[gnu::cold]] reduce_routine complex_routine(const reduce_desc& desc, dtype input) {
  const source<detail::input<T>, nan_filter<T>, false> from{{}, {desc.nan == nan_mode::omit ? 1.0 : 0.0}};
  const auto routine = [&](const auto& accumulating, const auto& finishing) {
    return widened<T>(input, make_routine<in_scalars>(reducer_for<T>(accumulating), reducer_for<T>(finishing), from));
  };
  switch (desc.op) {
    case reduce_op::sum: return routine(op::sum{}, op::sum{});
    case reduce_op::mean: return routine(op::sum{}, op::mean{});
    case reduce_op::prod: return routine(op::prod{}, op::prod{});
    case reduce_op::norm2: return routine(op::norm2{}, op::norm2{});
    case reduce_op::sum_squares: return routine(op::norm2{}, op::sum_squares{});
    default:
      return input == dtype::c128           ? magnitude_routine<T, double>(desc)
             : works_in_double(desc, input) ? magnitude_routine<std::complex<float>, double>(desc)
                                            : magnitude_routine<std::complex<float>, float>(desc);
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
