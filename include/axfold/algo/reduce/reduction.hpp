// A reduction whose operand and options are checked and lowered, and which only lacks its outputs.
#pragma once

#include <axfold/algo/common/delivery.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// What the types of a call know.
struct call_facts {
  known_layout layout;
  axis_bits reduced;  // unless it has `along`
  bool has_along, has_executor, has_new_outputs;

  [[nodiscard]] consteval bool has_one_slice() const { return !has_along && std::popcount(reduced) == layout.rank; }

  // The types can vouch that it is simple, and that it needs neither threads nor packs of slices.
  [[nodiscard]] consteval bool is_lines() const {
    return !has_executor && !has_along &&
           (has_one_slice() ? layout.rank <= 1 : layout.is_small() && std::popcount(reduced) == 1 && has_new_outputs);
  }
};

// For an output that keeps only some of the reduced axes, or has the wrong shape.
template <int Rank, int From>
AXFOLD_SETUP leaf<Rank> aligned_with_ones(leaf<From> out, dims<From> out_extents, dims<Rank> extents,
                                          axis_bits reduced) {
  strided found;
  require(align_output(found, out, out_extents, {extents, reduced}));
  return leaf<Rank>::of(found);
}

// An output with the operand's axes, and stride 0 on the reduced ones.
template <int Rank, class T, int From>
AXFOLD_AT_CALL leaf<Rank> aligned(const view<T, From>& given, const dims<Rank>& extents, axis_bits reduced) {
  const leaf<From> out = leaf_of(given);
  const dims<From>& out_extents = given.extents();
  // The usual output has just the kept axes, or else all.
  leaf<Rank> found{out.data, out.size, {}};
  bool fits = From == Rank - std::popcount(reduced) || From == Rank;
  if constexpr (From > 0) {
    AXFOLD_UNROLL(8)
    for (std::size_t axis = 0, next = 0; axis != found.stride.size(); ++axis) {
      const bool is_reduced = contains(reduced, static_cast<int>(axis));
      if (!fits || (is_reduced && From < Rank)) continue;
      fits = out_extents[next] == (is_reduced ? 1 : extents[axis]);
      found.stride[axis] = out.stride[next++];
    }
  }
  if (fits) return found;
  return leaf<Rank>::of(aligned_with_ones(leaf<From>::of(out), out_extents, extents, reduced));
}

template <class Op, class Source, int Rank>
struct reduction {
  static constexpr std::size_t inputs = Source::leaves::size;

  fold_over<Op, Source> work;
  dims<Rank> extents;
  axis_bits reduced;
  std::array<leaf<Rank>, inputs> leaves;
  keeper owned;

  [[nodiscard]] AXFOLD_AT_CALL reduction_shape shape() const { return {extents, reduced}; }

  // The operands of a plan: the inputs, one to spare, and aligned outputs.
  template <class... Outputs>
  [[nodiscard]] auto operands_with(const Outputs&... outputs) const {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return std::array{std::get<I>(leaves)..., leaf<Rank>{}, outputs...};
    }(std::make_index_sequence<inputs>{});
  }
};

// The axes of `along`, or else those that the call's type has fixed.
template <class... Options>
AXFOLD_AT_CALL axis_bits reduced_axes(axis_bits fixed, [[maybe_unused]] int rank,
                                      [[maybe_unused]] const Options&... options) {
  if constexpr (has_option<kind::along, Options...>) require(get_option<kind::along>(options...).resolve(fixed, rank));
  return fixed;
}

// Throws on a bad parameter or mask.
template <class Binding, class Formula, int Rank, class... Options>
AXFOLD_AT_CALL auto make_reduction(expression<Formula, Rank> x, axis_bits reduced, const Options&... options) {
  require(Binding::check(options...));
  const auto mask = [&] {
    if constexpr (has_option<kind::where, Options...>)
      return mask_among(x.shape, options...);
    else
      return expression<unmasked, 0>{};
  }();
  using elements = source<Formula, decltype(mask.formula), Binding::omits_nan, typename Binding::loaded_as>;
  using op = counted_if<typename Binding::reducer, Binding::counted>;
  reduction<op, elements, Rank> made{
      {op{Binding::make_reducer(options...)}, {x.formula, mask.formula}}, x.shape, reduced, {}, std::move(x.owned)};
  if constexpr (has_option<kind::where, Options...>) made.owned = keep_both(std::move(made.owned), mask.owned);
  if constexpr (!has_option<kind::defer, Options...>)
    require(check_formulas(executor_among(options...), x.formula, mask.formula));
  put_leaves(put_leaves(made.leaves.data(), x), mask);
  return made;
}

template <class... Options>
inline constexpr bool keeps_reduced = has_option<kind::keepdims, Options...> || has_option<kind::along, Options...>;

template <axis_bits Reduced, int Rank, class... Options>
inline constexpr int result_rank = keeps_reduced<Options...> ? Rank : Rank - std::popcount(Reduced);

}  // namespace axfold::detail::inline AXFOLD_ISA
