// The loops of softmax: find the peak, store and add the exponentials, scale them. A block's terms are added in the
// order of any sum, so a row and a column get the same bits.
#pragma once

#include <axfold/cpu/simd/packs.hpp>
#include <axfold/cpu/tuning.hpp>
#include <axfold/ops/adding.hpp>
#include <axfold/ops/extreme.hpp>
#include <axfold/order/column_block.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Contiguous lines of elements, `stride` bytes apart.
struct lines {
  std::byte* data;
  index_t stride;
};

// The output may be the input.
template <std::floating_point T>
class softmax_kernel {
 public:
  static constexpr int width = order::lanes;
  static constexpr index_t strip = tuning::softmax_strip_bytes / sizeof(T);

  // Each line is a slice, of at least `width` elements.
  AXFOLD_KERNEL static void rows(lines in, lines out, index_t length, index_t count) {
    for (index_t row = 0; row < count; ++row) {
      const std::byte* const from = in.data + row * in.stride;
      std::byte* const to = out.data + row * out.stride;
      const pack<T, 1> top = peak_of_row(from, length);
      if (!every_lane(isfinite(top))) [[unlikely]] {
        map_row(to, from, length, [](const lanes& x) { return unless_absent(x, not_a_number<T>); });
        continue;
      }
      const lanes factor = inverse(add_row(to, from, length, top.v, in.stride)).v;
      map_row(to, to, length, [&](const lanes& x) { return x * factor; });
    }
  }

  // The same for fewer. Elements of -infinity, which have no share, fill up each line.
  static void short_rows(lines in, lines out, index_t length, index_t count) {
    alignas(64) std::byte padded[width * size];
    for (index_t row = 0; row < count; ++row) {
      store(padded, lanes(-infinity<T>));
      std::copy_n(in.data + row * in.stride, length * size, padded);
      rows({padded, 0}, {padded, 0}, width, 1);
      std::copy_n(padded, length * size, out.data + row * out.stride);
    }
  }

  // Each line holds one element of `count` slices: whole packs, and at most a strip.
  AXFOLD_KERNEL static void columns(lines in, lines out, index_t length, index_t count) {
    constexpr index_t most = strip / width;
    const index_t packs = count / width;
    lanes peaks[most];
    total_t<T, width> totals[most];
    lanes stack[order::stack_depth(order::most_runs) + order::stack_depth(order::lanes) + 1][most];

    for (index_t p = 0; p < packs; ++p) peaks[p] = -infinity<T>, totals[p] = {};
    for (index_t top = 0; top < length; top += order::run_length) {
      const index_t last = std::min(top + order::run_length, length) - 1;
      for (index_t p = 0; p < packs; ++p) {
        rough_peak found;
        for (index_t r = top; r <= last; r += 2)
          found.take(at(in.data + r * in.stride, p * width),
                     at(in.data + std::min(r + 1, last) * in.stride, p * width));
        peaks[p] = maximum(peaks[p], found.value());
      }
    }
    for (index_t p = 0; p < packs; ++p) peaks[p] = keep(isfinite(peaks[p]), peaks[p], not_a_number<T>);

    for (index_t block = 0; block < length; block += order::block_length) {
      const index_t rows = std::min(order::block_length, length - block);
      add_columns({in.data + block * in.stride, in.stride}, {out.data + block * out.stride, out.stride}, rows, packs,
                  peaks, stack);
      for (index_t p = 0; p < packs; ++p) totals[p] = totals[p] + as_total<T>(stack[0][p]);
    }
    lanes* const factors = peaks;
    for (index_t p = 0; p < packs; ++p) factors[p] = keep(isfinite(peaks[p]), inverse(totals[p]), 1);
    for (index_t r = 0; r < length; ++r) {
      std::byte* const to = out.data + r * out.stride;
      for (index_t p = 0; p < packs; ++p) store(to + p * width * size, at(to, p * width) * factors[p]);
    }
  }

 private:
  using lanes = pack<T, width>;
  static constexpr index_t size = sizeof(T);

  static lanes at(const std::byte* address, index_t i) { return load<T, width>(address + i * size); }

  // An element that is -infinity has no share, whatever else its slice holds.
  static lanes unless_absent(const lanes& x, const lanes& result) {
    return select(signed_bits(x) == signed_bits(lanes(-infinity<T>)), lanes(0), result);
  }

