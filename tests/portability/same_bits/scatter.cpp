#include "portability/same_bits.hpp"

namespace scatter_bits {

namespace ax = axfold;
namespace op = ax::op;
using ax::index_t;
using same_bits::data;
using indices = std::vector<index_t>;

template <class Call>
void record(const std::string& name, index_t rows, index_t width, data kind, Call call) {
  const index_t sheets = kind == data::large ? 4 : 1;
  support::generator random(3);
  indices slots, offsets{0};
  for (index_t row = 0; row < rows; ++row) slots.push_back(random.between(0, 12));
  while (offsets.back() < rows)
    offsets.push_back(std::min(rows, offsets.back() + random.between(1, random.one_in(9) ? 300 : 40)));
  const std::vector<float> given = same_bits::random_values<float>(kind, sheets * rows * width, rows / 13);
  const auto compute = [&](const same_bits::counted_pool& pool, index_t offset) {
    const std::vector<float> values = same_bits::shifted(given, offset);
    return call(ax::view<const float, 3>(values.data() + offset, {sheets, rows, width}), slots, offsets, ax::on(pool));
  };
  same_bits::record(name + " of width " + std::to_string(width), kind, compute);
}

// A line, rows that are narrow, rows with a remainder, and sheets that threads share.
template <class Call>
void record(const std::string& name, Call call) {
  for (const data kind : same_bits::small_kinds) {
    record(name, 3001, 1, kind, call);
    record(name, 700, 3, kind, call);
    record(name, 500, 21, kind, call);
  }
  record(name, 600, 128, data::large, call);
}

// Lines of the most indices that are screened for a crowded slot, and all name the same one.
void record_crowded_lines() {
  constexpr index_t lines = 3, length = 4096;
  const indices slots(lines * length, 7);
  const std::vector<float> tenths(lines * length, 0.1F);
  same_bits::record("crowded lines", data::ordinary, [&](const same_bits::counted_pool& pool, index_t /*offset*/) {
    return ax::scatter_reduce<op::sum, 1>(ax::reshape(tenths, lines, length), ax::reshape(slots, lines, length),
                                          ax::num_slots(length), ax::on(pool));
  });
}

const same_bits::suite cases([] {
  record_crowded_lines();
  record("scattered sum of gathered products", [](auto x, const indices& slots, const indices&, auto on) {
    return ax::scatter_reduce<op::sum, 1>(ax::gather<1>(x, slots) * x, slots, ax::num_slots(13), on);
  });
  record("scattered max", [](auto x, const indices& slots, const indices&, auto on) {
    return ax::scatter_reduce<op::max, 1>(ax::round(x * 0.51F), slots, ax::num_slots(13), on);
  });
  record("scattered mean", [](auto x, const indices& slots, const indices&, auto on) {
    return ax::scatter_reduce<op::mean, 1>(x, slots, ax::num_slots(13), on);
  });
  record("segment sum", [](auto x, const indices&, const indices& offsets, auto on) {
    return ax::segment_reduce<op::sum, 1>(x, offsets, on);
  });
});

}  // namespace scatter_bits
