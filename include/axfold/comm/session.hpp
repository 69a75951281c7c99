// What one rank keeps for one group.
#pragma once

#include <axfold/comm/buffer.hpp>
#include <axfold/comm/piece.hpp>
#include <axfold/comm/spares.hpp>
#include <axfold/comm/transport.hpp>

#include <atomic>
#include <numeric>
#include <utility>
#include <vector>

namespace axfold::detail::comm {

// What a call works in. It is kept, so that calls after the first allocate nothing.
struct call_scratch {
  std::vector<link> links;
  std::vector<bytes> messages;
  buffer greeting;
  std::vector<piece> pieces;
};

struct session {
  AXFOLD_PER_ISA session(std::unique_ptr<transport> connection, int group_size, int own_rank,
                         std::string_view group_name)
      : wire(std::move(connection)),
        rank(own_rank),
        size(group_size),
        name(group_name),
        everyone(static_cast<std::size_t>(size)) {
    std::iota(everyone.begin(), everyone.end(), 0);
  }

  AXFOLD_PER_ISA ~session() {
    close(status::failure(errc::peer_failed, "rank %d has destroyed its communicator", rank));
  }

  AXFOLD_PER_ISA void close(const status& reason) {
    if (!closed.ok()) return;
    closed = reason;
    wire->close(reason);
  }

  std::unique_ptr<transport> wire;
  int rank;
  int size;
  std::string name;
  std::vector<int> everyone;
  seconds timeout = std::chrono::minutes(5);
  status closed;
  std::atomic<bool> in_call = false;
  std::weak_ptr<session> parent;
  std::vector<std::shared_ptr<session>> groups;
  std::shared_ptr<spares<call_scratch>> scratch = std::make_shared<spares<call_scratch>>();
};

}  // namespace axfold::detail::comm
