// Gives states to only those slots of a tile that need one, so that scratch follows the updates.
#pragma once

#include <axfold/algo/scatter/scatter_work.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

inline index_t power_of_two_above(index_t n) {
  return static_cast<index_t>(std::bit_ceil(static_cast<std::uint64_t>(n)));
}

// A number in scratch for each key below `keys`, which starts as 0. No more than `used` keys are asked for, and each of
// those is set to something else before another is. Where they are few it is a hash table, at most half full.
template <class T>
class key_table {
 public:
  key_table() = default;
  key_table(index_t keys, index_t used)
      : hashed_(keys / (tuning::table_bytes_per_key / index_t{sizeof(T)}) > used),
        entries_(static_cast<std::size_t>(hashed_ ? power_of_two_above(2 * used) : keys)) {}

  [[nodiscard]] index_t bytes() const {
    return round_up(static_cast<index_t>(entries_ * (sizeof(T) + (hashed_ ? 8 : 0))), 8);
  }

  // Returns the end.
  std::byte* place_at(std::byte* scratch) {
    keys_ = reinterpret_cast<index_t*>(scratch);
    numbers_ = reinterpret_cast<T*>(keys_ + (hashed_ ? entries_ : 0));
    return scratch + bytes();
  }

  // Null for a hash table.
  [[nodiscard]] T* by_key() const { return hashed_ ? nullptr : numbers_; }

  void clear() const { std::fill_n(numbers_, entries_, 0); }

  AXFOLD_INLINE T& operator[](index_t key) const {
    if (!hashed_) return numbers_[key];
    constexpr std::uint64_t golden = 0x9e37'79b9'7f4a'7c15;
    std::size_t at = static_cast<std::uint64_t>(key) * golden >> (std::countl_zero(entries_) + 1);
    while (numbers_[at] != 0 && keys_[at] != key) at = (at + 1) & (entries_ - 1);
    keys_[at] = key;
    return numbers_[at];
  }

 private:
  bool hashed_ = false;
  std::size_t entries_ = 0;
  index_t* keys_ = nullptr;
  T* numbers_ = nullptr;
};

// Hands out states, by number, to slots that are known by their keys. All of it is in scratch, where it lasts from one
// part of the source to the next.
class slot_map {
 public:
  slot_map() = default;

  // For at most `capacity` states at a time. Slots that add in place also count their rows.
  slot_map(index_t keys, index_t updates, index_t capacity, bool in_place)
      : capacity_(std::min(keys, capacity)),
        states_(keys, in_place ? capacity_ : updates),
        runs_(in_place ? keys : 0, updates) {}

  [[nodiscard]] index_t capacity() const { return capacity_; }
  [[nodiscard]] index_t bytes() const { return round_up(own_bytes() + states_.bytes() + runs_.bytes(), cache_line); }

  void place_at(std::byte* scratch) {
    head_ = reinterpret_cast<head*>(scratch);
    holders_ = reinterpret_cast<holder*>(head_ + 1);
    runs_.place_at(states_.place_at(scratch + own_bytes()));
  }

  void clear() const {
    *head_ = {0, none};
    states_.clear();
    runs_.clear();
  }

  [[nodiscard]] index_t size() const { return head_->size; }
  [[nodiscard]] index_t key_of(index_t state) const { return holders_[state].key; }

  // Announces a row, before any slot has a state.
  void expect(index_t key) const { --states_[key]; }

  // The slot's state, and whether it is new.
  [[nodiscard]] std::pair<index_t, bool> state_of(index_t key) const {
    index_t& number = states_[key];
    if (number > 0) return {number - 1, false};
    const index_t state = head_->free == none ? head_->size++ : std::exchange(head_->free, holders_[head_->free].key);
    holders_[state] = {key, -std::exchange(number, state + 1)};
    return {state, true};
  }

  // Counts a row that was announced, and returns whether it was its state's last.
  [[nodiscard]] bool took_last(index_t state) const { return --holders_[state].rows_left == 0; }
  void release(index_t state) const { holders_[state].key = std::exchange(head_->free, state); }

  // How many rows each slot has added in place since it was last emptied.
  [[nodiscard]] const key_table<std::uint8_t>& runs() const { return runs_; }

 private:
  static constexpr index_t none = -1;

  struct head {
    index_t size, free;
  };

