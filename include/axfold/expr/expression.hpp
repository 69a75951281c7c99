// An expression is a formula, a shape and one strided leaf for each input. Every operand becomes one.
#pragma once

#include <axfold/expr/keeper.hpp>
#include <axfold/expr/whole_numbers.hpp>
#include <axfold/expr/widening.hpp>
#include <axfold/tensor/operand.hpp>
#include <axfold/tensor/strided.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Appends leaves of at most that rank, and returns the end.
template <int To, int Rank, std::size_t Count>
AXFOLD_AT_CALL leaf<To>* put_leaves(leaf<To>* to, [[maybe_unused]] const std::array<leaf<Rank>, Count>& from) {
  [&]<std::size_t... I>(std::index_sequence<I...>) AXFOLD_FORCED {
    ((to[I] = leaf<To>::template of<Rank>(std::get<I>(from))), ...);
  }(std::make_index_sequence<Count>{});
  return to + Count;
}

template <class Formula, int Rank>
struct expression {
  using value_type = value_t<Formula>;
  static constexpr int rank = Rank;

  Formula formula;
  dims<Rank> shape;
  std::array<leaf<Rank>, Formula::leaves::size> leaves;
  keeper owned;

  // These keep an expression in registers. g++ would copy a large one whole, and call its destructor for an exception.
  expression() = default;
  AXFOLD_AT_CALL expression(const Formula& function, const dims<Rank>& extents, const decltype(leaves)& inputs,
                            keeper kept)
      : formula(function), shape(extents), owned(std::move(kept)) {
    put_leaves(leaves.data(), inputs);
  }
  AXFOLD_AT_CALL expression(const expression& other)
      : expression(other.formula, other.shape, other.leaves, other.owned) {}
  AXFOLD_AT_CALL expression(expression&& other) noexcept
      : expression(other.formula, other.shape, other.leaves, std::move(other.owned)) {}
  expression& operator=(const expression&) = default;
  expression& operator=(expression&&) = default;
  AXFOLD_AT_CALL ~expression() = default;

  [[nodiscard]] const dims<Rank>& extents() const { return shape; }
  [[nodiscard]] index_t extent(int axis) const { return shape.at(axis); }
  [[nodiscard]] index_t size() const { return product(shape); }
};

template <class Formula, int Rank>
inline constexpr bool is_native<expression<Formula, Rank>> = true;

template <class T, int Rank>
AXFOLD_AT_CALL expression<input<canonical_t<T>>, Rank> leaf_expression(const view<T, Rank>& x, keeper owned = {}) {
  return {{}, x.extents(), {leaf_of(x)}, std::move(owned)};
}

// Numbers are copied, temporaries that own storage are taken over, and all else is referred to.
template <readable X>
AXFOLD_AT_CALL auto to_expression(X&& x) {
  using plain = unmarked_t<X>;
  if constexpr (std::same_as<plain, long double>) {
    return to_expression(static_cast<double>(x));
  } else if constexpr (number<plain>) {
    return expression<constant<canonical_t<plain>>, 0>{{std::bit_cast<canonical_t<plain>>(x)}, {}, {}, {}};
  } else if constexpr (dying_owner<X>) {
    keeper owned;
    const auto& held = owned.make<const std::remove_cvref_t<X>>(std::forward<X>(x));
    return leaf_expression(plain_view(held), std::move(owned));
  } else if constexpr (stored<X>) {
    return leaf_expression(traits_of<X>::view_of(x));
  } else if constexpr (evaluated_first<X>) {
    return to_expression(traits_of<X>::evaluate(x));
  } else {
    return plain(std::forward<X>(x));
  }
}

template <class X>
using expression_t = decltype(to_expression(std::declval<X>()));

template <class X>
using element_t = value_t<expression_t<X>>;

template <class X>
inline constexpr int rank_of = expression_t<X>::rank;

