// Eigen's matrices, arrays and tensors as operands, outputs and results, and its thread pool as an executor.
#pragma once

#include <axfold/core/hide_macros.hpp>
#include <axfold/core/platform.hpp>

#include <axfold/axfold.hpp>
#include <axfold/interop/eigen_conversion.hpp>
#include <axfold/interop/eigen_device.hpp>

#include <axfold/core/restore_macros.hpp>