  struct holder {
    index_t key;  // or, once it is released, the next free state
    index_t rows_left;
  };

  [[nodiscard]] index_t own_bytes() const { return index_t{sizeof(head)} + capacity_ * index_t{sizeof(holder)}; }

  index_t capacity_ = 0;
  head* head_ = nullptr;
  holder* holders_ = nullptr;
  key_table<index_t> states_;  // 1 more than their numbers; until then, minus the rows that were announced
  key_table<std::uint8_t> runs_;
};

// Links the rows of each slot into a ring, in scratch: `next` leads from the last row to the first, and on in order.
class row_rings {
 public:
  row_rings() = default;
  row_rings(index_t keys, index_t rows) : last_(keys, rows), rows_(rows) {}

  [[nodiscard]] index_t bytes() const { return last_.bytes() + rows_ * index_t{sizeof(index_t)}; }

  void start_at(std::byte* scratch) {
    next_ = reinterpret_cast<index_t*>(last_.place_at(scratch));
    last_.clear();
  }

  void append(index_t key, index_t row) const {
    const index_t before = std::exchange(last_[key], row + 1) - 1;
    next_[row] = row;
    std::swap(next_[row], next_[before < 0 ? row : before]);
  }

  [[nodiscard]] bool ends_with(index_t key, index_t row) const { return last_[key] == row + 1; }
  [[nodiscard]] const index_t* next() const { return next_; }

 private:
  key_table<index_t> last_;  // 1 more than the row
  index_t rows_ = 0;
  index_t* next_ = nullptr;
};

// The bytes of scratch that `may_be_crowded` takes.
inline index_t shared_counters(index_t keys, index_t updates) {
  return power_of_two_above(std::min(keys, std::max(tuning::fewest_counters, updates / tuning::updates_per_counter)));
}

// Adds one to the counter of each row, and returns whether any of them wrapped.
template <bool Plain>
AXFOLD_KERNEL bool count_rows(const std::byte* index, index_t rows, std::uint8_t* counters, std::uint64_t mask,
                              index_t wrap, std::uint64_t steps, std::uint64_t step, std::uint64_t row_step) {
  static_assert(order::slot_run == UINT8_MAX);
  const auto wraps = [&](index_t row) {
    const index_t given = load<index_t, 1>(index + row * 8).v;
    const auto slot = static_cast<std::uint64_t>(Plain ? given : given + ((given >> 63) & wrap));
    return ++counters[(Plain ? slot : slot * steps + step + static_cast<std::uint64_t>(row) * row_step) & mask] == 0;
  };
  constexpr index_t group = cache_line / 8;
  index_t row = 0;
  for (; row + group <= rows; row += group) {
    prefetch(index, row * 8 + tuning::stream_bytes_ahead);
#pragma GCC unroll 8
    for (index_t i = 0; i < group; ++i) {
      if (wraps(row + i)) [[unlikely]]
        return true;
    }
  }
  while (row < rows && !wraps(row)) ++row;
  return row < rows;
}

// False if no slot of the tile takes more than one run of rows, which saves the map. Slots share counters, which then
// stay in cache, and so it may also be true for nothing.
template <class Work>
AXFOLD_OUT_OF_LINE bool may_be_crowded(const Work& work, const scatter_plan& plan, row_box tile, std::byte* scratch) {
  const index_t size = shared_counters(work.rule.extent * tile.rows.extent, work.length() * tile.rows.extent);
  auto* const counters = reinterpret_cast<std::uint8_t*>(scratch);
  std::fill_n(counters, size, 0);
  const auto mask = static_cast<std::uint64_t>(size - 1);
  const auto count = work.rule.wraps || tile.rows.extent > 1 ? &count_rows<false> : &count_rows<true>;
  alignas(64) std::array<std::byte, tuning::block_rows * 8> buffer;
  tile.lanes = no_loop;
  bool crowded = false;
  plan.for_each_block(tile, 0, work.length(), tuning::block_rows, [&](const row_box& box, index_t step) {
    crowded = crowded || count(read_wide_indices(work.rule, *work.index, box, buffer.data()), box.rows.extent, counters,
                               mask, -work.rule.lowest(), static_cast<std::uint64_t>(tile.rows.extent),
                               static_cast<std::uint64_t>(step), plan.runs_across ? 1 : 0);
  });
  return crowded;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
