// Turns the checked operands of a scatter into work without types, and runs it at once or in windows.
#pragma once

#include <axfold/algo/scatter/operand_windows.hpp>
#include <axfold/algo/scatter/scatter_binding.hpp>
#include <axfold/algo/scatter/scatter_guard.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// `sources` are those of the work's operands that have the source's extents. The first output's elements are of type
// Out.
template <class Out, class Work>
AXFOLD_OUT_OF_LINE void scatter_at_once(const Work& erased, std::span<erased_operand* const> sources,
                                        const executor_ref& executor) {
  keep_each_clear_of(sources, erased.outputs, erased.out_extents, erased.extents);
  const scatter_driver<Work> driver(erased, executor.concurrency());
  alignas(64) std::array<std::byte, tuning::stack_scratch_bytes> room;
  const aligned_bytes heap = allocate_aligned(driver.scratch_bytes() > std::ssize(room) ? driver.scratch_bytes() : 0);
  require(driver.template run<Out>(heap ? heap.get() : room.data(), executor));
}

// Returns false, with the outputs as they were, if windows do not suit the source or one of them has a bad index. Only
// with `guarded` are outputs put back that have been written by then.
template <class... Out, class Work, class Windows>
bool scatter_in_windows(const Work& erased, Windows& windows, bool index_waits, bool guarded,
                        const executor_ref& executor) {
  // The deferred results of a shorter source take less memory than the states of all slots, or than a backup.
  if (erased.length() <= erased.rule.extent || !windows.suit(erased.outputs, erased.out_extents)) return false;
  const scatter_driver<Work> driver(erased, executor.concurrency(), windows.length());
  if (!index_waits) require(driver.check(erased.length()));
  const aligned_bytes scratch = allocate_aligned(driver.scratch_bytes());
  const output_guard<Out...> guard(guarded ? erased.outputs : std::span<const strided>{}, erased.out_extents);
  for (index_t first = 0; first < erased.length(); first += windows.length()) {
    const stretch part{first, std::min(windows.length(), erased.length() - first)};
    windows.show(part);
    if (index_waits && !driver.check(part.count).ok()) {
      guard.restore();
      return false;
    }
    driver.update(part, scratch.get(), executor);
  }
  return true;
}

// The values with -0 where the mask is false.
template <bool Wanted, class Mask, class Values>
auto or_zero([[maybe_unused]] const Mask& mask, const Values& values) {
  using T = value_t<Values>;
  if constexpr (Wanted && !std::same_as<Mask, no_operand>)
    return make_call<T>(select_of{}, mask, values, to_expression(to_array(-splat<1>(T{}))[0]));
  else
    return values;
}

template <std::size_t I, class Out>
struct empty_result : formula_operand<constant<Out>> {
  using formula_operand<constant<Out>>::formula_operand;
};

// The same as operands.
template <class Each, class... Out>
struct empty_slot;

template <std::size_t... I, class... Out>
struct empty_slot<std::index_sequence<I...>, Out...> : empty_result<I, Out>... {
  empty_slot(const std::tuple<Out...>& values, int rank)
      : empty_result<I, Out>(to_expression(std::get<I>(values)), rank)... {}

  std::array<const erased_operand*, sizeof...(Out)> outputs{static_cast<const empty_result<I, Out>*>(this)...};
};

template <class Op, class Binding, class... Out, class Source, class Index, class Mask, class Old, int Rank,
          class... Options>
