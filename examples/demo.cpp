// Three everyday reductions on Eigen tensors, beside the same ones in Eigen.
#include <algorithm>
#include <axfold/eigen.hpp>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <iostream>

namespace ax = axfold;

template <int Rank, class T = float>
using Tensor = Eigen::Tensor<T, Rank, Eigen::RowMajor>;
template <Eigen::Index... Axes>
using Along = Eigen::IndexList<Eigen::type2index<Axes>...>;

namespace {

double milliseconds(const auto& run) {
  std::chrono::duration<double, std::milli> best = std::chrono::hours(1);
  for (int repeat = 0; repeat < 5; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    run();
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count();
}

// Both functions return an Eigen tensor of rank 1.
bool compare(const char* title, const auto& with_axfold, const auto& with_eigen) {
  auto mine = with_axfold(), theirs = with_eigen();
  const double my_time = milliseconds([&] { mine = with_axfold(); });
  const double their_time = milliseconds([&] { theirs = with_eigen(); });
  const double difference =
      ax::amax(ax::as_view(mine) - theirs, ax::result_as<double>) / ax::amax(theirs, ax::result_as<double>);
  std::cout << '\n' << title << "\n  " << ax::slice<0>(mine, 0, 5) << " and " << mine.size() - 5 << " more" << '\n';
  std::printf("  axfold %.2f ms, Eigen %.2f ms: %.1f times as fast; relative difference %.1e\n", my_time, their_time,
              their_time / my_time, difference);
  return difference < 1e-3;
}

bool channel_statistics() {
  Tensor<4> batch(32, 64, 56, 56);  // Images, channels, height, width.
  batch.setRandom();
  return compare(
      "Standard deviation of each channel of 32 x 64 x 56 x 56 floats",
      [&]() -> Tensor<1> { return ax::reduce<ax::op::stddev, ax::all_but<1>>(batch); },
      [&]() -> Tensor<1> {
        return (batch.square().mean(Along<0, 2, 3>()) - batch.mean(Along<0, 2, 3>()).square()).sqrt();
      });
}

bool fused_distance() {
  Tensor<2> points(50'000, 96);
  Tensor<1> query(96);
  points.setRandom();
  query.setRandom();
  return compare(
      "Distance from one query to 50,000 points of 96 floats",
      [&]() -> Tensor<1> {
        Tensor<1> distances(50'000);
        ax::norm2<1>(ax::as_view(points) - query, ax::into(distances));  // One pass, and no temporary.
        return distances;
      },
      [&]() -> Tensor<1> {
        const auto spread = query.reshape(Eigen::array<int, 2>{1, 96}).broadcast(Eigen::array<int, 2>{50'000, 1});
        return (points - spread).square().sum(Along<1>()).sqrt();
      });
}

bool peak_with_gaps() {
  Tensor<2> readings(4000, 1000);  // Times, sensors.
  readings.setRandom();
  for (Eigen::Index i = 0; i < readings.size(); i += 37) readings.data()[i] = NAN;
  return compare(
      "Time of each sensor's peak in 4,000 x 1,000 readings, skipping NaNs",
      [&]() -> Tensor<1, ax::index_t> { return ax::argmax<0>(readings, ax::nan::omit); },
      [&]() -> Tensor<1, ax::index_t> {
        return (readings == readings).select(readings, readings.constant(-INFINITY)).argmax(0).cast<ax::index_t>();
      });
}

}  // namespace

int main() {
  std::cout << "axfold on " << ax::instruction_set() << ", one thread\n";
  bool agree = channel_statistics();
  agree &= fused_distance();
  agree &= peak_with_gaps();
  std::cout << (agree ? "\nAll results agree with Eigen's.\n" : "\nA result differs from Eigen's.\n");
  return agree ? 0 : 1;
}
