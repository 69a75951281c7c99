// assign and eval.
#pragma once

#include <axfold/algo/common/binding.hpp>
#include <axfold/expr/functions.hpp>

#ifdef __CUDACC__
#include <axfold/algo/gpu/assign.hpp>
#else
#include <axfold/algo/elementwise/assign_roads.hpp>
#endif

namespace axfold::detail::inline AXFOLD_ISA {

// The same values, from arithmetic on bytes that stays in narrow lanes.
template <class Formula, int Rank>
AXFOLD_AT_CALL auto narrowed(expression<Formula, Rank> e) {
  if constexpr (narrows<Formula> && !defers<Formula>)
    return with_formula(narrow(e.formula), e);
  else
    return e;
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// out = x, which broadcasts to it. Takes `on`, and `where`, outside which `out` keeps its values.
template <operand Out, operand X, class... Options>
AXFOLD_AT_CALL void assign(Out&& out, X&& x, const Options&... options) {
  detail::accepted<void, detail::kind::on, detail::kind::where>::check<Options...>();
  static_assert(detail::suits_back_end<true, Options...>());
  const auto target = detail::as_output(std::forward<Out>(out));
  using T = detail::canonical_t<typename decltype(target)::value_type>;
  static_assert(detail::rank_of<X&> <= target.rank,
                "axfold: assign needs an output with at least as many axes as the operand");
  detail::check_column_broadcast<detail::marks_of<X>, target.rank>();
  const auto values = detail::converted<T, detail::converting_result>(detail::narrowed(detail::to_expression(x)));
  detail::require(detail::check_broadcast("assign: the operand", values.shape, target.extents()));
  if constexpr (detail::has_option<detail::kind::where, Options...>) {
    const auto& mask = detail::mask_among(target.extents(), options...);
    detail::assign_converted(target,
                             detail::make_call<T>(detail::select_of{}, mask, values, detail::leaf_expression(target)),
                             detail::executor_among(options...));
  } else {
    detail::assign_converted(target, values, detail::executor_among(options...));
  }
}

// The values of x in a tensor of their own. Takes `on`.
template <operand X, class... Options>
auto eval(X&& x, const Options&... options) {
  detail::accepted<void, detail::kind::on>::check<Options...>();
  static_assert(!detail::runs_on_gpu || detail::never<X>, "axfold: eval returns host memory; on the GPU, use assign");
  const auto values = detail::to_expression(x);
  tensor<detail::own_element_t<X>, values.rank> result(detail::unfilled{}, values.shape);
  axfold::assign(result, values, options...);
  return result;
}

}  // namespace axfold::inline AXFOLD_ISA

// So that argument-dependent lookup finds them for an expression too.
namespace axfold::detail::inline AXFOLD_ISA {

using axfold::assign, axfold::eval;

}  // namespace axfold::detail::inline AXFOLD_ISA
