// What a collective needs of the wire: ordered messages of bytes between pairs of ranks.
#pragma once

#include <axfold/core/error.hpp>

#include <chrono>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <thread>

namespace axfold::detail::comm {

using bytes = std::span<const std::byte>;
using seconds = std::chrono::duration<double>;

// One message each way between this rank and a peer. Either may be empty.
struct link {
  int peer = 0;
  bytes sent;
  std::size_t capacity = 0;  // The most that the peer may send.
  bytes received;
  std::byte* landing = nullptr;  // If set, the peer's message is here after release(), and `received` stays empty.
};

class transport {
 public:
  virtual ~transport() = default;

  // Whether this thread, in this process, may begin a call. A refusal changes nothing.
  virtual status check_caller() = 0;

  // Sends on each link and waits for what its peer sends. A transport may lend the sender's memory instead of
  // copying it, so `sent` must stay as it is, and `received` is valid, until release() or close().
  virtual status exchange(std::span<link> links, seconds timeout) = 0;
  virtual status release(std::span<const link> links, seconds timeout) = 0;
  [[nodiscard]] virtual bool lends() const = 0;

  // Stops for good, and leaves the caller's memory alone from now on. Peers that wait for this rank get `reason`.
  virtual void close(const status& reason) = 0;

  // Each member of a new group picks a channel; once they know each other's, they open the group without a message.
  virtual status new_channel(int& channel) = 0;
  virtual std::unique_ptr<transport> subgroup(std::span<const int> members, std::span<const int> channels,
                                              int rank) = 0;
};

inline namespace AXFOLD_ISA {

// Polls until done() or the timeout. Peers are mostly microseconds apart, far less than a sleep costs, so it spins
// first, then yields in case the peer needs this core, and only then sleeps.
template <class Done, class Sleep>
bool await(seconds timeout, Done done, Sleep sleep) {
  constexpr int spins = 200;
  constexpr seconds yielding = std::chrono::milliseconds(1);
  for (int i = 0; i < spins; ++i) {
    if (done()) return true;
  }
  const auto start = std::chrono::steady_clock::now();
  while (true) {
    const seconds waited = std::chrono::steady_clock::now() - start;
    if (done()) return true;
    if (waited >= timeout) return false;
    if (waited < yielding) {
      std::this_thread::yield();
    } else {
      sleep(timeout - waited);
    }
  }
}

// A timeout that names the peers of the links for which is_late(position) holds.
template <class IsLate>
[[gnu::cold, gnu::noinline]] status timed_out(seconds timeout, std::span<const link> links, IsLate is_late) {
  constexpr int most_named = 8;
  std::string names;
  int late = 0;
  for (std::size_t i = 0; i < links.size(); ++i) {
    if (is_late(i) && ++late <= most_named) names += (late > 1 ? ", rank " : "rank ") + std::to_string(links[i].peer);
  }
  if (late == 0) names = "a rank";  // It has arrived this instant.
  if (late > most_named) names += " and " + std::to_string(late - most_named) + " more";
  return status::failure(errc::timeout, "%s did not arrive within %g s", names.c_str(), timeout.count());
}

}  // namespace AXFOLD_ISA
}  // namespace axfold::detail::comm
