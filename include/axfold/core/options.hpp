// The options that are plain tags or values, and how a call finds an option among its arguments.
#pragma once

#include <axfold/core/element.hpp>

namespace axfold::detail {

// An option names its kind, and a call takes at most one of each.
namespace kind {
struct nan;
struct index;
struct index_as;
struct keepdims;
struct along;
struct into;
struct scaled;
struct where;
struct if_empty;
struct accumulate_as;
struct result_as;
struct compensated;
struct on;
struct defer;
struct across;
struct weights;
}  // namespace kind

template <class Kind>
struct option_of {
  using option_kind = Kind;
};

struct scaling : option_of<kind::scaled> {
  double alpha, beta;
};

template <class T>
struct empty_value : option_of<kind::if_empty> {
  T value;
};

// A number given as any arithmetic type, so that `.p = n` is no narrowing error.
class parameter {
 public:
  template <class T>
    requires std::is_arithmetic_v<T>
  AXFOLD_PER_ISA constexpr parameter(T value) : value_(static_cast<double>(value)) {}

  AXFOLD_PER_ISA constexpr operator double() const { return value_; }

 private:
  double value_;
};

}  // namespace axfold::detail

namespace axfold {

namespace nan {
struct propagate_t : detail::option_of<detail::kind::nan> {};
struct omit_t : detail::option_of<detail::kind::nan> {};
inline constexpr propagate_t propagate{};
inline constexpr omit_t omit{};
}  // namespace nan

struct no_index_t : detail::option_of<detail::kind::index> {};
struct with_index_t : detail::option_of<detail::kind::index> {};
struct index_only_t : detail::option_of<detail::kind::index> {};
struct keepdims_t : detail::option_of<detail::kind::keepdims> {};
struct compensated_t : detail::option_of<detail::kind::compensated> {};
struct defer_t : detail::option_of<detail::kind::defer> {};
inline constexpr no_index_t no_index{};
inline constexpr with_index_t with_index{};
inline constexpr index_only_t index_only{};
inline constexpr keepdims_t keepdims{};
inline constexpr compensated_t compensated{};
inline constexpr defer_t defer{};

template <class I>
struct index_as_t : detail::option_of<detail::kind::index_as> {
  static_assert(detail::integer<I>, "axfold: index_as takes an integer type");
  using type = I;
};

template <element T>
struct accumulate_as_t : detail::option_of<detail::kind::accumulate_as> {
  using type = T;
};

template <element T>
struct result_as_t : detail::option_of<detail::kind::result_as> {
  using type = T;
};

template <class I>
inline constexpr index_as_t<I> index_as{};
template <element T>
inline constexpr accumulate_as_t<T> accumulate_as{};
template <element T>
inline constexpr result_as_t<T> result_as{};

// What `with_index` returns.
template <class V, class I>
struct indexed {
  V value;
  I index;
};

}  // namespace axfold

namespace axfold::inline AXFOLD_ISA {

// out = alpha * result + beta * out
constexpr detail::scaling scaled(detail::parameter alpha, detail::parameter beta = 0) { return {{}, alpha, beta}; }

template <element T>
constexpr detail::empty_value<T> if_empty(T value) {
  return {{}, value};
}

}  // namespace axfold::inline AXFOLD_ISA

namespace axfold::detail::inline AXFOLD_ISA {

// An op that carries parameters is an option too, of a kind of its own.
template <class Option>
struct kind_of_option {
  using type = Option;
};

template <class Option>
  requires requires { typename Option::option_kind; }
struct kind_of_option<Option> {
  using type = typename Option::option_kind;
};

template <class Option>
using kind_of = typename kind_of_option<Option>::type;

template <class Kind, class... Options>
inline constexpr bool has_option = (std::same_as<kind_of<Options>, Kind> || ...);

template <class Kind, class... Options>
inline constexpr int option_count = (0 + ... + int{std::same_as<kind_of<Options>, Kind>});

template <class Kind, class First, class... Rest>
constexpr const auto& get_option(const First& first, const Rest&... rest) {
  if constexpr (std::same_as<kind_of<First>, Kind>)
    return first;
  else
    return get_option<Kind>(rest...);
}

template <class Kind, class... Options>
using option_t = std::remove_cvref_t<decltype(get_option<Kind>(std::declval<Options>()...))>;

// The type that an option such as result_as<T> names, or else Default.
template <class Kind, class Default, class... Options>
struct named_type {
  using type = Default;
};

template <class Kind, class Default, class... Options>
  requires has_option<Kind, Options...>
struct named_type<Kind, Default, Options...> {
  using type = typename option_t<Kind, Options...>::type;
};

template <class Kind, class Default, class... Options>
using named_type_t = typename named_type<Kind, Default, Options...>::type;

template <class... Options>
consteval void check_no_repeats() {
  static_assert(((option_count<kind_of<Options>, Options...> == 1) && ...),
                "axfold: an option is repeated, or contradicts another; give each kind once");
}

}  // namespace axfold::detail::inline AXFOLD_ISA
