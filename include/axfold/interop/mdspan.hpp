// An mdspan is known by its members, so that neither implementation has to be included here.
#pragma once

#include <axfold/tensor/operand.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class X>
concept mdspan_like = requires(const X& x) {
  typename X::layout_type;
  typename X::accessor_type;
  x.mapping();
};

// The accessor that X's own template has when none is named.
template <template <class...> class Mdspan, class T, class Extents, class Layout, class Accessor>
typename Mdspan<T, Extents, Layout>::accessor_type default_accessor_of(const Mdspan<T, Extents, Layout, Accessor>* x);

template <class X>
concept has_default_accessor = requires(const X* x) {
  { default_accessor_of(x) } -> std::same_as<typename X::accessor_type>;
};

template <mdspan_like X>
  requires(!requires { typename X::data_handle_type; })
struct operand_traits<X> {
  static_assert(never<X>, "axfold: needs mdspan 0.5 or later, but the include path has an older one");
  static constexpr bool owns_storage = false;
  static view<typename X::element_type, static_cast<int>(X::rank())> view_of(const X& x);
};

template <mdspan_like X>
struct operand_traits<X> {
  static constexpr bool owns_storage = false;
  static constexpr mark_bits layout = []<std::size_t... I>(std::index_sequence<I...>) {
    return (extent_marks(I, static_cast<index_t>(X::static_extent(X::rank() - 1 - I))) | ... | 0U);
  }(std::make_index_sequence<X::rank()>{});

  static auto view_of(const X& x) {
    using T = typename X::element_type;
    static_assert(X::is_always_strided() && has_default_accessor<X>,
                  "axfold: an mdspan needs a strided layout and the default accessor");
    constexpr int rank = static_cast<int>(X::rank());
    auto extents = dims<rank>::filled(0);
    auto strides = extents;
    if constexpr (rank > 0) {
      for (std::size_t axis = 0; axis < X::rank(); ++axis) {
        extents[axis] = static_cast<index_t>(x.extent(axis));
        strides[axis] = static_cast<index_t>(x.stride(axis));
      }
    }
    // A strided layout of the user's own need not start at offset 0.
    T* first = x.empty() ? x.data_handle() : &x[std::array<typename X::index_type, X::rank()>{}];
    return view<T, rank>(first, extents, strides);
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
