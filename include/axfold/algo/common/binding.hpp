// What the options of a call mean for its op: the reducer, the types of the results, and the misuses that do not
// compile.
#pragma once

#include <axfold/algo/common/checks.hpp>
#include <axfold/algo/common/options.hpp>
#include <axfold/expr/narrowing.hpp>
#include <axfold/expr/source.hpp>
#include <axfold/ops/result_writer.hpp>
#include <axfold/ops/user.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Elements of type Own that come as Narrow.
template <class Own, class Narrow = Own>
struct given_as {
  using own = Own;
  using narrow = Narrow;
};

template <class Own, class Narrow>
struct given_as<given_as<Own, Narrow>, given_as<Own, Narrow>> : given_as<Own, Narrow> {};

// Given is the operand's own type, which a result keeps where it has the same representation, or a `given_as`.
template <class Op, class Given, class... Options>
struct binding {
  using Element = typename given_as<Given>::own;
  using op = definition<Op>;
  using element = canonical_t<Element>;

  static constexpr bool is_scaled = has_option<kind::scaled, Options...>;
  static constexpr bool is_compensated = has_option<kind::compensated, Options...>;
  static constexpr bool has_where = has_option<kind::where, Options...>;
  static constexpr bool has_if_empty = has_option<kind::if_empty, Options...>;
  static constexpr bool has_result_as = has_option<kind::result_as, Options...>;
  static constexpr bool has_index_as = has_option<kind::index_as, Options...>;
  static constexpr bool only_index = one_of<index_only_t, Options...>;

  using index_mode = std::conditional_t<one_of<with_index_t, Options...>, with_index_t,
                                        std::conditional_t<only_index, index_only_t, no_index_t>>;
  static constexpr bool with_positions = !std::same_as<index_mode, no_index_t>;
  static constexpr bool omits_nan = one_of<nan::omit_t, Options...> && !std::integral<element>;
  static constexpr bool masked = omits_nan || has_where;

  static_assert(!with_positions || op::has_index, "axfold: only min, max and amax have an index");
  static_assert(with_positions || !has_index_as, "axfold: index_as needs with_index or index_only");
  static_assert(!is_compensated || op::adds, "axfold: compensated is for ops that add, such as sum and mean");
  static_assert(!is_scaled || has_option<kind::into, Options...>, "axfold: scaled needs into(out)");
  static_assert(op::is_single || !(is_scaled || has_if_empty || has_result_as),
                "axfold: op::many takes no scaled, if_empty or result_as");
  static_assert(!only_index || !(is_scaled || has_result_as),
                "axfold: index_only has no value for scaled or result_as; use index_as for the index's type");
  static_assert(!(op::needs_element && std::integral<element> && has_where) || has_if_empty || only_index,
                "axfold: min and max of integers under where need if_empty(value)");

  using asked = computed_t<canonical_t<named_type_t<kind::accumulate_as, element, Options...>>>;
  static_assert(!complex_number<element> || !std::integral<asked>,
                "axfold: complex elements need a floating accumulate_as");
  using work =
      std::conditional_t<!has_option<kind::accumulate_as, Options...>, canonical_t<typename given_as<Given>::narrow>,
                         std::conditional_t<complex_number<element>, std::complex<real_t<asked>>, asked>>;

  using policy = detail::policy<is_compensated, index_mode>;
  using reducer = reducer_t<Op, work, policy>;
  static_assert(op_for<reducer, work>, "axfold: an op's identity, lift, combine and finish must agree on one state");
  static constexpr bool needs_count = has_if_empty || reducer::traits.count != count_use::none;
  static constexpr bool counted = masked && needs_count;
  // An element passes through accumulate_as, if it is given, before the reducer's own conversion.
  using loaded_as = std::conditional_t<std::same_as<work, canonical_t<typename given_as<Given>::narrow>>,
                                       typename loaded<reducer, work>::type, work>;
  // accumulate_as changes how a result is reached, not its type.
  using results = typename reducer_t<Op, element, policy>::results;
  using each_result = std::make_index_sequence<results::size>;

  template <std::size_t I>
  static constexpr bool is_index = std::same_as<typename results::template at<I>, position>;

  template <std::size_t I, class Natural = typename results::template at<I>>
  using result_t = std::conditional_t<
      is_index<I>, named_type_t<kind::index_as, index_t, Options...>,
      named_type_t<kind::result_as, std::conditional_t<std::same_as<Natural, element>, Element, Natural>, Options...>>;

