// One rank's handle on a group.
#pragma once

#include <axfold/comm/groups.hpp>

#include <initializer_list>
#include <iterator>
#include <ranges>
#include <string_view>

namespace axfold {

class communicator;

namespace detail::comm {

// The library's way in and out of a communicator.
struct access {
  AXFOLD_PER_ISA static communicator make(std::unique_ptr<transport> wire, int size, int rank);
  AXFOLD_PER_ISA static session& session_of(const communicator& comm);
};

}  // namespace detail::comm

// One rank's handle on a group of threads or processes. Copies refer to the same rank, which leaves the group when the
// last of them is destroyed. One thread at a time may make calls on it.
class communicator {
 public:
  [[nodiscard]] AXFOLD_PER_ISA int rank() const { return state()->rank; }
  [[nodiscard]] AXFOLD_PER_ISA int size() const { return state()->size; }
  [[nodiscard]] AXFOLD_PER_ISA const std::string& name() const { return state()->name; }

  // How long this rank waits for a peer at any one point of a call. New groups start with their parent's.
  [[nodiscard]] AXFOLD_PER_ISA std::chrono::duration<double> timeout() const { return state()->timeout; }

  AXFOLD_PER_ISA void set_timeout(std::chrono::duration<double> timeout) {
    if (!(timeout.count() > 0)) {
      detail::raise(
          detail::status::failure(errc::invalid_argument, "a timeout must be positive, not %g s", timeout.count()));
    }
    state()->timeout = timeout;
  }

  // Called by the members, all with the same name and list. Their ranks in the group follow the list.
  template <std::ranges::input_range Ranks = std::initializer_list<int>>
    requires std::integral<std::ranges::range_value_t<Ranks>>
  AXFOLD_PER_ISA communicator create_group(std::string_view name, Ranks&& members) const {
    std::vector<index_t> list;
    std::ranges::transform(members, std::back_inserter(list), [](auto member) { return static_cast<index_t>(member); });
    return communicator(detail::comm::make_group(state(), name, list));
  }

  // A group that this rank has created, or "world".
  [[nodiscard]] AXFOLD_PER_ISA communicator group(std::string_view name) const {
    detail::require(detail::comm::check_name(name));
    if (auto found = detail::comm::find_group(state(), name)) return communicator(std::move(found));
    detail::raise(detail::status::failure(errc::invalid_argument, "rank %d is in no group named \"%s\"", rank(),
                                          std::string(name).c_str()));
  }

 private:
  friend detail::comm::access;

  AXFOLD_PER_ISA explicit communicator(std::shared_ptr<detail::comm::session> state) : state_(std::move(state)) {}

  [[nodiscard]] AXFOLD_PER_ISA const std::shared_ptr<detail::comm::session>& state() const {
    if (!state_) detail::raise(detail::status::failure(errc::invalid_argument, "the communicator was moved from"));
    return state_;
  }

  std::shared_ptr<detail::comm::session> state_;
};

inline communicator detail::comm::access::make(std::unique_ptr<transport> wire, int size, int rank) {
  return communicator(std::make_shared<session>(std::move(wire), size, rank, "world"));
}

inline detail::comm::session& detail::comm::access::session_of(const communicator& comm) { return *comm.state(); }

}  // namespace axfold
