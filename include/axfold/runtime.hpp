// Plans whose types and ranks are known only at run time. Nothing here throws.
#pragma once

#include <axfold/core/hide_macros.hpp>
#include <axfold/core/platform.hpp>

#include <axfold/axfold.hpp>
#include <axfold/runtime/factories.hpp>

#include <axfold/core/restore_macros.hpp>
