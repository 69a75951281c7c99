// Finds quantiles in copies of slices, which it reorders: short ones by a sorting network, a pack of them at a time,
// and others by selection.
#pragma once

#include <axfold/cpu/store.hpp>
#include <axfold/cpu/tuning.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Moves the element of that rank to its place, with none greater before it. Returns the end of a range after it that
// holds the next one, if there is any. The large steps have no branch that depends on an element.
template <class T>
T* select_rank(T* first, T* wanted, T* const end) {
  T* last = end;
  const auto partition = [&](const auto& goes_first) {
    T* middle = first;
    for (T* at = first; at != last; ++at) {
      const T x = std::exchange(*at, *middle);
      *middle = x;
      middle += goes_first(x) ? 1 : 0;
    }
    return middle;
  };
  // Where the pivots are bad, the library's own guarantee takes over.
  for (index_t budget = tuning::selection_passes * (end - first);
       last - first > tuning::shortest_selection && budget > 0;) {
    budget -= last - first;
    const index_t quarter = (last - first) / 4;
    const T a = first[quarter], b = first[2 * quarter], c = first[3 * quarter];
    const T pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
    T* middle = partition([pivot](T x) { return x < pivot; });
    if (middle == first) {
      middle = partition([pivot](T x) { return x <= pivot; });
      if (wanted + 1 < middle) return wanted + 2;
      if (wanted < middle) return end;
    }
    (wanted < middle ? last : first) = middle;
  }
  std::nth_element(first, wanted, last);
  return wanted + 1 < last ? last : end;
}

// The op that finishes a quantile: it lies `share` of the way from one element to the next.
template <class T>
struct interpolation {
  using results = type_list<fractional_t<T>>;
  static constexpr op_traits traits{};

  template <int N>
  struct state {
    pack<T, N> low, high;
    doubles<N> share;  // NaN if there is no quantile
  };

  template <int N>
  AXFOLD_INLINE static auto finish(const state<N>& at) {
    if constexpr (long_integer<T>) {
      const doubles<N> step = convert<double>(reinterpret<std::uint64_t>(at.high - at.low)) * at.share;
      return as_unrounded(select(isnan(step), twofold<doubles<N>>{step, 0}, in_two(at.low) + step));
    } else {
      const doubles<N> low = convert<double>(at.low), high = convert<double>(at.high), gap = high - low;
      const doubles<N> near = select(at.share < 0.5, low + gap * at.share, high - gap * (1 - at.share));
      const doubles<N> far = select(at.share == 0, low, low * (1 - at.share) + high * at.share);
      // Which of two zeros a selection finds is left to chance, so the result is never -0.
      return select(isfinite(gap), near, far) + 0;
    }
  }
};

// Copies of `count` slices of `length` elements, and of their mask if they have one. Those that are `sorted_together`
// lie side by side, in whole packs.
struct slice_copies {
  std::byte *values, *valid;
  index_t count, length;
  lane_target output;
  index_t output_step;  // from one quantile to the next

  [[nodiscard]] static bool are_sorted_together(index_t length) { return length <= tuning::longest_network; }
};

template <class T, bool Masked, class Results>
struct quantile_kernel {
  static constexpr int width = 16;

  Results results;
  std::span<const double> levels;

  void operator()(const slice_copies& slices) const {
    if (slice_copies::are_sorted_together(slices.length)) return sort_together(slices);
    for (index_t i = 0; i < slices.count; ++i) select_in(slices, i);
  }

 private:
  // Calls pick(rank) for the two elements around each quantile.
  template <int N>
  AXFOLD_INLINE void write(const slice_copies& slices, index_t slice, const doubles<N>& count, const auto& has_nan,
                           const auto& pick) const {
    lane_target to = slices.output;
    for (const double level : levels) {
      const doubles<N> last = raw_max(count - 1, 0), place = last * level, rank = floor(place);
      const auto [low, high] = pick(rank, raw_min(rank + 1, last));
      const auto share = keep(intersect(count > 0, !has_nan), place - rank, not_a_number<double>);
      results.write(typename interpolation<T>::template state<N>{low, high, share}, count, {to}, slice,
                    std::min<index_t>(N, slices.count - slice));
      to.data += slices.output_step;
    }
  }

