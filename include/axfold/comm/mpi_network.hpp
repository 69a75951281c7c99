// The life of axfold's duplicate of an MPI communicator. MPI cannot take a message back, so the buffers of a transfer
// stay until it has ended, and the duplicate until every rank has said goodbye and all that it sent has been received.
#pragma once

#include <axfold/comm/buffer.hpp>
#include <axfold/comm/mpi_limits.hpp>
#include <axfold/comm/transport.hpp>
#include <axfold/exec/process_mark.hpp>

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <utility>
#include <vector>

namespace axfold::detail::comm::inline AXFOLD_ISA {

inline status mpi_status(int code) {
  if (code == MPI_SUCCESS) return {};
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(code, text, &length);
  return status::failure(errc::peer_failed, "MPI failed: %s", text);
}

// MPI moves data only while it is called, so the naps are short.
template <class Done>
bool await_mpi(seconds timeout, Done done) {
  return await(timeout, done, [](seconds) { std::this_thread::sleep_for(std::chrono::microseconds(50)); });
}

struct mpi_address {
  int process = 0;  // The rank in the network.
  int tag = 0;      // What it receives a group's messages on.
};

struct mpi_boxes {
  buffer in;
  buffer out;
};

// Transfers that no call waits for, with their memory.
struct mpi_leftovers {
  std::vector<MPI_Request> receives;  // They stay open, so that a late peer's sends end.
  std::vector<MPI_Request> others;
  std::unique_ptr<mpi_boxes> boxes;
  std::vector<std::byte> message;
  std::vector<mpi_address> recipients;  // Where `message` has yet to be sent.
};

// Shared by a communicator and its groups, which tags keep apart.
class mpi_network {
 public:
  // Makes and remembers a network, on a duplicate of `comm`.
  static std::shared_ptr<mpi_network> open(MPI_Comm comm) {
    auto network = std::make_shared<mpi_network>(comm);
    const std::lock_guard lock(registry().mutex);
    return registry().networks.emplace_back(std::move(network));
  }

  explicit mpi_network(MPI_Comm comm) {
    require(check_caller());
    int is_inter = 0;
    require(mpi_status(in_turn([&] { return MPI_Comm_test_inter(comm, &is_inter); })));
    if (is_inter != 0) {
      raise(status::failure(errc::invalid_argument, "mpi_communicator was given an intercommunicator: merge it first"));
    }
    require(mpi_status(duplicate(comm)));
    in_turn([&] {
      MPI_Comm_rank(comm_, &rank_);
      MPI_Comm_size(comm_, &size_);
      greatest_tag_ = greatest_mpi_tag();
    });
  }

  static constexpr int goodbye_tag = 0;
  static constexpr int world_tag = 1;

  MPI_Comm comm() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  // Whether this thread may call MPI. One that may also sends the farewells of those that could not.
  status check_caller() const {
    if (!threading_.admits_caller()) return threading_.refusal();
    if (registry().mark.inherited()) {
      return status::failure(errc::invalid_argument, "a forked child cannot use the MPI of its parent");
    }
    if (registry().has_unsent) {
      const std::lock_guard lock(registry().mutex);
      sweep();
    }
    return {};
  }

  // Runs calls of MPI that do not block: for one thread at a time, if MPI needs that.
  template <class Calls>
  std::invoke_result_t<const Calls&> in_turn(const Calls& calls) const {
    std::unique_lock<std::recursive_mutex> lock;
    if (threading_.takes_turns()) lock = std::unique_lock(registry().mutex);
    return calls();
  }

  // No tag is used twice, since a message to a group that has ended may still arrive.
  status new_tag(int& tag) {
    const std::lock_guard lock(registry().mutex);
    if (last_tag_ >= greatest_tag_) {
      return status::failure(errc::invalid_argument,
                             "no tag is left for another group, since MPI_TAG_UB is %d: use a new mpi_communicator",
                             greatest_tag_);
    }
    tag = ++last_tag_;
    return {};
  }

  void attach(transport& user) {
    const std::lock_guard lock(registry().mutex);
    users_.push_back(&user);
  }

  // Any thread may call it. A forked child says nothing, since its peers would take it for the parent.
  void detach(transport& user, mpi_leftovers leftovers) {
    if (registry().mark.inherited()) return;
    const std::lock_guard lock(registry().mutex);
    unsent_.push_back(std::move(leftovers));
    std::erase(users_, &user);
    if (users_.empty()) {
      auto& recipients = unsent_.emplace_back().recipients;
      for (int peer = 0; peer < size_; ++peer) {
        if (peer != rank_) recipients.push_back({peer, goodbye_tag});
      }
    }
    sweep();
  }

