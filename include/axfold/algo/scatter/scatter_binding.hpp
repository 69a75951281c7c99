// The options that name a scatter's destination, and the types that it then works in.
#pragma once

#include <axfold/algo/scatter/exact_slots.hpp>
#include <axfold/algo/scatter/indices.hpp>
#include <axfold/algo/scatter/slot_binding.hpp>
#include <axfold/ops/adding.hpp>

namespace axfold::detail {

namespace kind {
struct self;
struct slots;
struct exclude_self;
}  // namespace kind

struct slot_count : option_of<kind::slots> {
  index_t count;
};

}  // namespace axfold::detail

namespace axfold {

// A slot's old value does not take part, unless the slot receives nothing.
struct exclude_self_t : detail::option_of<detail::kind::exclude_self> {};
inline constexpr exclude_self_t exclude_self{};

}  // namespace axfold

namespace axfold::detail::inline AXFOLD_ISA {

// The old values, of an operand of type X. Target is the view to write them back to, or `absent`.
template <class X, class Values, class Target>
struct old_values : option_of<kind::self> {
  using operand_type = X;
  static constexpr bool in_place = !std::same_as<Target, absent>;

  Values values;
  Target target;
};

template <class T>
concept wide_integer = integer<T> && sizeof(T) == 8;

// Integers that no one type holds both of.
template <class A, class B>
concept mixed_signs =
    integer<A> && integer<B> && one_of<std::uint64_t, A, B> && std::is_signed_v<A> != std::is_signed_v<B>;

// The type in which the elements of a source meet a slot's old value.
template <class Source, class Self>
struct slot_meeting {
  using real = std::common_type_t<real_t<computed_t<Source>>,
                                  std::conditional_t<integer<Self>, double, real_t<computed_t<Self>>>>;
  using type = std::conditional_t<complex_number<Source> || complex_number<Self>, std::complex<real>, real>;
};

template <std::integral Source, std::integral Self>
struct slot_meeting<Source, Self>
    : std::type_identity<integer_of_size<8, mixed_signs<Source, Self> ? std::is_signed_v<Self>
                                                                      : !one_of<std::uint64_t, Source, Self>>> {};

// A slot's old value has position -1, which to an op with an index means that there is none. So all move up by one.
template <class Op>
struct after_old_value : Op {
  AXFOLD_INLINE static auto lift(const auto& x, const auto& position) { return Op::lift(x, position + 1); }

  AXFOLD_INLINE static auto finish(const auto& found) {
    const auto [value, position] = Op::finish(found);
    return std::tuple{value, raw_max(position - 1, -1)};
  }
};

// Source, Self and Out are canonical. Without old values, Self is void.
template <class Op, class Binding, class Source, class Self, class Out, class... Options>
struct scatter_types {
  using op = definition<Op>;
  using step = typename op::step;
  static constexpr bool has_self = !std::is_void_v<Self>;
  static constexpr bool takes_old = has_self && !has_option<kind::exclude_self, Options...>;
  static constexpr bool is_asked = has_option<kind::accumulate_as, Options...>;
  static constexpr bool has_step = !std::is_void_v<step> && !Binding::with_positions;
  static constexpr bool overwrites = requires { requires step::overwrites; };
  static constexpr bool wraps = requires { requires step::wraps; };

  // Sums and products wrap in self's type, and extremes saturate to it, which keeps their order.
  static constexpr bool in_self =
      has_step &&
      (std::same_as<Self, bool> || (integer<Self> && std::same_as<Self, Out> && std::integral<typename Binding::work>));

  // What holds the values that meet in a slot, as nearly as an element type can.
  static auto choose_given() {
    constexpr bool whole = std::integral<Source> && integer<Out>;
    if constexpr (is_asked || !has_self)
      return typename Binding::work{};
    else if constexpr (whole && !takes_old)
      return Source{};
    else if constexpr ((mixed_signs<Source, Self> && !user_op<Op>) || (whole && !std::integral<Self>))
      return double{};
    else
      return typename Binding::work{};
  }

  using given = decltype(choose_given());

  static constexpr bool is_exact = has_exact_slots<Op> && integer<Out> && !is_asked && !in_self &&
                                   (wide_integer<Source> || (takes_old && wide_integer<Self>)) &&
                                   (!std::integral<given> || std::same_as<Op, axfold::op::mean>);
  static constexpr bool is_stepped = has_step && !is_exact;