  AXFOLD_KERNEL void sort_together(const slice_copies& slices) const {
    using lanes = pack<T, width>;
    const index_t n = slices.length;
    // Batcher's merge exchange.
    std::uint8_t pairs[tuning::longest_network * 9][2];
    index_t steps = 0;
    for (index_t p = 1; p < n; p *= 2) {
      for (index_t k = p; k > 0; k /= 2) {
        for (index_t i = k & (p - 1); i + k < n; ++i) {
          if (((i - (k & (p - 1))) & k) != 0 || (i ^ (i + k)) >= 2 * p) continue;
          pairs[steps][0] = static_cast<std::uint8_t>(i);
          pairs[steps++][1] = static_cast<std::uint8_t>(i + k);
        }
      }
    }
    const index_t pitch = round_up(slices.count, width);
    const lanes top = extreme_step<false>::start<T>();
    for (index_t slice = 0; slice < slices.count; slice += width) {
      lanes rows[tuning::longest_network];
      rows[0] = top;
      pack<std::int32_t, width> count = Masked ? 0 : n;
      auto has_nan = isnan(top);
      for (index_t i = 0; i < n; ++i) {
        auto x = load<T, width>(slices.values + (i * pitch + slice) * index_t{sizeof(T)});
        if constexpr (Masked) {
          const auto valid = load<bool, width>(slices.valid + i * pitch + slice);
          count = count + convert<std::int32_t>(valid);
          x = select(valid, x, top);
        }
        has_nan = has_nan | isnan(x);
        copy_state<width>(rows[i], x);
      }
      for (index_t step = 0; step < steps; ++step) {
        lanes &first = rows[pairs[step][0]], &second = rows[pairs[step][1]];
        const lanes a = by_register(first), b = by_register(second);
        copy_state<width>(first, raw_min(a, b));
        copy_state<width>(second, raw_max(a, b));
      }
      const auto row = [&](const doubles<width>& rank) {
        lanes found = rows[Masked ? 0 : static_cast<index_t>(first_lane(rank))];
        for (index_t i = 1; Masked && i < n; ++i) found = select(rank == i, rows[i], found);
        return found;
      };
      write<width>(slices, slice, resize<double>(count), has_nan,
                   [&](const auto& low, const auto& high) { return both{row(low), row(high)}; });
    }
  }

  AXFOLD_OUT_OF_LINE void select_in(const slice_copies& slices, index_t slice) const {
    T* const first = reinterpret_cast<T*>(slices.values) + slice * slices.length;
    index_t count = Masked ? 0 : slices.length;
    for (index_t i = 0; Masked && i < slices.length; ++i) {
      first[count] = first[i];
      count += std::to_integer<int>(slices.valid[slice * slices.length + i]) != 0 ? 1 : 0;
    }
    bool has_nan = false;
    if constexpr (std::floating_point<T>) {
      index_t i = 0;
      for (; i + width <= count && !has_nan; i += width) has_nan = any_lane(isnan(load<T, width>(bytes_of(first + i))));
      for (; i < count && !has_nan; ++i) has_nan = isnan(pack<T, 1>(first[i])).v;
    }
    write<1>(slices, slice, count, mask<8, 1>{has_nan}, [&](const doubles<1>& low, const doubles<1>& high) {
      if (has_nan || count == 0) return both<pack<T, 1>, pack<T, 1>>{0, 0};
      T* const wanted = first + static_cast<index_t>(low.v);
      T* const end = select_rank(first, wanted, first + count);
      return both<pack<T, 1>, pack<T, 1>>{*wanted, high.v > low.v ? *std::min_element(wanted + 1, end) : *wanted};
    });
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
