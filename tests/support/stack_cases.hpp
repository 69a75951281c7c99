#pragma once

// Calls that take much stack. Frames differ with the optimiser, so one folder without it and one with it run them.

#include <axfold/axfold.hpp>
#include <cmath>
#include <vector>

#include "support/small_stack.hpp"

namespace support {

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
