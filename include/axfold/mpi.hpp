// The collectives between processes and machines. Link to axfold::mpi.
#pragma once

#include <axfold/core/hide_macros.hpp>
#include <axfold/core/platform.hpp>

#include <axfold/collective.hpp>
#include <axfold/comm/mpi_communicator.hpp>

#include <axfold/core/restore_macros.hpp>
