// The transport between threads. It has no buffers: a rank lends its memory until the peer is done with it.
#pragma once

#include <axfold/comm/transport.hpp>
#include <axfold/exec/process_mark.hpp>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

namespace axfold::detail::comm {

// What the threads of one group share.
struct thread_team {
  enum class loan { none, offered, in_use };

  struct alignas(64) mailbox {
    std::atomic<loan> state = loan::none;
    bytes message;
    std::byte* landing = nullptr;  // For the message that goes the other way.
  };

  struct alignas(64) seat {
    std::vector<mailbox> outbox;  // One for each peer.
    std::atomic<bool> closed = false;
    status reason;  // Written once, before `closed`.
    std::atomic<bool> asleep = false;
    std::mutex mutex;
    std::condition_variable alarm;
    // The generation of the process, while the rank has loans or locks; else 0. Peers do not poll this line.
    alignas(64) std::atomic<unsigned> busy_in = 0;
  };

  // A new group, until all its members have found it.
  struct forming {
    std::shared_ptr<thread_team> team;
    std::size_t found_by = 0;
  };

  AXFOLD_PER_ISA explicit thread_team(std::size_t size) : seats(size) {
    for (seat& each : seats) each.outbox = std::vector<mailbox>(size);
  }

  // In a forked child, an alarm that a thread slept on would wait for it in its destructor.
  AXFOLD_PER_ISA ~thread_team() {
    if (!mark.inherited()) return;
    for (seat& each : seats) ::new (&each.alarm) std::condition_variable;
  }

  std::vector<seat> seats;
  process_mark mark;
  std::map<std::pair<int, int>, forming> subgroups;  // By first member and its channel.
};

inline namespace AXFOLD_ISA {

class thread_transport final : public transport {
 public:
  thread_transport(std::shared_ptr<thread_team> team, int rank) : team_(std::move(team)), rank_(rank) {}

  // A fork strands the ranks that are in a call: the child has their loans and locks, but not their threads.
  status check_caller() override {
    if (!team_->mark.inherited()) return {};
    for (int rank = 0; rank < std::ssize(team_->seats); ++rank) {
      if (const unsigned busy_in = seat_of(rank).busy_in; busy_in != 0 && busy_in != team_->mark.generation())
        return status::failure(errc::peer_failed, "rank %d was in a call when this process was forked", rank);
    }
    return {};
  }

  status exchange(std::span<link> links, seconds timeout) override {
    set_busy(true);
    for (const link& each : links) {
      box(rank_, each.peer).message = each.sent;
      box(rank_, each.peer).landing = each.landing;
      box(rank_, each.peer).state = loan::offered;
      wake(each.peer);
    }
    // No loan is taken until all are on offer, so a rank that gives up never waits for a peer that is itself waiting.
    const auto on_offer = [this](int peer) { return box(peer, rank_).state == loan::offered; };
    if (status waited = await_all(links, timeout, on_offer); !waited.ok()) return waited;
    for (link& each : links) {
      thread_team::mailbox& theirs = box(each.peer, rank_);
      if (!advance(theirs, loan::offered, loan::in_use)) return seat_of(each.peer).reason;
      if (each.landing == nullptr) each.received = theirs.message;
      // The sender copies: it has the message in its cache, and in place also the lines that it goes to.
      if (theirs.landing != nullptr) std::copy_n(each.sent.data(), each.sent.size(), theirs.landing);
    }
    return {};
  }

  status release(std::span<const link> links, seconds timeout) override {
    for (const link& each : links) {
      box(each.peer, rank_).state = loan::none;
      wake(each.peer);
    }
    const status waited = await_all(links, timeout, [this](int peer) { return box(rank_, peer).state == loan::none; });
    set_busy(!waited.ok());
    return waited;
  }

  [[nodiscard]] bool lends() const override { return true; }

  void close(const status& reason) override {
    seat_of(rank_).reason = reason;
    seat_of(rank_).closed = true;
    if (!check_caller().ok()) return;
    set_busy(true);
    const int size = static_cast<int>(team_->seats.size());
    for (int peer = 0; peer < size; ++peer) {
      advance(box(peer, rank_), loan::in_use, loan::none);
      advance(box(rank_, peer), loan::offered, loan::none);
      wake(peer);
    }
    // A peer that has begun finishes its piece.
    for (int peer = 0; peer < size; ++peer) {
      sleep_until(seconds::max(), [&] { return box(rank_, peer).state == loan::none; });
    }
    set_busy(false);
  }

  status new_channel(int& channel) override {
    channel = channels_++;
    return {};
  }

  std::unique_ptr<transport> subgroup(std::span<const int> members, std::span<const int> channels, int rank) override {
    const std::lock_guard lock(team_->mark.mutex());
    const std::pair key(members.front(), channels.front());
    auto& [team, found_by] = team_->subgroups[key];
    if (!team) team = std::make_shared<thread_team>(members.size());
    auto wire = std::make_unique<thread_transport>(team, rank);
    if (++found_by == members.size()) team_->subgroups.erase(key);
    return wire;
  }

 private:
  using loan = thread_team::loan;

  thread_team::seat& seat_of(int rank) { return team_->seats[static_cast<std::size_t>(rank)]; }
  thread_team::mailbox& box(int from, int to) { return seat_of(from).outbox[static_cast<std::size_t>(to)]; }
  static bool advance(thread_team::mailbox& box, loan from, loan to) {
    return box.state.compare_exchange_strong(from, to);
  }

  void set_busy(bool busy) {
    seat_of(rank_).busy_in.store(busy ? team_->mark.generation() : 0, std::memory_order_release);
  }

  // Waits until ready(peer) holds on every link, or the peer of one for which it does not has closed.
  template <class Ready>
  status await_all(std::span<const link> links, seconds timeout, Ready ready) {
    const thread_team::seat* gone = nullptr;
    const auto settled = [&] {
      bool all_ready = true;
      for (const link& each : links) {
        if (ready(each.peer)) continue;
        all_ready = false;
        // Asked again, since the peer may have done its part and closed in between.
        if (seat_of(each.peer).closed && !ready(each.peer)) gone = &seat_of(each.peer);
      }
      return all_ready || gone != nullptr;
    };
    if (!sleep_until(timeout, settled)) {
      return timed_out(timeout, links, [&](std::size_t i) { return !ready(links[i].peer); });
    }
    return gone != nullptr ? gone->reason : status{};
  }

  template <class Done>
  bool sleep_until(seconds timeout, Done done) {
    return await(timeout, done, [&](seconds left) {
      thread_team::seat& own = seat_of(rank_);
      std::unique_lock lock(own.mutex);
      own.asleep = true;
      own.alarm.wait_for(lock, std::min<seconds>(left, std::chrono::hours(1)),
                         done);  // Longer could overflow the clock.
      own.asleep = false;
    });
  }

  // The atomics are sequentially consistent, so either the peer sees the change or this sees it asleep.
  void wake(int peer) {
    thread_team::seat& other = seat_of(peer);
    if (other.asleep) {
      const std::lock_guard lock(other.mutex);
      other.alarm.notify_one();
    }
  }

  std::shared_ptr<thread_team> team_;
  int rank_;
  int channels_ = 0;
};

}  // namespace AXFOLD_ISA
}  // namespace axfold::detail::comm
