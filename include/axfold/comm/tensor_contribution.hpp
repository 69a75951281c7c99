// A contribution on an operand and outputs of any layout. It knows no type, and so is compiled once.
#pragma once

#include <axfold/algo/elementwise/assign.hpp>
#include <axfold/comm/communicator.hpp>
#include <axfold/comm/routes.hpp>

namespace axfold::detail::comm::inline AXFOLD_ISA {

// Cuts a row-major range of elements into boxes, at most two for each axis, and calls visit(start, extents, size).
template <class Visit>
void for_each_box(index_span extents, index_t first, index_t count, const Visit& visit) {
  while (count > 0) {
    per_axis start{};
    per_axis box{};
    index_t size = 1;
    index_t outer = first;
    bool whole = true;  // the box spans the axes after this one
    for (std::size_t axis = extents.size(); axis-- > 0; outer /= extents[axis]) {
      start[axis] = outer % extents[axis];
      box[axis] = whole ? std::min(extents[axis] - start[axis], count / size) : 1;
      whole = whole && box[axis] == extents[axis];
      size *= box[axis];
    }
    visit(start, index_span(box, extents.size()), size);
    first += size;
    count -= size;
  }
}

inline bool is_packed(const strided& x, index_span extents) {
  index_t stride = x.size;
  for (std::size_t axis = extents.size(); axis-- > 0; stride *= extents[axis]) {
    if (extents[axis] > 1 && x.stride[axis] != stride) return false;
  }
  return true;
}

class tensor_contribution : public contribution {
 public:
  virtual void describe(statement& terms) const = 0;
  [[nodiscard]] virtual std::uint64_t digest() const = 0;

  // What is wrong with this rank's arguments, if anything.
  [[nodiscard]] const status& local_error() const { return local_error_; }

  // In one piece, since calls between its many small steps would show in a message of 1 KiB.
  AXFOLD_KERNEL void run_alone(turn& call) {
    const auto describe_it = [this](statement& terms) { describe(terms); };
    prepare(call);
    const placed_contribution only(*this, 0);
    collective(call, {&only, 1}).run(local_error_, digest(), describe_it);
    call.finish();
  }

  // Comes before each run.
  void prepare(turn& call) {
    if (!local_error_.ok()) return;
    on_own(call, [this] { settle_input(); });
    if (!reads_copy_) return;
    std::byte* const copy = copy_.reserve(static_cast<std::size_t>(size * element_bytes));
    read(0, size, copy);
    dense_input = copy;
  }

  // Makes this contribution safe from the writes of another in the same collective.
  void guard_input_from(const tensor_contribution& writer) {
    reads_copy_ = reads_copy_ || (size > 0 && may_clobber(leaves_, extents_, writer.outputs_, writer.extents_));
  }

  [[nodiscard]] bool shares_output_with(const tensor_contribution& other) const {
    for (const strided& own : outputs_) {
      for (const strided& theirs : other.outputs_) {
        if (overlap_of(own, extents_, theirs, other.extents_) == overlap::certain) return true;
      }
    }
    return false;
  }

  [[gnu::noinline]] void read(index_t first, index_t count, std::byte* elements) const final {
    for_each_box(extents_, first, count, [&](const index_t* start, index_span box, index_t box_size) {
      std::ranges::transform(leaves_, operands_.begin(), [&](const strided& leaf) { return moved(leaf, start); });
      operands_.back() = row_major(elements, element_bytes, box);
      run_map(operands_, box, evaluate_, {});
      elements += box_size * element_bytes;
    });
  }

  void write(index_t first, index_t count, const std::byte* results) const final {
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      for_each_box(extents_, first, count, [&](const index_t* start, index_span box, index_t box_size) {
        std::array operands{row_major(results, outputs_[i].size, box), moved(outputs_[i], start)};
        run_map(operands, box, copiers_[i], {});
        results += box_size * outputs_[i].size;
      });
    }
  }

 protected:
  // Checks a gather's indices, and computes deferred reductions.
  virtual void settle_input() = 0;

  // The spans are of the derived class's members. `operands` is scratch, one longer than `leaves`.
  AXFOLD_INLINE void set_input(index_span extents, std::span<const strided> leaves, std::span<strided> operands,
                               map_step evaluate, bool is_stored) {
    extents_ = extents;
    leaves_ = leaves;
    operands_ = operands;
    evaluate_ = evaluate;
    size = product(extents);
    constexpr index_t most_elements = index_t{1} << 52;  // a broadcast can have more, whose bytes would overflow
    if (size > most_elements) {
      note_error(status::failure(errc::invalid_argument, "shape %s: a collective takes at most 2^52 elements",
                                 list_text(extents).c_str()));
      size = 0;
    }
    if (is_stored && is_packed(leaves[0], extents)) dense_input = leaves[0].data;
  }

  // Only for a rank that receives the results.
  AXFOLD_INLINE void set_outputs(std::span<const strided> outputs, std::span<const index_span> shapes,
                                 std::span<const map_step> copiers) {
    for (const index_span shape : shapes) {
      if (std::ranges::equal(shape, extents_, std::equal_to{})) continue;
      return note_error(status::failure(errc::shape_mismatch, "into: the output has shape %s, but the operand has %s",
                                        list_text(shape).c_str(), list_text(extents_).c_str()));
    }
    if (size == 0) return;
    outputs_ = outputs;
    copiers_ = copiers;
    if (outputs.size() == 1 && is_packed(outputs[0], extents_)) {
      dense_output = outputs[0].data;
    } else {
      note_error(check_outputs_apart(outputs, extents_));
    }
    if (dense_output != nullptr && dense_output == dense_input && result_bytes == element_bytes) return;
    reads_copy_ = std::ranges::any_of(outputs, [&](const strided& out) { return needs_copy(leaves_, out, extents_); });
  }

  void note_error(const status& checked) {
    if (!checked.ok() && local_error_.ok()) local_error_ = checked;
  }

 private:
  [[nodiscard]] strided moved(strided x, const index_t* position) const {
    x.data = address_at(x, position, static_cast<int>(extents_.size()));
    return x;
  }

  status local_error_;
  index_span extents_;
  std::span<const strided> leaves_;
  std::span<strided> operands_;
  map_step evaluate_{};
  std::span<const strided> outputs_;
  std::span<const map_step> copiers_;
  bool reads_copy_ = false;  // an output overlaps the input, other than element for element
  buffer copy_;
};

}  // namespace axfold::detail::comm::inline AXFOLD_ISA
