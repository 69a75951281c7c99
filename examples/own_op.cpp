// An op of one's own, written once, in reduce, scatter_reduce and an accumulator.
#include <axfold/axfold.hpp>
#include <cmath>
#include <iostream>
#include <limits>

namespace ax = axfold;

// The largest element less the smallest. A NaN is passed on wherever it comes, as std::min and std::max would not.
struct spread {
  struct range {
    float low, high;
  };

  static constexpr float far = std::numeric_limits<float>::infinity();

  range identity() const { return {far, -far}; }
  range lift(float x) const { return {x, x}; }
  range combine(range a, range b) const {
    return std::isnan(b.low) ? b : range{std::min(a.low, b.low), std::max(a.high, b.high)};
  }
  float finish(range all) const { return all.low > all.high ? 0 : all.high - all.low; }
};

int main() {
  const std::array<float, 8> readings{3, 20, 5, 26, 4, 21, 9, 23};
  const ax::view<const float, 2> by_day(readings.data(), {4, 2});  // four days of two sensors

  const auto overall = ax::reduce<spread, ax::axes<0>>(by_day);

  const std::array week_of_day{0, 0, 1, 1};
  const auto weekly = ax::scatter_reduce<spread, 0>(by_day, week_of_day, ax::num_slots(2));

  ax::accumulator<spread, ax::axes<0>, float, 2> so_far;
  for (int day = 0; day < 4; ++day) so_far.update(ax::slice<0>(by_day, day, day + 1));

  std::cout << "overall " << overall << "\nweekly\n" << weekly << "\nstreamed " << so_far.result() << '\n';
  const bool right = overall(0) == 6 && overall(1) == 6 && weekly(0, 0) == 2 && weekly(1, 0) == 5 &&
                     so_far.result()(0) == 6 && so_far.result()(1) == 6;
  return right && std::isnan(ax::reduce<spread, ax::axes<0>>(std::array{1.0F, NAN, 2.0F})) ? 0 : 1;
}
