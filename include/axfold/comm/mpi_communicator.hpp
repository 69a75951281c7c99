// Makes a communicator of the processes of an MPI one.
#pragma once

#include <axfold/comm/communicator.hpp>
#include <axfold/comm/mpi_transport.hpp>

namespace axfold::inline AXFOLD_ISA {

// Called by every process of `comm`. It works on a duplicate, so its messages never meet the caller's own.
[[nodiscard]] inline communicator mpi_communicator(MPI_Comm comm) {
  const auto refuse_if = [](bool bad, const char* problem) {
    if (bad) detail::raise(detail::status::failure(errc::invalid_argument, "mpi_communicator %s", problem));
  };
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  refuse_if(started == 0 || ended != 0, "must be called between MPI_Init and MPI_Finalize");
  refuse_if(comm == MPI_COMM_NULL, "was given MPI_COMM_NULL");

  const auto network = detail::comm::mpi_network::open(comm);
  std::vector<detail::comm::mpi_address> members(static_cast<std::size_t>(network->size()));
  for (int process = 0; auto& member : members) member = {process++, detail::comm::mpi_network::world_tag};
  auto wire = std::make_unique<detail::comm::mpi_transport>(network, std::move(members), network->rank());
  return detail::comm::access::make(std::move(wire), network->size(), network->rank());
}

}  // namespace axfold::inline AXFOLD_ISA
