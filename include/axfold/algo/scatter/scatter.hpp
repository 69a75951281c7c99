// scatter_reduce: checks its operands and options, and finds its destination.
#pragma once

#include <axfold/algo/reduce/reduce.hpp>
#include <axfold/algo/scatter/indices.hpp>
#include <axfold/algo/scatter/scalar_source.hpp>
#include <axfold/algo/scatter/scatter_binding.hpp>

#ifdef __CUDACC__
#include <axfold/algo/gpu/scatter.hpp>
#else
#include <axfold/algo/scatter/scatter_lowering.hpp>
#endif

namespace axfold::detail::inline AXFOLD_ISA {

inline status check_source_shape(index_span source, index_span index, index_span out, const index_rule& rule) {
  const auto axis = static_cast<std::size_t>(rule.axis);
  if (!rule.is_line && !std::equal(source.begin(), source.end(), index.begin())) {
    return status::failure(errc::shape_mismatch,
                           "scatter_reduce: the index has shape %s, but the source has %s; they must be equal, or for "
                           "whole slices give a rank-1 index",
                           list_text(index).c_str(), list_text(source).c_str());
  }
  if (!rule.is_line) return check_scatter_shapes(out, index, rule.axis, rule.call);
  if (index[axis] != source[axis]) {
    return status::failure(
        errc::shape_mismatch,
        "scatter_reduce: the index has length %lld, but axis %d of the source, of shape %s, has %lld",
        printed(index[axis]), rule.axis, list_text(source).c_str(), printed(source[axis]));
  }
  for (std::size_t other = 0; other < out.size(); ++other) {
    if (other != axis && source[other] != out[other]) {
      return status::failure(errc::shape_mismatch,
                             "scatter_reduce: the source has shape %s and the destination %s, which differ on axis %zu",
                             list_text(source).c_str(), list_text(out).c_str(), other);
    }
  }
  return {};
}

// What the options say of the destination: `old` is the option that has its old values, and `given` the view or the
// expression that has its shape and type. Either may be `absent`.
template <class... Options>
struct destination {
  static constexpr bool has_self = has_option<kind::self, Options...>;
  static constexpr bool has_into = has_option<kind::into, Options...>;
  static constexpr bool has_count = has_option<kind::slots, Options...>;
  static_assert(has_self || has_into || has_count,
                "axfold: scatter_reduce needs a destination: onto(self), initial(self), num_slots(n) or into(out)");
  static_assert(!(has_self && has_count), "axfold: onto and initial give the number of slots; drop num_slots");
  static_assert(has_self || !has_option<kind::exclude_self, Options...>,
                "axfold: exclude_self needs onto(self) or initial(self)");
  static_assert(!has_self || !has_option<kind::if_empty, Options...>,
                "axfold: under onto and initial a slot that receives nothing keeps its value; drop if_empty");
  static_assert(!has_self || !one_of<index_only_t, Options...>,
                "axfold: onto and initial have values as their result; use with_index");

  static consteval bool names_outputs() {
    if constexpr (has_self && !one_of<with_index_t, Options...>)
      return has_into || option_t<kind::self, Options...>::in_place;
    else
      return has_into;
  }

  static auto old(const Options&... options) {
    if constexpr (has_self)
      return computed_whole(get_option<kind::self>(options...).values, executor_among(options...));
    else
      return absent{};
  }

