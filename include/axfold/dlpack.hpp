// DLPack tensors as views and as run-time descriptors, and results as managed tensors.
#pragma once

#include <axfold/core/hide_macros.hpp>
#include <axfold/core/platform.hpp>

#include <axfold/interop/dlpack_export.hpp>
#include <axfold/interop/dlpack_import.hpp>
#include <axfold/runtime.hpp>

#include <axfold/core/restore_macros.hpp>
