// gather, as a formula: its table's leaves stand still along the axis, and it reads at an offset from where they are.
#pragma once

#include <axfold/algo/reduce/reduce.hpp>
#include <axfold/algo/scatter/indices.hpp>
#include <axfold/expr/adaptors.hpp>
#include <axfold/expr/table_leaf.hpp>

#ifdef __CUDACC__
#include <axfold/algo/gpu/index_check.hpp>
#else
#include <axfold/algo/scatter/index_check.hpp>
#include <axfold/cpu/map/gathered_lanes.hpp>
#endif

namespace axfold::detail::inline AXFOLD_ISA {

template <class Table, class Index, int Rank, bool Wraps, class Leaves = typename Table::leaves,
          class Each = std::make_index_sequence<Leaves::size>>
struct gathering;

template <class Table, class Index, int Rank, bool Wraps>
inline constexpr bool composite<gathering<Table, Index, Rank, Wraps>> = true;

template <class Table, class Index, int Rank, bool Wraps, class... T, std::size_t... I>
struct gathering<Table, Index, Rank, Wraps, type_list<T...>, std::index_sequence<I...>> {
  using value_type = value_t<Table>;
  using leaves = joined_t<type_list<std::conditional_t<true, lane_address, T>...>, typename Index::leaves>;

  std::tuple<Table, Index> arguments;
  std::array<table_leaf, sizeof...(T)> tables;
  index_rule rule;
  // The whole index, whatever part of the result is used.
  dims<Rank> index_extents;
  std::array<leaf<Rank>, Index::leaves::size> index_leaves;

  [[nodiscard]] status check(const auto& executor) const {
    return check_indices(rule, expression<Index, Rank>{std::get<1>(arguments), index_extents, index_leaves, {}},
                         executor);
  }

  [[nodiscard]] bool picks_rows(const auto* own) const {
    return !has_address_leaf<typename Table::leaves> && ((own[I].stride == index_t{sizeof(T)}) && ...) &&
           std::all_of(own + sizeof...(T), own + leaves::size, [](const auto& x) { return x.stride == 0; });
  }

  // A back end knows how its kernels give the places of lanes.
  template <std::size_t First, int N>
  AXFOLD_INLINE auto at(const auto& place) const {
    return gathered_lanes<First, N>(*this, place, type_list<T...>{}, std::index_sequence<I...>{});
  }

  template <std::size_t First, int N>
  AXFOLD_INLINE pack<index_t, N> index_at(const auto& place) const {
    return index_as<index_t>(given_index_at<First, N>(place));
  }

  template <std::size_t First, int N>
  AXFOLD_INLINE auto given_index_at(const auto& place) const {
    return std::get<1>(arguments).template at<First + sizeof...(T), N>(place);
  }

