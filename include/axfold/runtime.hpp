// Plans whose types and ranks are known only at run time. Nothing here throws.
#pragma once

#include <axfold/axfold.hpp>
#include <axfold/runtime/factories.hpp>
