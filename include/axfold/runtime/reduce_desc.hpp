// What a reduction plan is to compute, and the checks that it makes of that.
#pragma once

#include <axfold/algo/common/checks.hpp>
#include <axfold/ops/norm.hpp>
#include <axfold/runtime/scalar.hpp>
#include <axfold/runtime/tensor_desc.hpp>

#include <optional>

namespace axfold::runtime {

enum class reduce_op : int {
  sum,
  prod,
  min,
  max,
  amax,
  mean,
  avg = mean,
  norm1,
  norm2,
  norm_lp,
  norm_lp_max,
  norm_lp_sum,
  norm_lp_power_p_max,
  norm_lp_power_p_sum,
  sum_squares,
  logsumexp,
};

enum class nan_mode : int { omit, propagate };

struct reduce_desc {
  reduce_op op = reduce_op::sum;
  std::optional<dtype> compute = std::nullopt;  // the working type is this or wider
  nan_mode nan = nan_mode::propagate;
  std::optional<dtype> indices = std::nullopt;  // for min, max and amax: an integer type
  double p = 2;                                 // p and eps count only for the Lp norms
  double eps = 0;
  std::optional<scalar> if_empty = std::nullopt;  // the result of a slice with no element

  AXFOLD_PER_ISA bool operator==(const reduce_desc&) const = default;
};

}  // namespace axfold::runtime

namespace axfold::runtime::inline AXFOLD_ISA {

// As the enum spells it.
constexpr const char* name_of(reduce_op op) {
  constexpr std::array names{"sum",
                             "prod",
                             "min",
                             "max",
                             "amax",
                             "mean",
                             "norm1",
                             "norm2",
                             "norm_lp",
                             "norm_lp_max",
                             "norm_lp_sum",
                             "norm_lp_power_p_max",
                             "norm_lp_power_p_sum",
                             "sum_squares",
                             "logsumexp"};
  return static_cast<std::size_t>(op) < names.size() ? names[static_cast<std::size_t>(op)] : "unknown";
}

}  // namespace axfold::runtime::inline AXFOLD_ISA

