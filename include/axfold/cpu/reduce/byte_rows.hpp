// Sums and extremes of contiguous bytes. They are exact, so a row need not keep the order's lanes: it is read in whole
// registers, whose neighbouring bytes are combined at once.
#pragma once

#include <axfold/cpu/reduce/fold_kernels.hpp>
#include <axfold/cpu/simd/words.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Each slice has `lines` lines of `length` bytes. In a leaf, those lie a `row` apart, and the slices a `repeat`.
struct byte_task {
  const leaf_rows* leaves;
  index_t slices, lines, length;
  state_array results;
  index_t ahead;  // how far it asks for the first leaf, if at all
};

inline constexpr index_t shortest_byte_row = has_masked_bytes ? order::longest_sequence + 1 : byte_lanes;

template <class Fold>
concept adds_bytes = sizeof(state_t<Fold, 1>) == 2 && requires { typename Fold::byte; };

template <class Leaves>
inline constexpr bool are_bytes = false;
template <class... T>
inline constexpr bool are_bytes<type_list<T...>> = sizeof...(T) > 0 && ((sizeof(T) == 1) && ...);

template <class Fold, class Source>
concept folds_bytes = are_bytes<typename Source::leaves> && Fold::traits.long_runs && !may_settle<Fold> &&
                      !Source::is_slow && (adds_bytes<Fold> || (sizeof(state_t<Fold, 1>) == 1));

template <class Fold, class Source>
struct byte_rows {
  using cursor = leaf_cursor<typename Source::leaves>;

  Fold fold;
  Source source;

  AXFOLD_KERNEL static void of_slices(const void* erased, const byte_task& task) {
    const auto& [f, elements] = *static_cast<const fold_over<Fold, Source>*>(erased);
    byte_rows self{f, elements};
    const auto to_next_slice = cursor::along(task.leaves, &leaf_rows::repeat);
    const auto to_next_line = cursor::along(task.leaves, &leaf_rows::row);
    const index_t length = task.length;
    cursor first = cursor::first(task.leaves);
    for (index_t done = 0; done < task.slices; done += n, first = first.moved(to_next_slice, n)) {
      words lanes[n];
      const index_t count = std::min<index_t>(n, task.slices - done);
      const bool in_fours = count == n && task.lines == 1 && length <= tuning::four_byte_rows_length;
      cursor row = first;
      if (has_masked_bytes && in_fours && length <= byte_lanes) {
        const auto valid = first_lanes<1, byte_lanes>(length);
        if (task.ahead != 0)
          prefetch_lines(first[0], n * std::min<index_t>(to_next_slice.bytes[0], 2 * byte_lanes), task.ahead);
#pragma GCC unroll 4
        for (index_t i = 0; i < n / 4; ++i, row.step(to_next_slice))
          lanes[i] = fold_four<n>(
              self, [&](int k) { return self.lift(self.part(row.moved(to_next_slice, k * n / 4), valid)); });
      } else if (in_fours) {
#pragma GCC unroll 1
        for (index_t i = 0; i < n / 4; ++i, row.step(to_next_slice)) {
          words four[4] = {self.identity(), self.identity(), self.identity(), self.identity()};
          self.add_rows(four, row, to_next_slice, length, n * to_next_slice.bytes[0] + tuning::rows_ahead_bytes / 2);
          lanes[i] = fold_four<n>(self, [&](int k) { return four[k]; });
        }
      } else {
#pragma GCC unroll 1
        for (index_t i = 0; i < n; ++i) {
          words one[1] = {self.identity()};
          cursor line = first.moved(to_next_slice, i);
          for (index_t left = i < count ? task.lines : 0; left > 0; --left, line.step(to_next_line))
            self.add_rows(one, line, to_next_slice, length, task.ahead);
          lanes[i] = one[0];
        }
#pragma GCC unroll 1
        for (int i = 0; i < n / 4; ++i) lanes[i] = fold_four<n>(self, [&](int k) { return lanes[i + k * n / 4]; });
      }
      const words totals = self.within_words(fold_each<n / 4, 1>(self, [&](int i) { return lanes[i]; }));
      if constexpr (adds_bytes<Fold>)
        store_state<n>(task.results, done, totals);
      else
        store_low_bytes(task.results.from(done).member(0, 1), totals);
    }
  }

