// Lloyd's k-means. The table of distances from every point to every centre is only ever computed a tile at a time.
#include <axfold/axfold.hpp>
#include <iostream>
#include <random>

namespace ax = axfold;

int main() {
  constexpr ax::index_t count = 30'000, clusters = 3, features = 2;
  const std::array<float, clusters * features> true_centres{0, 0, 10, 0, 5, 8};
  const ax::view<const float, 2> truth(true_centres.data(), {clusters, features});

  std::mt19937 random(1);
  std::normal_distribution<float> noise;
  ax::tensor<float, 2> points({count, features});
  for (ax::index_t i = 0; i < count; ++i) {
    for (ax::index_t j = 0; j < features; ++j) points(i, j) = truth(i % clusters, j) + noise(random);
  }

  auto centres = ax::eval(ax::slice<0>(points, 0, clusters));
  ax::tensor<ax::index_t, 1> nearest({count});
  // An expression refers to `centres`, so each evaluation sees their current values.
  const auto distances = ax::sum<2>(ax::square(ax::new_axis<1>(points) - centres), ax::defer);

  for (int step = 1; step <= 5; ++step) {
    ax::argmin<1>(distances, ax::into(nearest));
    // A centre that gets no point stays where it is.
    ax::scatter_reduce<ax::op::mean, 0>(points, nearest, ax::onto(centres), ax::exclude_self);
    std::cout << "step " << step << ": mean squared distance " << ax::mean(ax::min<1>(distances, ax::defer)) << '\n';
  }
  std::cout << centres << '\n';
  return ax::amax(centres - truth) < 0.05F ? 0 : 1;
}
