// A scatter without its types: the operands as operands, and the op as a table of kernels.
#pragma once

#include <axfold/algo/scatter/index_check.hpp>
#include <axfold/cpu/scatter/half_sum_kernel.hpp>
#include <axfold/cpu/scatter/state_cell.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

using unpicked_loop = rows_taken (*)(const void*, const indexed_rows&);

// Without `reset`, the slots are the destination itself.
struct slot_kernels {
  const void* cell;
  index_t lane_bytes, row_bytes;
  void (*update)(const void*, const picked_rows&);
  // For speed, where there is one: [0] takes any width, and [n] only n lanes.
  std::array<unpicked_loop, tuning::narrow_lanes + 1> unpicked{};
  void (*reset)(const void*, std::byte*, index_t, index_t) = nullptr;
  void (*finish)(const void*, const std::byte*, index_t, const strided*, const row_box&) = nullptr;
  bool (*update_lines)(const indexed_lines&) = nullptr;
  bool (*is_spread)(const std::byte*, index_t, index_t) = nullptr;
  bool joins = false;  // see `state_cell`

  [[nodiscard]] index_t slot_bytes(index_t lanes) const { return lanes * lane_bytes + row_bytes; }
};

// With loops of their own for rows of up to `Narrow` lanes and, if that is above 1, for wide ones. Those read an index
// of type Index. Results is void for a direct cell.
template <int Narrow, class Index, class Results = void, class Cell>
slot_kernels slot_kernels_of(const Cell& cell) {
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    slot_kernels table{&cell,
                       Cell::lane_bytes,
                       Cell::row_bytes,
                       &update_picked<Cell>,
                       {nullptr, &update_narrow<Cell, Index, I + 1>...}};
    if constexpr (Narrow > 1) table.unpicked[0] = &update_wide<Cell, Index>;
    if constexpr (!std::is_void_v<Results>) {
      table.joins = Cell::joins;
      table.reset = &Cell::reset;
      table.finish = &Cell::template finish<Results>;
    }
    return table;
  }(std::make_integer_sequence<int, Narrow>{});
}

// The kernels of a scatter of elements of type T. Step is void unless slots can take it in place, and Results is void
// unless they may need states. Index is void for none of the loops that read the index themselves.
template <class Step, class Reducer, class Results, class T, class Index, bool Masked = false, bool OmitsNan = false>
class scatter_kernels {
  static constexpr bool is_direct = !std::is_void_v<Step>, has_states = !std::is_void_v<Results>;
  // A float goes to a double and back unchanged, so its slot need not know whether it received anything.
  static constexpr bool counted = !is_direct || !std::same_as<real_t<T>, float>;
  using cell = state_cell<Reducer, T, Masked, OmitsNan, counted>;

  static constexpr int narrow = std::is_void_v<Index> ? 0 : Masked ? 1 : tuning::narrow_lanes;

 public:
  explicit scatter_kernels(const Reducer& reducer) : cell_{reducer} {
    if constexpr (is_direct) {
      static constexpr direct_cell<plain_loop<Step, T>, Masked> in_place{};
      direct_ = slot_kernels_of<narrow, Index>(in_place);
      if constexpr (narrow > 1) direct_.update_lines = &update_lines<direct_cell<plain_loop<Step, T>, false>, Index>;
      if constexpr (narrow > 1 && has_states) direct_.is_spread = &is_spread<Index>;
    }
    // Beside direct slots, only the doubles of a sum of floats take more than whole runs.
    if constexpr (has_states) {
      constexpr int widest = is_direct ? (cell::joins ? narrow : 0) : cell::is_light ? narrow : std::min(narrow, 1);
      states_ = slot_kernels_of<widest, Index, Results>(cell_);
    }
  }
  scatter_kernels(const scatter_kernels&) = delete;
  scatter_kernels& operator=(const scatter_kernels&) = delete;

  [[nodiscard]] const slot_kernels* direct() const { return is_direct ? &direct_ : nullptr; }
  [[nodiscard]] const slot_kernels* states() const { return has_states ? &states_ : nullptr; }

 private:
  cell cell_;
  slot_kernels direct_{}, states_{};
};

// All have one rank, of at least 1. No operand overlaps an output, except that `old` may be the first of them.
struct scatter_work {
  index_reader rule;
  index_span extents;        // of the source
  index_span index_extents;  // the same, or with 1 off the axis
  index_span out_extents;
  std::span<const strided> outputs;

  // A floating sum has both, and turns to states for the slots that take many rows. Its `old` is then the first output.
  const slot_kernels* direct;
  const slot_kernels* states;
  void (*add_listed)(const picked_rows&, const index_t*) = nullptr;  // may stand in for the states
  const void* results;

  const erased_operand* index;
  const erased_operand* values;
  const erased_operand* valid = nullptr;   // which of them take part
  const erased_operand* chosen = nullptr;  // the mask of `where` alone

  // What the first output starts as, unless it already holds that. Without `keeps`, it is the result of an empty slot,
  // as it is for the others.
  const erased_operand* start = nullptr;
  std::span<const erased_operand* const> other_starts{};
  bool keeps = false;
  const erased_operand* old = nullptr;  // the first elements of states
  const erased_operand* old_valid = nullptr;

  [[nodiscard]] index_t length() const { return extents[static_cast<std::size_t>(rule.axis)]; }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
