// Plans whose types and ranks are known only at run time. Nothing here throws.
#pragma once

#include <axfold/core/hide_macros.hpp>
#include <axfold/core/platform.hpp>

#include <axfold/axfold.hpp>
#include <axfold/runtime/factories.hpp>

#ifdef __CUDACC__
#include <axfold/runtime/gpu/reduce.hpp>
#include <axfold/runtime/gpu/scatter.hpp>
#endif

#include <axfold/core/restore_macros.hpp>
