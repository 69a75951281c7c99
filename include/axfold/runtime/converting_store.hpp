// The store step of a reduction plan: it finishes a few slices at a time, and converts them to the outputs' types.
#pragma once

#include <axfold/runtime/empty_slices.hpp>
#include <axfold/runtime/routine.hpp>
#include <axfold/runtime/tuning.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

class converting_store {
 public:
  // Its targets are the values, the indices if they have bytes, and the starts of the slices if `empty` is given.
  // Without `has_values`, it leaves the first alone.
  converting_store(const reduce_routine& routine, dtype output, bool has_values, index_t index_bytes, const scaling& by,
                   const empty_slices* empty)
      : routine_(routine),
        empty_(empty),
        by_(by),
        output_(output),
        index_bytes_(index_bytes),
        has_values_(has_values),
        is_scaled_(by.alpha != 1 || by.beta != 0),
        as_float_(!is_scaled_ && routine.result == dtype::f64 && output == dtype::f32),
        is_converted_(has_values && (is_scaled_ || (routine.result != output && !as_float_))),
        kernels_{&write_all, routine.reduce_short} {
    if (routine.reduce_short != nullptr && !is_scaled_ && empty == nullptr && routine.direct_result == output)
      kernels_.longest_direct = order::longest_sequence;
  }

  [[nodiscard]] result_store steps() const { return {this, &kernels_}; }

 private:
  struct strided_run {
    std::byte* data;
    index_t stride, size;

    [[nodiscard]] bool is_dense() const { return stride == size; }
    void read(std::byte* to, index_t count) const { copy_run(to, size, data, stride, size, count); }
    void write(const std::byte* from, index_t count) const { copy_run(data, stride, from, size, size, count); }
  };

  // A run in the widest type.
  struct alignas(64) block : std::array<std::byte, tuning::finished_slices * sizeof(std::complex<double>)> {};

  static void write_all(const void* erased, const state_array& states, index_t slices, index_t count,
                        const lane_target* to) {
    const auto& self = *static_cast<const converting_store*>(erased);
    for (index_t first = 0; first < slices; first += tuning::finished_slices) {
      const auto run_of = [&](const lane_target& each, index_t size) {
        return strided_run{each.data + first * each.stride, each.stride, size};
      };
      const strided_run values = run_of(to[0], bytes_per(self.output_));
      const bool has_indices = self.index_bytes_ > 0;
      const strided_run indices = has_indices ? run_of(to[1], self.index_bytes_) : strided_run{};
      const index_t some = std::min(tuning::finished_slices, slices - first);
      if (self.empty_ != nullptr)
        self.write_with_empty(values, indices, run_of(to[has_indices ? 2 : 1], 0), states.from(first), some, count);
      else
        self.write(values, indices, states.from(first), some, count);
    }
  }

  // Out of line, so that only these plans have its block on their stack.
  [[gnu::noinline]] void write_with_empty(const strided_run& values, const strided_run& indices,
                                          const strided_run& starts, const state_array& states, index_t slices,
                                          index_t count) const {
    block old;
    if (by_.beta != 0) values.read(old.data(), slices);
    write(values, indices, states, slices, count);
    for (index_t i = 0; i < slices; ++i) {
      if (!empty_->is_empty(starts.data + i * starts.stride)) continue;
      empty_->write(values.data + i * values.stride, old.data() + i * values.size, runtime::size_of(output_),
                    is_scaled_ ? &by_ : nullptr);
    }
  }

  void write(const strided_run& values, const strided_run& indices, const state_array& states, index_t slices,
             index_t count) const {
    block finished;
    block positions;
    block spare;
    block mantissas;
    // A result that has these parts has no index.
    const lost_parts parts{positions.data(), mantissas.data(), positions.data() + positions.size() / 2};
    const lost_parts* const lost = is_converted_ && routine_.has_lost_parts ? &parts : nullptr;
    const bool in_place =
        has_values_ && !is_converted_ && values.is_dense() && slices % routine_.kernels->traits.width == 0;
    routine_.finish(routine_.finisher.get(), states, slices, count,
                    {in_place ? values.data : finished.data(), positions.data(), lost, as_float_});
    if (is_converted_)
      convert(values, finished.data(), lost, spare.data(), slices);
    else if (has_values_ && !in_place)
      values.write(finished.data(), slices);
    if (routine_.to_indices == nullptr) return;
    const bool fits = indices.is_dense() && slices == padded(slices);
    routine_.to_indices(fits ? indices.data : spare.data(), positions.data(), slices);
    if (!fits) indices.write(spare.data(), slices);
  }

  void convert(const strided_run& values, std::byte* results, const lost_parts* lost, std::byte* spare,
               index_t slices) const {
    if (routine_.widen_result != nullptr) {
      routine_.widen_result(spare, results, slices);
      std::swap(results, spare);
    }
    const bool fits = values.is_dense() && slices == padded(slices);
    if (!fits && by_.beta != 0) values.read(spare, slices);
    routine_.to_output(fits ? values.data : spare, results, lost, slices, is_scaled_ ? &by_ : nullptr);
    if (!fits) values.write(spare, slices);
  }

  const reduce_routine& routine_;
  const empty_slices* empty_;
  scaling by_;
  dtype output_;
  index_t index_bytes_;
  bool has_values_, is_scaled_, as_float_, is_converted_;
  store_kernels kernels_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
