// The constants of run-time plans. None changes a result.
#pragma once

#include <axfold/core/config.hpp>

namespace axfold::detail::inline AXFOLD_ISA::tuning {

// Results that are converted at a time. A multiple of every width, and enough to hide the calls.
inline constexpr index_t finished_slices = 256;

// The most scratch that a plan asks for. Threads that would need more cut the slices narrower instead of sharing them.
inline constexpr index_t workspace_bytes = index_t{1} << 22;

}  // namespace axfold::detail::inline AXFOLD_ISA::tuning
