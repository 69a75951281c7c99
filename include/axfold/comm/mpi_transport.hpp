// The transport between processes: MPI's point-to-point messages. Each passes through a buffer of the transport's own,
// because a transfer that has timed out cannot be stopped and must not touch the caller's memory.
#pragma once

#include <axfold/comm/mpi_network.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>

namespace axfold::detail::comm::inline AXFOLD_ISA {

class mpi_transport final : public transport {
 public:
  struct address {
    int process = 0;  // The rank in the network.
    int tag = 0;      // What it receives this group's messages on.
  };

  mpi_transport(std::shared_ptr<mpi_network> network, std::vector<address> members, int rank)
      : network_(std::move(network)), members_(std::move(members)), rank_(rank) {
    network_->attach(*this);
  }

  [[gnu::flatten]] status exchange(std::span<link> links, seconds timeout) override {
    if (!closed_.ok()) return closed_;
    std::size_t inbox_size = 0;
    std::size_t outbox_size = 0;
    for (const link& each : links) {
      inbox_size += room_for(each.capacity);
      outbox_size += room_for(each.sent.size());
    }
    std::byte* inbox = memory_[0].reserve(inbox_size);
    std::byte* outbox = memory_[1].reserve(outbox_size);
    receives_ = links.size();
    requests_.assign(2 * receives_, MPI_REQUEST_NULL);
    for (std::size_t i = 0; i < receives_; ++i) {
      const std::size_t room = room_for(links[i].capacity);
      links[i].received = {inbox, 0};
      int code = send(links[i].peer, links[i].sent, purpose::data, outbox, requests_[receives_ + i]);
      if (code == MPI_SUCCESS) {
        code = MPI_Irecv(inbox, static_cast<int>(room), MPI_BYTE, member(links[i].peer).process, member(rank_).tag,
                         network_->comm(), &requests_[i]);
      }
      if (code != MPI_SUCCESS) return mpi_status(code);
      inbox += room;
      outbox += room_for(links[i].sent.size());
    }
    return await_requests(links, timeout);
  }

  status release(std::span<const link> /*links*/, seconds /*timeout*/) override { return {}; }

  [[nodiscard]] bool lends() const override { return false; }

  void close(const status& reason) override {
    if (!closed_.ok()) return;  // MPI_Finalize came first.
    closed_ = reason;
    const std::size_t room = room_for(sizeof reason);
    std::byte* outbox = memory_[2].reserve(room * members_.size());
    for (int peer = 0; peer < std::ssize(members_); ++peer, outbox += room) {
      if (peer != rank_)
        send(peer, std::as_bytes(std::span(&reason, 1)), purpose::farewell, outbox, requests_.emplace_back());
    }
    network_->detach(*this, std::span(requests_).first(receives_), std::span(requests_).subspan(receives_), memory_);
  }

  int new_channel() override { return network_->new_tag(); }

  std::unique_ptr<transport> subgroup(std::span<const int> members, std::span<const int> channels, int rank) override {
    std::vector<address> addresses(members.size());
    for (std::size_t i = 0; i < members.size(); ++i) addresses[i] = {member(members[i]).process, channels[i]};
    return std::make_unique<mpi_transport>(network_, std::move(addresses), rank);
  }

 private:
  // The last byte of a message. A farewell holds a status, and arrives in place of the message that was expected.
  enum class purpose : unsigned char { data, farewell };
  static_assert(std::is_trivially_copyable_v<status>);

  // With space for the last byte and for a farewell.
  static std::size_t room_for(std::size_t size) {
    return buffer::whole_lines(std::max(size, sizeof(status)) + sizeof(purpose));
  }

  const address& member(int rank) const { return members_[static_cast<std::size_t>(rank)]; }

  int send(int peer, bytes message, purpose what, std::byte* outbox, MPI_Request& request) const {
    std::copy_n(message.data(), message.size(), outbox);
    outbox[message.size()] = static_cast<std::byte>(what);
    return MPI_Isend(outbox, static_cast<int>(message.size() + sizeof what), MPI_BYTE, member(peer).process,
                     member(peer).tag, network_->comm(), &request);
  }

  // Completes a link with what it has received, or else sets `reason` from the peer's farewell.
  static void open(link& from, const MPI_Status& envelope, status& reason) {
    int size = 0;
    MPI_Get_count(&envelope, MPI_BYTE, &size);
    from.received = {from.received.data(), static_cast<std::size_t>(size) - sizeof(purpose)};
    if (static_cast<purpose>(from.received.data()[from.received.size()]) == purpose::farewell) {
      std::memcpy(&reason, from.received.data(), sizeof reason);
    } else if (from.landing != nullptr) {
      std::copy_n(from.received.data(), from.received.size(), from.landing);
      from.received = {};
    }
  }

  status await_requests(std::span<link> links, seconds timeout) {
    status outcome;
    std::size_t unfinished = requests_.size();
    const auto settled = [&] {
      while (unfinished > 0 && outcome.ok()) {
        int index = 0;
        int finished = 0;
        MPI_Status envelope;
        const int code =
            MPI_Testany(static_cast<int>(requests_.size()), requests_.data(), &index, &finished, &envelope);
        if (code != MPI_SUCCESS) {
          outcome = mpi_status(code);
        } else if (finished == 0) {
          return false;
        } else if (const auto i = static_cast<std::size_t>(index); i < receives_) {
          open(links[i], envelope, outcome);
        }
        --unfinished;
      }
      return true;
    };
    // MPI moves data only while it is called, so the naps are short.
    if (!await(timeout, settled, [](seconds) { std::this_thread::sleep_for(std::chrono::microseconds(50)); })) {
      outcome = timed_out(timeout, links, [&](std::size_t i) {
        return requests_[i] != MPI_REQUEST_NULL || requests_[receives_ + i] != MPI_REQUEST_NULL;
      });
    }
    return outcome;
  }

  std::shared_ptr<mpi_network> network_;
  std::vector<address> members_;
  int rank_;
  status closed_;
  std::array<buffer, 3> memory_;       // Received, sent, farewells.
  std::vector<MPI_Request> requests_;  // The receives, then the sends.
  std::size_t receives_ = 0;
};

}  // namespace axfold::detail::comm::inline AXFOLD_ISA
