// Turns a reduction of segments on the CPU into work without types, and runs it at once or in windows.
#pragma once

#include <axfold/algo/scatter/operand_windows.hpp>
#include <axfold/algo/scatter/output_backup.hpp>
#include <axfold/algo/scatter/segment_driver.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The offsets must outlive it.
template <class Offsets>
class checked_segments {
 public:
  checked_segments(const expression<Offsets, 1>& offsets, index_t length, const executor_ref& executor)
      : starts_(erased_as<index_t, promoting>(offsets, 1)), count_(offsets.shape), executor_(executor) {
    require(check_offsets(starts_, count_[0], std::is_unsigned_v<value_t<Offsets>>, length));
  }

  // The elements are taken as Work. `outputs` are the views without their types.
  template <class Op, class Work, class... Options, class Values, int Rank, class Mask, class Results>
  void reduce(const expression<Values, Rank>& x, const Mask& taking_part, int axis, const Results& results,
              std::span<const strided> outputs, const auto&... views) {
    dims<Rank> extents = x.shape;
    extents.at(axis) = count_[0] - 1;
    auto values = erased_as<Work>(x, Rank);
    auto valid = erased_as<bool>(taking_part, Rank);
    using driver = segment_driver<segment_loops<Work, !std::same_as<Mask, no_operand>, Results>>;
    const segment_work erased{&values, address_of(valid), &starts_, outputs, &results, x.shape, axis, extents.at(axis)};
    const std::array sources{address_of(values), address_of(valid)};
    starts_.keep_clear_of(outputs, extents, count_);
    [[maybe_unused]] const auto guard =
        guard_of<Op, expression<Values, Rank>, Mask, Options...>(outputs, extents, views...);
    const auto at_once = [&] {
      keep_each_clear_of(sources, outputs, extents, x.shape);
      if (product(extents) > 0) driver(erased, executor_).run();
    };
    if constexpr (any_defers<expression<Values, Rank>, Mask>) {
      windows_for<expression<Values, Rank>, Mask> windows(sources, x.shape, axis, executor_);
      if (windows.suit(outputs, extents)) return driver(erased, executor_).run_in(windows);
      windows.show_all();
      at_once();  // while the windows hold the results
    } else {
      at_once();
    }
  }

 private:
  decltype(erased_as<index_t, promoting>(std::declval<expression<Offsets, 1>>(), 1)) starts_;
  dims<1> count_;
  executor_ref executor_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
