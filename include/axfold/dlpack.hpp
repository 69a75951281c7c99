// DLPack tensors as views and as run-time descriptors, and results as managed tensors.
#pragma once

#include <axfold/interop/dlpack_export.hpp>
#include <axfold/interop/dlpack_import.hpp>
#include <axfold/runtime.hpp>
