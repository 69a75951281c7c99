// What a view, an expression or an option remembers of the operands that it was made from. Marks refuse misuse
// and hint at a layout. `to_expression` drops them, so that no kernel is compiled twice.
#pragma once

#include <axfold/core/config.hpp>

#include <type_traits>
#include <utility>

namespace axfold::detail {

using mark_bits = unsigned;

namespace mark {
// An Eigen column vector, which NumPy's rule would lay along a row.
inline constexpr mark_bits column = 1;
// Good only until the end of its statement, since it points into a temporary or holds values that were computed once.
inline constexpr mark_bits transient = 2;
inline constexpr mark_bits refusing = column | transient;

// The others are for layout.hpp. Operands of several orders give both.
inline constexpr mark_bits row_major = 4, column_major = 8, any_order = row_major | column_major;
// The next bit is for the axis before the last.
inline constexpr mark_bits last_is_short = 16;
}  // namespace mark

namespace bases {

template <class Base, mark_bits Marks>
struct marked : Base {
  AXFOLD_PER_ISA explicit marked(Base base) : Base(std::move(base)) {}
  marked(const marked&) = default;
  marked(marked&&) noexcept = default;
  ~marked() = default;

  // As with a view, assigning to a temporary would do nothing.
  marked& operator=(const marked&) & = default;
  marked& operator=(marked&&) & noexcept = default;
  using Base::operator=;
};

}  // namespace bases

}  // namespace axfold::detail

namespace axfold::detail::inline AXFOLD_ISA {

using bases::marked;

template <class T>
struct marking {
  using base = T;
  static constexpr mark_bits bits = 0;
};

template <class Base, mark_bits Marks>
struct marking<marked<Base, Marks>> {
  using base = Base;
  static constexpr mark_bits bits = Marks;
};

template <class X>
using unmarked_t = typename marking<std::remove_cvref_t<X>>::base;

template <mark_bits Marks, class Base>
AXFOLD_AT_CALL auto with_marks(Base base) {
  if constexpr (Marks == 0)
    return base;
  else
    return marked<Base, Marks>(std::move(base));
}

// Each X is what a forwarding reference deduces, so a variable is a reference.
template <class... X>
consteval bool refuse_held() {
  static_assert(((!std::is_lvalue_reference_v<X> || !(marking<std::remove_cvref_t<X>>::bits & mark::transient)) && ...),
                "axfold: this variable was made from a temporary Eigen block or from an Eigen expression, and may be "
                "out of date; write it inside the call, or make it from as_view(block) or expression.eval()");
  return true;
}

template <mark_bits Marks, int Rank>
consteval void check_column_broadcast() {
  static_assert(!(Marks & mark::column) || Rank <= 1,
                "axfold: an Eigen column vector q does not broadcast by itself; write new_axis<1>(q) for a column, or "
                "q.transpose() for a row");
}

}  // namespace axfold::detail::inline AXFOLD_ISA
