// The power that a norm raises its terms to, which is chosen at run time.
#pragma once

#include <axfold/lanes/exponential.hpp>
#include <axfold/ops/op.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Only a whole p keeps its accuracy on terms of any size. The others are always scaled, to terms of at most 1.
class any_power {
 public:
  explicit any_power(double p) : p_(p), whole_(p <= 1024 && p == std::floor(p) ? static_cast<unsigned>(p) : 0) {}

  [[nodiscard]] AXFOLD_HOST_DEVICE bool is_whole() const { return whole_ > 0; }
  [[nodiscard]] AXFOLD_HOST_DEVICE bool is_infinite() const {
    return std::bit_cast<std::int64_t>(p_) == infinity_bits<double>;
  }
  [[nodiscard]] AXFOLD_HOST_DEVICE double p() const { return p_; }

  // A number whose power is just above the smallest normal one.
  template <class T>
  [[nodiscard]] AXFOLD_HOST_DEVICE T least_base() const {
    const int exponent = is_whole() ? (std::numeric_limits<T>::min_exponent - 1) / static_cast<int>(whole_) : 0;
    // Rounding the exponent of a large power would let the least term grow until it mattered.
    return whole_ > 16 || exponent == 0 ? 0 : two_to_the(pack<T, 1>(exponent)).v;
  }

  // For a base of at least 0.
  AXFOLD_HOST_DEVICE auto whole_power(auto base) const {
    if (whole_ == 3) [[likely]]
      return square(base) * base;
    if (whole_ == 2) return square(base);
    auto power = base;
    for (unsigned rest = is_whole() ? whole_ - 1 : 0; rest > 0; rest >>= 1U, base = square(base)) {
      if ((rest & 1U) != 0) power = power * base;
    }
    return power;
  }

  // For x in [0, 1], unless p is whole.
  template <class T, int N>
  [[gnu::noinline]] AXFOLD_HOST_DEVICE pack<T, N> raise(const pack<T, N>& x) const {
    if (is_whole()) return whole_power(x);
    return select(x == 1, x, exp<false>(log<false>(x) * std::fmin(p_, std::numeric_limits<T>::max())));
  }

  template <int N>
  AXFOLD_KERNEL AXFOLD_HOST_DEVICE doubles<N> root(const doubles<N>& x) const {
    if (whole_ == 1) return x;
    if (whole_ == 2) return sqrt(x);
    const doubles<N> guess = exp<false>(log<false>(x) * (1 / p_));
    // One Newton step takes back what the logarithm of a large or small x lost.
    const doubles<N> excess = is_whole() ? x / whole_power(guess) - 1 : doubles<N>(0);
    return select(isfinite(x) & (x > 0), guess + guess * keep(isfinite(excess), excess) * (1 / p_), x);
  }

 private:
  double p_;
  unsigned whole_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
