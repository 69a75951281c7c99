// Plans whose types and ranks are known only at run time. Nothing here throws.
#pragma once

#include <axfold/axfold.hpp>
#include <axfold/runtime/reduce_plan.hpp>
#include <axfold/runtime/scatter_plan.hpp>
