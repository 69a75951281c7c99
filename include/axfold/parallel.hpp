// The executors that axfold brings: a thread pool, and OpenMP.
#pragma once

#include <axfold/axfold.hpp>
#include <axfold/exec/openmp.hpp>
#include <axfold/exec/thread_pool.hpp>