  [[nodiscard]] AXFOLD_INLINE folded_t<Fold, 1> of_line(const cursor& first, index_t length) const {
    words one[1] = {identity()};
    add_rows(one, first, {}, length, 0);
    pack<std::int32_t, 1> total;
    fold_lanes<n / 2>(total, within_words(one[0]), *this);
    return total.v;
  }

  [[nodiscard]] AXFOLD_INLINE words combine(const words& a, const words& b) const {
    if constexpr (adds_bytes<Fold>)
      return a + b;
    else
      return as_words(fold.combine(as_bytes<lane>(a), as_bytes<lane>(b)));
  }

 private:
  static constexpr int n = words::width;
  using lane = value_t<state_t<Fold, 1>>;

  [[nodiscard]] AXFOLD_INLINE words identity() const {
    if constexpr (adds_bytes<Fold>)
      return 0;
    else
      return as_words(identity_at<byte_lanes>(fold));
  }

  [[nodiscard]] AXFOLD_INLINE words lift(const auto& x) const {
    if constexpr (adds_bytes<Fold>)
      return add_neighbours(keep(x.valid, Fold::as_byte(x.value)));
    else
      return as_words(lift_sample(fold, x, 0));
  }

  // Leaves the total of each word in its lowest byte, unless it is a sum.
  [[nodiscard]] AXFOLD_INLINE words within_words(words x) const {
    if constexpr (!adds_bytes<Fold>) {
      x = combine(x, x >> 16);
      x = combine(x, x >> 8);
    }
    return x;
  }

  // The rows lie a quarter of `n` slices apart.
  template <int Rows>
  AXFOLD_INLINE void add_rows(words (&totals)[Rows], cursor at, const typename cursor::steps& to_next_slice,
                              index_t length, index_t ahead) const {
    const auto add = [&](const auto& read) {
#pragma GCC unroll 4
      for (int k = 0; k < Rows; ++k) {
        const cursor row = at.moved(to_next_slice, k * n / 4);
        if (Rows > 1 || ahead != 0) row.template prefetch_first<byte_lanes>(ahead);
        totals[k] = combine(totals[k], lift(read(row)));
      }
    };
    if constexpr (Rows == 1) {
      for (; length >= 2 * byte_lanes; length -= 2 * byte_lanes, at.step(cursor::lanes(2 * byte_lanes))) {
        if (ahead != 0) at.template prefetch_first<2 * byte_lanes>(ahead);
        const cursor second = at.moved(cursor::lanes(byte_lanes));
        const words both =
            combine(lift(source.template at<byte_lanes>(at)), lift(source.template at<byte_lanes>(second)));
        totals[0] = combine(totals[0], in_register(both));
      }
    }
    for (; length >= byte_lanes; length -= byte_lanes, at.step(cursor::lanes(byte_lanes)))
      add([&](const cursor& row) { return source.template at<byte_lanes>(row); });
    if (length == 0) return;
    const auto valid = has_masked_bytes ? first_lanes<1, byte_lanes>(length) : last_lanes<1, byte_lanes>(length);
    if (!has_masked_bytes) at.step(cursor::lanes(length - byte_lanes));
    add([&](const cursor& row) { return part(row, valid); });
  }

  [[nodiscard]] AXFOLD_INLINE auto part(const cursor& row, const mask<1, byte_lanes>& valid) const {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      const pack<std::uint8_t, byte_lanes> loaded[] = {load_where(valid, row[I])...};
      return within(valid, source.template at<byte_lanes>(std::array{bytes_of(&loaded[I])...}));
    }(std::make_index_sequence<Source::leaves::size>{});
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
