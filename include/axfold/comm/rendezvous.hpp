// Makes communicators of threads that meet by name.
#pragma once

#include <axfold/comm/communicator.hpp>
#include <axfold/comm/thread_transport.hpp>

namespace axfold {

// Where the threads of one process meet by name. Its communicators may outlive it.
class rendezvous {
 public:
  // Returns at once: a rank that never joins shows as a timeout in the first collective. A rank that has left may join
  // under the same name again, and then meets the others' next communicators.
  [[nodiscard]] AXFOLD_PER_ISA communicator join(std::string_view name, int size, int rank) {
    detail::require(detail::comm::check_name(name));
    detail::require(detail::comm::check_rank("rank", rank, size));
    const std::lock_guard lock(mark_.mutex());
    std::erase_if(meetings_, [](const meeting& each) { return each.is_over(); });
    meeting& found = meeting_for(std::string(name), static_cast<std::size_t>(size), static_cast<std::size_t>(rank));
    found.joined[static_cast<std::size_t>(rank)] = true;
    return detail::comm::access::make(std::make_unique<detail::comm::thread_transport>(found.team, rank), size, rank);
  }

 private:
  struct meeting {
    [[nodiscard]] AXFOLD_PER_ISA bool is_present(std::size_t rank) const {
      return rank < joined.size() && joined[rank] && !team->seats[rank].closed;
    }

    [[nodiscard]] AXFOLD_PER_ISA bool is_full() const { return std::ranges::find(joined, false) == joined.end(); }

    // A rank still to come must learn that the others have left, unless they gave up on it.
    [[nodiscard]] AXFOLD_PER_ISA bool is_over() const {
      bool timed_out = false;
      for (std::size_t rank = 0; rank < joined.size(); ++rank) {
        if (is_present(rank)) return false;
        timed_out = timed_out || (joined[rank] && team->seats[rank].reason.code() == errc::timeout);
      }
      return timed_out || is_full();
    }

    std::string name;
    std::shared_ptr<detail::comm::thread_team> team;
    std::vector<bool> joined;
  };

  AXFOLD_PER_ISA meeting& meeting_for(const std::string& name, std::size_t size, std::size_t rank) {
    for (meeting& each : meetings_) {
      if (each.name != name) continue;
      if (each.is_present(rank)) {
        detail::raise(
            detail::status::failure(errc::invalid_argument, "rank %zu has already joined \"%s\"", rank, name.c_str()));
      }
    }
    for (meeting& each : meetings_) {
      if (each.name != name || each.is_full() || (rank < each.joined.size() && each.joined[rank])) continue;
      if (each.joined.size() == size) return each;
      detail::raise(detail::status::failure(errc::collective_mismatch,
                                            "rank %zu joins \"%s\" with size %zu, but others joined with size %zu",
                                            rank, name.c_str(), size, each.joined.size()));
    }
    return meetings_.emplace_back(
        meeting{name, std::make_shared<detail::comm::thread_team>(size), std::vector<bool>(size)});
  }

  detail::process_mark mark_;
  std::vector<meeting> meetings_;  // Oldest first.
};

}  // namespace axfold
