// A list of types.
#pragma once

#include <axfold/core/config.hpp>

#include <tuple>

namespace axfold::detail::inline AXFOLD_ISA {

template <class... T>
struct type_list {
  static constexpr std::size_t size = sizeof...(T);

  template <std::size_t I>
  using at = std::tuple_element_t<I, std::tuple<T...>>;
};

template <class... A, class... B>
type_list<A..., B...> operator+(type_list<A...>, type_list<B...>);

template <class... Lists>
using joined_t = decltype((type_list<>{} + ... + Lists{}));

}  // namespace axfold::detail::inline AXFOLD_ISA
