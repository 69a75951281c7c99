// The loop of topk. It keeps candidates, thins them to the best k when they fill their room, and passes over every pack
// that has nothing to beat the worst of those.
#pragma once

#include <axfold/cpu/lines/line_chunk.hpp>
#include <axfold/cpu/tuning.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Finishes one place of the results. It has no count but 1, or 0 if the place is missing.
template <class T>
struct ranked_element {
  using results = type_list<T, position>;
  static constexpr op_traits traits{.width = 1};

  static auto finish(const both<T, index_t>& found) {
    return std::tuple{splat<1>(found.first), pack<index_t, 1>(found.second)};
  }
};

template <class T, bool Masked, bool Smallest, class Results>
struct topk_kernel {
  Results results;
  index_t k, length;

  [[nodiscard]] line_kernels table() const {
    return {this, &in_rows, nullptr, 1, index_t{sizeof(progress)} + room() * index_t{sizeof(candidate)}, 1, 0, true};
  }

 private:
  static constexpr int width = 16;
  using key = signed_of_size<std::max<std::size_t>(sizeof(T), 4)>;

  struct candidate {
    key rank;
    T value;
    index_t position;

    // The better one comes first.
    bool operator<(const candidate& other) const {
      return rank > other.rank || (rank == other.rank && position < other.position);
    }
  };

  struct progress {
    index_t count;
    key bar;
    bool has_bar;
  };

  [[nodiscard]] index_t room() const { return std::min(length, k + std::max(k, tuning::fewest_spare_candidates)); }

  // Greater for a better element. A NaN is the best, and the two zeros are equal.
  template <class Lanes>
  AXFOLD_INLINE static pack<key, Lanes::width> rank_of(const Lanes& x) {
    constexpr key turn = Smallest ? -1 : 0;
    if constexpr (std::integral<T>) {
      return promote<key>(x) ^ (turn ^ (std::is_unsigned_v<T> && sizeof(T) >= 4 ? std::numeric_limits<key>::min() : 0));
    } else {
      const auto number = convert<computed_t<T>>(x);
      const auto size = magnitude_bits(number);
      return keep(is_number(number), select((signed_bits(number) ^ turn) < 0, -size, size),
                  std::numeric_limits<key>::max());
    }
  }

  AXFOLD_KERNEL static void in_rows(const void* erased, const line_chunk& chunk) {
    const auto& self = *static_cast<const topk_kernel*>(erased);
    auto& kept = *reinterpret_cast<progress*>(chunk.scratch);
    auto* const candidates = reinterpret_cast<candidate*>(&kept + 1);
    for (index_t line = 0; line < chunk.lines; ++line) {
      if (chunk.first == 0) kept = {};
      const auto take = [&]<int N>(index_t i) {
        const auto x = chunk.at<T, Masked, N>(i, line);
        const auto ranks = rank_of(x.value);
        std::uint64_t found = lane_bits(intersect(kept.has_bar ? ranks > kept.bar : ranks == ranks, x.valid));
        for (; found != 0; found &= found - 1) {
          const int lane = std::countr_zero(found);
          if (kept.count == self.room()) self.thin(kept, candidates);
          candidates[kept.count++] = {to_array(ranks).data()[lane], to_array(x.value).data()[lane],
                                      chunk.first + i + lane};
        }
      };
      index_t i = 0;
      for (; i + width <= chunk.count; i += width) take.template operator()<width>(i);
      for (; i < chunk.count; ++i) take.template operator()<1>(i);
      if (chunk.first + chunk.count == chunk.length) self.write(kept, candidates, chunk.along<Results>(line));
    }
  }

  AXFOLD_OUT_OF_LINE void thin(progress& kept, candidate* candidates) const {
    std::nth_element(candidates, candidates + k - 1, candidates + kept.count);
    kept = {k, candidates[k - 1].rank, true};
  }

  AXFOLD_OUT_OF_LINE void write(progress& kept, candidate* candidates, const typename Results::targets& to) const {
    if (kept.count > k) thin(kept, candidates);
    std::sort(candidates, candidates + kept.count);
    const T missing = to_array(convert<T>(pack<float, 1>(not_a_number<float>)))[0];
    for (index_t i = 0; i < k; ++i) {
      const bool exists = i < kept.count;
      results.write(both<T, index_t>{exists ? candidates[i].value : missing, exists ? candidates[i].position : -1},
                    doubles<1>(exists ? 1 : 0), to, i);
    }
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
