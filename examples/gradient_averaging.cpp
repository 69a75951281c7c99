// Data-parallel training of a linear model. Each rank holds a shard of the samples, and the ranks average their
// gradients at every step.
//
//   example_gradient_averaging                     four threads
//   mpirun -n 3 example_gradient_averaging --mpi   three processes
#include <axfold/collective.hpp>
#ifdef AXFOLD_HAVE_MPI
#include <axfold/mpi.hpp>
#endif

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <future>
#include <random>
#include <string_view>
#include <vector>

namespace ax = axfold;

// The same code serves threads and processes. Returns whether the model was learnt.
bool train(const ax::communicator& comm) {
  const int samples = 256;
  const std::vector<float> true_weights = {2, -3, 0.5F};
  const float true_bias = 1;

  ax::tensor<float, 2> x({samples, true_weights.size()});
  std::mt19937 random(static_cast<unsigned>(comm.rank()));
  std::generate_n(x.data(), x.size(), [&] { return std::normal_distribution<float>()(random); });
  const auto y = ax::eval(ax::sum<1>(x * true_weights) + true_bias);

  ax::tensor<float, 1> weights({true_weights.size()}), weights_gradient({true_weights.size()});
  float bias = 0, bias_gradient = 0;

  // Both gradients travel in one collective.
  ax::batch average(comm);
  average.all_reduce<ax::op::mean>(weights_gradient, ax::fusion_id(1));
  average.all_reduce<ax::op::mean>(bias_gradient, ax::fusion_id(1));

  const auto errors = [&] { return ax::eval(ax::sum<1>(x * weights) + bias - y); };
  for (int step = 0; step < 50; ++step) {
    const auto error = errors();
    ax::mean<0>(x * ax::new_axis<1>(error), ax::into(weights_gradient));
    bias_gradient = ax::mean(error);
    average.run();  // Every rank gets the same bits, so the copies of the model never drift apart.
    ax::assign(weights, weights - 0.5F * weights_gradient);
    bias -= 0.5F * bias_gradient;
  }

  const float worst = ax::amax(errors(), ax::across(comm));
  if (comm.rank() == 0) {
    std::printf("%d ranks: weights %.3f %.3f %.3f, bias %.3f, worst error %.1e\n", comm.size(), weights(0), weights(1),
                weights(2), bias, worst);
  }
  return worst < 1e-3F;
}

bool train_on_threads(int size) {
  ax::rendezvous hub;
  std::vector<std::future<bool>> ranks(static_cast<std::size_t>(size));
  for (int rank = 0; auto& each : ranks)
    each = std::async(std::launch::async, train, hub.join("training", size, rank++));
  return std::ranges::all_of(ranks, &std::future<bool>::get);
}

int main(int argc, char** argv) {
  if (argc == 1) return train_on_threads(4) ? 0 : 1;
#ifdef AXFOLD_HAVE_MPI
  if (std::string_view(argv[1]) == "--mpi") {
    MPI_Init(&argc, &argv);
    const bool learnt = train(ax::mpi_communicator(MPI_COMM_WORLD));
    MPI_Finalize();
    return learnt ? 0 : 1;
  }
#endif
  std::fprintf(stderr, "usage: %s [--mpi], where --mpi needs a build with MPI\n", argv[0]);
  return 2;
}