// Widens `extents`, which already has the highest rank, to take in another operand's.
inline status broadcast_with(std::span<index_t> extents, index_span other) {
  const auto last = extents.last(other.size());
  for (std::size_t axis = 0; axis < other.size(); ++axis) {
    if (other[axis] != last[axis] && other[axis] != 1 && last[axis] != 1) {
      return status::failure(
          errc::shape_mismatch,
          "operands of shapes %s and %s do not broadcast: each pair of extents must be equal or hold a 1",
          list_text(extents).c_str(), list_text(other).c_str());
    }
  }
  for (std::size_t axis = 0; axis < other.size(); ++axis) {
    if (last[axis] == 1) last[axis] = other[axis];
  }
  return check_extents(extents);
}

template <int Rank, int From>
[[gnu::noinline]] dims<Rank> broadcast_shape(dims<Rank> extents, dims<From> other) {
  require(broadcast_with(extents, other));
  return extents;
}

// Appends the leaves of an expression of at most that rank, and returns the end.
template <class Formula, int Rank>
strided* put_leaves(strided* to, const expression<Formula, Rank>& from, int rank) {
  for (const leaf<Rank>& each : from.leaves) *to++ = with_rank(each, Rank, rank);
  return to;
}

template <int To, class Formula, int Rank>
AXFOLD_AT_CALL leaf<To>* put_leaves(leaf<To>* to, const expression<Formula, Rank>& from) {
  return put_leaves(to, from.leaves);
}

// function(parts...), whose values are of type T.
template <class T, class F, class... Formulas, int... Ranks>
AXFOLD_AT_CALL auto make_call(F function, expression<Formulas, Ranks>... parts) {
  constexpr int rank = std::max({Ranks...});
  expression<call<T, F, Formulas...>, rank> result{
      {std::move(function), {parts.formula...}}, dims<rank>::filled(1), {}, {}};
  bool is_first = true;
  const auto take = [&]<int From>(const dims<From>& shape) AXFOLD_FORCED {
    if constexpr (From == rank) {
      if (is_first) return void(result.shape = shape);
    }
    if constexpr (From > 0) {
      bool fits = true;
      for (int axis = -From; axis < 0; ++axis) fits &= shape.at(axis) == result.shape.at(axis) || shape.at(axis) == 1;
      if (!fits) [[unlikely]]
        result.shape = broadcast_shape(result.shape, shape);
    }
  };
  ((take(parts.shape), is_first &= Ranks == 0), ...);
  leaf<rank>* next = result.leaves.data();
  ((next = put_leaves(next, parts)), ...);
  ((result.owned = keep_both(std::move(result.owned), std::move(parts.owned))), ...);
  return result;
}

// The expression as a user gets it, when it was made from operands of types X that broadcast to its shape.
template <class... X, class Formula, int Rank>
AXFOLD_AT_CALL auto made_from(expression<Formula, Rank> e) {
  check_column_broadcast<marks_of<X...>, Rank>();
  constexpr mark_bits layout = (layout_marks<X> | ...);
  constexpr bool order_is_known = ((rank_of<X> < 2 || (layout_marks<X> & mark::any_order) != 0) && ...);
  return with_marks<(marks_of<X...> | (order_is_known ? layout : layout & ~mark::any_order))>(std::move(e));
}

// The expression under another formula of the same leaves.
template <class New, class Formula, int Rank>
AXFOLD_AT_CALL expression<New, Rank> with_formula(const New& formula, expression<Formula, Rank>& e) {
  return {formula, e.shape, e.leaves, std::move(e.owned)};
}

template <bool Floating, class Formula, int Rank>
AXFOLD_AT_CALL auto widened(expression<Formula, Rank> e) {
  return with_formula(widened<Floating>(e.formula), e);
}

template <class T, template <class> class Conversion, class Formula, int Rank>
AXFOLD_AT_CALL auto converted(expression<Formula, Rank> e) {
  if constexpr (integer<T> && std::floating_point<value_t<Formula>>)
    return with_formula(to_whole<T, Conversion>(e.formula), e);
  else
    return with_formula(converted<T, Conversion>(widened_for<T>(e.formula)), e);
}

// An argument of an operator or a function, as T.
template <class T, template <class> class Conversion = promoting, readable X>
AXFOLD_AT_CALL auto argument_as(X&& x) {
  auto e = to_expression(std::forward<X>(x));
  return with_formula(promoted<T, Conversion>(widened_for<T>(e.formula)), e);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
