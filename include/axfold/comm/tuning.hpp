// The sizes that shape a collective's messages.
#pragma once

#include <axfold/core/config.hpp>

namespace axfold::detail::comm::tuning {

// What a rank receives in one exchange. Smaller chunks pay more for each message, and larger ones leave the cache.
inline constexpr index_t chunk_bytes = 512 << 10;

// How many ranks share a chunk. More ranks take turns, so messages do not shrink and buffers do not grow with them.
// A window is also the block that an op folds in its working type, so this is the one size here that affects results.
inline constexpr int window = 8;

// If a rank can send all its input to all its peers within this, it does so with the agreement check: one exchange
// instead of three.
inline constexpr index_t eager_bytes = 16 << 10;

// With any number of ranks, a few numbers still travel with the check.
inline constexpr index_t least_eager_bytes = 128;

}  // namespace axfold::detail::comm::tuning
