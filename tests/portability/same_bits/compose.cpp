#include "portability/same_bits.hpp"

namespace compose_bits {

namespace ax = axfold;
using matrix = ax::view<const float, 2>;

template <class Call>
void record(const std::string& name, ax::index_t rows, ax::index_t length, Call call) {
  same_bits::record(name, [&](const ax::thread_pool& pool, ax::index_t offset) {
    const std::vector<float> values = same_bits::random_values<float>(rows * length, 3, offset);
    return call(matrix(values.data() + offset, {rows, length}), ax::on(pool));
  });
}

// softmax and logsumexp rest on exp, which may differ between instruction sets.
const same_bits::suite cases([] {
  record("layer_norm", 70, 601, [](matrix x, auto on) { return ax::layer_norm<1>(x, 0.3F, 0.1F, 1e-5F, on); });
  record("least deferred distance", 40, 7,
         [](matrix x, auto on) { return ax::min<1>(ax::sum<2>(ax::square(ax::new_axis<1>(x) + x), ax::defer), on); });
});

}  // namespace compose_bits
