// What composing costs: deferred reductions beside the built-in calls, eager steps and plain loops.
#include <limits>

#include "support/harness.hpp"

namespace {

namespace ax = axfold;
namespace op = ax::op;
using ax::index_t;
using harness::add;
using matrix = ax::view<const float, 2>;

constexpr index_t size = 4096 * 768;

const float* floats() { return harness::random_data<float, size>(); }

template <class T = float, class... I>
auto output(I... extents) {
  static ax::tensor<T, 1> storage({size});
  return ax::view<T, sizeof...(I)>(storage.data(), {extents...});
}

void add_softmax() {
  const matrix x(floats(), {2048, 1024});
  const auto y = output(2048, 1024);
  const std::string name = "softmax of rows 2048x1024/";
  add(name + "softmax", 4 * x.size(), [=] { ax::softmax<1>(x, ax::into(y)); });
  add(name + "spelled out with defer", 4 * x.size(), [=] {
    const auto raised = ax::exp(x - ax::max<1>(x, ax::keepdims, ax::defer));
    ax::assign(y, raised / ax::sum<1>(raised, ax::keepdims, ax::defer));
  });
  add(name + "a copy", 4 * x.size(), [=] { std::copy_n(x.data(), x.size(), y.data()); });
}

void add_layer_norm() {
  const matrix x(floats(), {4096, 768});
  const ax::view<const float, 1> gamma(floats(), {768}), beta(floats() + 768, {768});
  const auto y = output(4096, 768);
  const auto spelled_out = [=](auto... defer) {
    const auto mean = ax::mean<1>(x, ax::keepdims, defer...);
    const auto variance = ax::var<1>(x, ax::keepdims, defer...);
    ax::assign(y, (x - mean) * (1.F / ax::sqrt(variance + 1e-5F)) * gamma + beta);
  };
  const std::string name = "layer norm of rows 4096x768/";
  add(name + "layer_norm", 4 * size, [=] { ax::layer_norm<1>(x, gamma, beta, 1e-5F, ax::into(y)); });
  add(name + "spelled out with defer", 4 * size, [=] { spelled_out(ax::defer); });
  add(name + "spelled out eagerly", 4 * size, spelled_out);
  add(name + "a copy", 4 * size, [=] { std::copy_n(x.data(), size, y.data()); });
}

constexpr index_t points = 200'000, centres = 512, features = 8;

void nearest_by_loop(const float* point, const float* centre, index_t* nearest) {
  for (index_t i = 0; i < points; ++i, point += features) {
    float least = std::numeric_limits<float>::max();
    index_t winner = 0;
    for (index_t k = 0; k < centres; ++k) {
      float distance = 0;
      for (index_t j = 0; j < features; ++j) {
        const float gap = point[j] - centre[k * features + j];
        distance += gap * gap;
      }
      if (distance < least) {
        least = distance;
        winner = k;
      }
    }
    nearest[i] = winner;
  }
}

void add_nearest_centre() {
  const ax::view<const float, 3> x(floats(), {points, 1, features});
  const matrix c(floats() + x.size(), {centres, features});
  const auto nearest = output<index_t>(points);
  const std::string name = "nearest of 512 centres for 200000 points of 8/";
  constexpr index_t bytes = 4 * points * features;
  add(name + "defer", bytes, [=] { ax::argmin<1>(ax::sum<2>(ax::square(x - c), ax::defer), ax::into(nearest)); });
  add(name + "a plain loop", bytes, [=] { nearest_by_loop(x.data(), c.data(), nearest.data()); });
}

// Rows of 64 go to 1024 slots, or make segments of 32.
void add_scatter() {
  constexpr index_t rows = 1 << 20, length = 64, slots = 1024;
  const auto add_both = [](const std::string& name, const auto& run) {
    const auto add_one = [&](const char* contender, auto... defer) {
      harness::add_prepared(name + ", rows 1048576x64/" + contender, 4 * rows * length, [=] {
        std::vector<index_t> index(rows), offsets(rows / 32 + 1);
        std::minstd_rand random(1);
        for (index_t& slot : index) slot = static_cast<index_t>(random() % slots);
        for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] = static_cast<index_t>(32 * i);
        const matrix x(harness::random_data<float, rows * length>(), {rows, length});
        return [=] { run(x, index, offsets, defer...); };
      });
    };
    add_one("defer", ax::defer);
    add_one("eager");
  };
  add_both("scatter of centred rows", [](const matrix& x, const auto& index, const auto&, auto... defer) {
    ax::scatter_reduce<op::sum, 0>(x - ax::mean<1>(x, ax::keepdims, defer...), index, ax::into(output(slots, length)));
  });
  add_both("scatter of sums of squares", [](const matrix& x, const auto& index, const auto&, auto... defer) {
    ax::scatter_reduce<op::sum, 0>(ax::sum<1>(ax::square(x), defer...), index, ax::into(output(slots)));
  });
  add_both("segments of centred rows", [](const matrix& x, const auto&, const auto& offsets, auto... defer) {
    ax::segment_reduce<op::sum, 0>(x - ax::mean<1>(x, ax::keepdims, defer...), offsets,
                                   ax::into(output(rows / 32, length)));
  });
}

// 256 MiB, which no cache holds.
template <class Dearer, class Other, class Both>
void add_many(const std::string& name, const char* dearer, const char* other) {
  constexpr index_t rows = 65536, length = 1024;
  const auto x = [] { return matrix(harness::random_data<float, rows * length>(), {rows, length}); };
  const auto both = output(2, rows);
  const auto add_op = [&]<class Op>(Op, const char* contender, auto into) {
    harness::add_prepared(name + " of rows 65536x1024/" + contender, 4 * rows * length,
                          [=] { return [=, data = x()] { ax::reduce<Op, ax::axes<1>>(data, into); }; });
  };
  add_op(Dearer{}, dearer, ax::into(ax::chip<0>(both, 0)));
  add_op(Other{}, other, ax::into(ax::chip<0>(both, 0)));
  add_op(Both{}, "many", ax::into(ax::chip<0>(both, 0), ax::chip<0>(both, 1)));
}

[[maybe_unused]] const bool registered = [] {
  add_softmax();
  add_layer_norm();
  add_nearest_centre();
  add_scatter();
  add_many<op::max, op::min, op::many<op::min, op::max>>("min and max", "max", "min");
  add_many<op::var, op::mean, op::many<op::mean, op::var>>("mean and var", "var", "mean");
  return true;
}();

}  // namespace