  static auto choose_work() {
    if constexpr (overwrites)
      return Out{};
    else if constexpr (in_self)
      return Self{};
    else if constexpr (is_exact)
      return std::complex<double>{};
    else if constexpr (is_stepped)
      return std::conditional_t<wraps, summed_t<given>, computed_t<given>>{};
    else if constexpr (op::widens && !is_asked && !std::integral<given>)
      return in_double_t<given>{};
    else
      return given{};
  }

  using work = decltype(choose_work());

  template <class T>
  using conversion = std::conditional_t<
      overwrites, converting_result<T>,
      std::conditional_t<is_exact, in_two_parts<T>,
                         std::conditional_t<wraps || (user_op<Op> && !is_asked), promoting<T>, converting<T>>>>;

  // Whether the destination can hold all that a slot needs, at least for its first rows.
  static constexpr bool is_direct = [] {
    if constexpr (is_stepped && std::same_as<work, Out>) {
      return steps_in_place<step, work> && (overwrites || (has_self ? takes_old && !Binding::omits_nan
                                                                    : !Binding::has_if_empty && !op::needs_element));
    }
    return false;
  }();
  static constexpr bool has_states = !is_direct || (wraps && !std::integral<work>);

  // A sum in place takes no mask: what is left out becomes a zero that changes nothing.
  static constexpr bool adds_zeros = is_direct && std::same_as<step, adding_step> && !std::same_as<work, bool>;
  // States test for NaN themselves where the working type keeps it.
  static constexpr bool tests_nan = Binding::omits_nan && !is_direct && !is_exact && std::floating_point<work>;

  // Floats are added to 16-bit ones that the destination holds. The source then keeps such a type too.
  static constexpr bool adds_to_halves = is_stepped && std::same_as<step, adding_step> && half_float<Out> &&
                                         std::same_as<work, float> && !Binding::omits_nan &&
                                         (has_self ? takes_old && std::same_as<Self, Out> : !Binding::has_if_empty);
  using taken = std::conditional_t<adds_to_halves && std::same_as<Source, Out>, Out, work>;

  static auto make_reducer([[maybe_unused]] const Options&... options) {
    if constexpr (is_exact)
      return exact_slots<Op, Out, Binding::with_positions>{};
    else if constexpr (is_stepped)
      return step_reducer<Op, work, takes_old>();
    else if constexpr (takes_old && Binding::with_positions)
      return after_old_value<reducer_t<Op, work, typename Binding::policy>>{};
    else
      return op::template bind<work, typename Binding::policy>(op::from(options...));
  }
};

// The operands of a scatter, ready to be read. The source broadcasts to `extents`; Old is `absent` or an expression.
template <class Source, class Index, class Mask, class Old, int Rank>
struct scatter_operands {
  Source source;
  Index index;
  Mask chosen;
  Old old;
  index_rule rule;
  dims<Rank> extents, out_extents;
};

template <bool Wanted>
auto only_if([[maybe_unused]] const auto& operand) {
  if constexpr (Wanted)
    return operand;
  else
    return no_operand{};
}

// The results of a slot that receives nothing.
template <class... Out, class Results>
std::tuple<Out...> empty_results(const Results& results) {
  std::tuple<Out...> values;
  const auto to = std::apply([](Out&... each) { return typename Results::targets{{{bytes_of(&each), 0}...}}; }, values);
  results.write(identity_at<1>(results.op), doubles<1>(0), to, 0);
  return values;
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// In place: the old values take part, and get the results.
template <operand Self>
auto onto(Self&& self) {
  const auto target = detail::as_output(std::forward<Self>(self));
  return detail::old_values<std::remove_reference_t<Self>&, decltype(detail::leaf_expression(target)),
                            std::remove_const_t<decltype(target)>>{{}, detail::leaf_expression(target), target};
}

// The old values take part, and are left alone.
template <operand Self>
auto initial(Self&& self) {
  return detail::with_marks<detail::marks_of<Self>>(
      detail::old_values<Self, detail::expression_t<Self>, detail::absent>{
          {}, detail::to_expression(std::forward<Self>(self)), {}});
}

// A new destination with this extent along the axis.
template <std::integral I>
detail::slot_count num_slots(I count) {
  return {{}, static_cast<index_t>(count)};
}

}  // namespace axfold::inline AXFOLD_ISA
