// A formula is a function of packs, with no shape. It numbers its leaves from left to right, and `at<First, N>(place)`
// is its value where leaf First + i is at the address place[First + i].
#pragma once

#include <axfold/core/error.hpp>
#include <axfold/core/type_list.hpp>
#include <axfold/lanes/convert.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class T>
struct input {
  using value_type = T;
  using leaves = type_list<T>;
  static constexpr bool is_light = true;  // a load and at most one more instruction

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

// An integer that has met another type, and remembers its own value for a later widening.
template <class T, class From>
struct promoted_constant : constant<T> {
  From original;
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

// Whether a formula has others as its `arguments`.
template <class Formula>
inline constexpr bool composite = false;
template <class T, class F, class... Arguments>
inline constexpr bool composite<call<T, F, Arguments...>> = true;

template <class T, class F, class... Arguments>
call<T, F, Arguments...> make_formula(const F& function, const Arguments&... arguments) {
  return {function, {arguments...}};
}

// Whether it takes longer to compute than its leaves take to come from memory.
template <class Formula>
inline constexpr bool is_slow = false;
template <class T, class F, class... Arguments>
inline constexpr bool is_slow<call<T, F, Arguments...>> = is_slow<F> || (is_slow<Arguments> || ...);

// The type of a leaf whose lanes are wanted for where they are. Where a kernel copies it, the copy holds their
// addresses.
struct lane_address {
  const std::byte* address;
};

template <class Leaves>
inline constexpr bool has_address_leaf = false;
template <class... T>
inline constexpr bool has_address_leaf<type_list<T...>> = one_of<lane_address, T...>;

// Calls visit on a formula and on all the formulas inside it.
template <class Formula, class Visit>
void for_each_node(const Formula& formula, const Visit& visit) {
  if constexpr (composite<Formula>)
    std::apply([&](const auto&... inner) { (for_each_node(inner, visit), ...); }, formula.arguments);
  visit(formula);
}

// A formula that can fail, as a gather can, has a `check`. Every evaluation asks here before it reads or writes.
template <class... Formulas>
status check_formulas([[maybe_unused]] const auto& executor, const Formulas&... formulas) {
  status first;
  if constexpr ((has_address_leaf<typename Formulas::leaves> || ...)) {
    const auto check = [&](const auto& node) {
      if constexpr (requires { node.check(executor); }) {
        if (first.ok()) first = node.check(executor);
      }
    };
    (for_each_node(formulas, check), ...);
  }
  return first;
}

template <class T>
struct promoting {
  AXFOLD_INLINE auto operator()(const auto& x) const { return promote<T>(x); }
};

template <class T>
struct converting {
  AXFOLD_INLINE auto operator()(const auto& x) const { return convert<T>(x); }
};

// On the way to a minimum or a maximum, whose type holds the result but maybe not the other arguments.
template <class T>
struct bounding : converting<T> {};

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

// The same for an argument of an operator or a function.
template <class T, template <class> class Conversion = promoting, class Formula>
auto promoted(const Formula& formula) {
  using From = value_t<Formula>;
  if constexpr (std::same_as<Formula, constant<From>> && integer<From> && !std::same_as<From, T>)
    return promoted_constant<T, From>{converted<T, Conversion>(formula), formula.value};
  else
    return converted<T, Conversion>(formula);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
