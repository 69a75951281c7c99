// The transport between processes: MPI's point-to-point messages. Each passes through a buffer of the transport's own,
// because a transfer that has timed out cannot be stopped and must not touch the caller's memory.
#pragma once

#include <axfold/comm/mpi_network.hpp>
#include <axfold/comm/spares.hpp>

#include <algorithm>
#include <cstring>
#include <type_traits>

namespace axfold::detail::comm::inline AXFOLD_ISA {

class mpi_transport final : public transport {
 public:
  mpi_transport(std::shared_ptr<mpi_network> network, std::vector<mpi_address> members, int rank)
      : network_(std::move(network)), members_(std::move(members)), rank_(rank) {
    network_->attach(*this);
  }

  status check_caller() override { return network_->check_caller(); }

  [[gnu::flatten]] status exchange(std::span<link> links, seconds timeout) override {
    if (!closed_.ok()) return closed_;
    std::size_t inbox_size = 0;
    std::size_t outbox_size = 0;
    for (const link& each : links) {
      inbox_size += room_for(each.capacity);
      outbox_size += room_for(each.sent.size());
    }
    if (!boxes_) boxes_ = spare_boxes_->take();
    std::byte* inbox = boxes_->in.reserve(inbox_size);
    std::byte* outbox = boxes_->out.reserve(outbox_size);
    receives_ = links.size();
    requests_.assign(2 * receives_, MPI_REQUEST_NULL);
    for (std::size_t i = 0; i < receives_; ++i) {
      const std::size_t room = room_for(links[i].capacity);
      links[i].received = {inbox, 0};
      const int code = network_->in_turn([&] {
        const int sent = send(links[i].peer, links[i].sent, outbox, requests_[receives_ + i]);
        if (sent != MPI_SUCCESS) return sent;
        return MPI_Irecv(inbox, static_cast<int>(room), MPI_BYTE, member(links[i].peer).process, member(rank_).tag,
                         network_->comm(), &requests_[i]);
      });
      if (code != MPI_SUCCESS) return mpi_status(code);
      inbox += room;
      outbox += room_for(links[i].sent.size());
    }
    return await_requests(links, timeout);
  }

  status release(std::span<const link> /*links*/, seconds /*timeout*/) override {
    spare_boxes_->give(std::move(boxes_));
    return {};
  }

  [[nodiscard]] bool lends() const override { return false; }

  void close(const status& reason) override {
    if (!closed_.ok()) return;  // MPI_Finalize came first.
    closed_ = reason;
    const auto sends = requests_.begin() + static_cast<std::ptrdiff_t>(receives_);
    mpi_leftovers leftovers{{requests_.begin(), sends}, {sends, requests_.end()}, std::move(boxes_), {}, members_};
    leftovers.message.resize(sizeof reason + sizeof(purpose), static_cast<std::byte>(purpose::farewell));
    std::memcpy(leftovers.message.data(), &reason, sizeof reason);
    leftovers.recipients.erase(leftovers.recipients.begin() + rank_);
    network_->detach(*this, std::move(leftovers));
  }

  status new_channel(int& channel) override { return network_->new_tag(channel); }

  std::unique_ptr<transport> subgroup(std::span<const int> members, std::span<const int> channels, int rank) override {
    std::vector<mpi_address> addresses(members.size());
    for (std::size_t i = 0; i < members.size(); ++i) addresses[i] = {member(members[i]).process, channels[i]};
    auto wire = std::make_unique<mpi_transport>(network_, std::move(addresses), rank);
    wire->spare_boxes_ = spare_boxes_;
    return wire;
  }

 private:
  // The last byte of a message. A farewell holds a status, and arrives in place of the message that was expected.
  enum class purpose : unsigned char { data, farewell };
  static_assert(std::is_trivially_copyable_v<status>);

  // With space for the last byte and for a farewell.
  static std::size_t room_for(std::size_t size) {
    return buffer::whole_lines(std::max(size, sizeof(status)) + sizeof(purpose));
  }

  const mpi_address& member(int rank) const { return members_[static_cast<std::size_t>(rank)]; }

  int send(int peer, bytes message, std::byte* outbox, MPI_Request& request) const {
    std::copy_n(message.data(), message.size(), outbox);
    outbox[message.size()] = static_cast<std::byte>(purpose::data);
    return MPI_Isend(outbox, static_cast<int>(message.size() + sizeof(purpose)), MPI_BYTE, member(peer).process,
                     member(peer).tag, network_->comm(), &request);
  }

  // Completes a link with what it has received, or else sets `reason` from the peer's farewell.
  static void open(link& from, int size, status& reason) {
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
        int size = 0;
        const int code = network_->in_turn([&] {
          MPI_Status envelope;
          const int tested =
              MPI_Testany(static_cast<int>(requests_.size()), requests_.data(), &index, &finished, &envelope);
          if (tested == MPI_SUCCESS && finished != 0 && index < static_cast<int>(receives_))
            MPI_Get_count(&envelope, MPI_BYTE, &size);
          return tested;
        });
        if (code != MPI_SUCCESS) {
          outcome = mpi_status(code);
        } else if (finished == 0) {
          return false;
        } else if (const auto i = static_cast<std::size_t>(index); i < receives_) {
          open(links[i], size, outcome);
        }
        --unfinished;
      }
      return true;
    };
    if (!await_mpi(timeout, settled)) {
      outcome = timed_out(timeout, links, [&](std::size_t i) {
        return requests_[i] != MPI_REQUEST_NULL || requests_[receives_ + i] != MPI_REQUEST_NULL;
      });
    }
    return outcome;
  }

  std::shared_ptr<mpi_network> network_;
  std::vector<mpi_address> members_;
  int rank_;
  status closed_;
  std::shared_ptr<spares<mpi_boxes>> spare_boxes_ = std::make_shared<spares<mpi_boxes>>();
  std::unique_ptr<mpi_boxes> boxes_;   // From exchange() to release().
  std::vector<MPI_Request> requests_;  // The receives, then the sends.
  std::size_t receives_ = 0;
};

}  // namespace axfold::detail::comm::inline AXFOLD_ISA