  static auto inverse(const auto& total) { return convert<T>(1 / collapse(total)); }

  // The largest element, or NaN. So is a sum of opposite infinities, in a slice that has no finite peak anyway.
  struct rough_peak {
    lanes peak = -infinity<T>;
    typename lanes::mask_type spoilt = isnan(lanes(0));

    void take(lanes a, lanes b) {
      a = in_register(a), b = in_register(b);
      peak = raw_max(peak, raw_max(a, b));
      spoilt = spoilt | isnan(a + b);
    }

    [[nodiscard]] lanes value() const { return select(spoilt, lanes(not_a_number<T>), peak); }
  };

  // Stores the exponentials of a block, a row at a time, and leaves their sums at the bottom of the stack.
  static void add_columns(lines in, lines out, index_t length, index_t packs, const lanes* peaks,
                          lanes (*top)[strip / width]) {
    const auto add = [&](index_t row) {
      for (index_t p = 0; p < packs; ++p) {
        const lanes x = at(in.data + row * in.stride, p * width);
        const lanes term = exp_below_peak(x - peaks[p]);
        store(out.data + row * out.stride + p * width * size, unless_absent(x, term));
        (*top)[p] = (*top)[p] + term;
      }
    };
    const index_t step = length <= order::longest_sequence ? 1 : order::lanes;
    const index_t whole = length & -step;
    for (index_t turn = 0; turn < step; ++turn) {
      const index_t lane = order::lane_in_turn(turn, step);
      const index_t left_over = length - step + lane;
      for (index_t run = 0, row = lane; run * order::round_length < length; ++run, ++top) {
        const bool is_last = (run + 1) * order::round_length >= length;
        const index_t end = is_last ? whole : (run + 1) * order::round_length;
        std::fill_n(*top, packs, lanes(0));
        for (; row < end + (is_last && left_over >= whole ? step : 0); row += step) add(row < whole ? row : left_over);
        const int merges = is_last ? std::popcount(static_cast<std::uint64_t>(run)) + order::merges_after(turn)
                                   : order::merges_after(run);
        for (int i = 0; i < merges; ++i, --top) {
          for (index_t p = 0; p < packs; ++p) top[-1][p] = top[-1][p] + top[0][p];
        }
      }
    }
  }

  static pack<T, 1> peak_of_row(const std::byte* from, index_t length) {
    rough_peak found;
    index_t i = 0;
    for (; i + 2 * width <= length; i += 2 * width) found.take(at(from, i), at(from, i + width));
    if (i < length) found.take(at(from, std::min(i, length - width)), at(from, length - width));
    if (any_lane(found.spoilt)) return not_a_number<T>;
    pack<T, 1> peak;
    fold_lanes<width / 2>(peak, found.peak, bare_extreme<T, false>{});
    return peak;
  }

  // The exponentials leave memory idle, so the next row is fetched meanwhile.
  static total_t<T, 1> add_row(std::byte* to, const std::byte* from, index_t length, T peak, index_t next_row) {
    // The last pack may overlap the one before, so it is read before that is written.
    const lanes last = exp_below_peak(at(from, length - width) - peak);
    total_t<T, 1> total{};
    for (index_t block = 0; block < length; block += order::block_length) {
      const index_t count = std::min(order::block_length, length - block);
      pack<T, 1> sum = 0;
      if (count <= order::longest_sequence) {
        for (index_t i = width - count; i < width; ++i) sum = sum + to_array(last).data()[i];
      } else {
        const auto add = [&]<class Valid>(const lanes& so_far, index_t i, const Valid& valid) {
          if constexpr (std::same_as<Valid, all_lanes>) {
            prefetch_lines(from, width * size, next_row + (block + i) * size);
            const lanes term = exp_below_peak(at(from, block + i) - peak);
            store(to + (block + i) * size, term);
            return in_register(so_far + term);
          } else {
            return so_far + keep(valid, last);
          }
        };
        fold_lanes<width / 2>(sum, order::fold_row<width>(adding<T>{}, count, add), adding<T>{});
      }
      total = total + as_total<T>(sum);
    }
    store(to + (length - width) * size, last);
    return total;
  }

  static void map_row(std::byte* to, const std::byte* from, index_t length, const auto& f) {
    const lanes last = f(at(from, length - width));
    for (index_t i = 0; i + width <= length; i += width) store(to + i * size, f(at(from, i)));
    store(to + (length - width) * size, last);
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
