// The options that name a scatter's destination, and the types that it then works in.
#pragma once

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

// The type in which the elements of a source meet a slot's old value.
template <class A, class B>
struct slot_meeting {
  using real = std::common_type_t<real_t<computed_t<A>>, real_t<computed_t<B>>>;
  using type = std::conditional_t<complex_number<A> || complex_number<B>, std::complex<real>, real>;
};

template <std::integral A, std::integral B>
struct slot_meeting<A, B> {
  template <class T>
  static constexpr bool fits_signed = sizeof(T) < 8 || std::is_signed_v<T>;
  using type =
      std::conditional_t<fits_signed<A> && fits_signed<B>, std::int64_t,
                         std::conditional_t<std::is_signed_v<A> || std::is_signed_v<B>, double, std::uint64_t>>;
};

// Source, Self and Out are canonical. Without old values, Self is void.
template <class Op, class Binding, class Source, class Self, class Out, class... Options>
struct scatter_types {
  using op = definition<Op>;
  using step = typename op::step;
  static constexpr bool has_self = !std::is_void_v<Self>;
  static constexpr bool is_stepped = !std::is_void_v<step> && !Binding::with_positions;
  static constexpr bool is_asked = has_option<kind::accumulate_as, Options...>;
  static constexpr bool overwrites = requires { requires step::overwrites; };
  static constexpr bool wraps = requires { requires step::wraps; };

  static auto choose_work() {
    using given = typename Binding::work;
    if constexpr (overwrites)
      return Out{};
    else if constexpr (is_stepped && (std::same_as<Self, bool> || (integer<Self> && std::integral<given>)))
      return Self{};
    else if constexpr (is_stepped)
      return std::conditional_t<wraps, summed_t<given>, computed_t<given>>{};
    else if constexpr (op::widens && !is_asked && !std::integral<given>)
      return in_double_t<given>{};
    else
      return given{};
  }

  using work = decltype(choose_work());

  template <class T>
  using conversion =
      std::conditional_t<overwrites, converting_result<T>, std::conditional_t<wraps, promoting<T>, converting<T>>>;

  static constexpr bool takes_old = has_self && !has_option<kind::exclude_self, Options...>;

  // Whether the destination can hold all that a slot needs.
  static constexpr bool is_direct =
      is_stepped && std::same_as<work, Out> &&
      (overwrites || (has_self ? takes_old && !Binding::omits_nan : !Binding::has_if_empty && !op::needs_element));

  static auto make_reducer([[maybe_unused]] const Options&... options) {
    if constexpr (is_stepped)
      return plain_loop<step, work, takes_old && !is_direct>{};
    else
      return op::template bind<work, typename Binding::policy>(op::from(options...));
  }
};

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