  static auto given(const Options&... options) {
    if constexpr (has_self)
      return get_option<kind::self>(options...).values;
    else if constexpr (has_into)
      return leaf_expression(std::get<0>(get_option<kind::into>(options...).views));
    else
      return absent{};
  }
};

// A number takes the type of the destination, if one is given.
template <class Given, bool IsIndex, class X>
auto scatter_source(X& x, [[maybe_unused]] const call_executor& executor) {
  if constexpr (number<std::remove_cv_t<X>> && !std::same_as<Given, absent> && !IsIndex) {
    const auto value = to_expression(x).formula.value;
    static_assert(complex_number<value_t<Given>> || !complex_number<std::remove_cv_t<X>>,
                  "axfold: a complex scalar needs a complex destination");
    value_t<Given> fitted{};
    require(convert_scalar(value, fitted));
    return to_expression(fitted);
  } else {
    return with_checked_gathers(to_expression(x), executor);
  }
}

// The element type that the op is bound to.
template <class Source, class Old>
struct scatter_element : std::type_identity<Source> {};

template <class Source, class Formula, int Rank>
  requires(!std::same_as<canonical_t<Source>, value_t<Formula>>)
struct scatter_element<Source, expression<Formula, Rank>> : slot_meeting<canonical_t<Source>, value_t<Formula>> {};

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// Takes each element of the source to the slot that its index names along the axis, in row-major order.
template <reduction_op Op, int Axis, operand Operand, operand Index, option... Options>
auto scatter_reduce(Operand&& elements, Index&& index, const Options&... options) {
  using namespace detail;
  static_assert(definition<Op>::is_single || !has_option<kind::self, Options...>,
                "axfold: op::many takes no old values; give num_slots(n) or into(outputs...)");
  accepted<Op, kind::self, kind::slots, kind::exclude_self, kind::bounds, kind::nan, kind::index, kind::index_as,
           kind::into, kind::where, kind::if_empty, kind::accumulate_as, kind::result_as,
           kind::on>::template check<Options...>();
  using to = destination<Options...>;
  static_assert(suits_back_end<to::names_outputs(), Options...>());
  static_assert(!to::has_self || definition<Op>::resumes || one_of<exclude_self_t, Options...>,
                "axfold: an old value would mislead as this op's first element; add exclude_self");
  decltype(auto) source = widened_operand<Op, Options...>(std::forward<Operand>(elements));
  using Source = decltype(source);
  const auto given = to::given(options...);
  using given_type = std::remove_const_t<decltype(given)>;
  const auto values = scatter_source<given_type, one_of<index_only_t, Options...>>(source, executor_among(options...));
  const auto positions = with_checked_gathers(to_expression(index), executor_among(options...));

  constexpr bool is_scalar = values.rank == 0;
  constexpr int own_rank = [] {
    if constexpr (std::same_as<given_type, absent>)
      return is_scalar ? rank_of<Index&> : rank_of<Source&>;
    else
      return given_type::rank;
  }();
  constexpr int rank = std::max(own_rank, 1);
  static_assert(is_scalar || values.rank == rank, "axfold: the source must be a scalar or have the destination's rank");
  constexpr int axis = resolve_axis<Axis, rank>();
  const auto laid = laid_along<rank>(axis, positions);

  dims<rank> extents = laid.shape;
  if constexpr (!is_scalar) extents = values.shape;
  dims<rank> out_extents = extents;
  if constexpr (!std::same_as<given_type, absent>) out_extents = at_least_a_line(given.shape);
  if constexpr (is_scalar && positions.rank <= 1) {
    extents = out_extents;
    extents.at(axis) = laid.extent(axis);
    require(check_extents(extents));
  }
  if constexpr (to::has_count) {
    out_extents.at(axis) = get_option<kind::slots>(options...).count;
    if (out_extents.at(axis) < 0) {
      raise(status::failure(errc::invalid_argument, "num_slots is %lld; it must be at least 0",
                            printed(out_extents.at(axis))));
    }
  }
  const auto rule = rule_for<decltype(positions), Options...>("scatter_reduce", axis, out_extents.at(axis));
  require(check_source_shape(extents, laid.shape, out_extents, rule));
  const scatter_operands in{values,  laid,       chosen_among(extents, options...), to::old(options...), rule,
                            extents, out_extents};

  using own = std::conditional_t<is_scalar, value_t<decltype(values)>, own_element_t<Source>>;
  using binding = slot_binding<Op, typename scatter_element<own, decltype(in.old)>::type, Options...>;
  if constexpr (!to::has_self) check_empty_slots<binding>();
  if constexpr (std::is_void_v<typename definition<Op>::step>) require(binding::check(apart_from_where(options)...));
  const auto fill = [&]<class... Views>(const Views&... views) {
    const auto outputs = checked_outputs<binding>(out_extents, extents.at(axis), views...);
    scatter_into<Op, binding, canonical_t<typename Views::value_type>...>(outputs, in, options...);
  };

  if constexpr (!to::has_self) {
    return deliver_slots<binding, Source>(out_extents, fill, options...);
  } else {
    const auto& self = get_option<kind::self>(options...);
    using self_type = typename std::remove_cvref_t<decltype(self)>::operand_type;
    using family = std::conditional_t<is_scalar, self_type, Source>;
    if constexpr (!std::remove_cvref_t<decltype(self)>::in_place) {
      using result = named_type_t<kind::result_as, own_element_t<self_type>, Options...>;
      return deliver_slots<binding, family, result>(given.shape, fill, options...);
    } else if constexpr (to::has_into) {
      static_assert(binding::with_positions, "axfold: onto writes in place; for another output use initial(self)");
      std::apply([&](const auto&... views) { fill(self.target, views...); }, get_option<kind::into>(options...).views);
    } else if constexpr (binding::with_positions) {
      auto winners = make_result<family, typename binding::template result_t<1>, own_rank>(given.shape);
      fill(self.target, as_view(winners));
      return winners;
    } else {
      fill(self.target);
    }
  }
}

}  // namespace axfold::inline AXFOLD_ISA
