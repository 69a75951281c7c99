// An operand that is read a block at a time: where it lies if it can be, else evaluated into a buffer that stays in L1.
// Its formula is hidden, so scatter and segments compile their loops once for each op and type.
#pragma once

#include <axfold/algo/common/checks.hpp>
#include <axfold/algo/common/map.hpp>
#include <axfold/core/aligned_bytes.hpp>
#include <axfold/cpu/scatter/update_kernels.hpp>
#include <axfold/exec/executor.hpp>
#include <axfold/expr/expression.hpp>
#include <axfold/expr/pending.hpp>
#include <axfold/expr/source.hpp>
#include <axfold/plan/scatter_plan.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

class erased_operand {
 public:
  erased_operand(const erased_operand&) = delete;
  erased_operand& operator=(const erased_operand&) = delete;

  [[nodiscard]] std::span<const strided> leaves() const { return leaves_; }
  [[nodiscard]] index_t size() const { return size_; }
  [[nodiscard]] bool varies_along(int axis) const { return pitch_of(leaves_, axis) != INT64_MAX; }

  // Whether such rows need no buffer. With `dense`, each must also start where the one before ends.
  [[nodiscard]] bool in_place(int row_axis, loop lanes, bool dense) const {
    return is_stored() && (lanes.extent == 1 || leaves_[0].stride[lanes.axis] == size_) &&
           (!dense || leaves_[0].stride[row_axis] == lanes.extent * size_);
  }

  // It may prefetch for the `later_rows` that the operand has after the box.
  rows_at read(const row_box& box, std::byte* buffer, bool dense, index_t later_rows = 0) const {
    if (in_place(box.rows.axis, box.lanes, dense && box.rows.extent > 1))
      return {address_at(leaves_[0], box.start, box.rank), leaves_[0].stride[box.rows.axis]};
    evaluate(box, buffer, later_rows);
    return {buffer, box.lanes.extent * size_};
  }

  // All of it, or a box from `start` on, to an output that has elements.
  void write(const strided& out, index_span extents, const executor_ref& executor,
             const index_t* start = nullptr) const {
    strided* const operands = AXFOLD_STACK_ARRAY(strided, leaves_.size() + 1);
    *std::copy(leaves_.begin(), leaves_.end(), operands) = out;
    for (std::size_t i = 0; start != nullptr && i < leaves_.size(); ++i)
      operands[i].data = address_at(leaves_[i], start, static_cast<int>(extents.size()));
    run_map({operands, leaves_.size() + 1}, extents, step_, executor);
  }

  [[nodiscard]] bool is(const strided& out, std::size_t rank) const {
    return is_stored() && is_same_place(leaves_[0], out, rank);
  }

  // Replaces its leaves by as many others.
  void point_at(const strided* others) { std::copy_n(others, leaves_.size(), leaves_.begin()); }

  // If writing the outputs could change it, it is read from a copy from now on.
  void keep_clear_of(std::span<const strided> outputs, index_span out_extents, index_span extents) {
    if (product(extents) == 0 || product(out_extents) == 0 || !may_clobber(leaves_, extents, outputs, out_extents))
      return;
    per_axis own;
    for (std::size_t axis = 0; axis < extents.size(); ++axis)
      own[axis] = varies_along(static_cast<int>(axis)) ? extents[axis] : 1;
    const index_span own_extents(own, extents.size());
    storage_ = allocate_aligned(product(own_extents) * size_);
    // The axes keep their order in memory, which decides the order of additions in a segment.
    strided dense{storage_.get(), size_, {}};
    for (int axis = 0; axis < std::ssize(extents); ++axis) {
      dense.stride[axis] = own[axis] > 1 ? size_ : 0;
      for (int other = 0; other < std::ssize(extents); ++other) {
        if (std::pair(pitch_of(leaves_, other), axis) < std::pair(pitch_of(leaves_, axis), other))
          dense.stride[axis] *= own[other];
      }
    }
    write(dense, own_extents, {});
    leaves_ = leaves_.first(1);
    leaves_[0] = dense;
    step_ = copy_;
  }

 protected:
  erased_operand(index_t size, const map_step& copier) : size_(size), step_(copier), copy_(copier) {}
  ~erased_operand() = default;

  // A bool is written as 0 or 1, whatever its byte was.
  template <class T>
  static map_step copier_for() {
    if constexpr (std::same_as<T, bool>) {
      static constexpr mapping<input<bool>> copy{};
      return map_step::of(copy);
    } else {
      return copy_step<sizeof(T)>();
    }
  }