namespace axfold::detail::inline AXFOLD_ISA::plans {

using runtime::nan_mode;
using runtime::reduce_desc;
using runtime::reduce_op;

constexpr bool needs_order(reduce_op op) { return op == reduce_op::min || op == reduce_op::max; }
constexpr bool is_extremum(reduce_op op) { return needs_order(op) || op == reduce_op::amax; }
constexpr bool is_lp(reduce_op op) { return op >= reduce_op::norm_lp && op <= reduce_op::norm_lp_power_p_sum; }

// Whether a compute type holds values that float does not.
constexpr bool exceeds_float(dtype compute) {
  return compute == dtype::f64 || compute == dtype::c128 || (is_integer(compute) && bytes_per(compute) >= 4);
}

inline bool works_in_double(const reduce_desc& desc, dtype input) {
  const bool is_exact = is_extremum(desc.op) && !is_complex(input);
  return exceeds_float(input) || (!is_exact && exceeds_float(desc.compute.value_or(input)));
}

// How a plan on integers works: in 64-bit integers that wrap, in doubles, or in what keeps every digit of a long one.
enum class integer_work : std::uint8_t { wrapping, exact, doubles };

inline integer_work work_on_integers(const reduce_desc& desc, dtype input, dtype output) {
  const reduce_op op = desc.op;
  // A floating compute type asks for more range than 64 bits. A sum of small integers has enough anyway.
  const bool may_wrap = is_integral(desc.compute.value_or(input));
  if (op == reduce_op::sum) return may_wrap || bytes_per(input) < 4 ? integer_work::wrapping : integer_work::exact;
  if (op == reduce_op::prod || op == reduce_op::norm1 || op == reduce_op::sum_squares) {
    if (may_wrap) return integer_work::wrapping;
    return output == dtype::i64 || output == dtype::u64 ? integer_work::exact : integer_work::doubles;
  }
  const bool cancels = op == reduce_op::mean || op == reduce_op::logsumexp;
  return cancels && bytes_per(input) == 8 ? integer_work::exact : integer_work::doubles;
}

// f(the Lp op of a descriptor, with its parameters).
template <class F>
auto with_lp_op(const reduce_desc& desc, const F& f) {
  switch (desc.op) {
    case reduce_op::norm_lp_max: return f(op::norm_lp_max{desc.p, desc.eps});
    case reduce_op::norm_lp_sum: return f(op::norm_lp_sum{desc.p, desc.eps});
    case reduce_op::norm_lp_power_p_max: return f(op::norm_lp_power_p_max{desc.p, desc.eps});
    case reduce_op::norm_lp_power_p_sum: return f(op::norm_lp_power_p_sum{desc.p, desc.eps});
    default: return f(op::norm_lp{desc.p});
  }
}

inline status check_index_type(reduce_op op, dtype indices) {
  if (status checked = check_dtype("indices", indices); !checked.ok()) return checked;
  if (!is_extremum(op)) {
    return status::failure(errc::invalid_argument, "indices: %s has none; only min, max and amax do",
                           runtime::name_of(op));
  }
  if (is_integer(indices)) return {};
  return status::failure(errc::unsupported_type, "indices: the type is %s; it must be an integer type",
                         runtime::name_of(indices));
}

inline status check_desc(const reduce_desc& desc) {
  if (desc.op < reduce_op::sum || desc.op > reduce_op::logsumexp) {
    return status::failure(errc::invalid_argument, "op: %d is no reduce_op; those are from 0 to %d",
                           static_cast<int>(desc.op), static_cast<int>(reduce_op::logsumexp));
  }
  if (desc.nan != nan_mode::omit && desc.nan != nan_mode::propagate) {
    return status::failure(errc::invalid_argument, "nan: %d is no nan_mode; those are 0 (omit) and 1 (propagate)",
                           static_cast<int>(desc.nan));
  }
  if (status checked = check_dtype("compute", desc.compute.value_or(dtype::f32)); !checked.ok()) return checked;
  if (desc.indices) return check_index_type(desc.op, *desc.indices);
  if (!is_lp(desc.op)) return {};
  return with_lp_op(desc, []<class Op>(const Op& op) { return definition<Op>::check(op); });
}

inline status check_types(reduce_op op, dtype input, dtype output) {
  if (!is_complex(input)) return {};
  if (needs_order(op) || op == reduce_op::logsumexp) {
    return status::failure(errc::unsupported_type, "input: the type is %s, but %s takes real elements",
                           runtime::name_of(input), runtime::name_of(op));
  }
  if (is_complex(output) || (op != reduce_op::sum && op != reduce_op::prod && op != reduce_op::mean)) return {};
  return status::failure(errc::unsupported_type, "output: the type is %s, but the %s of %s is complex",
                         runtime::name_of(output), runtime::name_of(op), runtime::name_of(input));
}

inline status check_if_empty(const scalar& value, dtype output) {
  if (status checked = check_scalar("if_empty", value); !checked.ok()) return checked;
  if (is_complex(output) || !is_complex(value.type())) return {};
  return status::failure(errc::unsupported_type, "if_empty: the type is %s, but the output's is %s, which is real",
                         runtime::name_of(value.type()), runtime::name_of(output));
}

// The output's extents of 1 mark them.
inline status find_reduced_axes(axis_bits& reduced, index_span input, index_span output) {
  bool matches = input.size() == output.size();
  for (std::size_t axis = 0; matches && axis < input.size(); ++axis) {
    if (output[axis] == 1) reduced |= axis_bit(static_cast<int>(axis));
    matches = output[axis] == 1 || output[axis] == input[axis];
  }
  if (matches) return {};
  return status::failure(errc::shape_mismatch,
                         "output: the shape is %s and the input's %s; ranks must be equal, and each extent equal or 1",
                         list_text(output).c_str(), list_text(input).c_str());
}

inline status check_slices(const reduce_desc& desc, dtype input, const reduction_shape& shape) {
  if (needs_order(desc.op) && !desc.if_empty && !check_has_elements(shape).ok()) {
    return status::failure(errc::invalid_argument,
                           "input: a reduced axis of %s has extent 0, and %s needs an element; give if_empty",
                           list_text(shape.extents).c_str(), runtime::name_of(desc.op));
  }
  if (!desc.indices) return {};
  const bool may_be_empty = desc.nan == nan_mode::omit && !is_integral(input);
  const index_t highest = with_element(*desc.indices, [&]<class I>() -> index_t {
    if constexpr (integer<I>)
      return highest_index<I>(may_be_empty);
    else
      return 0;
  });
  return check_index_fits(highest, shape.slice_size());
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
