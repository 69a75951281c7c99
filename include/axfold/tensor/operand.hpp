// What may be an operand or an output, and how its storage is reached.
#pragma once

#include <axfold/tensor/layout.hpp>
#include <axfold/tensor/tensor.hpp>

#include <iterator>

namespace axfold::detail::inline AXFOLD_ISA {

template <class T>
concept number = element<T> || std::same_as<T, long double>;

template <class T>
concept contiguous_elements = requires(T& range) {
  { std::begin(range) } -> std::contiguous_iterator;
  std::size(range);
  requires element<std::remove_pointer_t<decltype(std::data(range))>>;
};

// Known by its members, since Eigen may not have been included here.
template <class T>
concept eigen_object = requires {
  typename T::Scalar;
  typename T::StorageKind;
};

// A type that holds a fixed number of elements in itself, from its first byte on.
template <class V>
struct fixed_vector {};

template <element T, std::size_t N>
struct fixed_vector<T[N]> {
  using type = T;
  static constexpr index_t size = N;
};

template <element T, std::size_t N>
struct fixed_vector<std::array<T, N>> : fixed_vector<T[N]> {};

template <eigen_object V>
  requires(std::same_as<V, typename V::PlainObject> && V::IsVectorAtCompileTime != 0 && V::SizeAtCompileTime > 0)
struct fixed_vector<V> : fixed_vector<typename V::Scalar[std::size_t{V::SizeAtCompileTime}]> {};

// That many of them, `pitch` bytes apart.
template <class V, class Fixed = fixed_vector<std::remove_const_t<V>>>
auto view_of_vectors(V* first, std::size_t count, std::size_t pitch = sizeof(V)) {
  using T = std::conditional_t<std::is_const_v<V>, const typename Fixed::type, typename Fixed::type>;
  return view<T, 2>(reinterpret_cast<T*>(first), {count, Fixed::size}, {pitch / sizeof(T), 1});
}

template <class T>
using item_t = std::remove_cv_t<std::remove_pointer_t<decltype(std::data(std::declval<T&>()))>>;

template <class T>
concept contiguous_vectors = requires(T& range) {
  { std::begin(range) } -> std::contiguous_iterator;
  std::size(range);
  fixed_vector<item_t<T>>::size;
};

template <class T>
struct standard_operand {};

template <contiguous_vectors T>
struct standard_operand<T> {
  static constexpr bool owns_storage = !std::ranges::enable_borrowed_range<T>;
  static constexpr mark_bits layout = mark::row_major | extent_marks(0, fixed_vector<item_t<T>>::size);

  static auto view_of(auto& range) { return view_of_vectors(std::data(range), std::size(range)); }
};

template <element T>
struct standard_operand<T> {
  static constexpr bool owns_storage = true;
  static constexpr bool has_own_functions = true;

  template <class Self>
  static auto view_of(Self& value) {
    return view<Self, 0>(&value);
  }
};

template <contiguous_elements T>
struct standard_operand<T> {
  static constexpr bool owns_storage = !std::ranges::enable_borrowed_range<T>;

  template <class Self>
  static auto view_of(Self& range) {
    return view<std::remove_pointer_t<decltype(std::data(range))>, 1>(fitting{}, std::data(range), {std::size(range)},
                                                                      {1});
  }
};

// interop/ specialises this for a type without const or reference. A specialisation has either
//   view_of(x), and owns_storage, which tells whether that view dies with x; or
//   evaluate(x), which returns an operand that has storage.
// It may add
//   make_result<T, Rank>(extents), which makes what an eager call returns at rank 1 and above;
//   make_fixed_result<T, Axis>(), the same for a reduction of a small fixed-size matrix that keeps only that axis;
//   has_own_functions, where `abs(x)` and the like already have a meaning;
//   is_constant, where evaluate(x) reads nothing that could change;
//   may_view_temporary, where a temporary x may point into storage that dies with its statement;
//   is_column, for a vector that must not broadcast as a row; and
//   layout, the marks of its storage order and its fixed extents.
template <class T>
struct operand_traits : standard_operand<T> {
  // A vector would pass for a range, and one call would have two meanings in one program.
  static_assert(!eigen_object<T>, "axfold: an Eigen object needs <axfold/eigen.hpp>; include it");

  // So that the call adds no error of its own.
  static tensor<float, 2> evaluate(const T&)
    requires eigen_object<T>;
};

template <class T, int Rank>
struct operand_traits<view<T, Rank>> {
  static constexpr bool owns_storage = false;