  std::span<strided> leaves_;
  index_t size_;
  map_step step_, copy_;

 private:
  [[nodiscard]] bool is_stored() const { return step_.mapping == copy_.mapping; }

  template <class Step = map_step>
  AXFOLD_SETUP void evaluate(const row_box& box, std::byte* buffer, index_t later_rows) const {
    const index_t lanes = box.lanes.extent;
    map_operand* const plane = AXFOLD_STACK_ARRAY(map_operand, leaves_.size() + 1);
    bool is_line = true;
    for (std::size_t i = 0; i < leaves_.size(); ++i) {
      const strided& x = leaves_[i];
      const index_t row_stride = x.stride[box.rows.axis];
      plane[i] = {address_at(x, box.start, box.rank), row_stride, lanes > 1 ? x.stride[box.lanes.axis] : row_stride};
      is_line &= plane[i].stride * lanes == row_stride;
    }
    const index_t rows = is_line ? 1 : box.rows.extent, length = is_line ? box.rows.extent * lanes : lanes;
    plane[leaves_.size()] = {buffer, length * size_, size_};
    if (is_stored())
      step_.types[0].copy(buffer, plane->data, {rows, plane->row_stride, length * size_}, length, plane->stride);
    else
      stager<Step>::run(step_, {plane, rows, length, is_line ? 0 : later_rows});
  }

  aligned_bytes storage_;
};

// `keep_clear_of` for those that are not null.
inline void keep_each_clear_of(std::span<erased_operand* const> operands, std::span<const strided> outputs,
                               index_span out_extents, index_span extents) {
  for (erased_operand* each : operands) {
    if (each != nullptr) each->keep_clear_of(outputs, out_extents, extents);
  }
}

// The loops over the axes that are not reduced, in the order of the values' memory. `valid` may be null.
inline void make_kept_loops(loop_nest& nest, const erased_operand& values, const erased_operand* valid,
                            std::span<const strided> outputs, index_span extents, axis_bits reduced) {
  const auto sources = values.leaves();
  const auto masks = valid != nullptr ? valid->leaves() : sources.first(0);
  const std::size_t count = sources.size() + masks.size() + outputs.size();
  auto* const operands = AXFOLD_STACK_ARRAY(strided, count);
  std::copy(outputs.begin(), outputs.end(),
            std::copy(masks.begin(), masks.end(), std::copy(sources.begin(), sources.end(), operands)));
  make_loops(nest, {operands, count}, sources, extents, ~reduced);
}

// What the leaves point into must outlive it.
template <class Formula>
class formula_operand : public erased_operand {
  using T = value_t<Formula>;

 public:
  template <int From>
  formula_operand(const expression<Formula, From>& e, int rank)
      : erased_operand(sizeof(T), copier_for<T>()), kernel_{e.formula} {
    put_leaves(own_.data(), e, rank);
    leaves_ = own_;
    if constexpr (std::same_as<Formula, constant<T>>) {
      own_[0] = {bytes_of(&kernel_.formula.value), sizeof(T), {}};
    } else if constexpr (!one_of<Formula, input<T>, pending_input<T>>) {
      leaves_ = leaves_.first(Formula::leaves::size);
      step_ = map_step::of(kernel_);
    }
  }

 private:
  mapping<Formula> kernel_;
  std::array<strided, std::max<std::size_t>(Formula::leaves::size, 1)> own_;
};

// For a formula of one leaf, whose rank is known only at run time.
template <class Formula>
formula_operand<Formula> erased_leaf(const strided& leaf, int rank) {
  expression<Formula, max_rank> e{{}, dims<max_rank>::filled(1), {{{leaf.data, leaf.size, {}}}}, {}};
  std::copy_n(leaf.stride, rank, e.leaves[0].stride.begin());
  return {e, max_rank};
}

// Stands for `no_operand`, erased.
struct not_given {};

template <class Feed>
erased_operand* address_of([[maybe_unused]] Feed& given) {
  if constexpr (std::same_as<Feed, not_given>)
    return nullptr;
  else
    return &given;
}

// The values as T, broadcast to a rank.
template <class T, template <class> class Conversion = converting, class Formula, int From>
auto erased_as([[maybe_unused]] const expression<Formula, From>& e, [[maybe_unused]] int rank) {
  if constexpr (std::same_as<Formula, unmasked>)
    return not_given{};
  else
    return formula_operand(converted<T, Conversion>(e), rank);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
