// How a thread turns its number into an address in each operand.
#pragma once

#include <axfold/cuda/tuning.hpp>
#include <axfold/expr/formula.hpp>
#include <axfold/expr/table_leaf.hpp>
#include <axfold/plan/loops.hpp>

namespace axfold::detail::inline AXFOLD_ISA::gpu {

// A GPU has no instruction that divides, so this multiplies, after Granlund and Montgomery. It is exact below 2^63.
class divisor {
 public:
  divisor() = default;
  explicit divisor(index_t value)
      : value_(std::max<index_t>(value, 1)),
        shift_(order_of(value_)),
        factor_(static_cast<std::uint64_t>((__uint128_t{1} << (63 + shift_)) / static_cast<std::uint64_t>(value_)) +
                1) {}

  struct split {
    index_t quotient, remainder;
  };

  [[nodiscard]] AXFOLD_INLINE index_t value() const { return value_; }

  [[nodiscard]] __device__ split divide(index_t number) const {
    const auto quotient = static_cast<index_t>(__umul64hi(2 * static_cast<std::uint64_t>(number), factor_) >> shift_);
    return {quotient, number - quotient * value_};
  }

  // The least power of two that is at least the value is 2^this.
  static int order_of(index_t value) {
    return value > 1 ? 64 - std::countl_zero(static_cast<std::uint64_t>(value - 1)) : 0;
  }

 private:
  index_t value_;
  int shift_;
  std::uint64_t factor_;
};

// A distance in each of `Count` operands.
template <std::size_t Count>
using steps = std::array<index_t, Count>;

template <std::size_t Count>
steps<Count> steps_along(const std::array<strided, Count>& operands, int axis) {
  steps<Count> found{};
  for (std::size_t i = 0; i != Count; ++i) found[i] = operands[i].stride[axis];
  return found;
}

// The address of one element in each, as a formula takes it.
template <std::size_t Count>
struct place {
  std::array<std::byte*, Count> at;

  static place of(const std::array<strided, Count>& operands) {
    place first{};
    for (std::size_t i = 0; i != Count; ++i) first.at[i] = operands[i].data;
    return first;
  }

  AXFOLD_INLINE std::byte* operator[](std::size_t operand) const { return at[operand]; }

  [[nodiscard]] __device__ place moved(const steps<Count>& by, index_t times = 1) const {
    place next = *this;
    for (std::size_t i = 0; i != Count; ++i) next.at[i] += by[i] * times;
    return next;
  }
};

// One element of a gather, whose table has leaves of the types T.
template <std::size_t First, int N, std::size_t Count, class... T, std::size_t... I>
AXFOLD_INLINE auto gathered_lanes(const auto& gather, const place<Count>& own, type_list<T...> /*types*/,
                                  std::index_sequence<I...> /*leaves*/) {
  [[maybe_unused]] const auto index = gather.template index_at<First, N>(own);
  return std::get<0>(gather.arguments)
      .template at<0, N>(place<sizeof...(I)>{{own[First + I] + gather.tables[I].offset(index).v...}});
}

// A `loop_nest` with the strides of its operands. It has at least one loop.
template <std::size_t Count>
struct nest {
  int count;
  divisor extents[max_rank];
  steps<Count> strides[max_rank];

  static nest of(const loop_nest& loops, const std::array<strided, Count>& operands) {
    nest made{std::max(loops.count, 1), {}, {}};
    for (int i = 0; i < made.count; ++i) {
      made.extents[i] = divisor(loops[i].extent);
      made.strides[i] = steps_along(operands, loops[i].axis);
    }
    return made;
  }

  // How far that many steps lead.
  [[nodiscard]] __device__ steps<Count> offsets(index_t step) const {
    steps<Count> sum{};
#pragma unroll 1
    for (int i = 0; i < count - 1; ++i) {
      const divisor::split parts = extents[i].divide(step);
      for (std::size_t k = 0; k != Count; ++k) sum[k] += strides[i][k] * parts.remainder;
      step = parts.quotient;
    }
    for (std::size_t k = 0; k != Count; ++k) sum[k] += strides[count - 1][k] * step;
    return sum;
  }
};

// Operands with one numbering of their elements.
template <std::size_t Count>
struct numbered {
  place<Count> first;
  nest<Count> loops;

  static numbered of(const loop_nest& loops, const std::array<strided, Count>& operands) {
    return {place<Count>::of(operands), nest<Count>::of(loops, operands)};
  }

  [[nodiscard]] __device__ place<Count> at(index_t number) const { return first.moved(loops.offsets(number)); }
};

// The same with two: the slices, and the segments or slots of each.
template <std::size_t Count>
struct slotted {
  numbered<Count> slices;
  nest<Count> segments;

  static slotted of(const loop_nest& slices, const loop_nest& segments, const std::array<strided, Count>& operands) {
    return {numbered<Count>::of(slices, operands), nest<Count>::of(segments, operands)};
  }

  [[nodiscard]] __device__ place<Count> at(index_t slice, index_t segment) const {
    return slices.at(slice).moved(segments.offsets(segment));
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA::gpu
