// The frame around each call on a session.
#pragma once

#include <axfold/comm/session.hpp>

namespace axfold::detail::comm::inline AXFOLD_ISA {

// One call on a session. A call that ends halfway, by a fault or by an exception from the user's op, leaves the ranks
// out of step, so it closes the session and thereby tells the peers.
class turn {
 public:
  explicit turn(session& group) : group_(group), scratch_(group.scratch->take()) {
    require(group_.wire->check_caller());
    if (group_.in_call.exchange(true, std::memory_order_acquire)) {
      raise(status::failure(errc::invalid_argument, "rank %d is already in a call on this communicator", group_.rank));
    }
    if (!group_.closed.ok()) {
      group_.in_call.store(false, std::memory_order_release);
      raise(status::failure(group_.closed.code(), "the communicator failed earlier: %s", group_.closed.message()));
    }
  }

  turn(const turn&) = delete;
  turn& operator=(const turn&) = delete;

  ~turn() {
    if (!in_step_) {
      group_.close(status::failure(errc::peer_failed, "rank %d left a collective with an exception", group_.rank));
    }
    group_.scratch->give(std::move(scratch_));
    group_.in_call.store(false, std::memory_order_release);
  }

  session& group() const { return group_; }
  call_scratch& scratch() const { return *scratch_; }

  // Exchanges link_to(peer) with each of `ranks` but this one, which gets `own`. Returns a message for each of them,
  // valid until release(). Where nothing goes either way, there is no message.
  template <class LinkTo>
  std::span<const bytes> exchange(std::span<const int> ranks, bytes own, LinkTo link_to) {
    scratch_->links.clear();
    for (const int peer : ranks) {
      if (peer == group_.rank) continue;
      link& next = scratch_->links.emplace_back();
      next = link_to(peer);
      if (next.sent.empty() && next.capacity == 0) scratch_->links.pop_back();
    }
    check(group_.wire->exchange(scratch_->links, group_.timeout));
    scratch_->messages.clear();
    auto next = scratch_->links.begin();
    for (const int peer : ranks) {
      const bool linked = next != scratch_->links.end() && next->peer == peer;
      scratch_->messages.push_back(linked ? next++->received : peer == group_.rank ? own : bytes{});
    }
    return scratch_->messages;
  }

  // Sends the same message to all.
  std::span<const bytes> broadcast(std::span<const int> ranks, bytes message, std::size_t capacity) {
    return exchange(ranks, message, [&](int peer) { return link{peer, message, capacity, {}}; });
  }

  void release() { check(group_.wire->release(scratch_->links, group_.timeout)); }

  // The ways for a call to end: every rank is done; every rank fails at this same point; the session is lost.
  void finish() { in_step_ = true; }

  [[noreturn]] void reject(const status& reason) {
    finish();
    raise(reason);
  }

  [[noreturn]] void abandon(const status& reason) {
    group_.close(reason);
    raise(reason);
  }

 private:
  void check(const status& outcome) {
    if (!outcome.ok()) abandon(outcome);
  }

  session& group_;
  std::unique_ptr<call_scratch> scratch_;
  bool in_step_ = false;
};

}  // namespace axfold::detail::comm::inline AXFOLD_ISA