  // `Lane` holds the extent.
  template <class Lane, class Given, int N>
  AXFOLD_INLINE pack<Lane, N> index_as(const pack<Given, N>& given) const {
    const auto index = resize<Lane>(given);
    if constexpr (Wraps)
      return index + keep(index < 0, pack<Lane, N>(rule.extent));
    else
      return index;
  }
};

template <class T, class Table, class Index, int Rank, bool Wraps>
inline constexpr bool is_all_floating<T, gathering<Table, Index, Rank, Wraps>> = is_all_floating<T, Table>;

// Arithmetic in the table is widened like any other.
template <class Table, class Index, int Rank, bool Wraps>
inline constexpr integer_range range_of<gathering<Table, Index, Rank, Wraps>> = range_of<Table>;

template <widening How, class Table, class Index, int Rank, bool Wraps>
auto widen(const gathering<Table, Index, Rank, Wraps>& formula) {
  const auto& [table, index] = formula.arguments;
  return gathering<decltype(widen<How>(table)), Index, Rank, Wraps>{
      {widen<How>(table), index}, formula.tables, formula.rule, formula.index_extents, formula.index_leaves};
}

template <class X, class Index, class... Options>
consteval void check_gather() {
  accepted<void, kind::bounds>::check<Options...>();
  static_assert(!one_of<bounds::drop_t, Options...>, "axfold: gather needs a value for every index, so it cannot drop");
  static_assert(!defers<decltype(expression_t<X>::formula)> && !defers<decltype(expression_t<Index>::formula)>,
                "axfold: gather takes no deferred reduction; eval it first");
}

// `laid` is the index with the result's axes, and `index` the same as its errors are to name it.
template <bool Wraps, class Table, int From, class Index, int IndexRank, int Rank>
auto gathered(expression<Table, From> table, const expression<Index, Rank>& laid,
              const expression<Index, IndexRank>& index, const index_rule& rule, const dims<Rank>& shape) {
  require(check_extents(shape));
  expression<gathering<Table, Index, IndexRank, Wraps>, Rank> result{
      {{table.formula, laid.formula}, {}, rule, index.shape, index.leaves},
      shape,
      {},
      keep_both(std::move(table.owned), laid.owned)};
  put_leaves(put_leaves(result.leaves.data(), table), laid);
  for (std::size_t i = 0; i < table.leaves.size(); ++i) {
    // The leaf takes the whole axis as one element, so that the tests for overlap see all that may be read.
    strided leaf = result.leaves[i];
    const index_t stride = std::exchange(leaf.stride[rule.axis], 0);
    const index_t reach = table.size() > 0 ? stride * (rule.extent - 1) : 0;
    const index_t origin = std::max<index_t>(-reach, 0);
    leaf.data -= origin;
    leaf.size += absolute(reach);
    for (int other = 0; other < Rank; ++other) leaf.stride[other] *= result.extent(other) > 1 ? 1 : 0;
    const address_range starts = addresses(leaf, result.shape);
    result.leaves[i] = detail::leaf<Rank>::of(leaf);
    result.formula.tables[i] =
        table_leaf{origin, stride, {starts.first, starts.last + leaf.size - 1}, starts.first == starts.last};
  }
  return result;
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// The elements of x that the index names along the axis: whole slices for an index of rank 1, else one for each of its
// elements. Takes bounds::check, bounds::wrap or bounds::unchecked.
template <int Axis, operand X, operand Index, option... Options>
auto gather(X&& x, Index&& index, const Options&... /*options*/) {
  using namespace detail;
  check_gather<X, Index, Options...>();
  auto table = to_expression(std::forward<X>(x));
  const auto positions = to_expression(std::forward<Index>(index));
  constexpr int rank = std::max(table.rank, 1);
  constexpr int axis = resolve_axis<Axis, rank>();
  const auto extents = at_least_a_line(table.shape);
  const auto laid = laid_along<rank>(axis, positions);
  const auto rule = rule_for<decltype(positions), Options...>("gather", axis, extents.at(axis));
  if (!rule.is_line) require(check_scatter_shapes(extents, laid.shape, axis, rule.call, "operand"));

  auto shape = rule.is_line ? extents : laid.shape;
  shape.at(axis) = laid.extent(axis);
  auto result = gathered<one_of<bounds::wrap_t, Options...>>(std::move(table), laid, laid, rule, shape);
  constexpr mark_bits marks = marks_at_rank<X, rank> | (marks_of<Index> & mark::transient);
  return with_marks<marks>(std::move(result));
}

// The same for an index of any rank, whose axes take the place of that one.
template <int Axis, operand X, operand Index, option... Options>
auto take(X&& x, Index&& index, const Options&... options) {
  using namespace detail;
  constexpr int from = rank_of<X>, added = rank_of<Index>, rank = from + added - 1;
  constexpr int axis = resolve_axis<Axis, from>();
  if constexpr (added == 0) {
    return axfold::chip<axis>(axfold::gather<axis>(std::forward<X>(x), std::forward<Index>(index), options...), 0);
  } else {
    check_gather<X, Index, Options...>();
    const auto table = to_expression(std::forward<X>(x));
    const auto positions = to_expression(std::forward<Index>(index));
    axis_map<from, rank> table_axes;
    axis_map<added, rank> index_axes;
    for (int i = 0; i < from; ++i) table_axes.take(i <= axis ? i : i + added - 1, i, table.shape);
    for (int i = 0; i < added; ++i) index_axes.take(axis + i, i, positions.shape);
    auto shape = table_axes.extents;
    std::copy(positions.shape.begin(), positions.shape.end(), shape.begin() + axis);
    const auto mapped = [](const auto& e, const auto& map) {
      return remap(e, [&](const auto& /*extents*/) { return map; });
    };
    index_rule rule = rule_for<decltype(positions), Options...>("take", axis, table.extent(axis));
    rule.is_line = false;
    return with_marks<(marks_of<X, Index> & mark::transient)>(gathered<one_of<bounds::wrap_t, Options...>>(
        mapped(table, table_axes), mapped(as_index(positions), index_axes), as_index(positions), rule, shape));
  }
}

}  // namespace axfold::inline AXFOLD_ISA
