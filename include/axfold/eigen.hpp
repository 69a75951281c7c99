// Eigen's matrices, arrays and tensors as operands, outputs and results, and its devices as executors.
#pragma once

#include <axfold/core/hide_macros.hpp>
#include <axfold/core/platform.hpp>

#include <axfold/axfold.hpp>
#include <axfold/interop/eigen_conversion.hpp>

#ifdef __CUDACC__
#include <axfold/interop/eigen_gpu.hpp>
#else
#include <axfold/interop/eigen_device.hpp>
#endif

#include <axfold/core/restore_macros.hpp>
