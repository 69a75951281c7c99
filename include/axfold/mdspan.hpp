// std::mdspan and its reference implementation as operands and outputs.
#pragma once

#include <axfold/axfold.hpp>
#include <axfold/interop/mdspan.hpp>
