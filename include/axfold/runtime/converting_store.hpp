// The store step of a reduction plan: it finishes a few slices at a time, and converts them to the outputs' types.
#pragma once

#include <axfold/runtime/routine.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

class converting_store {
 public:
  converting_store(const reduce_routine& routine, dtype output, const scaling& by)
      : routine_(routine),
        by_(by),
        is_scaled_(by.alpha != 1 || by.beta != 0),
        as_float_(!is_scaled_ && routine.result == dtype::f64 && output == dtype::f32),
        is_converted_(is_scaled_ || (routine.result != output && !as_float_)) {}

  // Gives the steps the routine's kernel for short slices, if it can write these outputs.
  void offer_short_slices(reduction_steps& steps, index_t index_bytes) const {
    if (is_converted_ || routine_.input.any() || !(as_float_ || routine_.result == dtype::f32)) return;
    if (index_bytes % 4 != 0 || routine_.short_slices.data()[index_bytes / 4] == nullptr) return;
    steps.short_slices = [](const reduction_steps& self, const reduction_plan& plan, const slab& tile) {
      const reduce_routine& routine = static_cast<const converting_store*>(self.storing)->routine_;
      routine.short_slices.data()[plan.outputs().size() > 1 ? plan.outputs()[1].size / 4 : 0](routine, plan, tile);
    };
  }

  static void store(const void* erased, const reduction_plan& plan, const slab& tile, const std::byte* states) {
    const auto& self = *static_cast<const converting_store*>(erased);
    const pieces runs{tile.width.extent, tuning::finished_slices, plan.lanes};
    std::array<strided_run, 2> origins{};
    std::array<index_t, 2> layer_strides{};
    for (std::size_t i = 0; const strided& out : plan.outputs()) {
      origins[i] = {address_at(out, tile.start, plan.rank), out.stride[tile.width.axis], out.size};
      layer_strides[i++] = out.stride[tile.layers.axis];
    }
    for (index_t layer = 0; layer < tile.layers.extent; ++layer) {
      for (index_t first = 0, slices = 0; first < runs.length; first += slices) {
        slices = runs.extent_at(first);
        auto at = origins;
        for (std::size_t i = 0; i < at.size(); ++i) at[i].data += layer * layer_strides[i] + first * at[i].stride;
        self.write(at[0], at[1], states, slices, plan.count);
        states += plan.packs_for(slices) * self.routine_.kernels->pack_bytes;
      }
    }
  }

 private:
  struct strided_run {
    std::byte* data;
    index_t stride, size;

    [[nodiscard]] bool is_dense() const { return stride == size; }
    void read(std::byte* to, index_t count) const { copy_run(to, size, data, stride, size, count); }
    void write(const std::byte* from, index_t count) const { copy_run(data, stride, from, size, size, count); }
  };

  // A run with its remainder, in the widest type.
  struct alignas(64) block : std::array<std::byte, (tuning::finished_slices + 64) * sizeof(std::complex<double>)> {};

  void write(const strided_run& values, const strided_run& indices, const std::byte* states, index_t slices,
             index_t count) const {
    block finished;
    block positions;
    block spare;
    block mantissas;
    // A result that has these parts has no index.
    const lost_parts parts{positions.data(), mantissas.data(), positions.data() + positions.size() / 2};
    const lost_parts* const lost = is_converted_ && routine_.has_lost_parts ? &parts : nullptr;
    const bool in_place = !is_converted_ && values.is_dense() && slices >= routine_.lanes;
    routine_.finish(routine_.finisher.get(), states, slices, count,
                    {in_place ? values.data : finished.data(), positions.data(), lost, as_float_});
    if (is_converted_)
      convert(values, finished.data(), lost, spare.data(), slices);
    else if (!in_place)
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
  scaling by_;
  bool is_scaled_, as_float_, is_converted_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