  template <std::size_t I, class Out>
  static constexpr bool is_result_type = std::same_as<canonical_t<Out>, canonical_t<result_t<I>>>;

  static status check(const Options&... options) { return op::check(op::from(options...)); }
  static reducer make_reducer(const Options&... options) {
    return op::template bind<work, policy>(op::from(options...));
  }

  // Refuses outputs of the wrong number or types.
  template <class... Out, std::size_t... I>
  static consteval void check_outputs(type_list<Out...> /*types*/, std::index_sequence<I...> /*results*/) {
    static_assert(sizeof...(Out) == sizeof...(I), "axfold: into needs one output for each result, indices included");
    static_assert(((!is_index<I> || integer<Out>) && ...), "axfold: the output of an index must be of an integer type");
    static_assert(!has_index_as || ((!is_index<I> || is_result_type<I, Out>) && ...),
                  "axfold: index_as differs from the type of the index's output; drop it");
    static_assert(!has_result_as || ((is_index<I> || is_result_type<I, Out>) && ...),
                  "axfold: result_as differs from the type of the output; drop it");
    static_assert(((complex_number<Out> || !complex_number<typename results::template at<I>>) && ...),
                  "axfold: a complex result needs a complex output");
  }

  static auto empty_result([[maybe_unused]] const Options&... options) {
    if constexpr (has_if_empty) {
      const auto value = get_option<kind::if_empty>(options...).value;
      return std::bit_cast<canonical_t<decltype(value)>>(value);
    } else {
      return absent{};
    }
  }

  // What writes result I to an output of type Out.
  template <std::size_t I, class Out>
  static auto make_writer(const Options&... options) {
    using out = canonical_t<Out>;
    using empty = decltype(empty_result(options...));
    if constexpr (is_index<I>)
      return index_writer<out>{};
    else if constexpr (is_scaled)
      return value_writer<out, scaling, empty>{get_option<kind::scaled>(options...), empty_result(options...)};
    else
      return value_writer<out, absent, empty>{{}, empty_result(options...)};
  }

  // A tuple of those, one for each result.
  template <class... Out>
  static auto make_writers(const Options&... options) {
    check_outputs(type_list<Out...>{}, each_result{});
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return std::tuple{make_writer<I, Out>(options...)...};
    }(each_result{});
  }

  // The checks that depend on the size of a slice, for outputs of these types.
  template <class... Out>
  static status check_slices(const reduction_shape& shape) {
    if constexpr (op::needs_element && !has_if_empty) {
      if (status checked = check_has_elements(shape); !checked.ok()) return checked;
    }
    if constexpr (with_positions) return check_index_fits(highest_index_in<Out...>(masked), shape.slice_size());
    return {};
  }

  // The highest index that all the outputs of indices hold.
  template <class... Out>
  static index_t highest_index_in(bool may_be_empty) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return std::min({highest_index<std::conditional_t<is_index<I> && integer<Out>, Out, index_t>>(may_be_empty)...});
    }(std::index_sequence_for<Out...>{});
  }
};

// Refuses any option that is not of one of these kinds, or a parameter of the op.
template <class Op, class... Kinds>
struct accepted {
  template <class... Options>
  static consteval void check() {
    check_no_repeats<Options...>();
    static_assert(((one_of<kind_of<Options>, Kinds...> || takes<Options>()) && ...),
                  "axfold: this call does not take one of these options, or it is the parameters of another op");
  }

 private:
  template <class Option>
  static consteval bool takes() {
    if constexpr (std::is_void_v<Op>)
      return false;
    else
      return definition<Op>::template takes<Option>;
  }
};

// The operand's own element type, where it has one.
template <class X>
struct own_element {
  using type = element_t<X>;
};

template <stored X>
struct own_element<X> {
  using type = typename view_t<X>::value_type;
};

template <evaluated_first X>
  requires(!stored<X>)
struct own_element<X> : own_element<decltype(traits_of<X>::evaluate(std::declval<X&>()))> {};

template <class X>
using own_element_t = typename own_element<X>::type;

// What `reduce` binds its op to.
template <class Unmarked, class X>
struct bound_element : own_element<X> {};

template <class T, class Narrow, int Rank, class X>
struct bound_element<expression<standing_for<T, Narrow>, Rank>, X> : std::type_identity<given_as<T, value_t<Narrow>>> {
};

}  // namespace axfold::detail::inline AXFOLD_ISA