 private:
  struct network_list {
    std::recursive_mutex mutex;
    std::vector<std::shared_ptr<mpi_network>> networks;
    std::atomic<bool> has_unsent = false;
    process_mark mark;
  };

  // Never destroyed, so that a communicator with static storage may outlive it. MPI_Finalize begins by deleting the
  // attributes of MPI_COMM_SELF, which is the standard's way for a library to clean up.
  static network_list& registry() {
    static network_list* const list = [] {
      int key = 0;
      MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finalize, &key, nullptr);
      MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
      MPI_Comm_free_keyval(&key);
      return new network_list;
    }();
    return *list;
  }

  static int finalize(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*extra*/) {
    if (registry().mark.inherited()) return MPI_SUCCESS;
    const std::lock_guard lock(registry().mutex);
    for (const auto& network : std::vector(registry().networks)) {
      const status reason = status::failure(errc::peer_failed, "rank %d called MPI_Finalize", network->rank_);
      while (!network->users_.empty()) network->users_.back()->close(reason);
    }
    await_mpi(seconds::max(), [] {
      sweep();
      return registry().networks.empty();
    });
    return MPI_SUCCESS;
  }

  static void sweep() {
    auto& networks = registry().networks;
    std::erase_if(networks, [](const auto& network) { return network->threading_.admits_caller() && network->tidy(); });
    registry().has_unsent = std::ranges::any_of(networks, [](const auto& each) { return !each->unsent_.empty(); });
  }

  // Threads that take turns must not block in MPI, where they could wait for a peer's thread that waits for its turn.
  int duplicate(MPI_Comm comm) {
    if (!threading_.takes_turns()) return MPI_Comm_dup(comm, &comm_);
    MPI_Request request = MPI_REQUEST_NULL;
    int code = in_turn([&] { return MPI_Comm_idup(comm, &comm_, &request); });
    await_mpi(seconds::max(), [&] {
      int finished = 0;
      if (code == MPI_SUCCESS) code = in_turn([&] { return MPI_Test(&request, &finished, MPI_STATUS_IGNORE); });
      return code != MPI_SUCCESS || finished != 0;
    });
    return code;
  }

  // Sends what is due and frees what has ended. Returns whether that includes the duplicate.
  bool tidy() {
    for (mpi_leftovers& each : std::exchange(unsent_, {})) {
      for (const auto [process, tag] : std::exchange(each.recipients, {})) {
        MPI_Isend(each.message.data(), static_cast<int>(each.message.size()), MPI_BYTE, process, tag, comm_,
                  &each.others.emplace_back());
      }
      leftovers_.push_back(std::move(each));
    }
    const bool all_have_left = users_.empty() && drain();
    // Only when their number has doubled, or closing many groups would take quadratic time.
    if (all_have_left || leftovers_.size() > 2 * unfinished_) {
      leftovers_.remove_if([](mpi_leftovers& each) { return have_ended(each.receives) && have_ended(each.others); });
      unfinished_ = leftovers_.size();
    }
    if (!all_have_left || unfinished_ > 0) return false;
    MPI_Comm_free(&comm_);
    return true;
  }

  // A message left unread could reach a later communicator that MPI gives the same context, so all are received.
  // Returns whether no more can come.
  bool drain() {
    while (true) {
      int found = 0;
      MPI_Message message = MPI_MESSAGE_NULL;
      MPI_Status envelope;
      MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm_, &found, &message, &envelope);
      if (found == 0) break;
      int size = 0;
      MPI_Get_count(&envelope, MPI_BYTE, &size);
      mpi_leftovers& bin = leftovers_.emplace_back();
      bin.message.resize(static_cast<std::size_t>(size));
      MPI_Imrecv(bin.message.data(), size, MPI_BYTE, &message, &bin.others.emplace_back());
      goodbyes_ += envelope.MPI_TAG == goodbye_tag ? 1 : 0;
    }
    if (goodbyes_ < size_ - 1) return false;
    for (mpi_leftovers& each : leftovers_) {
      for (MPI_Request request : std::exchange(each.receives, {})) {
        if (request != MPI_REQUEST_NULL) MPI_Cancel(&each.others.emplace_back(request));
      }
    }
    return true;
  }

  static bool have_ended(std::vector<MPI_Request>& requests) {
    int ended = 0;
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &ended, MPI_STATUSES_IGNORE);
    return ended != 0;
  }

  mpi_threading threading_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  int last_tag_ = world_tag;
  int greatest_tag_ = 0;
  int goodbyes_ = 0;
  std::vector<transport*> users_;
  std::vector<mpi_leftovers> unsent_;
  std::list<mpi_leftovers> leftovers_;
  std::size_t unfinished_ = 0;  // Of those, at the last look.
};

}  // namespace axfold::detail::comm::inline AXFOLD_ISA
