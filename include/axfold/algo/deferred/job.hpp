// A deferred reduction, or the call that consumes one, without its types: work that can be done on any box of its
// kept axes.
#pragma once

#include <axfold/algo/common/back_end.hpp>
#include <axfold/expr/pending.hpp>
#include <axfold/plan/loops.hpp>

#include <new>

namespace axfold::detail::inline AXFOLD_ISA {

struct job;

struct job_result {
  const job* maker;
  index_t size;  // of an element
};

struct job {
  using runner = void(const void* self, std::span<strided> operands, index_span extents, const call_executor& executor);

  std::span<const strided> inputs;
  index_span extents;
  axis_bits reduced = 0;
  // The operands are the inputs, one to spare and the outputs, all with the job's axes.
  runner* run = nullptr;
  const void* self = nullptr;

  // The rest is for a job that others wait for.
  std::span<const job_result> results{};
  // Of its formulas, at each evaluation.
  status (*check)(const void* self, const call_executor& executor) = nullptr;
  bool column_major = false;  // the layout of its results
  int depth = 0;              // above that of any job that it waits for

  [[nodiscard]] int rank() const { return static_cast<int>(extents.size()); }

  // `f` must outlive the job.
  template <class F>
  void runs(const F& f) {
    self = &f;
    run = [](const void* erased, std::span<strided> operands, index_span box, const call_executor& executor) {
      (*static_cast<const F*>(erased))(operands, box, executor);
    };
  }

  [[nodiscard]] std::size_t number_of(const job_result& result) const {
    return static_cast<std::size_t>(&result - results.data());
  }

  // The results for a box lie one after the other, each dense and on a cache line of its own.
  [[nodiscard]] index_t bytes_before(std::size_t result, const index_t* box) const {
    if (result == 0) return 0;
    index_t slices = 1;
    for (int axis = 0; axis < rank(); ++axis) slices *= contains(reduced, axis) ? 1 : box[axis];
    index_t bytes = 0;
    // Capped, so that a size that no memory could hold fails to allocate and does not overflow.
    for (const job_result& each : results.first(result))
      bytes += round_up(std::min(slices, index_t{1} << 50) * each.size, 64);
    return bytes;
  }

  [[nodiscard]] index_t bytes(const index_t* box) const { return bytes_before(results.size(), box); }

  [[nodiscard]] strided layout(std::size_t result, const index_t* box, std::byte* storage) const {
    strided dense{storage == nullptr ? nullptr : storage + bytes_before(result, box), results[result].size, {}};
    index_t stride = dense.size;
    for (int i = 0; i < rank(); ++i) {
      const int axis = column_major ? i : rank() - 1 - i;
      if (contains(reduced, axis) || box[axis] < 2) continue;
      dense.stride[axis] = stride;
      stride *= box[axis];
    }
    return dense;
  }

  // Its outputs for a box, after its inputs and the spare operand.
  void put_results(strided* operands, const index_t* box, std::byte* storage) const {
    for (std::size_t i = 0; i < results.size(); ++i)
      new (operands + inputs.size() + 1 + i) strided(layout(i, box, storage));
  }
};

inline const job_result& awaited(const auto& leaf) { return *reinterpret_cast<const job_result*>(leaf.data); }

// The pending leaf of a result that has the job's axes, or only its kept ones.
inline strided pending_leaf(const job_result& result, bool keeps_reduced) {
  strided leaf{const_cast<std::byte*>(bytes_of(&result)), result.size, {}, true};
  const job& maker = *result.maker;
  index_t* stride = leaf.stride;
  for (int axis = 0; axis < maker.rank(); ++axis) {
    if (!contains(maker.reduced, axis))
      *stride++ = maker.extents[static_cast<std::size_t>(axis)] > 1 ? axis + 1 : 0;
    else if (keeps_reduced)
      ++stride;
  }
  return leaf;
}

// Points a pending leaf at the storage of its job's results for a box.
inline strided settled(const strided& leaf, int rank, const index_t* box, std::byte* storage) {
  const job_result& result = awaited(leaf);
  const strided dense = result.maker->layout(result.maker->number_of(result), box, storage);
  strided real{dense.data, dense.size, {}};
  for (int axis = 0; axis < rank; ++axis) {
    if (leaf.stride[axis] > 0) real.stride[axis] = dense.stride[leaf.stride[axis] - 1];
  }
  return real;
}

inline int depth_above(std::span<const strided> inputs) {
  int depth = 0;
  for (const strided& leaf : inputs) {
    if (leaf.is_pending) depth = std::max(depth, awaited(leaf).maker->depth + 1);
  }
  return depth;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
