#pragma once

// Calls that take much stack. Frames differ with the optimiser, so one folder without it and one with it run them.

#include <algorithm>
#include <array>
#include <axfold/axfold.hpp>
#include <cmath>
#include <vector>

#include "support/small_stack.hpp"

namespace support {

// Counts the elements that equal 3.
struct histogram {
  using bins = std::array<int, 256>;
  static bins identity() { return {}; }
  static bins lift(double x) {
    bins one{};
    one[static_cast<std::size_t>(x)] = 1;
    return one;
  }
  static bins combine(bins a, const bins& b) {
    std::transform(a.begin(), a.end(), b.begin(), a.begin(), std::plus<>());
    return a;
  }
  static int finish(const bins& all) { return all[3]; }
};

inline void check_large_states_on_small_stack() {
  namespace ax = axfold;
  namespace op = ax::op;
  ax::tensor<double, 2> x({17'000, 20});
  ax::assign(x, 3);
  const ax::view<double, 2> narrow = ax::slice<1>(x, 0, 2);
  const std::vector<ax::index_t> offsets{0, 17'000};
  double highest = 0;
  int in_column = 0, in_segment = 0;
  on_small_stack([&] {
    using summary = op::many<op::mean, op::var, op::min, op::max>;
    highest = std::get<3>(ax::reduce<summary, ax::axes<0>>(x * x + x, ax::nan::omit))(19);
    in_column = ax::reduce<histogram, ax::axes<0>>(narrow)(1);
    in_segment = ax::segment_reduce<histogram, 0>(narrow, offsets)(0, 1);
  });
  CHECK(highest == 12);
  CHECK(in_column == 17'000);
  CHECK(in_segment == 17'000);
}

inline void check_calls_on_small_stack() {
  namespace ax = axfold;
  using ax::index_t;
  // Long rows, tall and narrow columns, and both cut into parts.
  for (const auto& [rows, columns] : {std::pair<index_t, index_t>{20, 1100}, {4100, 4}, {2, 66'000}}) {
    // 1, 3, 1, 3, ... at a step of two, so that every leaf is copied.
    ax::tensor<double, 1> storage({2 * rows * columns});
    for (index_t i = 0; i < storage.size(); ++i) storage(i) = i / 2 % 2 == 0 ? 1 : 3;
    const ax::view<const double, 2> x(storage.data(), {rows, columns}, {2 * columns, 2});
    const auto many = x + x + x + x + x + x + x + x;
    const std::vector<double> gamma(static_cast<std::size_t>(columns), 2);
    const std::vector<index_t> all_rows{0, rows}, all_columns{0, columns};
    ax::tensor<double, 2> copied({rows, columns}), normalised, shares, across, down, segment, strip;
    on_small_stack([&] {
      ax::assign(copied, many);
      normalised = ax::layer_norm<1>(many, gamma, gamma, 0, ax::where(x > 0));
      shares = ax::softmax<0>(many, ax::where(x > 0));
      across = ax::reduce<ax::op::var>(many, ax::along({1}));
      down = ax::reduce<ax::op::var>(many, ax::along({0}));
      segment = ax::segment_reduce<ax::op::var, 1>(x * x, all_columns, ax::where(x > 0));
      strip = ax::segment_reduce<ax::op::var, 0>(x * x, all_rows, ax::where(x > 0));
    });
    CAPTURE(rows, columns);
    CHECK(copied(1, 1) == 24);
    CHECK(std::abs(normalised(1, 1) - 4) < 1e-14);
    CHECK(std::abs(shares(1, 1) * static_cast<double>(rows) - 1) < 1e-14);
    CHECK(std::abs(across(1, 0) - 64) < 1e-12);
    CHECK(down(0, 1) == 0);
    CHECK(std::abs(segment(1, 0) - 16) < 1e-12);
    CHECK(strip(0, 1) == 0);
  }
}

}  // namespace support
