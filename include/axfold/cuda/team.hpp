// A team is the threads that fold one block: four for the quads of its 16 lanes, times those that share its runs.
// Every step between threads is in this file. All threads of a group must take the same ones.
#pragma once

#include <axfold/cuda/quad.hpp>
#include <axfold/order/order.hpp>

namespace axfold::detail::inline AXFOLD_ISA::gpu {

// From the lowest bits up, a thread's number tells its slice among those that lie side by side, its quad, and its
// share.
class team {
 public:
  // For that many blocks of about that length, of which `beside` lie closer to each other than their elements do.
  team(index_t blocks, index_t length, index_t beside, bool rereads) {
    constexpr int most_bits = std::countr_zero(unsigned{group_threads / quads});
    const int wanted_bits = divisor::order_of(divide_up(length, 2 * order::round_length));
    const auto fills = [&](int share_bits) { return blocks >= filling_threads / quads >> share_bits; };
    beside_bits_ = divisor::order_of(std::min<index_t>(beside, warp_threads));
    while (1 << beside_bits_ > fewest_beside && beside_bits_ + wanted_bits > most_bits &&
           !fills(most_bits - beside_bits_))
      --beside_bits_;
    share_bits_ = std::min(wanted_bits, most_bits - beside_bits_);
    // Fewer threads take fewer steps between them, but more leave a block that is read twice in the cache.
    const int fewest_bits =
        rereads ? share_bits_ : divisor::order_of(divide_up(length, runs_of_thread * order::round_length));
    while (share_bits_ > fewest_bits && fills(share_bits_ - 1)) --share_bits_;
  }

  [[nodiscard]] index_t threads_for(index_t blocks) const { return divide_up(blocks, 1 << beside_bits_) * span(); }

  [[nodiscard]] __device__ index_t block_of(index_t thread) const {
    return (thread >> (beside_bits_ + quad_bits + share_bits_) << beside_bits_) + (thread & ((1 << beside_bits_) - 1));
  }

  [[nodiscard]] __device__ int quad() const { return member() % quads; }
  [[nodiscard]] __device__ int share() const { return member() / quads; }
  [[nodiscard]] __device__ int shares() const { return 1 << share_bits_; }
  [[nodiscard]] __device__ int member() const { return (static_cast<int>(threadIdx.x) & (span() - 1)) >> beside_bits_; }

  // Whether it holds for any thread of this team, or of one that has to keep in step with it.
  [[nodiscard]] __device__ bool any(bool holds) const {
    return (span() <= warp_threads ? __any_sync(whole_warp, holds) : __syncthreads_or(holds)) != 0;
  }

  // Swaps values with the member whose number differs in that bit.
  template <class T>
  [[nodiscard]] __device__ T swap(const T& own, int bit) const {
    const int distance = bit << beside_bits_;
    constexpr std::size_t count = (sizeof(T) + 3) / 4;
    unsigned words[count]{};
    std::memcpy(words, &own, sizeof(T));
    if (distance < warp_threads) {
      for (unsigned& word : words) word = __shfl_xor_sync(whole_warp, word, distance);
    } else {
      for (std::size_t first = 0; first < count; first += mailbox_words)
        swap_between_warps(words + first, count - first < mailbox_words ? count - first : mailbox_words, distance);
    }
    T other;
    std::memcpy(static_cast<void*>(&other), words, sizeof(T));
    return other;
  }

  static constexpr int quads = order::lanes / quad_length;

 private:
  static constexpr int quad_bits = 2;
  static constexpr unsigned whole_warp = ~0U;
  static constexpr std::size_t mailbox_words = 8;

  // The threads of the teams that lie side by side.
  [[nodiscard]] AXFOLD_INLINE int span() const { return quads << (beside_bits_ + share_bits_); }

  __device__ static void swap_between_warps(unsigned* words, std::size_t count, int distance) {
    __shared__ unsigned mailboxes[mailbox_words][group_threads];
    for (std::size_t i = 0; i < count; ++i) mailboxes[i][threadIdx.x] = words[i];
    __syncthreads();
    for (std::size_t i = 0; i < count; ++i) words[i] = mailboxes[i][threadIdx.x ^ static_cast<unsigned>(distance)];
    __syncthreads();
  }

  int beside_bits_, share_bits_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA::gpu
