#include "support/stack_cases.hpp"

TEST_CASE("calls on many operands run on a stack of 128 KiB, optimised") { support::check_calls_on_small_stack(); }

TEST_CASE("large states run on a stack of 128 KiB, optimised") { support::check_large_states_on_small_stack(); }
