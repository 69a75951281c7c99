// std::mdspan and its reference implementation as operands and outputs.
#pragma once

#include <axfold/core/hide_macros.hpp>
#include <axfold/core/platform.hpp>

#include <axfold/axfold.hpp>
#include <axfold/interop/mdspan.hpp>

#include <axfold/core/restore_macros.hpp>
