// slice, chip, permute, new_axis and broadcast_to. Each gives a view of storage, and an expression of anything else.
#pragma once

#include <axfold/core/axes.hpp>
#include <axfold/expr/expression.hpp>
#include <axfold/expr/pending.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Axis i of the result walks axis source[i] of the operand in steps of step[i], from the position `start`.
template <int From, int To>
struct axis_map {
  dims<To> extents = dims<To>::filled(1);
  dims<To> source = dims<To>::filled(unit_axis);
  dims<To> step = dims<To>::filled(1);
  dims<From> start = dims<From>::filled(0);

  void take(int axis, int from, const dims<From>& old_extents) {
    source.at(axis) = from;
    extents.at(axis) = old_extents.at(from);
  }

  [[nodiscard]] strided apply(const strided& x) const {
    strided mapped{x.data, x.size, {}, x.is_pending};
    if (product(extents) > 0) mapped.data += offset_at(x.stride, start.data(), From);
    for (int axis = 0; axis < To; ++axis) {
      if (extents.at(axis) > 1) mapped.stride[axis] = x.stride[source.at(axis)] * step.at(axis);
    }
    return mapped;
  }
};

// Calls make_map(extents) and applies what it returns.
template <class X, class MakeMap>
auto remap(X&& x, const MakeMap& make_map) {
  if constexpr (stored<X> && !(number<std::remove_cvref_t<X>> && !std::is_lvalue_reference_v<X>)) {
    const auto from = plain_view(std::forward<X>(x));
    const auto map = make_map(from.extents());
    auto strides = map.step;
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
      strides[axis] *= map.source[axis] == unit_axis ? 0 : from.stride(static_cast<int>(map.source[axis]));
    }
    const index_t offset = product(map.extents) > 0 ? offset_at(from.strides().data(), map.start.data(), from.rank) : 0;
    constexpr int rank = std::tuple_size_v<typename decltype(map.extents)::base>;
    return with_marks<marks_at_rank<X, rank>>(
        view<typename decltype(from)::element_type, rank>(from.data() + offset, map.extents, strides));
  } else {
    auto from = to_expression(std::forward<X>(x));
    const auto map = make_map(from.extents());
    constexpr int rank = std::tuple_size_v<typename decltype(map.extents)::base>;
    expression<decltype(from.formula), rank> mapped{from.formula, map.extents, {}, std::move(from.owned)};
    for (std::size_t i = 0; i != from.leaves.size(); ++i) mapped.leaves[i] = leaf<rank>::of(map.apply(from.leaves[i]));
    return with_marks<marks_at_rank<X, rank>>(std::move(mapped));
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// x[start:stop:step] along one axis: negative bounds count from the end, and bounds outside it are clipped.
template <int Axis, operand X>
auto slice(X&& x, index_t start, index_t stop, index_t step = 1) {
  static_assert(!detail::defers<decltype(detail::expression_t<X>::formula)>,
                "axfold: a deferred reduction cannot be cut; cut its operand, or eval it first");
  constexpr int rank = detail::rank_of<X>;
  constexpr int axis = detail::resolve_axis<Axis, rank>();
  if (step == 0) detail::raise(detail::status::failure(errc::invalid_argument, "slice: step is 0; it must not be"));
  return detail::remap(std::forward<X>(x), [&](const dims<rank>& extents) {
    detail::axis_map<rank, rank> map;
    for (int i = 0; i < rank; ++i) map.take(i, i, extents);
    const index_t n = extents.at(axis);
    const auto clip = [&](index_t bound) {
      return std::clamp<index_t>(bound < 0 ? bound + n : bound, step < 0 ? -1 : 0, step < 0 ? n - 1 : n);
    };
    const index_t span = clip(stop) - clip(start);
    const index_t count = span == 0 || (span > 0) != (step > 0) ? 0 : (step > 0 ? span - 1 : span + 1) / step + 1;
    map.start.at(axis) = clip(start);
    map.extents.at(axis) = count;
    map.step.at(axis) = count > 1 ? step : 1;
    return map;
  });
}

// x[index] along one axis, which is dropped. A negative index counts from the end.
template <int Axis, operand X>
auto chip(X&& x, index_t index) {
  static_assert(!detail::defers<decltype(detail::expression_t<X>::formula)>,
                "axfold: a deferred reduction cannot be cut; cut its operand, or eval it first");
  constexpr int rank = detail::rank_of<X>;
  constexpr int axis = detail::resolve_axis<Axis, rank>();
  return detail::remap(std::forward<X>(x), [&](const dims<rank>& extents) {
    const index_t n = extents.at(axis);
    if (index < -n || index >= n) {
      detail::raise(detail::status::failure(errc::index_out_of_range,
                                            "chip: index %lld is outside axis %d of extent %lld",
                                            detail::printed(index), axis, detail::printed(n)));
    }
    detail::axis_map<rank, rank - 1> map;
    for (int i = 0; i < rank - 1; ++i) map.take(i, i < axis ? i : i + 1, extents);
    map.start.at(axis) = index < 0 ? index + n : index;
    return map;
  });
}

// Axis i of the result is axis Axes[i] of x.
template <int... Axes, operand X>
auto permute(X&& x) {
  constexpr int rank = detail::rank_of<X>;
  static_assert(std::popcount(detail::resolve_axes<rank>(axes<Axes...>{})) == rank,
                "axfold: permute must name every axis once");
  return detail::remap(std::forward<X>(x), [&]([[maybe_unused]] const dims<rank>& extents) {
    detail::axis_map<rank, rank> map;
    [[maybe_unused]] int i = 0;
    (map.take(i++, detail::resolve_axis<Axes, rank>(), extents), ...);
    return map;
  });
}

// Axis of the result is new, with extent 1.
template <int Axis, operand X>
auto new_axis(X&& x) {
  constexpr int rank = detail::rank_of<X>;
  constexpr int axis = detail::resolve_axis<Axis, rank + 1>();
  return detail::remap(std::forward<X>(x), [&](const dims<rank>& extents) {
    detail::axis_map<rank, rank + 1> map;
    for (int i = 0; i < rank; ++i) map.take(i < axis ? i : i + 1, i, extents);
    return map;
  });
}

template <operand X, std::integral... I>
auto broadcast_to(X&& x, I... new_extents) {
  constexpr int from = detail::rank_of<X>;
  constexpr int to = sizeof...(I);
  static_assert(to >= from, "axfold: broadcast_to needs at least as many extents as the operand has axes");
  detail::check_column_broadcast<detail::marks_of<X>, to>();
  return detail::remap(std::forward<X>(x), [&](const dims<from>& extents) {
    detail::axis_map<from, to> map;
    map.extents = {new_extents...};
    detail::require(detail::check_extents(map.extents));
    detail::require(detail::check_broadcast("broadcast_to: the operand", extents, map.extents));
    for (int i = 0; i < from; ++i) {
      if (extents.at(i) != 1) map.source.at(i + to - from) = i;
    }
    return map;
  });
}

}  // namespace axfold::inline AXFOLD_ISA
