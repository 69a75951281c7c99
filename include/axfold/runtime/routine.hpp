// All that a reduction plan knows of types, as data and function pointers.
#pragma once

#include <axfold/cpu/reduce/driver.hpp>
#include <axfold/expr/source.hpp>
#include <axfold/runtime/conversion.hpp>
#include <axfold/runtime/erased_value.hpp>
#include <axfold/runtime/tensor_desc.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

using small_value = erased_value<80>;

// Where finished slices go, densely. Both have room for at least a pack.
struct finished_run {
  std::byte* values;
  std::byte* indices;      // as int64_t
  const lost_parts* lost;  // null unless they are wanted
  bool as_float;           // doubles are rounded on the way, which saves the commonest output a pass
};

// From the input's elements to those that the kernels read. Either step may be null.
struct input_steps {
  conversion widen;
  conversion adjust;  // within the wide type
  index_t size;       // of the wide type

  [[nodiscard]] leaf_format format(index_t stored) const {
    constexpr row_copier copiers[] = {&copy_rows<1>, &copy_rows<2>, &copy_rows<4>, &copy_rows<8>, &copy_rows<16>};
    const bool widens = widen != nullptr;
    return {stored,
            copiers[std::countr_zero(static_cast<std::uint64_t>(stored))],
            widens ? size : stored,
            {widens ? widen : adjust, widens ? adjust : nullptr}};
  }
};

struct reduce_routine {
  input_steps input;
  const op_kernels* kernels;
  small_value fold_over;  // which starts with its op

  // The states of `slices` slices, each of `count` elements before any mask, become values of the type `result`.
  void (*finish)(const void* finisher, const state_array& states, index_t slices, index_t count,
                 const finished_run& to);
  small_value finisher;
  dtype result;
  bool has_lost_parts;

  // The kernel for short slices, if there is one, and the type of the output that it writes.
  direct_kernel reduce_short;
  dtype direct_result;

  conversion widen_result;
  narrowing to_output;
  conversion to_indices;
};

struct as_it_is {
  auto operator()(const auto& value, const auto& /*count*/) const { return value; }
};

// `after(value, count)` follows the op's own finish.
template <class Op, class After, int N>
struct finisher {
  Op op;
  After after;

  [[nodiscard]] auto results(const state_t<Op, N>& state, index_t count) const {
    auto counts = count_of<N>(state, count);
    auto all = finish_all(op, state, counts);
    if constexpr (std::tuple_size_v<decltype(all)> == 1)
      return both{after(std::get<0>(all), counts), absent{}};
    else
      return both{after(std::get<0>(all), counts), std::get<1>(all)};
  }

  AXFOLD_KERNEL static void run(const void* erased, const state_array& states, index_t slices, index_t count,
                                const finished_run& where) {
    finisher self = *static_cast<const finisher*>(erased);
    finished_run to = where;
    state_array from = states;
    for (index_t start = 0; start < slices; start += N) {
      auto [result, index] = self.results(load_state<N, state_t<Op, N>>(from, start), count);
      auto value = rounded(result);
      using value_type = value_t<decltype(value)>;
      if constexpr (is_unrounded<decltype(result)>) {
        if (to.lost != nullptr) {
          store(to.lost->rest + start * 8, result.rest);
          store(to.lost->mantissa + start * index_t{sizeof(value_type)}, result.mantissa);
          store(to.lost->exponent + start * 8, result.exponent);
        }
      }
      if constexpr (!std::same_as<decltype(index), absent>) store(to.indices + start * 8, index);
      if constexpr (std::same_as<value_type, double>) {
        if (to.as_float) {
          store(to.values + start * 4, convert<float>(value));
          continue;
        }
      }
      store(to.values + start * index_t{sizeof(value_type)}, value);
    }
  }
};

// The kernels of one op with the finish of another, which has the same state. So `mean` needs none of its own.
// `Scalar` ones compile in a fraction of the time, and give the same bits.
template <bool Scalar = false, class Reducing, class Finishing, class Source, class After = as_it_is>
[[gnu::cold, gnu::noinline]] reduce_routine make_routine(const Reducing& reducing, const Finishing& finishing,
                                                         const Source& from, const After& after = {}) {
  constexpr bool is_counted =
      Source::masked && (Finishing::traits.count != count_use::none || !std::same_as<After, as_it_is>);
  constexpr int width = Scalar ? 1 : Reducing::traits.width;
  using op = counted_if<Reducing, is_counted>;
  using last_op = counted_if<Finishing, is_counted>;
  using last_step = finisher<last_op, After, width>;
  static_assert(std::same_as<state_t<op, width>, state_t<last_op, width>>);

  reduce_routine made{};
  made.kernels = &kernels_of<op, Source, width>;
  made.fold_over = small_value(fold_over<op, Source>{op{reducing}, from});
  made.finish = &last_step::run;
  made.finisher = small_value(last_step{last_op{finishing}, after});
  using result = decltype(std::declval<last_step>().results({}, 0).first);
  made.result = runtime::dtype_of<value_t<result>>;
  made.has_lost_parts = is_unrounded<result>;
  // In narrow registers, the other kernels already take as long to compile as is bearable.
  if constexpr (!Scalar && register_bytes > 16 && !Source::masked && finishes_fast<Finishing> &&
                std::same_as<After, as_it_is>) {
    if constexpr (Finishing::results::size == 1) {
      using natural = typename Finishing::results::template at<0>;
      made.reduce_short = [](const void* work, const void* /*writer*/, const direct_task& task) {
        const result_writer<last_op, false, value_writer<natural>> writer{};
        const fold_over<last_op, Source> own{{}, static_cast<const fold_over<op, Source>*>(work)->source};
        return reduce_directly<std::remove_const_t<decltype(writer)>, Source, width, order::longest_sequence>(
            &own, &writer, task);
      };
      made.direct_result = runtime::dtype_of<natural>;
    }
  }
  return made;
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
