#include "portability/same_bits.hpp"

namespace family_bits {

namespace ax = axfold;
using matrix = ax::view<const float, 2>;
using same_bits::data;

// Along rows, and down the columns of the same storage.
template <class Call>
void record(const std::string& name, Call call) {
  for (const data kind : {data::ordinary, data::large, data::not_finite}) {
    const ax::index_t rows = kind == data::large ? 450 : 37, length = 301;
    const std::vector<float> given = same_bits::random_values<float>(kind, rows * length, 9 * length);
    for (const bool is_turned : {false, true}) {
      same_bits::record(name, kind, [&](const same_bits::counted_pool& pool, ax::index_t offset) {
        const std::vector<float> values = same_bits::shifted(given, offset);
        const matrix x(values.data() + offset, {rows, length});
        return call(is_turned ? matrix(ax::permute<1, 0>(x)) : x, ax::on(pool));
      });
    }
  }
}

const same_bits::suite cases([] {
  record("cumsum", [](matrix x, auto on) { return ax::cumsum<1>(x, on); });
  record("moving mean", [](matrix x, auto on) { return ax::moving<ax::op::mean, 1>(x, 11, on); });
  record("quantile", [](matrix x, auto on) { return ax::quantile<1>(x, 0.3, on); });
  record("weighted mean", [](matrix x, auto on) { return ax::mean<1>(x, ax::weights(x + 2), on); });
});

}  // namespace family_bits