  static const view<T, Rank>& view_of(const view<T, Rank>& x) { return x; }
};

template <class T, int Rank>
struct operand_traits<tensor<T, Rank>> {
  static constexpr bool owns_storage = true;

  static view<T, Rank> view_of(tensor<T, Rank>& x) { return x; }
  static view<const T, Rank> view_of(const tensor<T, Rank>& x) { return x; }
};

template <class X>
using traits_of = operand_traits<unmarked_t<X>>;

template <class X>
concept stored = requires(std::remove_reference_t<X>& x) { traits_of<X>::view_of(x); };

template <class X>
concept evaluated_first = requires(std::remove_reference_t<X>& x) { traits_of<X>::evaluate(x); };

// A view, a tensor or an expression of this library. Every operator on a class in reach asks, so it must be cheap.
template <class T>
inline constexpr bool is_native = false;
template <class T, int Rank>
inline constexpr bool is_native<view<T, Rank>> = true;
template <class T, int Rank>
inline constexpr bool is_native<tensor<T, Rank>> = true;

template <class X>
concept native = is_native<unmarked_t<X>>;

template <class X>
concept readable = stored<X> || native<X> || evaluated_first<X> || number<std::remove_cvref_t<X>>;

// The marks of what is made from an operand or an option. X is what a forwarding reference deduces.
template <class X>
inline constexpr mark_bits own_marks =
    (marking<std::remove_cvref_t<X>>::bits & mark::refusing) |
    (requires { requires traits_of<X>::is_column; } ? mark::column : 0) |
    ((evaluated_first<X> && !requires { requires traits_of<X>::is_constant; }) ||
             (!std::is_lvalue_reference_v<X> && requires { requires traits_of<X>::may_view_temporary; })
         ? mark::transient
         : 0);

template <class... X>
inline constexpr mark_bits marks_of = (own_marks<X> | ... | 0U);

template <class X>
inline constexpr mark_bits layout_marks = marking<std::remove_cvref_t<X>>::bits & ~mark::refusing;
template <class X>
  requires requires { traits_of<X>::layout; }
inline constexpr mark_bits layout_marks<X> = traits_of<X>::layout;

// The marks of what is cut from X, or is X with other axes.
template <class X, int Rank>
inline constexpr mark_bits marks_at_rank = marks_of<X> & (Rank == 1 ? ~0U : ~mark::column);

// X is what a forwarding reference deduces.
template <class X>
concept dying_owner = stored<X> && !std::is_lvalue_reference_v<X> && traits_of<X>::owns_storage;

template <stored X>
using view_t = std::remove_cvref_t<decltype(traits_of<X>::view_of(std::declval<std::remove_reference_t<X>&>()))>;

template <class X>
AXFOLD_AT_CALL auto plain_view(X&& x) {
  static_assert(stored<X>, "axfold: an expression has no storage to view; eval it first");
  static_assert(!dying_owner<X>, "axfold: a view of a temporary would dangle; give the temporary a name");
  return traits_of<X>::view_of(x);
}

// Storage for a result, of the family of the operand X. Its elements are not set.
template <class X, class T, int Rank>
auto make_result(const dims<Rank>& extents) {
  if constexpr (Rank > 0 && requires { traits_of<X>::template make_result<T, Rank>(extents); }) {
    return traits_of<X>::template make_result<T, Rank>(extents);
  } else {
    return tensor<T, Rank>(unfilled{}, extents);
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// A view, a tensor, an expression, a contiguous range, a number or, with its header, an Eigen or mdspan object.
template <class X>
concept operand = detail::readable<X> && detail::refuse_held<X>();

// An operand whose elements can be written.
template <class X>
concept output = detail::stored<X> && !std::is_const_v<typename detail::view_t<X>::element_type>;

// The caller vouches that the storage under a temporary Eigen block outlives the view.
template <operand X>
AXFOLD_AT_CALL auto as_view(X&& x) {
  constexpr detail::mark_bits marks = (detail::marks_of<X> & detail::mark::column) | detail::layout_marks<X>;
  return detail::with_marks<marks>(detail::plain_view(std::forward<X>(x)));
}

}  // namespace axfold::inline AXFOLD_ISA

namespace axfold::detail::inline AXFOLD_ISA {

template <class X>
AXFOLD_AT_CALL auto as_output(X&& x) {
  static_assert(output<X>, "axfold: an output needs writable storage: not const, and not an expression");
  return plain_view(std::forward<X>(x));
}

}  // namespace axfold::detail::inline AXFOLD_ISA
