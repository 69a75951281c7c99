// Seeded random shapes of about 4 MB, beside a plain loop in the order of memory. A case is "kind, op, shape".
#include "support/rivals.hpp"

namespace {

namespace ax = axfold;
using ax::index_t;

constexpr index_t bytes = 4 << 20;

// The middle axis is reduced. `gap` elements follow each innermost line.
struct shape {
  index_t layers, rows, columns, gap;

  [[nodiscard]] index_t row_stride() const { return columns == 1 ? 1 : columns + gap; }
  [[nodiscard]] index_t layer_stride() const { return columns == 1 ? rows + gap : rows * row_stride(); }
};

// Each extent is drawn evenly on a log scale. One of 0 takes what is left of the size.
struct kind {
  const char* name;
  std::array<double, 2> rows, columns;
  index_t gap;
};

constexpr kind kinds[] = {{"rows up to 16", {2, 16}, {1, 1}, 0},      {"rows up to 300", {17, 300}, {1, 1}, 0},
                          {"long rows", {300, 50'000}, {1, 1}, 0},    {"rows with gaps", {3, 300}, {1, 1}, 1},
                          {"few tall columns", {0, 0}, {2, 80}, 0},   {"many tall columns", {0, 0}, {80, 6000}, 0},
                          {"columns with gaps", {0, 0}, {3, 300}, 1}, {"low columns", {2, 80}, {0, 0}, 0},
                          {"middle axis", {2, 200}, {2, 200}, 0}};

shape draw(const kind& from, index_t elements, std::minstd_rand& random) {
  const auto extent = [&](const std::array<double, 2>& range) -> index_t {
    const double share = static_cast<double>(random()) * 0x1p-31;
    return range[0] == 0 ? 0 : std::lround(range[0] * std::pow(range[1] / range[0], share));
  };
  index_t rows = extent(from.rows), columns = extent(from.columns);
  if (rows == 0) rows = elements / columns;
  if (columns == 0) columns = elements / rows;
  return {std::max<index_t>(elements / rows / columns, 1), rows, columns, from.gap};
}

template <class T, class Out>
void plain_loop(const shape& s, const T* x, Out* out, const auto& step, const auto& finish) {
  for (index_t layer = 0; layer < s.layers; ++layer, x += s.layer_stride(), out += s.columns) {
    if (s.columns == 1) {
      Out total = 0;
      for (index_t r = 0; r < s.rows; ++r) total = step(total, x[r]);
      *out = finish(total);
      continue;
    }
    Out* __restrict totals = out;
    std::fill_n(totals, s.columns, 0);
    for (const T* row = x; row != x + s.rows * s.row_stride(); row += s.row_stride()) {
      for (index_t c = 0; c < s.columns; ++c) totals[c] = step(totals[c], row[c]);
    }
    std::transform(totals, totals + s.columns, totals, finish);
  }
}

template <class Op, class T, class Out>
void add_op(const std::string& op, std::minstd_rand& random, auto step, auto finish) {
  constexpr index_t elements = bytes / sizeof(T);
  for (const kind& each : kinds) {
    for (int i = 0; i < 2; ++i) {
      const shape s = draw(each, elements, random);
      const auto data = [] { return harness::random_data<T, 3 * elements / 2>(); };
      const std::string extents =
          std::to_string(s.layers) + "x" + std::to_string(s.rows) + "x" + std::to_string(s.columns);
      harness::add_rivals<Out>(
          std::string(each.name).append(", ").append(op).append(", ").append(extents), "a loop", bytes,
          s.layers * s.columns,
          [=](Out* out) {
            const ax::view<const T, 3> x(data(), {s.layers, s.rows, s.columns}, {s.layer_stride(), s.row_stride(), 1});
            ax::reduce<Op, ax::axes<1>>(x, ax::into(ax::view<Out, 2>(out, {s.layers, s.columns})));
          },
          [=](Out* out) { plain_loop(s, data(), out, step, finish); });
    }
  }
}

[[maybe_unused]] const bool registered = [] {
  std::minstd_rand random(1);
  const auto larger = [](auto a, auto b) { return a < b ? b : a; };
  const auto add_square = [](auto sum, auto x) { return sum + x * x; };
  const auto root = [](auto sum) { return std::sqrt(sum); };
  add_op<ax::op::sum, float, float>("sum of float", random, std::plus{}, std::identity{});
  add_op<ax::op::max, float, float>("max of float", random, larger, std::identity{});
  add_op<ax::op::norm2, double, double>("norm2 of double", random, add_square, root);
  add_op<ax::op::sum, std::int16_t, int>("sum of int16", random, std::plus{}, std::identity{});
  add_op<ax::op::max, std::uint8_t, std::uint8_t>("max of uint8", random, larger, std::identity{});
  return true;
}();

}  // namespace
