// Who sends what to whom. Each element is combined in rank order whichever way it travels, so its bits do not depend
// on the transport, on the size of the message or on what it is fused with.
#pragma once

#include <axfold/comm/agreement.hpp>
#include <axfold/comm/piece.hpp>
#include <axfold/comm/tuning.hpp>
#include <axfold/plan/loops.hpp>

namespace axfold::detail::comm::inline AXFOLD_ISA {

class collective {
 public:
  collective(turn& call, std::span<const placed_contribution> stream)
      : call_(call), group_(call.group()), stream_(stream) {
    call_.scratch().pieces.resize(1 + tuning::window);
    if (stream_.empty()) return;
    length_ = stream_.back().end;
    const int root = stream_.front().work->root;
    if (std::ranges::all_of(stream_, [&](const placed_contribution& each) { return each.work->root == root; }))
      root_ = root;
  }

  void run(const status& local_error, std::uint64_t digest, const describer& describe) {
    const bool eager = local_error.ok() && length_ <= payload_capacity(group_);
    own().cut(stream_, 0, eager ? length_ : 0);
    const auto inputs = agree(call_, {group_.everyone, local_error, digest, own().input(), root_}, describe);
    if (eager && receives(group_.rank)) own().finish(inputs, 0, group_.rank);
    call_.release();
    if (eager) return;
    if (group_.size == 2 && !group_.wire->lends()) {
      run_swaps();
    } else {
      run_rounds();
    }
  }

 private:
  // Two ranks send no more if they swap their inputs and both combine all of it. Where messages are copied, that saves
  // a third of the copying and half of the exchanges.
  [[gnu::noinline]] void run_swaps() {
    for (index_t begin = 0; begin < length_; begin += tuning::chunk_bytes) {
      own().cut(stream_, begin, begin + tuning::chunk_bytes);
      const bytes input = own().input();
      const auto inputs = call_.exchange(group_.everyone, input, [&](int peer) {
        return link{peer, receives(peer) ? input : bytes{}, receives(group_.rank) ? input.size() : 0, {}};
      });
      if (receives(group_.rank)) own().finish(inputs, 0, group_.rank);
      call_.release();
    }
  }

  // A round gives each rank one piece to combine. The pieces are equal to within an element, so no rank sends more
  // than its input and one result.
  [[gnu::noinline]] void run_rounds() {
    const index_t ranks = group_.size;
    const index_t round_bytes = ranks * (tuning::chunk_bytes / std::min<index_t>(ranks, tuning::window));
    const index_t rounds = divide_up(length_, round_bytes);
    pieces_ = rounds * ranks;
    for (round_ = 0; round_ < rounds; ++round_) {
      cut(own(), group_.rank);
      all_gather(reduce_scatter());
    }
  }

  // Ranks meet window by window, all in ascending order: that cannot deadlock, and brings the inputs in rank order.
  bytes reduce_scatter() {
    bytes results;
    for (int first = 0; first < group_.size; first += tuning::window) {
      const auto ranks = window(first);
      const bool includes_own = first <= group_.rank && group_.rank <= ranks.back();
      const auto inputs = call_.exchange(ranks, includes_own ? own().input() : bytes{}, [&](int peer) {
        return link{peer, cut(theirs(peer), peer).input(), own().input_bytes(), {}};
      });
      if (ranks.back() + 1 < group_.size) {
        own().fold(inputs, first);
      } else {
        results = own().finish(inputs, first, group_.rank);
      }
      call_.release();
    }
    return results;
  }

  void all_gather(bytes own_results) {
    for (int first = 0; first < group_.size; first += tuning::window) {
      const auto ranks = window(first);
      const auto results = call_.exchange(ranks, {}, [&](int peer) {
        const piece& coming = cut(theirs(peer), peer);
        const std::size_t expected = receives(group_.rank) ? coming.result_bytes() : 0;
        return link{peer, receives(peer) ? own_results : bytes{}, expected, {}, coming.destination(group_.rank)};
      });
      for (std::size_t i = 0; i < ranks.size(); ++i) {
        if (!results[i].empty()) theirs(ranks[i]).write(results[i], group_.rank);
      }
      call_.release();
    }
  }

  std::span<const int> window(int first) const {
    const int count = std::min(tuning::window, group_.size - first);
    return std::span(group_.everyone).subspan(static_cast<std::size_t>(first), static_cast<std::size_t>(count));
  }

  piece& cut(piece& target, int owner) const {
    const index_t number = round_ * group_.size + owner;
    target.cut(stream_, share_start(length_, pieces_, number), share_start(length_, pieces_, number + 1));
    return target;
  }

  piece& own() const { return call_.scratch().pieces.back(); }
  piece& theirs(int peer) const { return call_.scratch().pieces[static_cast<std::size_t>(peer % tuning::window)]; }
  bool receives(int rank) const { return root_ == every_rank || root_ == rank; }

  turn& call_;
  session& group_;
  std::span<const placed_contribution> stream_;
  index_t length_ = 0;
  int root_ = every_rank;  // With different roots in one collective, all ranks get all results and keep their own.
  index_t pieces_ = 0;
  index_t round_ = 0;
};

}  // namespace axfold::detail::comm::inline AXFOLD_ISA
