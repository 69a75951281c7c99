// Turns the checked operands of a scatter into a job, and runs it at once or in windows.
#pragma once

#include <axfold/algo/scatter/scatter_binding.hpp>
#include <axfold/algo/scatter/scatter_guard.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// `sources` are those of the job's feeds that have the source's extents. The first output's elements are of type Out.
template <class Out, class Job>
AXFOLD_OUT_OF_LINE void scatter_at_once(const Job& job, std::span<feed* const> sources, const executor_ref& executor) {
  for (feed* each : sources) {
    if (each != nullptr) each->keep_clear_of(job.outputs, job.out_extents, job.extents);
  }
  const scatter_driver<Job> driver(job, executor.concurrency());
  alignas(64) std::array<std::byte, tuning::stack_scratch_bytes> room;
  const aligned_bytes heap = allocate_aligned(driver.scratch_bytes() > std::ssize(room) ? driver.scratch_bytes() : 0);
  require(driver.template run<Out>(heap ? heap.get() : room.data(), executor));
}

// Returns false, with the outputs as they were, if windows do not suit the source or one of them has a bad index. Only
// with `guarded` are outputs put back that have been written by then.
template <class... Out, class Job, class Windows>
bool scatter_in_windows(const Job& job, Windows& windows, bool index_waits, bool guarded,
                        const executor_ref& executor) {
  // The deferred results of a shorter source take less memory than the states of all slots, or than a backup.
  if (job.length() <= job.rule.extent || !windows.suit(job.outputs, job.out_extents)) return false;
  const scatter_driver<Job> driver(job, executor.concurrency(), windows.length());
  if (!index_waits) require(driver.check(job.length()));
  const aligned_bytes scratch = allocate_aligned(driver.scratch_bytes());
  const output_guard<Out...> guard(guarded ? job.outputs : std::span<const strided>{}, job.out_extents);
  for (index_t first = 0; first < job.length(); first += windows.length()) {
    const stretch part{first, std::min(windows.length(), job.length() - first)};
    windows.show(part);
    if (index_waits && !driver.check(part.count).ok()) {
      guard.restore();
      return false;
    }
    driver.update(part, scratch.get(), executor);
  }
  return true;
}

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
  results.write(results.reducer.template identity<1>(), doubles<1>(0), to, 0);
  return values;
}

template <class Op, class Binding, class... Out, class Source, class Index, class Mask, class Old, int Rank,
          class... Options>
void scatter_into(std::span<const strided> outputs, const scatter_operands<Source, Index, Mask, Old, Rank>& in,
                  const Options&... options) {
  constexpr bool keeps = !std::same_as<Old, absent>;
  using first = typename type_list<Out...>::template at<0>;
  using self = typename std::conditional_t<keeps, own_element<Old>, std::type_identity<void>>::type;
  using types = scatter_types<Op, Binding, value_t<Source>, self, first, Options...>;
  using work = typename types::work;
  const auto reducer = types::make_reducer(options...);
  using reducer_type = std::remove_const_t<decltype(reducer)>;
  const auto results = make_result_writer<Binding, keeps, Out...>(reducer, options...);

  auto index = feed_of<index_t>(in.index, Rank);
  auto values = feed_of<work, types::template conversion>(in.source, Rank);
  auto valid = feed_of<bool>(taking_part<Binding::omits_nan>(in.source, in.chosen), Rank);
  auto chosen = feed_of<bool>(in.chosen, Rank);
  constexpr bool takes_old = types::takes_old && !types::is_direct;
  constexpr bool masked = !std::same_as<decltype(valid), no_feed> || (takes_old && Binding::omits_nan);
  const auto first_elements = only_if<takes_old>(in.old);
  auto old = feed_of<work, types::template conversion>(first_elements, Rank);
  constexpr bool outgrows = types::is_direct && types::has_states;
  auto so_far = [&] {
    if constexpr (outgrows)
      return leaf_feed<input<first>>(outputs[0], Rank);
    else
      return no_feed{};
  }();
  auto old_valid = feed_of<bool>(taking_part<Binding::omits_nan>(first_elements, no_operand{}), Rank);
  auto kept = feed_of<first, converting_result>(only_if<keeps>(in.old), Rank);
  auto everything = feed_of<bool>(only_if<(masked && (takes_old || outgrows))>(to_expression(true)), Rank);
  const auto empty = empty_results<Out...>(results);
  const auto empty_first = feed_of<first>(to_expression(std::get<0>(empty)), Rank);
  const auto empty_last = formula_feed(to_expression(std::get<sizeof...(Out) - 1>(empty)), Rank);

  const bool in_place = std::same_as<self, first> && keeps && address_of(kept)->is(outputs[0], Rank);
  for (feed* each : {address_of(old), address_of(old_valid), address_of(kept)}) {
    if (each != nullptr && !in_place) each->keep_clear_of(outputs, in.out_extents, in.out_extents);
  }

  const scatter_kernels<std::conditional_t<types::is_direct, typename types::step, void>, reducer_type,
                        std::conditional_t<types::has_states, std::remove_const_t<decltype(results)>, void>, work,
                        masked, (masked ? 0 : tuning::narrow_lanes)>
      kernels(reducer);
  const auto or_everything = [&](const feed* mask) { return mask != nullptr ? mask : address_of(everything); };
  const scatter_job job{.rule = in.rule,
                        .extents = in.extents,
                        .index_extents = in.index.shape,
                        .out_extents = in.out_extents,
                        .outputs = outputs,
                        .direct = kernels.direct(),
                        .states = kernels.states(),
                        .results = &results,
                        .index = &index,
                        .values = &values,
                        .valid = or_everything(address_of(valid)),
                        .chosen = address_of(chosen),
                        .starts = {in_place ? nullptr
                                   : keeps  ? address_of(kept)
                                            : static_cast<const feed*>(&empty_first),
                                   sizeof...(Out) > 1 ? &empty_last : nullptr},
                        .keeps = keeps,
                        .old = outgrows ? address_of(so_far) : address_of(old),
                        .old_valid = or_everything(address_of(old_valid))};
  const executor_ref executor = executor_among(options...);
  const std::array sources{address_of(index), address_of(values), address_of(valid), address_of(chosen)};
  // Nobody sees a new tensor after a failure.
  const bool seen = in_place || has_option<kind::into, Options...>;
  constexpr bool throws = user_op<Op> || may_throw<std::tuple<Source, Index, Mask, Old>>;
  const auto at_once = [&] {
    if constexpr (throws) {
      const scatter_guard<scatter_job, Out...> guard(job, seen);
      scatter_at_once<first>(job, sources, executor);
    } else {
      scatter_at_once<first>(job, sources, executor);
    }
  };
  if constexpr (any_defers<Source, Index, Mask>) {
    windows_for<Source, Index, Mask> windows(sources, in.extents, in.rule.axis, executor);
    // Any window may fail, and states reach the outputs only after the last.
    const bool guarded = seen && (throws || types::is_direct);
    if (scatter_in_windows<Out...>(job, windows, any_defers<Index, Mask>, guarded, executor)) return;
    windows.show_all();
    at_once();
  } else {
    at_once();
  }
}

}  // namespace axfold::detail::inline AXFOLD_ISA
