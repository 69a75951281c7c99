// The life of axfold's duplicate of an MPI communicator. MPI cannot take a message back, so the duplicate and the
// buffers of unfinished transfers stay until every rank has said goodbye and all that it sent has been received.
#pragma once

#include <mpi.h>

#include <axfold/comm/buffer.hpp>
#include <axfold/comm/transport.hpp>

#include <algorithm>
#include <iterator>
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

// Shared by a communicator and its groups, which tags keep apart.
class mpi_network {
 public:
  // Makes and remembers the network of a duplicate, which it then owns.
  static std::shared_ptr<mpi_network> adopt(MPI_Comm duplicate) {
    const std::lock_guard lock(registry().mutex);
    return registry().networks.emplace_back(std::make_shared<mpi_network>(duplicate));
  }

  explicit mpi_network(MPI_Comm duplicate) : comm_(duplicate) {
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
  }

  static constexpr int goodbye_tag = 0;
  static constexpr int world_tag = 1;

  MPI_Comm comm() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  int new_tag() {
    const std::lock_guard lock(registry().mutex);
    return ++last_tag_;
  }

  void attach(transport& user) {
    const std::lock_guard lock(registry().mutex);
    users_.push_back(&user);
  }

  // Takes over the user's unfinished transfers and their memory. The receives stay open, so that a late peer's sends
  // end.
  void detach(transport& user, std::span<const MPI_Request> receives, std::span<const MPI_Request> sends,
              std::span<buffer> memory) {
    const std::lock_guard lock(registry().mutex);
    std::ranges::remove_copy(receives, std::back_inserter(open_receives_), MPI_REQUEST_NULL);
    requests_.insert(requests_.end(), sends.begin(), sends.end());
    for (buffer& each : memory) memory_.push_back(std::move(each));
    std::erase(users_, &user);
    for (int peer = 0; users_.empty() && peer < size_; ++peer) {
      if (peer != rank_) MPI_Isend(nullptr, 0, MPI_BYTE, peer, goodbye_tag, comm_, &requests_.emplace_back());
    }
    sweep();
  }

 private:
  struct network_list {
    std::recursive_mutex mutex;
    std::vector<std::shared_ptr<mpi_network>> networks;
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
    const std::lock_guard lock(registry().mutex);
    for (const auto& network : std::vector(registry().networks)) {
      const status reason = status::failure(errc::peer_failed, "rank %d called MPI_Finalize", network->rank_);
      while (!network->users_.empty()) network->users_.back()->close(reason);
    }
    const auto all_freed = [] {
      sweep();
      return registry().networks.empty();
    };
    await(seconds::max(), all_freed, [](seconds) { std::this_thread::sleep_for(std::chrono::milliseconds(1)); });
    return MPI_SUCCESS;
  }

  static void sweep() {
    std::erase_if(registry().networks,
                  [](const auto& network) { return network->users_.empty() && network->try_free(); });
  }

  // A message left unread could reach a later communicator that MPI gives the same context, so all are received.
  bool try_free() {
    while (true) {
      int found = 0;
      MPI_Message message = MPI_MESSAGE_NULL;
      MPI_Status envelope;
      MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm_, &found, &message, &envelope);
      if (found == 0) break;
      int size = 0;
      MPI_Get_count(&envelope, MPI_BYTE, &size);
      std::byte* bin = memory_.emplace_back().reserve(static_cast<std::size_t>(size));
      MPI_Imrecv(bin, size, MPI_BYTE, &message, &requests_.emplace_back());
      goodbyes_ += envelope.MPI_TAG == goodbye_tag ? 1 : 0;
    }
    if (goodbyes_ < size_ - 1) return false;
    for (MPI_Request request : std::exchange(open_receives_, {})) {
      MPI_Cancel(&request);
      requests_.push_back(request);
    }
    int finished = 0;
    MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &finished, MPI_STATUSES_IGNORE);
    if (finished != 0) MPI_Comm_free(&comm_);
    return finished != 0;
  }

  MPI_Comm comm_;
  int rank_ = 0;
  int size_ = 0;
  int last_tag_ = world_tag;
  int goodbyes_ = 0;
  std::vector<transport*> users_;
  std::vector<MPI_Request> open_receives_;
  std::vector<MPI_Request> requests_;
  std::vector<buffer> memory_;
};

}  // namespace axfold::detail::comm::inline AXFOLD_ISA
