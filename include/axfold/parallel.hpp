// The executors that axfold brings: a thread pool, and OpenMP.
#pragma once

#include <axfold/core/hide_macros.hpp>
#include <axfold/core/platform.hpp>

#include <axfold/axfold.hpp>
#include <axfold/exec/openmp.hpp>
#include <axfold/exec/thread_pool.hpp>

#include <axfold/core/restore_macros.hpp>
