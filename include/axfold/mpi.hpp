// The collectives between processes and machines. Link to axfold::mpi.
#pragma once

#include <axfold/collective.hpp>
#include <axfold/comm/mpi_communicator.hpp>
