// A formula is a function of packs, with no shape. It numbers its leaves from left to right, and `at<First, N>(place)`
// is its value where leaf First + i is at the address place[First + i].
#pragma once

#include <axfold/core/type_list.hpp>
#include <axfold/simd/convert.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class T>
struct input {
  using value_type = T;
  using leaves = type_list<T>;

  template <std::size_t First, int N>
  AXFOLD_INLINE auto at(const auto& place) const {
    return load<T, N>(place[First]);
  }
};

template <class T>
struct constant {
  using value_type = T;
  using leaves = type_list<>;

  T value;

  template <std::size_t First, int N>
  AXFOLD_INLINE auto at(const auto& /*place*/) const {
    return splat<N>(value);
  }
};

template <class T, class F, class... Arguments>
struct call {
  using value_type = T;
  using leaves = joined_t<typename Arguments::leaves...>;

  [[no_unique_address]] F function;
  std::tuple<Arguments...> arguments;

  // The number of leaves to the left of an argument.
  static constexpr std::size_t leaves_before(std::size_t argument) {
    std::size_t at = 0;
    std::size_t count = 0;
    ((count += at++ < argument ? Arguments::leaves::size : 0), ...);
    return count;
  }

  template <std::size_t First, int N>
  AXFOLD_INLINE auto at(const auto& place) const {
    return each_at<First, N>(place, std::index_sequence_for<Arguments...>{});
  }

 private:
  template <std::size_t First, int N, std::size_t... I>
  AXFOLD_INLINE auto each_at(const auto& place, std::index_sequence<I...> /*arguments*/) const {
    return function(std::get<I>(arguments).template at<First + leaves_before(I), N>(place)...);
  }
};

template <class T>
struct promoting {
  AXFOLD_INLINE auto operator()(const auto& x) const { return promote<T>(x); }
};

template <class T>
struct converting {
  AXFOLD_INLINE auto operator()(const auto& x) const { return convert<T>(x); }
};

template <class T>
struct converting_result {
  AXFOLD_INLINE auto operator()(const auto& x) const { return convert_result<T>(x); }
};

// The formula with its value converted to T. A constant is converted here, once.
template <class T, template <class> class Conversion, class Formula>
auto converted(const Formula& formula) {
  if constexpr (std::same_as<value_t<Formula>, T>)
    return formula;
  else if constexpr (std::same_as<Formula, constant<value_t<Formula>>>)
    return constant<T>{to_array(Conversion<T>{}(splat<1>(formula.value)))[0]};
  else
    return call<T, Conversion<T>, Formula>{{}, {formula}};
}

}  // namespace axfold::detail::inline AXFOLD_ISA
