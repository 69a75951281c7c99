// A block that a team folds in the order. Each of its threads runs the op's `reduce_block`, and gets the same values.
#pragma once

#include <axfold/cuda/block_reader.hpp>
#include <axfold/cuda/team.hpp>
#include <axfold/order/column_block.hpp>

namespace axfold::detail::inline AXFOLD_ISA::gpu {

template <class Source>
struct team_block : block_in_registers<1> {
  static constexpr bool masked = Source::masked;

  block_reader<Source> read;
  index_t length;
  const team& crew;

  [[nodiscard]] __device__ auto head() const {
    return make_column_block<1, order::longest_sequence>(is_sequence() ? length : order::longest_sequence, read);
  }

  // A thread without a block has no say.
  __device__ bool any(const auto& test, const auto&... each) const {
    return crew.any(length > 0 && any_lane(test(each...)));
  }

  __device__ static no_fold::nothing fold(const no_fold& /*f*/) { return {}; }

  template <class Fold, class... Argument>
  __device__ folded_t<Fold, 1> fold(const Fold& f, const Argument&... argument) const {
    const int runs = is_sequence() ? 0 : static_cast<int>((length - 1) / order::round_length + 1);
    // A share is a whole subtree of the runs.
    int each = 1;
    while (each * crew.shares() < runs) each *= 2;
    const int first = crew.share() * each;
    lanes_of<Fold> lanes = fold_runs(f, first, first + each < runs ? first + each : runs, argument...);

    // The tree over the shares, and then the first two foldings by halves.
#pragma unroll 1
    for (int turn = 1; turn < team::quads * crew.shares(); turn *= 2) {
      const bool among_shares = turn < crew.shares();
      const int bit = among_shares ? turn * team::quads : turn == crew.shares() ? 2 : 1;
      lanes_of<Fold> later = crew.swap(lanes, bit);
      if ((crew.member() & bit) != 0) std::swap(lanes, later);
      if (!among_shares || ((crew.share() & -turn) | turn) * each < runs) combine(f, lanes, later);
    }
    if (is_sequence()) return head().fold(f, argument...);
    return f.combine(f.combine(lanes[0], lanes[2]), f.combine(lanes[1], lanes[3]));
  }

 private:
  template <class Fold>
  using lanes_of = std::array<folded_t<Fold, 1>, quad_length>;

  // Of the code for a lane. With one, the states of the lanes leave the registers.
  template <class Fold>
  static constexpr int copies = Fold::traits.unrolled && !requires { requires !Source::unrolled; } ? quad_length : 1;

  [[nodiscard]] __device__ bool is_sequence() const { return length <= order::longest_sequence; }

  template <class Fold>
  __device__ static void combine(const Fold& f, lanes_of<Fold>& earlier, const lanes_of<Fold>& later) {
#pragma unroll copies < Fold>
    for (std::size_t k = 0; k < quad_length; ++k) earlier[k] = f.combine(earlier[k], later[k]);
  }

  template <class Fold, class... Argument>
  __device__ lanes_of<Fold> fold_runs(const Fold& f, int first, int last, const Argument&... argument) const {
    lanes_of<Fold> stack[order::stack_depth(order::most_runs)];
    lanes_of<Fold> total;
    for (auto& lane : total) lane = widen(f, identity_at<1>(f));
#pragma unroll 1
    for (int run = first, waiting = 0; run < last; ++run) {
      total = fold_run(f, run, argument...);
      const bool is_last = run + 1 == last;
#pragma unroll 1
      for (const int left = is_last ? 0 : waiting - __popc(static_cast<unsigned>((run - first) & ~(run - first + 1)));
           waiting > left;) {
        const lanes_of<Fold> later = total;
        combine(f, total = stack[--waiting], later);
      }
      if (!is_last) stack[waiting++] = total;
    }
    return total;
  }

  template <class Fold, class... Argument>
  __device__ lanes_of<Fold> fold_run(const Fold& f, int run, const Argument&... argument) const {
    constexpr int lanes = order::lanes, run_length = order::run_length;
    state_t<Fold, 1> states[quad_length];
    for (auto& state : states) state = identity_at<1>(f);
    const auto add = [&](int k, const auto& x, int i) {
      states[k] = f.combine(states[k], lift_sample(f, x, [i]<class P>(P) { return P(i); }, argument...));
    };
    const int count = static_cast<int>(length), whole = count / lanes * lanes, lane = crew.quad() * quad_length;
    const int end = std::min(whole, (run + 1) * run_length * lanes);
    int row = run * run_length * lanes;
    if constexpr (copies<Fold> > 1) {
      if (read.visit_in_line(row + lane, (end - row) / lanes, add)) row = end;
    }
    // The elements that are left over are the last of one more row, which overlaps the one before.
#pragma unroll 1
    for (const int last = std::min(count, (run + 1) * run_length * lanes); row < last; row += lanes) {
      const int start = std::min(row, count - lanes) + lane;
#pragma unroll copies < Fold>
      for (int k = 0; k < quad_length; ++k) {
        const auto x = read(start + k);
        if (start + k >= row) add(k, x, start + k);
      }
    }
    lanes_of<Fold> totals;
    for (std::size_t k = 0; k < quad_length; ++k) totals[k] = widen(f, states[k]);
    return totals;
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA::gpu
