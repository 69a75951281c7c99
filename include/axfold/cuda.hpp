// The calls and the plans that run on a GPU.
#pragma once

#ifndef __CUDACC__
#include "axfold/cuda.hpp is for files that nvcc compiles"
#endif

#include <axfold/runtime.hpp>
