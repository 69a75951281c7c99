#include "portability/same_bits.hpp"

namespace reduce_bits {

namespace ax = axfold;
namespace op = ax::op;
using ax::index_t;
using same_bits::data;

struct shape {
  index_t a, b, c, step;
  std::vector<int> axes;
};

// Long, middling and short rows; wide and narrow columns; a large and a small middle axis; both sides of a kept one; a
// stepped row.
const std::vector<shape> shapes{
    {1, 1, 20'001, 1, {2}}, {1, 9, 777, 1, {2}},    {1, 301, 3, 1, {2}},  {1, 99, 10, 1, {2}}, {1, 50, 47, 1, {2}},
    {1, 41, 1100, 1, {1}},  {1, 5001, 3, 1, {1}},   {1, 300, 21, 1, {1}}, {7, 33, 45, 1, {1}}, {40, 11, 5, 1, {1}},
    {1, 150, 7, 1, {2}},    {9, 5, 203, 1, {0, 2}}, {1, 3, 2500, 2, {2}}};

// Threads share one row, and many columns.
const std::vector<shape> large_shapes{{1, 1, 270'001, 1, {2}}, {1, 250, 1100, 1, {1}}};

template <class T, class Call>
void record(const std::string& name, const shape& s, data kind, Call call) {
  const index_t row = s.c * s.step;
  index_t slice = 1;
  for (const int axis : s.axes) slice *= axis == 0 ? s.a : axis == 1 ? s.b : s.c;
  const std::vector<T> given = same_bits::random_values<T>(kind, s.a * s.b * row, slice);
  const auto compute = [&](const same_bits::counted_pool& pool, index_t offset) {
    const std::vector<T> values = same_bits::shifted(given, offset);
    const ax::view<const T, 3> x(values.data() + offset, {s.a, s.b, s.c}, {s.b * row, row, s.step});
    return call(x, ax::along(s.axes), ax::on(pool));
  };
  same_bits::record(name + ' ' + std::to_string(s.a) + 'x' + std::to_string(s.b) + 'x' + std::to_string(s.c), kind,
                    compute);
}

template <class T, class Call>
void record(const std::string& name, Call call) {
  for (const shape& s : large_shapes) record<T>(name, s, data::large, call);
  for (const data kind : same_bits::small_kinds) {
    if (kind != data::ordinary && std::is_integral_v<T>) continue;
    for (const shape& s : shapes) record<T>(name, s, kind, call);
  }
}

// A product feeds a sum in most of these, which is where a compiler would fuse the two.
const same_bits::suite cases([] {
  record<float>("sum", [](auto x, auto... how) { return ax::sum(x, how...); });
  record<float>("fused masked mean", [](auto x, auto... how) {
    return ax::mean(x * 0.3F + x, ax::where(x < 0.9F), ax::if_empty(0), how...);
  });
  record<float>("norm2 that overflows", [](auto x, auto... how) { return ax::norm2(x * 2e19F, how...); });
  record<float>("norm3", [](auto x, auto... how) { return ax::reduce<op::norm_lp>(x, op::norm_lp{.p = 3}, how...); });
  for (const shape& s : shapes) {
    record<float>("dot of a line", s, data::ordinary, [](auto x, auto... /*how*/) {
      const auto line = ax::chip<0>(ax::chip<0>(x, 0), 0);
      return ax::sum(line * line, ax::keepdims);
    });
  }
  record<float>("prod", [](auto x, auto... how) { return ax::prod(x * 0.01F + 1, how...); });
  record<float>("var", [](auto x, auto... how) { return ax::var(x, how...); });
  record<float>("max", [](auto x, auto... how) { return ax::max(x, how...); });
  record<double>("min without NaNs", [](auto x, auto... how) { return ax::min(x, ax::nan::omit, how...); });
  record<double>("double norm2", [](auto x, auto... how) { return ax::norm2(x, how...); });
  record<double>("double compensated", [](auto x, auto... how) { return ax::sum(x, ax::compensated, how...); });
  record<ax::float16>("float16 sum", [](auto x, auto... how) { return ax::sum(x, how...); });
  record<ax::bfloat16>("bfloat16 argmax", [](auto x, auto... how) { return ax::argmax(x, how...); });
  record<std::uint8_t>("uint8 mean", [](auto x, auto... how) { return ax::mean(x, how...); });
});

}  // namespace reduce_bits
