// Reductions over the ranks of a group, which by default are threads.
#pragma once

#include <axfold/core/hide_macros.hpp>
#include <axfold/core/platform.hpp>

#ifdef __CUDACC__
#include "axfold's collectives do not run on a GPU; include them in a file that nvcc does not compile"
#endif

#include <axfold/axfold.hpp>
#include <axfold/comm/across.hpp>
#include <axfold/comm/all_reduce.hpp>
#include <axfold/comm/batch.hpp>
#include <axfold/comm/rendezvous.hpp>

#include <axfold/core/restore_macros.hpp>
