// All that a reduction plan knows of types, as data and function pointers.
#pragma once

#include <axfold/kernel/source.hpp>
#include <axfold/ops/tally.hpp>
#include <axfold/runtime/converted_input.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

// A small object of any trivially copyable type.
class erased_value {
 public:
  erased_value() = default;

  template <class T>
  explicit erased_value(const T& value) {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= sizeof(bytes_) && alignof(T) <= 16);
    std::memcpy(bytes_.data(), &value, sizeof(T));
  }

  [[nodiscard]] const void* get() const { return bytes_.data(); }

 private:
  alignas(16) std::array<std::byte, 80> bytes_{};
};

// Where finished slices go, densely. Both have room for at least a pack.
struct finished_run {
  std::byte* values;
  std::byte* indices;      // as int64_t
  const lost_parts* lost;  // null unless they are wanted
  bool as_float;           // doubles are rounded on the way, which saves the commonest output a pass
};

struct reduce_routine {
  input_steps input;

  int lanes;
  const kernel_table* kernels;
  erased_value accumulation;

  // The states of `slices` slices, each of `count` elements before any mask, become values of the type `result`.
  void (*finish)(const void* finisher, const std::byte* states, index_t slices, index_t count, const finished_run& to);
  erased_value finisher;
  dtype result;
  bool has_lost_parts;

  // From float to float, with no indices or with those of 4 or 8 bytes: all the steps in one, or null.
  std::array<void (*)(const reduce_routine&, const reduction_plan&, const slab&), 3> short_slices;

  conversion widen_result;
  narrowing to_output;
  conversion to_indices;
};

struct as_it_is {
  auto operator()(const auto& value, const auto& /*count*/) const { return value; }
};

// `after(value, count)` follows the op's own finish.
template <class Tallying, class After>
struct finisher {
  static constexpr int width = Tallying::width;
  using states = typename Tallying::template state<width>;

  Tallying op;
  After after;

  [[nodiscard]] auto results(const states& pack, index_t count) const {
    auto counts = op.count_of(pack, count);
    auto all = finish_all(op.reducer, pack.state, counts);
    if constexpr (std::tuple_size_v<decltype(all)> == 1)
      return both{after(std::get<0>(all), counts), absent{}};
    else
      return both{after(std::get<0>(all), counts), std::get<1>(all)};
  }

  AXFOLD_KERNEL static void run(const void* erased, const std::byte* bytes, index_t slices, index_t count,
                                const finished_run& where) {
    finisher self = *static_cast<const finisher*>(erased);
    finished_run to = where;
    const packing<width> packs{slices};
    // The last pack goes first, since the lanes that it repeats need not hold their results.
    for (index_t next = -1; next < packs.packs() - 1; ++next) {
      const index_t pack = next < 0 ? packs.packs() - 1 : next;
      const index_t start = packs.start_of(pack);
      auto [result, index] = self.results(reinterpret_cast<const states*>(bytes)[pack], count);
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

template <class After>
struct float_writer {
  using type = float;

  After after;

  auto operator()(const auto& value, const auto& count, const auto& /*old*/) const {
    return convert<float>(after(value, count));
  }
};

template <class Kernels, class Finisher, class... Index>
void finish_short_slices(const reduce_routine& routine, const reduction_plan& plan, const slab& tile) {
  const auto& [op, after] = *static_cast<const Finisher*>(routine.finisher.get());
  const auto& from = static_cast<const Kernels*>(routine.accumulation.get())->from;
  reduce_short_slices(plan, tile, accumulation<decltype(Finisher::op), decltype(Kernels::from)>{op, from},
                      std::tuple{float_writer<decltype(Finisher::after)>{after}, index_writer<Index>{}...});
}

// The kernels of one reducer with the finish of another, which has the same state. So `mean` needs none of its own.
template <class Accumulating, class Finishing, class Source, class After = as_it_is>
[[gnu::cold, gnu::noinline]] reduce_routine make_routine(const Accumulating& accumulating, const Finishing& finishing,
                                                         const Source& from, const After& after = {}) {
  constexpr bool counted = Source::masked && !ignores_count<Finishing>;
  using kernels = accumulation<tallying<Accumulating, counted>, Source>;
  using last_step = finisher<tallying<Finishing, counted>, After>;
  static_assert(std::same_as<typename kernels::states, typename last_step::states>);
  reduce_routine made{};
  made.lanes = kernels::width;
  made.kernels = &kernels_of<kernels>;
  made.accumulation = erased_value(kernels{{accumulating}, from});
  made.finish = &last_step::run;
  made.finisher = erased_value(last_step{{finishing}, after});
  using result = decltype(std::declval<last_step>().results({}, 0).first);
  made.result = runtime::dtype_of<value_t<result>>;
  made.has_lost_parts = is_unrounded<result>;
  // In narrow registers, the other kernels already take as long to compile as is bearable.
  if constexpr (register_bytes > 16 && std::same_as<typename Source::leaves, type_list<float>> &&
                finishes_alone<Finishing, column_block<Source, kernels::width>, float>) {
    if constexpr (Finishing::results::size == 1)
      made.short_slices = {&finish_short_slices<kernels, last_step>};
    else
      made.short_slices = {nullptr, &finish_short_slices<kernels, last_step, std::int32_t>,
                           &finish_short_slices<kernels, last_step, std::int64_t>};
  }
  return made;
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
