#include "portability/same_bits.hpp"

namespace compose_bits {

namespace ax = axfold;
using matrix = ax::view<const float, 2>;
using same_bits::data;

template <class Call>
void record(const std::string& name, ax::index_t rows, ax::index_t many_rows, ax::index_t length, Call call) {
  for (const data kind : {data::ordinary, data::large, data::not_finite, data::zeros}) {
    const ax::index_t count = kind == data::large ? many_rows : rows;
    const std::vector<float> given = same_bits::random_values<float>(kind, count * length, 9 * length);
    same_bits::record(name, kind, [&](const same_bits::counted_pool& pool, ax::index_t offset) {
      const std::vector<float> values = same_bits::shifted(given, offset);
      return call(matrix(values.data() + offset, {count, length}), ax::on(pool));
    });
  }
}

// softmax and logsumexp rest on exp, which may differ between instruction sets.
const same_bits::suite cases([] {
  record("layer_norm", 70, 450, 601, [](matrix x, auto on) { return ax::layer_norm<1>(x, 0.3F, 0.1F, 1e-5F, on); });
  record("least deferred distance", 40, 300, 7,
         [](matrix x, auto on) { return ax::min<1>(ax::sum<2>(ax::square(ax::new_axis<1>(x) + x), ax::defer), on); });
});

}  // namespace compose_bits
