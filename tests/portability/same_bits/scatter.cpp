#include "portability/same_bits.hpp"

namespace scatter_bits {

namespace ax = axfold;
namespace op = ax::op;
using ax::index_t;
using indices = std::vector<index_t>;

// A line, rows that are narrow, rows with a remainder, and rows that threads share.
template <class Call>
void record(const std::string& name, Call call) {
  for (const std::array<index_t, 2> shape : {std::array<index_t, 2>{3001, 1}, {700, 3}, {500, 21}, {1100, 128}}) {
    const index_t rows = shape[0], width = shape[1];
    support::generator random(3);
    indices slots, offsets{0};
    for (index_t row = 0; row < rows; ++row) slots.push_back(random.between(0, 12));
    while (offsets.back() < rows)
      offsets.push_back(std::min(rows, offsets.back() + random.between(1, random.one_in(9) ? 300 : 40)));
    same_bits::record(name + " of width " + std::to_string(width), [&](const ax::thread_pool& pool, index_t offset) {
      const std::vector<float> values = same_bits::random_values<float>(rows * width, 1, offset);
      return call(ax::view<const float, 2>(values.data() + offset, {rows, width}), slots, offsets, ax::on(pool));
    });
  }
}

const same_bits::suite cases([] {
  record("scattered sum of gathered products", [](auto x, const indices& slots, const indices&, auto on) {
    return ax::scatter_reduce<op::sum, 0>(ax::gather<0>(x, slots) * x, slots, ax::num_slots(13), on);
  });
  record("scattered max", [](auto x, const indices& slots, const indices&, auto on) {
    return ax::scatter_reduce<op::max, 0>(ax::round(x * 0.51F), slots, ax::num_slots(13), on);
  });
  record("scattered mean", [](auto x, const indices& slots, const indices&, auto on) {
    return ax::scatter_reduce<op::mean, 0>(x, slots, ax::num_slots(13), on);
  });
  record("segment sum", [](auto x, const indices&, const indices& offsets, auto on) {
    return ax::segment_reduce<op::sum, 0>(x, offsets, on);
  });
});

}  // namespace scatter_bits