void scatter_into(std::span<const strided> outputs, const scatter_operands<Source, Index, Mask, Old, Rank>& in,
                  const Options&... options) {
  constexpr bool keeps = !std::same_as<Old, absent>;
  using first = typename type_list<Out...>::template at<0>;
  using self = typename std::conditional_t<keeps, own_element<Old>, std::type_identity<void>>::type;
  using types = scatter_types<Op, Binding, value_t<Source>, self, first, Options...>;
  using taken = typename types::taken;
  const auto reducer = types::make_reducer(options...);
  using reducer_type = std::remove_const_t<decltype(reducer)>;
  const auto results = make_slot_writer<Binding, keeps, Out...>(reducer, options...);

  auto index = formula_operand(in.index, Rank);
  constexpr bool masks_nan = Binding::omits_nan && !types::tests_nan;
  const auto part = taking_part<masks_nan>(in.source, in.chosen);
  auto values =
      formula_operand(or_zero<types::adds_zeros>(part, converted<taken, types::template conversion>(in.source)), Rank);
  auto valid = erased_as<bool>(only_if<!types::adds_zeros>(part), Rank);
  auto chosen = erased_as<bool>(in.chosen, Rank);
  constexpr bool takes_old = types::takes_old && !types::is_direct;
  constexpr bool masked = !std::same_as<decltype(valid), not_given> || (takes_old && masks_nan);
  const auto first_elements = only_if<takes_old>(in.old);
  auto old = erased_as<taken, types::template conversion>(first_elements, Rank);
  constexpr bool outgrows = types::is_direct && types::has_states;
  auto so_far = [&] {
    if constexpr (outgrows)
      return erased_leaf<input<first>>(outputs[0], Rank);
    else
      return not_given{};
  }();
  auto old_valid = erased_as<bool>(taking_part<masks_nan>(first_elements, no_operand{}), Rank);
  auto kept = erased_as<first, converting_result>(only_if<keeps>(in.old), Rank);
  auto everything = erased_as<bool>(only_if<(masked && takes_old)>(to_expression(true)), Rank);
  const empty_slot<std::index_sequence_for<Out...>, Out...> empty(empty_results<Out...>(results), Rank);

  const bool in_place = std::same_as<self, first> && keeps && address_of(kept)->is(outputs[0], Rank);
  for (erased_operand* each : {address_of(old), address_of(old_valid), address_of(kept)}) {
    if (each != nullptr && !in_place) each->keep_clear_of(outputs, in.out_extents, in.out_extents);
  }

  const scatter_kernels<std::conditional_t<types::is_direct, typename types::step, void>, reducer_type,
                        std::conditional_t<types::has_states, std::remove_const_t<decltype(results)>, void>, taken,
                        value_t<Index>, masked, types::tests_nan>
      kernels(reducer);
  const auto or_everything = [&](const erased_operand* mask) {
    return mask != nullptr ? mask : address_of(everything);
  };
  decltype(scatter_work::add_listed) add_listed = nullptr;
  if constexpr (types::adds_to_halves && !masked) add_listed = &add_listed_rows<first, taken>;
  const scatter_work erased{.rule = reader_of<Index>(in.rule),
                            .extents = in.extents,
                            .index_extents = in.index.shape,
                            .out_extents = in.out_extents,
                            .outputs = outputs,
                            .direct = kernels.direct(),
                            .states = kernels.states(),
                            .add_listed = add_listed,
                            .results = &results,
                            .index = &index,
                            .values = &values,
                            .valid = or_everything(address_of(valid)),
                            .chosen = address_of(chosen),
                            .start = in_place ? nullptr
                                     : keeps  ? address_of(kept)
                                              : empty.outputs[0],
                            .other_starts = std::span(empty.outputs).subspan(1),
                            .keeps = keeps,
                            .old = outgrows ? address_of(so_far) : address_of(old),
                            .old_valid = or_everything(address_of(old_valid))};
  const executor_ref executor = executor_among(options...);
  const std::array sources{address_of(index), address_of(values), address_of(valid), address_of(chosen)};
  // Nobody sees a new tensor after a failure.
  const bool seen = in_place || has_option<kind::into, Options...>;
  constexpr bool throws = has_user_op<Op> || may_throw<std::tuple<Source, Index, Mask, Old>>;
  const auto at_once = [&] {
    if constexpr (throws) {
      const scatter_guard<scatter_work, Out...> guard(erased, seen);
      scatter_at_once<first>(erased, sources, executor);
    } else {
      scatter_at_once<first>(erased, sources, executor);
    }
  };
  if constexpr (any_defers<Source, Index, Mask>) {
    windows_for<Source, Index, Mask> windows(sources, in.extents, in.rule.axis, executor);
    // Any window may fail, and states reach the outputs only after the last.
    const bool guarded = seen && (throws || types::is_direct);
    if (scatter_in_windows<Out...>(erased, windows, any_defers<Index, Mask>, guarded, executor)) return;
    windows.show_all();
    at_once();
  } else {
    at_once();
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
